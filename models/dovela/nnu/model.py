"""The golden NNU: its memories, and jobs that run on them.

The points of a job must be independent: none may read data or weights that another writes, write
where another writes, or use a register before setting it. So they all run at once here. A job
marked `serial` may read what its earlier points stored, and runs one point at a time.
"""

from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np

from dovela.errors import Refusal
from dovela.nnu.activation import ActivationUnit, Bytes
from dovela.nnu.control import chunk_lanes, stream_beats, stream_rows, unroll
from dovela.nnu.images import decode_program
from dovela.nnu.isa import (
    INSTRUCTION_BYTES,
    PARAMETER_PLANES,
    PROGRAM_DEPTH,
    Geometry,
    LoadTarget,
    NnuJob,
    Program,
)
from dovela.nnu.points import PointBlock
from dovela.window import grid


def load_indices(target: LoadTarget, first: int, beats: int) -> list[int]:
    """The load port's index for each beat of an image whose first beat has index `first`."""
    if target != LoadTarget.PARAMETERS:
        return list(range(first, first + beats))
    planes = (first // 16 * PARAMETER_PLANES + first % 16 + beat for beat in range(beats))
    return [plane // PARAMETER_PLANES * 16 + plane % PARAMETER_PLANES for plane in planes]


class Nnu:
    point_block: Callable[..., PointBlock] = PointBlock

    def __init__(self, geometry: Geometry, data: Bytes) -> None:
        """`data` is the row buffer, which jobs change in place; its size is a power of two."""
        self.geometry = geometry
        self.data = data
        self.weights = np.zeros((geometry.weight_rows, geometry.row_bytes), np.uint8)
        self.program_memory = np.zeros((PROGRAM_DEPTH, INSTRUCTION_BYTES), np.uint8)
        self.activation = ActivationUnit(geometry.lanes, geometry.parameter_entries)
        self.overflows: set[int] = set()
        """Of the last job; see `PointBlock.overflows`."""

    def load(self, target: LoadTarget, index: int, image: bytes) -> None:
        """Write whole beats of L bytes through the load port, the first at `index`."""
        lanes = self.geometry.lanes
        beats = np.frombuffer(image, np.uint8).reshape(-1, lanes)
        memory = {
            LoadTarget.PARAMETERS: self.activation.parameters.reshape(1, -1, lanes),
            LoadTarget.PROGRAM: self.program_memory.reshape(1, -1, lanes),
            LoadTarget.BYTE_TABLE: self.activation.tables.reshape(lanes, -1, lanes),
            LoadTarget.WORD_TABLE: self.activation.tables.reshape(1, -1, lanes),
        }[target]
        rows = np.array(load_indices(target, index, len(beats)), np.int64)
        memory[:, rows % memory.shape[1]] = beats

    def program(self, job: NnuJob) -> Program:
        rows = range(job.start, job.start + job.length)
        return decode_program(self.program_memory.take(rows, axis=0, mode="wrap").tobytes())

    def stream_bytes(self, job: NnuJob) -> int:
        """How much of the weight stream the job takes."""
        return self.geometry.units * stream_beats(self.geometry, job, self.program(job))

    def run(self, job: NnuJob, stream: bytes = b"") -> None:
        """Run a job. `stream` is exactly what it takes from the weight stream."""
        program = self.program(job)
        rows = self._stream_rows(job, program, stream)
        order = unroll(program, job.passes)
        memories = (self.data, self.weights, self.activation)
        block = partial(self.point_block, self.geometry, job, memories)
        counts = rows.shape[1:4]
        self.overflows = set()
        if not job.serial:
            self._run(block(grid(*counts), rows), order)
            return
        for point in product(*map(range, counts)):
            coordinates = np.reshape(point, (3, 1, 1, 1))
            own = rows[:, *(slice(i, i + 1) for i in point)]
            self._run(block(tuple(coordinates), own), order)

    def _run(self, points: PointBlock, order: Program) -> None:
        points.run(order)
        self.overflows |= points.overflows

    def _stream_rows(self, job: NnuJob, program: Program, stream: bytes) -> Bytes:
        """The stream by (row, c, y, x, byte). A row of one beat holds that beat twice."""
        geometry, points = self.geometry, job.points
        count = stream_rows(job, program)
        shape = (points.chunks, points.rows, points.columns, count, geometry.row_bytes)
        if not count and not stream:
            return np.empty((0, *shape[:3], geometry.row_bytes), np.uint8)
        sizes = np.repeat(
            [geometry.row_beats(lanes, job.wide) for lanes in chunk_lanes(geometry, job)],
            points.rows * points.columns * count,
        )
        if len(stream) != (needed := sizes.sum() * geometry.units):
            raise Refusal(f"an NNU job takes {needed} bytes of weights, but has {len(stream)}")
        ends = np.cumsum(sizes)
        beats = np.frombuffer(stream, np.uint8).reshape(-1, geometry.units)
        rows: Bytes = beats[np.stack((ends - sizes, ends - 1), axis=-1)]
        return np.moveaxis(rows.reshape(shape), 3, 0)
