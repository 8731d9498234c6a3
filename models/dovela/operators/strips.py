"""A sliding window over rows too long for the row buffer runs in vertical strips of the image."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from dovela.graph import (
    AveragePool,
    Convolution,
    DepthwiseConvolution,
    MaxPool,
    Operator,
    Pair,
    Tensor,
    TransposedConvolution,
    Weighted,
)
from dovela.operators.copying import copied, joined
from dovela.operators.lowering import Lowering, stages_of
from dovela.operators.view import View
from dovela.stages import Stage

Sliding = Convolution | DepthwiseConvolution | TransposedConvolution | AveragePool | MaxPool


def fitted(op: Operator, lowering: Lowering) -> Iterable[Stage]:
    """The operator's stages, in strips if it needs them and they help."""
    room = lowering.config.row_buffer_bytes
    if isinstance(op, Sliding) and not _streams_anyway(op):
        widths = range(op.output.shape[2], 0, -1)
        if _row_bytes(op, widths[0]) > room >= _row_bytes(op, 1):
            width = next((n for n in widths if _row_bytes(op, n) <= room // 2), 1)
            return _in_strips(op, width, lowering)
    return stages_of(op, lowering)


def _extents(op: Sliding) -> Pair:
    rows, columns = op.weights.shape[1:3] if isinstance(op, Weighted) else op.kernel
    return (rows - 1) * op.dilation[0] + 1, (columns - 1) * op.dilation[1] + 1


def _streams_anyway(op: Sliding) -> bool:
    """A convolution turns a single line into a column."""
    is_line = op.input.shape[1] == op.output.shape[1] == _extents(op)[0] == 1
    return is_line and isinstance(op, Convolution | DepthwiseConvolution)


def _sources(op: Sliding, columns: range) -> tuple[range, Pair]:
    """The input columns behind some output columns, and the padding that goes with them."""
    length, stride, extent = op.input.shape[2], op.stride[1], _extents(op)[1]
    left, right = op.padding[1]

    def inside(start: int, stop: int) -> range:
        return range(min(max(start, 0), length - 1), min(max(stop, 1), length))

    if isinstance(op, TransposedConvolution):
        kept = inside(
            (columns[0] + left - extent + 1) // stride, (columns[-1] + left) // stride + 1
        )
        return kept, (columns[0] + left - kept.start * stride, 0)
    start, stop = columns[0] * stride - left, columns[-1] * stride - left + extent
    kept = inside(start, stop)
    return kept, (kept.start - start, min(max(stop - length, 0), right))


def _row_bytes(op: Sliding, width: int) -> int:
    """What `width` output columns need on the chip, with a row to spare on each side."""
    batch, height, length, depth = op.input.shape
    first = (op.output.shape[2] - width) // 2
    if width < op.output.shape[2]:
        length = len(_sources(op, range(first, first + width))[0])
    held = min(min(_extents(op)[0], height) + 1, batch * height)
    read = held * length * depth * op.input.dtype.itemsize
    rows = 3 * op.stride[0] if isinstance(op, TransposedConvolution) else 2
    return read + rows * width * op.output.shape[3] * op.output.dtype.itemsize


def _narrowed(tensor: Tensor, width: int) -> Tensor:
    batch, height, _, channels = tensor.shape
    shape = (batch, height, width, channels)
    return replace(tensor, name=f"{tensor.name}#strip", shape=shape, data=None)


def _in_strips(op: Sliding, width: int, lowering: Lowering) -> Iterator[Stage]:
    image, out = View.of(op.input, lowering), View.of(op.output, lowering)
    strips = []
    for first in range(0, out.shape[2], width):
        columns = range(out.shape[2])[first : first + width]
        kept, sides = _sources(op, columns)
        source, result = _narrowed(op.input, len(kept)), _narrowed(op.output, len(columns))
        yield from copied(lowering, View.of(source, lowering), image.cut(2, kept))
        strip = replace(op, inputs=(source,), output=result, padding=(op.padding[0], sides))
        yield from stages_of(strip, lowering)
        strips.append(View.of(result, lowering))
    yield from joined(lowering, out, strips, 2)
