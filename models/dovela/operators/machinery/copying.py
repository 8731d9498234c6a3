"""Copies between views: plain, joined from many buffers, or transposed."""

from collections.abc import Iterable, Iterator, Sequence

from numpy.typing import DTypeLike

from dovela.operators.cost import cheapest
from dovela.operators.lowering import Lowering
from dovela.operators.machinery.mapping import mapped
from dovela.operators.machinery.recipe import Recipe
from dovela.operators.machinery.shuffling import or_shuffled
from dovela.operators.machinery.steps import load, program
from dovela.operators.machinery.view import View
from dovela.operators.stages import Stage

_FAN = 4
"""How many streams of rows one buffer is made from: each takes its room in the row buffer."""
_INTERLEAVED = (2, 3, 4, 5, 7)


def copy(dtype: DTypeLike) -> Recipe:
    return Recipe(program(load(dtype), dtype))


def copied(lowering: Lowering, out: View, source: View) -> Iterable[Stage]:
    """A part of each image row goes as one stage, where the whole rows fit the chip."""
    rows = [view.layout.strides[1] for view in (out, source) if len(view.shape) == 4]
    is_part = len(set(rows)) == 2 and min(rows) > 0 and out.shape[1] > 1
    room = lowering.config.row_buffer_bytes
    row_bytes = max(rows) if is_part and room // 16 < max(rows) <= room // 2 else 0
    return _moved(lowering, out, source, row_bytes)


def _moved(lowering: Lowering, out: View, source: View, row_bytes: int) -> list[Stage]:
    config, source = lowering.config, source.broadcast(out.shape)
    copies = mapped(config, copy(out.dtype), out, source, row_bytes=row_bytes)
    return or_shuffled(config, list(copies), out, source, {})


def _parts(length: int, most: int) -> list[range]:
    step = -(-length // most)
    return [range(length)[first : first + step] for first in range(0, length, step)]


def _like(view: View, lowering: Lowering) -> View:
    return View.scratch(f"{view.buffer.name}#part", view.shape, view.dtype, lowering)


def joined(lowering: Lowering, out: View, parts: Sequence[View], axis: int) -> Iterator[Stage]:
    """Put any number of `parts` side by side along `axis`, in a tree if they are many."""
    small = out.buffer.size <= lowering.config.row_buffer_bytes // 4
    start, moves = 0, []
    for indices in _parts(len(parts), len(parts) if small else _FAN):
        members = parts[indices.start : indices.stop]
        kept = range(start, start + sum(member.shape[axis] for member in members))
        target, source, start = out.cut(axis, kept), members[0], kept.stop
        if len(members) > 1:
            source = _like(target, lowering)
            yield from joined(lowering, source, members, axis)
        moves.append((target, source))
    for target, source in moves:
        yield from copied(lowering, target, source)


def transposed(lowering: Lowering, out: View, source: View, axes: Sequence[int]) -> Iterator[Stage]:
    """Fill `out` with `source.transpose(axes)`. Both are dense.

    Rows stream only in order. So a tensor whose moving axes do not fit the row buffer is cut along
    the first of them into a few buffers, which are transposed in turn and then joined.
    """
    moved = source.transpose(*axes)
    order = [axis for axis in axes if source.shape[axis] > 1]
    first = next((a for a, b in zip(order, sorted(order), strict=True) if a != b), None)
    if first is None:
        yield from copied(lowering, out, moved)
        return
    axis, config = axes.index(first), lowering.config
    slab = out.layout.strides[axis] * out.shape[axis]
    if slab <= config.row_buffer_bytes // 4:
        row_bytes = max(slab, config.row_buffer_bytes // 16)
        ways = [_moved(lowering, out, moved, row_bytes)]
        if order[-1] != max(order):
            ways += _interleaved(lowering, out, source, axes, order[-1], row_bytes)
        yield from cheapest(config, *ways)
        return
    cuts = _parts(out.shape[axis], min(_FAN, -(-slab * 4 // config.row_buffer_bytes)))
    gathered = [_like(source.cut(first, kept), lowering) for kept in cuts]
    parts = [_like(out.cut(axis, kept), lowering) for kept in cuts]
    for kept, each in zip(cuts, gathered, strict=True):  # Together, they read the source once.
        yield from copied(lowering, each, source.cut(first, kept))
    for part, each in zip(parts, gathered, strict=True):
        yield from transposed(lowering, part, each, axes)
    yield from joined(lowering, out, parts, axis)


def _interleaved(
    lowering: Lowering, out: View, source: View, axes: Sequence[int], last: int, row_bytes: int
) -> Iterator[list[Stage]]:
    """Transpositions that first bring a few neighbours along the source's axis `last` together.

    The array interleaves those, and the NNU then moves them as runs.
    """
    length, place = source.shape[last], axes.index(last)
    for few in (few for few in _INTERLEAVED if length % few == 0 and length > few):
        split = source.reshape(*source.shape[:last], -1, few, *source.shape[last + 1 :])
        others = (axis for axis in range(len(axes) + 1) if axis != last + 1)
        woven = split.transpose(*others, last + 1)
        runs = _like(woven, lowering)
        target = out.reshape(*out.shape[:place], -1, *out.shape[place + 1 :], few)
        weaving = _moved(lowering, runs, woven, row_bytes)
        yield weaving + _moved(lowering, target, runs.transpose(*axes, len(axes)), row_bytes)
