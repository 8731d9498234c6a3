"""A sliding window over rows too long for the row buffer runs in vertical strips of the image."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TypeGuard

from dovela.graph import Operator, Pair, Tensor
from dovela.operators.bases import Filter
from dovela.operators.cost import StageCost
from dovela.operators.lowering import Lowering, stages_of
from dovela.operators.machinery.copying import copied, joined
from dovela.operators.machinery.view import View
from dovela.operators.sliding.lines import WORTH_A_LINE, Sliding, is_line, kernel_of, turned
from dovela.operators.sliding.transposed_convolution import TransposedConvolution
from dovela.operators.stages import Stage, is_long_row

# Strips also keep a layer from fusing, so they have to cut a column's clocks to this.
_WORTH_STRIPS = 0.65


def fitted(op: Operator, lowering: Lowering) -> Iterable[Stage]:
    """The operator's stages, in strips if it needs them and they help."""
    room = lowering.config.row_buffer_bytes
    if isinstance(op, Sliding):
        if _can_turn(op):
            return _fitted_line(op, lowering)
        is_wide = _row_bytes(op, op.output.shape[2]) > room >= _row_bytes(op, 1)
        if is_wide and not _just_fits(op, room):
            return _in_strips(op, room // 2, lowering)
    return stages_of(op, lowering)


def _can_turn(op: Sliding) -> TypeGuard[Filter]:
    return isinstance(op, Filter) and not isinstance(op, TransposedConvolution) and is_line(op)


def _fitted_line(op: Filter, lowering: Lowering) -> Iterable[Stage]:
    """A long line runs as a column, unless it is faster as a line, whole or in strips."""
    config, room = lowering.config, lowering.config.row_buffer_bytes
    longest = max(each.size * each.dtype.itemsize for each in (op.input, op.output))
    if longest <= op.input.shape[0] * room // 4:
        return stages_of(op, lowering)
    column = list(stages_of(turned(op, lowering), lowering))
    room -= room // 4  # Small tensors that stay on the chip may hold that much.
    if _row_bytes(op, 1) > room:
        return column
    fits = _row_bytes(op, op.output.shape[2]) <= room
    worth = WORTH_A_LINE if fits else _WORTH_STRIPS
    line, budget = [], worth * sum(StageCost(stage, config).alone for stage in column)
    for stage in stages_of(op, lowering) if fits else _in_strips(op, room, lowering):
        line.append(stage)
        budget -= StageCost(stage, config).alone
        if budget < 0:
            return column
    return line


def _extents(op: Sliding) -> Pair:
    rows, columns = kernel_of(op)
    return (rows - 1) * op.dilation[0] + 1, (columns - 1) * op.dilation[1] + 1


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
    rows = min(2, batch) if _can_turn(op) else 2
    if isinstance(op, TransposedConvolution):
        rows = 3 * op.stride[0]
    return read + rows * width * op.output.shape[3] * op.output.dtype.itemsize


def _just_fits(op: Sliding, room: int) -> bool:
    """Whether a filter fits with no long row to spare.

    Its engine and the DMA engine then take turns, which still costs less than copying strips.
    """
    if not isinstance(op, Filter) or isinstance(op, TransposedConvolution):
        return False
    need = 0
    for tensor, rows, spare in ((op.input, _extents(op)[0], 2), (op.output, 1, 1)):
        pitch = tensor.shape[2] * tensor.shape[3] * tensor.dtype.itemsize
        need += rows * pitch + (0 if is_long_row(room, pitch) else spare * max(pitch, room // 16))
    return need <= room


def _narrowed(tensor: Tensor, width: int) -> Tensor:
    batch, height, _, channels = tensor.shape
    shape = (batch, height, width, channels)
    return replace(tensor, name=f"{tensor.name}#strip", shape=shape, data=None)


def _in_strips(op: Sliding, room: int, lowering: Lowering) -> Iterator[Stage]:
    """Each strip is copied out and needs at most `room` bytes; the results are then joined."""
    image, out = View.of(op.input, lowering), View.of(op.output, lowering)
    widths = range(1, out.shape[2] + 1)
    width = max(1, bisect_right(widths, room, key=lambda each: _row_bytes(op, each)))
    if _can_turn(op):  # A round width lets the copies run in whole rows.
        width -= width % (1 << max(0, width.bit_length() - 3))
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
