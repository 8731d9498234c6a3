"""Every word of every memory is written, and read back by each engine that can read it."""

from dataclasses import replace

import numpy as np

from dovela.commands import BEAT_COUNT_BITS, Block, Chain, Place, Route, Span
from dovela.config import BURST_BEATS, POINTER_ENTRIES, Config
from dovela.nnu import jobs, programs
from dovela.nnu.isa import (
    TABLE_BYTES,
    ActivationStep,
    LoadTarget,
    NnuJob,
    NnuOp,
    Program,
    StepFinish,
    WeightSource,
    WordSize,
)
from dovela.window import MAX_COUNT, Points
from dovela_verif.benches.chip.limits.search import WINDOW
from dovela_verif.benches.chip.memory import PROMPT
from dovela_verif.benches.chip.random_script import RandomScript
from dovela_verif.benches.chip.recording import Kind
from dovela_verif.benches.chip.sequence import EVERY_SIZE, ChipSequence
from dovela_verif.benches.chip.transaction import Completion
from dovela_verif.uvm.limits import bit_bins

BYTE = programs.Operand(np.uint8)
SPREAD = ActivationStep(multiplier=37)
"""Spreads bytes over the word table, which may have more words than a byte has values."""
WRITERS = (Kind.NNU_ROWS, Kind.DMA_ROWS, Kind.UNIFIED)


class WholeMemories(ChipSequence):
    targets = EVERY_SIZE
    measured = ()
    simulators = ("verilator",)
    nightly_seeds = 1
    cost = 5

    async def body(self) -> None:
        config = self.env.config
        self.count_stores(config)
        await self.fill_memories()
        beats = (config.row_buffer_bytes + config.unified_buffer_bytes) // config.beat_bytes
        for add in (self.row_buffer, self.unified_buffer, self.pointers, self.nnu_memories):
            script = RandomScript(config, self.rng, program_beats=16 * POINTER_ENTRIES)
            add(script)
            request = self.request(script, base=WINDOW[0], granted=WINDOW, bus=PROMPT)
            await self.run(request, patience=16 * beats + 100_000)

    def count_stores(self, config: Config) -> None:
        """Each writer reaches every bit of its buffer's addresses."""
        counts = {}
        for kind in WRITERS:
            size = config.unified_buffer_bytes if kind == Kind.UNIFIED else config.row_buffer_bytes
            bins = bit_bins(size.bit_length() - 1) | {"last byte": (size - 1).__eq__}
            counts[kind] = self.covergroup("memory", kind.name.lower(), bins)

        def sample(completion: Completion) -> None:
            for kind, count in counts.items():
                stores = completion.recording.stores(kind)
                if stores.left:
                    count(int(stores.take(stores.left)[0].max()))

        self.env.listen(sample)

    def row_buffer(self, script: RandomScript) -> None:
        """The NNU copies each half to the other, off the words' boundaries; a store reads all."""
        size, row = script.config.row_buffer_bytes, script.geometry.row_bytes
        piece = min(size // 4, (MAX_COUNT + 1) // 2 * row)
        for first in range(1, size, piece):
            source = jobs.vector(first, piece, x_stride=row)
            out = replace(source, base=(first + size // 2 + 1) % size)
            job = replace(jobs.lanes_job(script.geometry, row), a=source, out=out)
            # The bias keeps the halves unlike each other, so that the store tells them apart.
            copy = programs.load(BYTE, route=programs.STORE, step=ActivationStep(bias=1))
            self.add_job(script, replace(job, points=Points(columns=piece // row)), (copy,))
        script.transfer(Route.STORE, script.room(size // script.beat), 3)

    def unified_buffer(self, script: RandomScript) -> None:
        """A load reads what CACHE wrote, and then what a store wrote."""
        beats = script.most_bursts * BURST_BEATS
        whole = Block(Span(Place(room=script.most_bursts), 0, beats), groups=beats)
        script.transfer(Route.LOAD, whole, 0)
        script.transfer(Route.STORE, whole, 5)
        script.transfer(Route.LOAD, whole, 0)

    def pointers(self, script: RandomScript) -> None:
        """One chain through all the pointers, read back in another order.

        Half-way it carries into their top bit. The memory repeats, which brings it home from there.
        """
        home = script.room(POINTER_ENTRIES).span.place.external
        start = (1 << BEAT_COUNT_BITS - 1) - POINTER_ENTRIES // 2
        external = (home - start // BURST_BEATS) % (script.size // script.beat // BURST_BEATS)
        piece = Block(Span(Place(external=external), start))
        order = self.rng.permutation(POINTER_ENTRIES).tolist()
        for route, pointers in ((Route.STORE, sorted(order)), (Route.LOAD, order)):
            for pointer in pointers:
                chain = Chain.NEXT if pointer else Chain.FIRST
                address = script.beat * (pointer + POINTER_ENTRIES * (route == Route.LOAD))
                script.transfer(route, piece, address, chain=chain, pointer=pointer)

    def nnu_memories(self, script: RandomScript) -> None:
        """Jobs that take each weight row, each parameter entry and each word of the tables."""
        geometry, lanes = script.geometry, script.geometry.lanes

        def sweep(chunks: int, chunk_lanes: int, size: int, wide: bool = False) -> NnuJob:
            job = jobs.lanes_job(geometry, chunks * chunk_lanes, wide, chunk_lanes)
            a = jobs.vector(0, TABLE_BYTES * lanes, min(chunk_lanes, lanes) // 2)
            out = jobs.vector(script.config.row_buffer_bytes // 2, 1 << 19, chunk_lanes * size)
            return replace(job, a=a, out=out)

        weighted = programs.load(BYTE, NnuOp.MAC, weight=WeightSource.MEMORY, route=programs.STORE)
        scaled = programs.load(
            BYTE, route=programs.STORE, step=ActivationStep(per_channel=True, size=WordSize.HALF)
        )
        looked_up = programs.load(BYTE, route=programs.STORE, step=ActivationStep(lookup=True))
        words = (
            programs.load(BYTE, route=programs.route(0, finish=StepFinish.WORD_TABLE), step=SPREAD),
            replace(
                programs.load(BYTE, NnuOp.NONE),
                route=programs.route(None, 0),
                step=ActivationStep(size=WordSize.WORD),
            ),
        )
        script.constants(LoadTarget.WORD_TABLE, 0, self.rng.bytes(TABLE_BYTES * lanes))
        batch = 16
        for first in range(0, geometry.weight_rows, batch):
            job = sweep(batch, geometry.row_bytes, 1)
            self.add_job(script, replace(job, weight_base=first, weight_stride=1), (weighted,))
        self.add_job(script, sweep(geometry.parameter_entries, lanes, 2), (scaled,))
        self.add_job(script, sweep(TABLE_BYTES, lanes, 1), (looked_up,))
        self.add_job(script, sweep(TABLE_BYTES // 4, lanes, 4, wide=True), words)

    def add_job(self, script: RandomScript, job: NnuJob, program: Program) -> None:
        script.add(replace(job, start=script.program(program), length=len(program)))
