"""Constrained-random commands of every kind.

They read one region of the row buffer, which straddles its end, and each writes a region of its
own. So they are independent of each other, and may run in any order and with any overlap.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from dovela.boveda import RAW
from dovela.commands import ArrayJob, ArrayWeights, Block, Chain, DmaJob, Route, TileShape
from dovela.config import BURST_BEATS, POINTER_ENTRIES, Config
from dovela.nnu import jobs, programs
from dovela.nnu.control import stream_beats
from dovela.nnu.isa import (
    PROGRAM_DEPTH,
    TABLE_BYTES,
    DataSource,
    LoadTarget,
    NnuJob,
    NnuOp,
    Program,
    WeightSource,
)
from dovela.window import Points
from dovela_verif.benches.chip.random_parts import SOURCE_GROUPS, RandomParts
from dovela_verif.uvm.constraints import choose
from dovela_verif.uvm.record_fields import with_fields

_FEW_ENTRIES = 16
_FEW_WEIGHT_ROWS = 16
_LAST_CHUNK_ENTRY = 12
"""The last chunk of a random NNU job takes its parameters from this entry on, at the latest."""


class RandomScript(RandomParts):
    """Call `prime` first, or run a script that did."""

    packed: bool | None = None
    """Whether weights are packed; None leaves it to chance."""
    weights_room = 0
    surplus = 0
    """Bytes that follow a job's weights in their block."""

    def __init__(self, config: Config, rng: np.random.Generator, program_beats: int = 1024) -> None:
        super().__init__(config, rng, program_beats)
        self._programs: dict[bool, tuple[int, Program]] = {}
        slices = self.geometry.row_bytes // self.geometry.lanes
        self._used_entries = max(_FEW_ENTRIES, _LAST_CHUNK_ENTRY + slices)

    @property
    def operations(self) -> dict[str, Callable[[], None]]:
        """Each adds one command for an engine, after the weights that it needs."""
        return {
            "array": lambda: self.array(wide=False),
            "array_wide": lambda: self.array(wide=True),
            "nnu": lambda: self.nnu(wide=False),
            "nnu_wide": lambda: self.nnu(wide=True),
            "load": self.load,
            "store": self.store,
            "cache": self.cache,
            "constants": self.spare_constants,
        }

    def prime(self, everything: bool = False) -> None:
        """Fill what the other commands read or, with `everything`, all that any command could."""
        config = self.config
        size = config.row_buffer_bytes if everything else SOURCE_GROUPS * self.beat
        self.transfer(Route.LOAD, self.block(self.rng.bytes(size)), self.sources)
        self.constants(LoadTarget.BYTE_TABLE, 0, self.rng.bytes(TABLE_BYTES))
        self.load_parameters(config.parameter_entries if everything else None)
        if everything:
            self.transfer(Route.CACHE, self.block(self.rng.bytes(config.unified_buffer_bytes)), 0)
            for pointer in range(POINTER_ENTRIES):
                block = self.room(1, room=1)
                self.transfer(Route.STORE, block, 0, chain=Chain.FIRST, pointer=pointer)
        rows = config.nnu_weight_rows if everything else _FEW_WEIGHT_ROWS
        keeping = programs.keep_weights(rows) * (PROGRAM_DEPTH if everything else 1)
        self.program(keeping, 0)
        weights = self.rng.bytes(rows * self.geometry.row_bytes)
        self.add(self.block(weights, lanes=config.nnu_units))
        self.add(jobs.lanes_job(self.geometry, self.geometry.width(wide=False)))
        self.load_programs()

    def load_parameters(self, entries: int | None = None) -> None:
        """By default, those that the random jobs read."""
        lanes = (entries or self._used_entries) * self.geometry.lanes
        self.constants(LoadTarget.PARAMETERS, 0, self._parameters(lanes))

    def load_programs(self) -> None:
        """A narrow and a wide NNU program that between them use every field of a job."""
        for wide in (False, True):
            data = programs.Operand(
                np.int16 if wide else np.int8, 0 if wide else self.between(-9, 9)
            )
            step = self.step(wide)
            step = replace(step, per_channel=True, shift=0)
            program = (
                programs.load(data, NnuOp.MAC, weight=WeightSource.MEMORY, repeats=0),
                programs.load(data, source=DataSource.B, loop=1),
                programs.load(
                    data, NnuOp.MAC, weight=WeightSource.STREAM, route=programs.STORE, step=step
                ),
            )
            if self.pick(True, False):
                scaled = replace(program[-1], scaled=True, step=self.step(wide, per_channel=False))
                program = (*program[:-1], scaled)
            start = 1 + 8 * wide + self.between(0, 3)
            self.program((*program, program[1]), start)
            self._programs[wide] = start, program
        self.barrier()

    def load(self, **constraints: Any) -> None:
        """Add a random load, under any constraints on its `DmaJob`."""
        chosen = choose(DmaJob, self.rng, constraints, self._legal_transfers)
        data = self.values(chosen.get("block.groups", self.between(2, 20)) * self.beat)
        block = self.block(data, chosen.into(self.format(), "block.format"))
        job = DmaJob(Route.LOAD, block=block, address=self.region(block.groups * self.beat))
        self.add(chosen.into(with_fields(job, self.trim(block.groups))))

    def store(self, **constraints: Any) -> None:
        """Add a random store, under any constraints on its `DmaJob`."""
        chosen = choose(DmaJob, self.rng, constraints, self._legal_transfers)
        room, groups = self.between(0, 3), chosen.get("block.groups", self.between(2, 20))
        form = chosen.into(self.format(), "block.format")
        block = self.room(groups, form, unified=self.bursts(room), room=room)
        job = DmaJob(Route.STORE, block=block, address=self.source_address())
        self.add(chosen.into(with_fields(job, self.trim(groups))))

    @property
    def _legal_transfers(self) -> dict[str, range]:
        ends = range(self.beat)
        return {"block.groups": range(2, SOURCE_GROUPS // 4), "head": ends, "tail": ends}

    def _legal_jobs(self, **own: range) -> dict[str, range]:
        """What a field in a relation may take, so that the job reads only primed bytes."""
        counts = {"points.chunks": 2, "points.rows": 8, "points.columns": 8}
        counts |= {"taps.y.count": 2, "taps.x.count": 2}
        return {name: range(1, most + 1) for name, most in counts.items()} | own

    def transfer_out(self, bursts: int = 3) -> None:
        """A store that is sure to make several bursts on the bus."""
        self.transfer(Route.STORE, self.room(bursts * BURST_BEATS), self.sources)

    def pieces(self, count: int, groups: int, packed: bool, room: int, source: int) -> None:
        """Pack rows piece by piece, with a pointer each, and then unpack them in any order."""
        room = min(room, self.most_bursts)
        home = self.room(
            count * (groups + 4), self.format(packed), unified=self.bursts(room), room=room
        )
        piece, first = replace(home, groups=groups), self.between(0, POINTER_ENTRIES - 1)
        marks = [
            {"chain": Chain.NEXT if i else Chain.FIRST, "pointer": (first + i) % POINTER_ENTRIES}
            | self.trim(groups)
            for i in range(count)
        ]
        for mark in marks:
            self.transfer(Route.STORE, piece, source, **mark)
            source -= groups * self.beat // count
        for i in self.rng.permutation(count):
            self.transfer(Route.LOAD, piece, self.region(groups * self.beat), **marks[i])

    def cache(self) -> None:
        """Add a random transfer into the unified buffer."""
        block = self.block(self.values(self.between(1, 2 * BURST_BEATS) * self.beat), self.format())
        self.transfer(Route.CACHE, block, self.bursts(2) * BURST_BEATS)

    def spare_constants(self) -> None:
        """Parameters that no job reads."""
        last = self.config.parameter_entries - 2
        entry = self.between(min(self._used_entries + _FEW_ENTRIES, last), last)
        self.constants(LoadTarget.PARAMETERS, 16 * entry, self._parameters(2 * self.beat))

    def weights(self, data: bytes, lanes: int) -> Block:
        """A block of weights, whose first `weights_room` bursts lie in the unified buffer."""
        block = self.block(data + self.values(self.surplus), self.format(self.packed), lanes)
        if not self.weights_room:
            return block
        span, room = block.span, min(self.weights_room, self.most_bursts)
        place = replace(span.place, unified=self.bursts(room), room=room)
        beats = min(span.beats, room * BURST_BEATS - span.start)
        first = place.unified * BURST_BEATS + span.start
        self.transfer(Route.CACHE, Block(replace(span, beats=beats), RAW, beats), first)
        self.barrier()
        # The copy in external memory would hide a read from the wrong place.
        self.transfer(Route.STORE, Block(span, RAW, beats), self.sources)
        self.barrier()
        return replace(block, span=replace(span, place=place))

    def array(self, wide: bool, points: Points | None = None, **constraints: Any) -> None:
        """Add a random job for the array and its weights, under any constraints on its fields."""
        self.add_array(*self.array_job(wide, points or self._points(), **constraints))

    def add_array(self, job: ArrayJob, shape: TileShape) -> None:
        self.add_weights(shape)
        self.add(job)

    def add_weights(self, shape: TileShape) -> None:
        columns = (shape.chunks - 1) * self.beat + shape.last_cols
        weights = self.values((shape.zero_row + shape.runs * shape.depth) * columns)
        self.add(ArrayWeights(self.weights(weights, self.beat), shape))

    def array_job(
        self, wide: bool, points: Points, **constraints: Any
    ) -> tuple[ArrayJob, TileShape]:
        size = self.beat
        edge = range(1, size + 1)
        legal = self._legal_jobs(tiles=range(1, 3), last_rows=edge, last_cols=edge)
        chosen = choose(ArrayJob, self.rng, constraints, legal)
        last_rows, last_cols = (self.pick(size, self.between(1, size - 1)) for _ in range(2))
        points, last_cols = chosen.into(points, "points"), chosen.get("last_cols", last_cols)
        points = self.fitting(points, points.chunks * size, self.config.accumulator_depth)
        source, taps = self._source(1 << wide)
        step = chosen.into(self.step(wide), "step")
        job = ArrayJob(
            source,
            self._out(points, size, (points.chunks - 1) * size + last_cols, step),
            points,
            taps,
            tiles=self.between(1, 2),
            last_rows=last_rows,
            last_cols=last_cols,
            wide=wide,
            is_unsigned=not wide and self.pick(True, False),
            zero_point=0 if wide else self.between(0, 255),
            parameter_base=self.between(0, _FEW_ENTRIES // 2),
            step=step,
        )
        job = chosen.into(job)
        runs, depth = job.taps.y.count * job.taps.x.count, (job.tiles - 1) * size + job.last_rows
        unsigned, zero_row = self.pick(True, False), self.pick(True, False)
        zero = self.between(0, 255)
        return job, TileShape(points.chunks, runs, depth, last_cols, unsigned, zero, zero_row)

    def nnu(self, wide: bool, points: Points | None = None, **constraints: Any) -> None:
        """Add a random job for the NNU and its weights, under any constraints on its fields."""
        width = self.geometry.width(wide)
        own = {"count": range(1, 5), "passes": range(1, 4), "chunk_lanes": range(1, width + 1)}
        chosen = choose(NnuJob, self.rng, constraints, self._legal_jobs(**own))
        start, program = self._programs[wide]
        points = chosen.into(points or self._points(), "points")
        chunk_lanes = chosen.get("chunk_lanes", self.pick(width, self.between(1, self.beat)))
        lanes = (points.chunks - 1) * chunk_lanes + self.between(1, chunk_lanes)
        lanes = chosen.get("total_lanes", lanes)
        points = self.fitting(points, lanes)
        source, taps = self._source(1 << wide)
        job = NnuJob(
            source,
            self._source(1 << wide)[0],
            self._out(points, chunk_lanes, lanes, program[-1].step),
            points,
            taps,
            start=start,
            length=len(program),
            wide=wide,
            pad=self.between(-128, 127),
            chunk_lanes=chunk_lanes,
            total_lanes=lanes,
            count=self.between(1, 4),
            passes=self.between(1, 3),
            **self._small("weight_base", "weight_stride", "parameter_base", "parameter_stride"),
            **self._small("data_point", "weight_point", "output_point"),
        )
        job, units = chosen.into(job), self.geometry.units
        if beats := stream_beats(self.geometry, job, program):
            self.add(self.weights(self.values(beats * units), units))
        self.add(job)

    def _small(self, *names: str) -> dict[str, Any]:
        return {name: self.between(0, 3) for name in names}
