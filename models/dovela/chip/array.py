"""What the array engine computes: tiles from weight blocks, and sums from jobs."""

import numpy as np
from numpy.typing import NDArray

from dovela.commands import ArrayJob, TileShape
from dovela.errors import Refusal
from dovela.nnu.activation import Bytes, Words
from dovela.window import grid, runs, within

Tiles = NDArray[np.int16]
"""[tile, row, column], less the zero points."""


def _centred(values: Bytes, zero: Bytes | int, is_unsigned: bool) -> NDArray[np.int16]:
    kind = np.uint8 if is_unsigned else np.int8
    centred: Tiles = values.view(kind).astype(np.int16) - np.asarray(zero, np.uint8).view(kind)
    return centred


def form_tiles(block: Bytes, shape: TileShape, size: int) -> Tiles:
    """Fill an unpadded block out to whole tiles."""
    rows = shape.zero_row + shape.runs * shape.depth
    full = (shape.chunks - 1) * rows * size
    if len(block) < (needed := full + rows * shape.last_cols):
        raise Refusal(f"a block of {len(block)} weights has a shape that needs {needed}")
    chunks = np.zeros((shape.chunks, rows, size), np.uint8)
    chunks[:-1] = block[:full].reshape(-1, rows, size)
    chunks[-1, :, : shape.last_cols] = block[full:needed].reshape(rows, -1)
    zero = chunks[:, :1] if shape.zero_row else shape.zero_point
    weights = _centred(chunks[:, int(shape.zero_row) :], zero, shape.is_unsigned)
    tiles = np.zeros((shape.chunks * shape.runs, shape.depth + -shape.depth % size, size), np.int16)
    tiles[:, : shape.depth] = weights.reshape(-1, shape.depth, size)
    return tiles.reshape(-1, size, size)


def tile_count(job: ArrayJob) -> int:
    return job.points.chunks * job.taps.y.count * job.taps.x.count * job.tiles


def job_sums(job: ArrayJob, tiles: Tiles, rows: Bytes) -> Words:
    """The sums by (y, x, chunk, column), with `rows` as the row buffer."""
    size, source, taps, points = tiles.shape[-1], job.source, job.taps, job.points
    # Chunks that read the same values share one gather.
    chunks = points.chunks if source.c_stride else 1
    c, y, x, ky, kx = grid(chunks, points.rows, points.columns, taps.y.count, taps.x.count)
    row = source.top + y * source.y_stride + ky * taps.y.stride
    col = source.left + c * source.c_stride + x * source.x_stride + kx * taps.x.stride
    (value,) = grid(job.tiles * size)
    loaded = runs(rows, len(value) << job.wide)[source.address(row, col, len(rows))]
    if job.wide:
        low = _centred(loaded[..., ::2], job.zero_point, True)
        values = low + 256.0 * _centred(loaded[..., 1::2], job.zero_point, False)
    else:
        values = _centred(loaded, job.zero_point, job.is_unsigned)
    in_run = value < (job.tiles - 1) * size + job.last_rows
    in_row = within(col[..., None] + (value << job.wide), source.width) & in_run
    exists = within(row, source.bottom)[..., None] & in_row
    vectors = (values * exists).astype(np.float64).reshape(chunks, points.rows * points.columns, -1)
    # Every sum is far below 2**53, so floating point is exact, and it has the fast matrix product.
    sums = vectors @ tiles.reshape(points.chunks, -1, size).astype(np.float64)
    by_point: Words = sums.astype(np.int64).swapaxes(0, 1)
    return by_point.reshape(points.rows, points.columns, points.chunks, size)
