"""Constrained-random commands of every kind.

They read one region of the row buffer, which straddles its end, and each writes a region of its
own. So they are independent of each other, and may run in any order and with any overlap.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from dovela.boveda import RAW, Format, ValueCode
from dovela.commands import ArrayJob, ArrayWeights, Block, Chain, Route, TileShape
from dovela.config import BURST_BEATS, NNU_WEIGHT_ROWS, PARAMETER_ENTRIES, POINTER_ENTRIES, Config
from dovela.nnu import images, jobs, programs
from dovela.nnu.control import stream_beats
from dovela.nnu.isa import (
    PROGRAM_DEPTH,
    TABLE_BYTES,
    ActivationStep,
    DataSource,
    Geometry,
    LoadTarget,
    NnuJob,
    NnuOp,
    Program,
    Rounding,
    WeightSource,
)
from dovela.window import Points, Tap, Taps, Window
from dovela_verif.benches.chip.script import Script

_T = TypeVar("_T")

_SOURCE_GROUPS = 128
_FEW_ENTRIES = 16
_FEW_WEIGHT_ROWS = 16
_SHIFT, _WORD_SHIFT = 38, 34


class RandomScript(Script):
    """Call `prime` first, or run a script that did."""

    packed: bool | None = None
    """Whether weights are packed; None leaves it to chance."""
    weights_room = 0
    surplus = 0
    """Bytes that follow a job's weights in their block."""

    def __init__(self, config: Config, rng: np.random.Generator, program_beats: int = 1024) -> None:
        super().__init__(config, program_beats)
        self.rng, self.geometry, self.beat = rng, Geometry.of(config), config.beat_bytes
        self.sources = config.row_buffer_bytes - _SOURCE_GROUPS // 2 * self.beat
        self._free = _SOURCE_GROUPS * self.beat
        self._free_burst = 0
        self._programs: dict[bool, tuple[int, Program]] = {}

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

    def between(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high + 1))

    def pick(self, *choices: _T) -> _T:
        return choices[self.between(0, len(choices) - 1)]

    def values(self, size: int) -> bytes:
        """Bytes that mostly pack well, with a stretch that does not."""
        small = self.rng.normal(0, self.pick(1, 6, 40), size).astype(np.int64).astype(np.uint8)
        noisy = self.between(0, size // 2)
        return self.rng.bytes(noisy) + small[noisy:].tobytes()

    def format(self, packed: bool | None = None) -> Format:
        if packed is False or (packed is None and self.pick(True, False, False)):
            return RAW
        return Format(
            self.pick(*ValueCode),
            widths=True,
            centred=self.pick(True, False),
            zero_point=self.pick(0, self.between(0, 255)),
            period=self.pick(0, self.between(1, 4)),
        )

    def region(self, size: int) -> int:
        """The address of `size` bytes of the row buffer that no other command uses."""
        address = self._free + self.between(0, self.beat)
        self._free = address + size + 4 * self.beat
        if self._free > self.sources - _SOURCE_GROUPS // 2 * self.beat:
            raise ValueError("the script has filled the row buffer")
        return address

    def bursts(self, count: int) -> int:
        """Likewise the first of `count` bursts of the unified buffer."""
        self._free_burst += count
        return self._free_burst - count

    def prime(self, everything: bool = False) -> None:
        """Fill what the other commands read or, with `everything`, all that any command could."""
        config = self.config
        size = config.row_buffer_bytes if everything else _SOURCE_GROUPS * self.beat
        self.transfer(Route.LOAD, self.block(self.rng.bytes(size)), self.sources)
        self.constants(LoadTarget.BYTE_TABLE, 0, self.rng.bytes(TABLE_BYTES))
        self.load_parameters(PARAMETER_ENTRIES if everything else _FEW_ENTRIES)
        if everything:
            self.transfer(Route.CACHE, self.block(self.rng.bytes(config.unified_buffer_bytes)), 0)
            for pointer in range(POINTER_ENTRIES):
                block = self.room(1, room=1)
                self.transfer(Route.STORE, block, 0, chain=Chain.FIRST, pointer=pointer)
        rows = NNU_WEIGHT_ROWS if everything else _FEW_WEIGHT_ROWS
        keeping = programs.keep_weights(rows) * (PROGRAM_DEPTH if everything else 1)
        self.program(keeping, 0)
        weights = self.rng.bytes(rows * self.geometry.row_bytes)
        self.add(self.block(weights, lanes=config.nnu_units))
        self.add(jobs.lanes_job(self.geometry, self.geometry.width(wide=False)))
        self.load_programs()

    def load_parameters(self, entries: int = _FEW_ENTRIES) -> None:
        self.constants(LoadTarget.PARAMETERS, 0, self._parameters(entries * self.geometry.lanes))

    def load_programs(self) -> None:
        """A narrow and a wide NNU program that between them use every field of a job."""
        for wide in (False, True):
            data = programs.Operand(
                np.int16 if wide else np.int8, 0 if wide else self.between(-9, 9)
            )
            step = self._step(wide)
            step = replace(step, per_channel=True, shift=0)
            program = (
                programs.load(data, NnuOp.MAC, weight=WeightSource.MEMORY, repeats=0),
                programs.load(data, source=DataSource.B, loop=1),
                programs.load(
                    data, NnuOp.MAC, weight=WeightSource.STREAM, route=programs.STORE, step=step
                ),
            )
            if self.pick(True, False):
                scaled = replace(program[-1], scaled=True, step=self._step(wide, per_channel=False))
                program = (*program[:-1], scaled)
            start = 1 + 8 * wide + self.between(0, 3)
            self.program((*program, program[1]), start)
            self._programs[wide] = start, program
        self.barrier()

    def load(self) -> None:
        block = self.block(self.values(self.between(2, 20) * self.beat), self.format())
        self.transfer(Route.LOAD, block, self.region(block.groups * self.beat), **self.trim())

    def store(self) -> None:
        room = self.between(0, 3)
        block = self.room(self.between(2, 20), self.format(), unified=self.bursts(room), room=room)
        self.transfer(Route.STORE, block, self.source_address(), **self.trim())

    def transfer_out(self, bursts: int = 3) -> None:
        """A store that is sure to make several bursts on the bus."""
        self.transfer(Route.STORE, self.room(bursts * BURST_BEATS), self.sources)

    def pieces(self, count: int, groups: int, packed: bool, room: int, source: int) -> None:
        """Pack rows piece by piece, with a pointer each, and then unpack them in any order."""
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
        block = self.block(self.values(self.between(1, 2 * BURST_BEATS) * self.beat), self.format())
        self.transfer(Route.CACHE, block, self.bursts(2) * BURST_BEATS)

    def spare_constants(self) -> None:
        """Parameters that no job reads."""
        entry = self.between(2 * _FEW_ENTRIES, PARAMETER_ENTRIES - 2)
        self.constants(LoadTarget.PARAMETERS, 16 * entry, self._parameters(2 * self.beat))

    def weights(self, data: bytes, lanes: int) -> Block:
        """A block of weights, whose first `weights_room` bursts lie in the unified buffer."""
        block = self.block(data + self.values(self.surplus), self.format(self.packed), lanes)
        if not self.weights_room:
            return block
        span, room = block.span, self.weights_room
        place = replace(span.place, unified=self.bursts(room), room=room)
        beats = min(span.beats, room * BURST_BEATS - span.start)
        first = place.unified * BURST_BEATS + span.start
        self.transfer(Route.CACHE, Block(replace(span, beats=beats), RAW, beats), first)
        self.barrier()
        # The copy in external memory would hide a read from the wrong place.
        self.transfer(Route.STORE, Block(span, RAW, beats), self.sources)
        self.barrier()
        return replace(block, span=replace(span, place=place))

    def array(self, wide: bool, points: Points | None = None) -> None:
        self.add_array(*self.array_job(wide, points or self._points()))

    def add_array(self, job: ArrayJob, shape: TileShape) -> None:
        columns = (shape.chunks - 1) * self.beat + shape.last_cols
        weights = self.values((shape.zero_row + shape.runs * shape.depth) * columns)
        self.add(ArrayWeights(self.weights(weights, self.beat), shape), job)

    def array_job(self, wide: bool, points: Points) -> tuple[ArrayJob, TileShape]:
        size = self.beat
        last_rows, last_cols = (self.pick(size, self.between(1, size - 1)) for _ in range(2))
        source, taps = self._source(1 << wide)
        step = self._step(wide)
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
        runs, depth = taps.y.count * taps.x.count, (job.tiles - 1) * size + last_rows
        unsigned, zero_row = self.pick(True, False), self.pick(True, False)
        zero = self.between(0, 255)
        return job, TileShape(points.chunks, runs, depth, last_cols, unsigned, zero, zero_row)

    def nnu(self, wide: bool, points: Points | None = None) -> None:
        (start, program), points = self._programs[wide], points or self._points()
        chunk_lanes = self.pick(self.geometry.width(wide), self.between(1, self.beat))
        lanes = (points.chunks - 1) * chunk_lanes + self.between(1, chunk_lanes)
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
        units = self.geometry.units
        if beats := stream_beats(self.geometry, job, program):
            self.add(self.weights(self.values(beats * units), units))
        self.add(job)

    def _small(self, *names: str) -> dict[str, Any]:
        return {name: self.between(0, 3) for name in names}

    def trim(self, groups: int = 2) -> dict[str, int]:
        """A transfer's head and tail, which leave at least a byte."""
        most = self.beat - 1 if groups > 1 else self.beat // 2 - 1
        return {end: self.pick(0, self.between(1, most)) for end in ("head", "tail")}

    def _points(self) -> Points:
        return Points(self.between(1, 2), self.between(1, 3), self.between(1, 4))

    def source_address(self) -> int:
        """Near the end of the row buffer, with primed bytes on both sides."""
        return self.sources + self.between(48 * self.beat, 80 * self.beat)

    def _source(self, item: int) -> tuple[Window, Taps]:
        """Up to 4 rows of up to 12 groups, in a ring or not, padded on any side."""
        pitch, height = item * self.between(self.beat, 6 * self.beat), self.between(2, 4)
        window = Window(
            base=self.source_address(),
            top=pitch * self.between(-1, 1),
            bottom=pitch * height,
            wrap=pitch * self.between(1, height),
            ring=pitch * self.pick(0, height),
            left=item * self.between(-self.beat, self.beat // 2),
            width=pitch,
            c_stride=item * self.pick(0, self.between(1, self.beat)),
            y_stride=pitch * self.between(1, 2),
            x_stride=item * self.between(-2, self.beat),
        )
        across = Tap(self.between(1, 2), item * self.between(1, self.beat))
        return window, Taps(Tap(self.between(1, 2), pitch), across)

    def _out(self, points: Points, chunk_lanes: int, lanes: int, step: ActivationStep) -> Window:
        """A ring of rows with gaps between points; the last row or column may be cut off."""
        item = 1 << step.size
        pixel = item * (lanes + self.between(0, 2))
        pitch = pixel * points.columns
        size = pitch * points.rows
        turn = pitch * self.between(0, points.rows - 1)
        return Window(
            base=self.region(size) + turn,
            bottom=size - self.pick(0, 0, pitch * (points.rows > 1)),
            wrap=size - turn,
            ring=size,
            width=pitch - self.pick(0, 0, item * (lanes // 2)),
            c_stride=item * chunk_lanes,
            y_stride=pitch,
            x_stride=pixel,
        )

    def _step(self, wide: bool, per_channel: bool | None = None) -> ActivationStep:
        dtypes: Sequence[Any] = (np.int16, np.int32) if wide else (np.int8, np.int8, np.int32)
        dtype = self.pick(*dtypes)
        return programs.output_step(
            dtype,
            self.pick(None, (self.between(-128, -60), self.between(60, 127))) if not wide else None,
            per_channel=self.pick(True, False) if per_channel is None else per_channel,
            bias=self.between(-4000, 4000),
            multiplier=self.between(1 << 30, 1 << 31),
            shift=(_WORD_SHIFT if dtype == np.int32 else _SHIFT) + self.between(-2, 2),
            rounding=self.pick(*Rounding),
            zero_point=self.between(-20, 20),
            lookup=dtype == np.int8 and self.pick(True, False),
        )

    def _parameters(self, lanes: int) -> bytes:
        bounds = ((-4000, 4000), (1 << 30, 1 << 31), (_SHIFT - 2, _SHIFT + 3))
        columns = (self.rng.integers(low, high, lanes) for low, high in bounds)
        return images.parameter_image(self.geometry.lanes, *columns)
