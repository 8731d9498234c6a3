"""What the later passes need to know of a stage: the bytes that it touches, and its clocks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dovela.commands import GROUP_COUNT_BITS, Opcode
from dovela.config import Config
from dovela.nnu.isa import NnuJob
from dovela.operators.cost import StageCost, table_clocks
from dovela.operators.stages import Access, ArrayStage, Buffer, Kernel, Stage, Table, VectorStage
from dovela.window import MAX_COUNT, Points, Tap, Taps

NEVER = 1 << 62


@dataclass(frozen=True)
class Reach:
    """Rows y0 to y1 of a task stay within bytes low[y0] to high[y1] of a buffer."""

    buffer: Buffer
    low: list[int]
    """Ends with NEVER, since a finished task touches nothing."""
    high: list[int]
    unit: int
    """A ring must be a multiple of this, so that no row straddles its end."""
    is_line: bool = False
    """The task's rows are parts of one such unit."""

    @classmethod
    def of(cls, access: Access, rows: int, kernel: Kernel) -> "Reach":
        pitch, size = access.pitch, access.buffer.size
        if access.span:
            starts = access.left + np.arange(rows) * access.x_stride
            low, high = (
                access.offset + np.clip(at, 0, access.width)
                for at in (starts, starts + access.span)
            )
            return cls(access.buffer, [*low.tolist(), NEVER], [0, *high.tolist()], pitch, True)
        slides = access.y_step >= 0 and kernel.y_step >= 0
        if not slides or access.offset % pitch + access.width > pitch:
            return cls.whole(access.buffer, rows)
        first = access.top + np.arange(rows) * access.y_step
        ends = first + (kernel.rows - 1) * kernel.y_step + 1
        low, high = (
            np.minimum((access.offset // pitch + np.clip(row, 0, access.height)) * pitch, size)
            for row in (first, ends)
        )
        return cls(access.buffer, [*low.tolist(), NEVER], [0, *high.tolist()], pitch)

    @classmethod
    def whole(cls, buffer: Buffer, rows: int) -> "Reach":
        return cls(buffer, [0] * rows + [NEVER], [0] + [buffer.size] * rows, buffer.size)

    @classmethod
    def blocks(cls, buffer: Buffer, block: int, first: int, end: int) -> "Reach":
        """The blocks that hold bytes `first` to `end`, a block a row."""
        low = range(first - first % block, end, block)
        return cls(buffer, [*low, NEVER], [0, *(min(at + block, buffer.size) for at in low)], block)


@dataclass(frozen=True, eq=False)
class Work:
    """A stage on one configuration."""

    stage: Stage
    config: Config

    @property
    def engine(self) -> Opcode:
        return Opcode.ARRAY if isinstance(self.stage, ArrayStage) else Opcode.NNU

    @property
    def is_line(self) -> bool:
        return self.stage.out.span > 0

    @property
    def rows(self) -> int:
        """What bands are made of: the stage's rows, or a line's points."""
        return self.stage.columns if self.is_line else self.stage.rows

    @property
    def columns(self) -> int:
        """Points in each of those."""
        return 1 if self.is_line else self.stage.columns

    @cached_property
    def reads(self) -> tuple[Reach, ...]:
        stage = self.stage
        kernels = (stage.kernel, Kernel())
        return tuple(
            Reach.of(a, self.rows, k) for a, k in zip(stage.sources, kernels, strict=False)
        )

    @cached_property
    def write(self) -> Reach:
        return Reach.of(self.stage.out, self.rows, Kernel())

    @property
    def computed_weights(self) -> Buffer | None:
        stage = self.stage
        if isinstance(stage, ArrayStage) and isinstance(stage.weights, Buffer):
            return stage.weights
        return None

    @property
    def table(self) -> Table | None:
        return self.stage.table if isinstance(self.stage, VectorStage) else None

    @cached_property
    def table_clocks(self) -> int:
        """What it loses if another stage's table has taken the place of its own."""
        return table_clocks(self.config, self.table) if self.table else 0

    @cached_property
    def pixels(self) -> int:
        """Pixels in a row, by which neighbouring layers choose like bands."""
        stage, tensor = self.stage, self.stage.out.buffer.tensor
        if isinstance(stage, ArrayStage) or tensor is None or not tensor.shape:
            return self.columns
        row = stage.out.span or stage.out.pitch
        return max(1, row // (tensor.shape[-1] * tensor.dtype.itemsize))

    @property
    def chunk_lanes(self) -> int:
        stage = self.stage
        return stage.chunk_lanes if isinstance(stage, VectorStage) else self.config.array_size

    @property
    def chunks(self) -> int:
        return -(-self.stage.lanes // self.chunk_lanes)

    @property
    def chunk_entries(self) -> int:
        """Entries of the parameter memory that a chunk takes."""
        slices = -(-self.chunk_lanes // self.config.activation_lanes)
        return 0 if self.stage.parameters is None else slices

    @property
    def chunk_weight_rows(self) -> int:
        """Rows of the NNU's weight memory that a chunk takes for itself."""
        stage = self.stage
        if isinstance(stage, VectorStage) and stage.weights is not None and len(stage.weights) > 1:
            return int(stage.weights.shape[1])
        return 0

    @cached_property
    def pieces(self) -> list[range]:
        """The chunks of each job. Half the parameter memory is left for the next to load into."""
        most = MAX_COUNT
        if self.chunk_entries:
            most = self.config.parameter_entries // 2 // self.chunk_entries
        if self.chunk_weight_rows:
            most = min(most, self.config.nnu_weight_rows // self.chunk_weight_rows)
        if groups := self._chunk_groups:
            most = min(most, max(1, ((1 << GROUP_COUNT_BITS) - 1) // groups))
        return even_parts(self.chunks, most)

    @property
    def _chunk_groups(self) -> int:
        """Groups of weights that a chunk takes from its job's one block."""
        stage = self.stage
        if isinstance(stage, ArrayStage):
            return stage.kernel.rows * stage.kernel.columns * stage.depth + 1
        assert isinstance(stage, VectorStage)
        return len(stage.stream) // self.chunks // self.config.nnu_units

    @cached_property
    def column_parts(self) -> list[range]:
        most = self.config.accumulator_depth if self.engine == Opcode.ARRAY else MAX_COUNT
        return even_parts(self.columns, most)

    @cached_property
    def taps(self) -> Taps:
        kernel = self.stage.kernel
        y_stride = kernel.y_step * self.stage.a.pitch if kernel.rows > 1 else 0
        return Taps(Tap(kernel.rows, y_stride), Tap(kernel.columns, kernel.x_stride))

    def nnu_job(self, piece: range) -> NnuJob:
        """A job for one point of each chunk of `piece`, with nothing placed yet."""
        stage = self.stage
        assert isinstance(stage, VectorStage)
        return NnuJob(
            points=Points(chunks=len(piece)),
            taps=self.taps,
            length=len(stage.program),
            wide=stage.wide,
            pad=stage.pad,
            chunk_lanes=stage.chunk_lanes,
            total_lanes=len(self.lanes(piece)),
            weight_stride=self.chunk_weight_rows % self.config.nnu_weight_rows,
            parameter_stride=self.chunk_entries,
            count=stage.count,
            passes=stage.passes,
        )

    def lanes(self, piece: range) -> range:
        return range(self.stage.lanes)[
            piece.start * self.chunk_lanes : piece.stop * self.chunk_lanes
        ]

    @cached_property
    def cost(self) -> StageCost:
        return StageCost(self.stage, self.config)

    def clocks(self, rows: int) -> int:
        """For a band of `rows` rows, if nothing makes it wait."""
        return self.cost.clocks(rows * self.columns)


def even_parts(count: int, most: int) -> list[range]:
    """`range(count)` in as few parts of at most `most` as can be, all about as long."""
    step = -(-count // -(-count // most))
    return [range(first, min(first + step, count)) for first in range(0, count, step)]
