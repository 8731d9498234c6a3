"""Turn scheduled bands into steps, and load the constants that each needs ahead of it."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import Any

from dovela.boveda import RAW
from dovela.commands import ArrayJob, Block, Chain, DmaJob, Route, Span
from dovela.compiler.caches import Cache
from dovela.compiler.constants import Constants
from dovela.compiler.schedule import Band
from dovela.compiler.steps import MemoryUse, Step
from dovela.compiler.tasks import Channel, Home, Ring
from dovela.compiler.windows import landing, uses, window
from dovela.compiler.work import Work
from dovela.config import BURST_BEATS
from dovela.nnu import control
from dovela.nnu.images import encode_program
from dovela.nnu.isa import (
    INSTRUCTION_BYTES,
    PARAMETER_PLANES,
    PROGRAM_DEPTH,
    Geometry,
    LoadTarget,
    NnuJob,
    Program,
)
from dovela.nnu.programs import keep_weights
from dovela.operators.progress import shown
from dovela.operators.stages import ArrayStage, VectorStage
from dovela.window import Points

# Clocks by which a load of constants runs ahead of their first use, besides its own length.
_AHEAD = 300

_encode = lru_cache(maxsize=256)(encode_program)


def emit(bands: Iterable[Band], constants: Constants) -> list[Step]:
    emitter = _Emitter(constants)
    for band in shown(bands, "schedule", "bands"):
        if isinstance(work := band.task.what, Work):
            for columns, piece in product(work.column_parts, work.pieces):
                emitter.job(band, work, columns, piece)
        else:
            emitter.transfer(band, work)
    return emitter.steps


class _Emitter:
    def __init__(self, constants: Constants) -> None:
        self.constants, self.config = constants, constants.config
        self.steps: list[Step] = []
        self.parameters = Cache("parameters", self.config.parameter_entries)
        self.programs = Cache("programs", PROGRAM_DEPTH)
        self.tables = Cache("tables", 1)
        self.weights = Cache("weights", self.config.nnu_weight_rows)

    def transfer(self, band: Band, route: Route) -> None:
        (source, reach), (target, _) = band.task.reads[0], band.task.writes[0]
        home, other = (target, source) if route == Route.STORE else (source, target)
        assert isinstance(home, Home)
        beat, rows = self.config.beat_bytes, band.rows
        low, high = reach.low[rows.start], reach.high[rows.stop]
        is_packed = home.format != RAW
        head = 0 if is_packed else low % beat
        groups = -(-(head + high - low) // beat)
        span = Span(home.place, 0 if is_packed else low // beat, groups)
        body = DmaJob(route, block=Block(span, home.format, groups))
        if is_packed:
            chain = Chain.NEXT if low else Chain.FIRST
            body = replace(body, chain=chain, pointer=home.pointer + low // home.block)
        step = Step(body, home.buffer.name, band.start)
        if isinstance(other, Ring):
            address = (other.base + low % other.size - head) % self.config.row_buffer_bytes
            step.body = replace(body, address=address, head=head, tail=(low - head - high) % beat)
            held = uses(other, reach, rows, self.config.row_buffer_bytes)
            if route == Route.STORE:
                step.reads, step.writes = held, self._home_uses(home)
            else:
                step.writes, step.landing = held, landing(other, reach, rows)
        else:
            assert isinstance(other, Home)
            step.body = replace(body, address=other.place.unified * BURST_BEATS)
            step.writes = self._home_uses(other)
        self.steps.append(step)

    def _home_uses(self, home: Home) -> list[MemoryUse]:
        """The DMA engine runs one transfer at a time, so these matter only to weight fetches."""
        bursts = self.config.unified_buffer_bytes // self.constants.burst
        start = home.place.unified
        return [
            MemoryUse("unified", bursts, start, start + home.place.room),
            MemoryUse(home, 1, 0, 1),
        ]

    def job(self, band: Band, work: Work, columns: range, piece: range) -> None:
        stage, task, rows = work.stage, band.task, band.rows
        step = Step(NnuJob(), stage.layer, band.start)
        points = Points(len(piece), len(rows), len(columns))
        if work.is_line:
            columns, points = rows, Points(len(piece), 1, len(rows))
        placed: dict[str, Any] = {"points": points}
        names = ("source",) if isinstance(stage, ArrayStage) else ("a", "b")
        operands = [*zip(names, stage.sources, task.reads, strict=False)]
        for name, access, (ring, reach) in (*operands, ("out", stage.out, task.writes[0])):
            assert isinstance(ring, Ring)
            placed[name] = window(access, ring, reach, rows, columns.start, piece.start)
            held = uses(ring, reach, rows, self.config.row_buffer_bytes)
            if name == "out":
                step.writes, step.landing = held, landing(ring, reach, rows)
            else:
                step.reads += held
        if stage.parameters is not None:
            block = self.constants.parameters(work, piece)
            entries = block.groups // PARAMETER_PLANES
            base = self._load(step, self.parameters, LoadTarget.PARAMETERS, block, entries, 16)
            placed["parameter_base"] = base
        if isinstance(stage, ArrayStage):
            self._array_job(step, work, piece, placed, task.reads[-1][0])
        else:
            self._nnu_job(step, work, piece, placed)
        self.steps.append(step)

    def _array_job(
        self, step: Step, work: Work, piece: range, placed: dict[str, Any], last_read: Channel
    ) -> None:
        stage, size = work.stage, self.config.array_size
        assert isinstance(stage, ArrayStage)
        step.fetch = fetch = self.constants.array_weights(work, piece)
        if isinstance(last_read, Home):
            span = replace(fetch.block.span, place=last_read.place)
            step.fetch = replace(fetch, block=replace(fetch.block, span=span))
            step.fetch_reads = self._home_uses(last_read)
        step.body = ArrayJob(
            taps=work.taps,
            tiles=-(-stage.depth // size),
            last_rows=(stage.depth - 1) % size + 1,
            last_cols=fetch.shape.last_cols,
            wide=stage.a_type.itemsize > 1,
            is_unsigned=stage.a_type.kind == "u",
            zero_point=stage.a_zero & 0xFF,
            step=stage.step,
            **placed,
        )

    def _nnu_job(self, step: Step, work: Work, piece: range, placed: dict[str, Any]) -> None:
        stage = work.stage
        assert isinstance(stage, VectorStage)
        if stage.weights is not None:
            placed["weight_base"] = self._keep(step, self.constants.nnu_weights(work, piece))
        elif stage.stream:
            step.fetch = self.constants.nnu_weights(work, piece)
        if stage.table:
            target, table = stage.table
            self._load(step, self.tables, target, self.constants.block(table), 1, 0)
        self._run(step, replace(work.nnu_job(piece), **placed), stage.program)

    def _run(self, step: Step, job: NnuJob, program: Program) -> None:
        block = self.constants.block(_encode(program))
        stride = INSTRUCTION_BYTES // self.config.beat_bytes
        start = self._load(step, self.programs, LoadTarget.PROGRAM, block, len(program), stride)
        step.body = replace(job, start=start, length=len(program))
        step.clocks = control.cycles(Geometry.of(self.config), job, program)
        step.row_reads = control.row_reads(job, program)

    def _keep(self, user: Step, block: Block) -> int:
        """The first row of `block` in the weight memory, which a job of its own fills."""
        if block not in self.weights.slots:
            rows, lanes = block.groups // 2, 2 * self.config.nnu_units
            self.weights.admit(block, rows)
            base = self.weights.slots[block].start
            job = NnuJob(chunk_lanes=lanes, total_lanes=lanes, count=rows, weight_base=base)
            step = Step(job, user.layer, user.time, fetch=block)
            self._run(step, job, keep_weights())
            self.steps.append(step)
        return self.weights.slots[block].start

    def _load(
        self, user: Step, cache: Cache, target: LoadTarget, block: Block, size: int, stride: int
    ) -> int:
        """Where `block`, `size` long, lies. If it is new, its load goes in a little ahead."""
        key: Hashable = (target, block)
        if key not in cache.slots:
            old_users = cache.admit(key, size)
            use = cache.slots[key]
            time = max(0, user.time - _AHEAD - block.groups)
            at = len(self.steps)
            while at and self.steps[at - 1].delays(time) and self.steps[at - 1] not in old_users:
                at -= 1
            body = DmaJob(Route.CONSTANTS, target, block, address=use.start * stride)
            self.steps.insert(at, Step(body, user.layer, time, writes=[use]))
        return cache.use(key, user)
