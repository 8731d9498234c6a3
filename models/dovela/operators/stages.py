"""Stages: what operators lower to, and the scheduler cuts into jobs.

A stage covers a whole layer, or a part of one, as `rows` x `columns` points in chunks of lanes. It
addresses flat buffers as `dovela.window` describes, and knows nothing of where they will lie. The
scheduler cuts it by rows and chunks, so a row should be an image row where there is one: only the
rows that a job touches need be on the chip at once. A line, which is a stage of one row whose
accesses have a `span` and no `y_step`, is cut by columns.

Each byte of a buffer is written once. Stages that write one buffer follow each other, with no
other stage between them, and every reader comes after them all.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dovela.graph import Array, Tensor
from dovela.nnu.isa import ActivationStep, LoadTarget, Program

Parameters = NDArray[np.int64]
"""[lane, 3]: the bias, multiplier and right shift of a step with `per_channel`."""
Table = tuple[LoadTarget, bytes]
"""The byte table or the word table, as the NNU's load port takes it."""


@dataclass(frozen=True, eq=False)
class Buffer:
    """`size` flat bytes. `tensor` says what they mean, and so how they pack best."""

    name: str
    size: int
    tensor: Tensor | None = None
    data: bytes | None = None
    """A constant's contents."""
    merged: "ByteFunction | None" = None
    """If no stage writes it, because later tables do its work: what it would have held."""


@dataclass(frozen=True, eq=False)
class ByteFunction:
    """Element i is `results[byte i of source]`."""

    source: Buffer
    results: Array


@dataclass(frozen=True)
class Access:
    """A stage's view of a buffer: `height` rows of `width` bytes, `pitch` apart, from `offset`.

    Point (c, y, x) starts at row `top + y * y_step` and byte `left + c * c_stride + x * x_stride`.
    Whatever lies outside the rows reads as padding and is not written. Steps may be 0, which
    broadcasts, or negative; a negative `y_step` keeps the whole buffer on the chip.
    """

    buffer: Buffer
    pitch: int
    height: int
    width: int
    offset: int = 0
    top: int = 0
    y_step: int = 1
    left: int = 0
    c_stride: int = 0
    x_stride: int = 0
    span: int = 0
    """For a line: the bytes that a point touches from its start on, over all chunks and taps."""

    @classmethod
    def rows(cls, buffer: Buffer, height: int, **walk: int) -> "Access":
        """All of `buffer`, as `height` dense rows."""
        pitch = buffer.size // height
        return cls(buffer, pitch, height, pitch, **walk)


@dataclass(frozen=True)
class Kernel:
    """The taps that operand `a` walks at each point, x fastest."""

    rows: int = 1
    y_step: int = 1
    """In rows."""
    columns: int = 1
    x_stride: int = 0
    """In bytes."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Stage:
    layer: str
    """The name of the operator that it belongs to."""
    rows: int
    columns: int
    a: Access
    out: Access
    kernel: Kernel = Kernel()
    lanes: int
    """Results at each (y, x), over all chunks."""
    parameters: Parameters | None = None

    @property
    def sources(self) -> tuple[Access, ...]:
        return (self.a,)


@dataclass(frozen=True, eq=False, kw_only=True)
class ArrayStage(Stage):
    """out[lane] = step(the sum over taps and depth of (a - its zero) x (weight - its zero)).

    A chunk is as many lanes as the array has columns. At each tap, `a` gives `depth` consecutive
    values; padding counts as zero.
    """

    depth: int
    weights: Array | Buffer
    """Constants: int8 or uint8, [lane, tap y, tap x, depth]. Or a buffer that the model computes,
    all of it, in the array's order: [chunk, tap y, tap x, depth, lane of that chunk]."""
    weight_type: np.dtype[np.generic]
    weight_zeros: tuple[int, ...] = (0,)
    """One for all lanes, or with constant weights one a lane."""
    a_type: np.dtype[np.generic]
    """int8, uint8 or int16."""
    a_zero: int = 0
    step: ActivationStep


@dataclass(frozen=True, eq=False, kw_only=True)
class VectorStage(Stage):
    """An NNU program at each point. The other fields are those of `NnuJob`."""

    program: Program
    chunk_lanes: int
    b: Access | None = None
    wide: bool = False
    pad: int = 0
    count: int = 1
    passes: int = 1
    weights: NDArray[np.uint8] | None = None
    """[chunk, row, 2N bytes] for the weight memory; a first axis of 1 serves every chunk."""
    stream: bytes = b""
    """What the program takes from the weight stream, equally for each chunk of a single point."""
    table: Table | None = None

    @property
    def sources(self) -> tuple[Access, ...]:
        return (self.a, self.b) if self.b else (self.a,)


def is_long_row(row_buffer_bytes: int, pitch: int) -> bool:
    """Whether a row is so long that the compiler never moves two of them together."""
    return pitch > row_buffer_bytes // 8
