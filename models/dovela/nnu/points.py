"""Run a program at a block of a job's points, all at once.

Every array here ends in the axes (c, y, x, lane). One with a further axis in front has a value
for each repetition of an instruction.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dovela.nnu.activation import ActivationUnit, Bytes, Words, to_bytes, wrap
from dovela.nnu.control import chunk_lanes, repeats
from dovela.nnu.isa import (
    TEMPORARIES,
    DataSource,
    Destination,
    Geometry,
    NnuInstruction,
    NnuJob,
    NnuOp,
    Program,
    WeightSource,
    WordSize,
)
from dovela.window import Window, grid, runs, within

_Array = NDArray[Any]
_BATCH_WORDS = 1 << 20  # Long repeats run in batches of about this size.
_WRAPPING_TERMS = 1 << 14  # No sum of fewer terms overflows an accumulator.


class PointBlock:
    """The registers of every point in `c` x `y` x `x`, and the memories that they share."""

    def __init__(
        self,
        geometry: Geometry,
        job: NnuJob,
        memories: tuple[Bytes, Bytes, ActivationUnit],
        coordinates: tuple[Words, ...],
        stream: Bytes,
    ) -> None:
        """`stream` holds the points' rows of the weight stream, by (row, c, y, x, byte)."""
        self.geometry, self.job, self.stream = geometry, job, stream
        self.data, self.weights, self.activation = memories
        self.c, self.y, self.x = coordinates
        self.shape = stream.shape[1:4]
        self.valid = chunk_lanes(geometry, job)[self.c][..., None]
        self.tap = self.weight_index = self.stream_index = self.terms = 0
        self.fresh = True
        self.overflows: set[int] = set()
        """1 if a sum wrapped at the top of its accumulator, and -1 if at the bottom."""

    def run(self, program: Program) -> None:
        """Run a program whose loops are unrolled."""
        job = self.job
        # Lanes past the valid ones matter only if they rotate into view.
        rotates = any(instruction.data == DataSource.ROTATE for instruction in program)
        self.lanes = self.geometry.width(job.wide) if rotates else max(1, int(self.valid.max()))
        blank = np.zeros((*self.shape, self.lanes), np.uint8)
        self.mux: _Array = blank.astype(np.uint16) if job.wide else blank
        self.weight = self.mux
        self.accumulators: _Array = blank
        self.temps: list[_Array] = [blank] * TEMPORARIES
        # No point reads what it has stored, so this copy serves every load.
        self.reads = runs(self.data, 4 * self.lanes)
        batch = max(1, _BATCH_WORDS // blank.size)
        for instruction in program:
            count = repeats(instruction, job)
            for done in range(0, count, batch):
                self._compute(instruction, min(batch, count - done))
            if instruction.route.to != Destination.NONE:
                self._step(instruction)

    def _compute(self, instruction: NnuInstruction, count: int) -> None:
        previous = self.mux
        words, weights = self._data(instruction, count), self._weights(instruction, count)
        if instruction.weight_from_data:
            weights = np.concatenate((previous[None], words[:-1].astype(previous.dtype)))
            self.weight = weights[-1]
        if instruction.op == NnuOp.NONE:
            return
        total = np.int64 if self.job.wide else np.int32
        if words.itemsize == 4 and instruction.op != NnuOp.MAC:
            data = words
        else:
            words = words.astype(self.mux.dtype, copy=False)
            data = _operand(words, instruction.data_unsigned, instruction.data_zero)
        if instruction.op == NnuOp.MAX:
            best = data.max(axis=0).astype(total)
            self.accumulators = best if self.fresh else np.maximum(self.accumulators, best)
        else:
            if instruction.op == NnuOp.MAC:
                weights = _operand(weights, instruction.weight_unsigned, instruction.weight_zero)
                data = multiply(data, weights, self.job.wide)
            before = 0 if self.fresh else self.accumulators
            sums = data.sum(axis=0, dtype=total) + before
            self.accumulators = wrap(sums, 48) if self.job.wide else sums
            self.terms += count
            if self.terms >= _WRAPPING_TERMS:
                lost = data.sum(axis=0, dtype=np.int64) + before - self.accumulators
                self.overflows.update(np.sign(lost[lost != 0]).tolist())
        self.fresh = False

    def _data(self, instruction: NnuInstruction, count: int) -> _Array:
        """The mux-registers at each of the next `count` repetitions."""
        if instruction.data == DataSource.HOLD:
            return np.broadcast_to(self.mux, (count, *self.mux.shape))
        if instruction.data == DataSource.ROTATE:
            ring = (np.arange(self.lanes) - np.arange(1, count + 1)[:, None]) % self.lanes
            words = np.moveaxis(self.mux[..., ring], -2, 0)
        else:
            words = self._load(instruction, count)
        self.mux = words[-1].astype(self.mux.dtype)
        return words

    def _load(self, instruction: NnuInstruction, count: int) -> _Array:
        job, taps = self.job, self.job.taps
        tap = np.zeros((count, 1, 1, 1), np.int64)
        if instruction.data == DataSource.A:
            tap += (self.tap + np.arange(count))[:, None, None, None]
            self.tap += count
        window = job.a if instruction.data == DataSource.A else job.b
        row, col = self._origin(window)
        row = row + tap // taps.x.count % taps.y.count * taps.y.stride
        col = col + tap % taps.x.count * taps.x.stride
        size = instruction.size if job.wide else WordSize.BYTE
        distinct = self.geometry.lanes if size == WordSize.WORD else self.lanes
        distinct = 1 if instruction.broadcast else min(distinct, self.lanes)
        (byte,) = grid(distinct << size)
        loaded = self.reads[window.address(row, col, len(self.data)), : len(byte)]
        pad = to_bytes(np.full(distinct, job.pad), size)
        exists = within(row, window.bottom)[..., None] & within(col[..., None] + byte, window.width)
        loaded = np.where(exists, loaded, pad)
        words: _Array = loaded.view(("u1", "<u2", "<i4")[size])
        if job.wide and size == WordSize.BYTE:
            words = (words if instruction.data_unsigned else words.view(np.int8)).astype(np.uint16)
        if words.shape[-1] < self.lanes:
            words = words[..., np.arange(self.lanes) % words.shape[-1]]
        return words

    def _origin(self, window: Window) -> tuple[Words, Words]:
        row = window.top + self.y * window.y_stride
        return row, window.left + self.c * window.c_stride + self.x * window.x_stride

    def _weight_rows(self, count: int) -> Words:
        index = self.weight_index + np.arange(count)[:, None, None, None]
        self.weight_index += count
        rows: Words = self.job.weight_base + self.c * self.job.weight_stride + index
        return rows % self.geometry.weight_rows

    def _weights(self, instruction: NnuInstruction, count: int) -> _Array:
        """The weight registers at each of the next `count` repetitions."""
        if instruction.weight == WeightSource.HOLD:
            return self.weight
        if instruction.weight == WeightSource.MEMORY:
            rows = self.weights[self._weight_rows(count)]
        else:
            rows = self.stream[self.stream_index : self.stream_index + count]
            self.stream_index += count
        if instruction.weight == WeightSource.COPY:
            self.weights[self._weight_rows(count)] = rows[:, :, -1:, -1:]
        words = rows.view(self.mux.dtype)[..., : self.lanes]
        self.weight = words[-1]
        return words

    def _step(self, instruction: NnuInstruction) -> None:
        job, route, step = self.job, instruction.route, instruction.step
        if instruction.scaled:
            points = job.data_point + job.weight_point - job.output_point
            step = replace(step, shift=(step.shift + points) & 63)
        source = self.temps[route.source] if route.from_temp else self.accumulators
        self.fresh |= not route.from_temp
        parameter = job.parameter_base + self.c * job.parameter_stride
        operand = self.temps[route.operand].astype(np.int64, copy=False) if route.role else 0
        result = self.activation.apply(
            source.astype(np.int64), step, parameter, route.role, operand
        )
        if route.to == Destination.TEMP:
            self.temps[route.result] = self.activation.finish(result, route.finish)
            return
        stored = to_bytes(result, step.size)
        byte = np.arange(stored.shape[-1])
        exists = byte < self.valid << step.size
        if route.to == Destination.DATA:
            row, col = self._origin(job.out)
            where, inside = job.out.locate(row[..., None], col[..., None] + byte, len(self.data))
            memory, exists = self.data, exists & inside
        else:
            where = self._weight_rows(1)[0, ..., None] * self.geometry.row_bytes + byte
            memory, exists = self.weights.reshape(-1), exists & (byte < self.geometry.row_bytes)
            where, exists = np.broadcast_arrays(where, exists, stored)[:2]
        memory[where[exists]] = stored[exists]


def multiply(data: _Array, weights: _Array, wide: bool) -> _Array:
    """The processing units' products."""
    products: _Array = np.multiply(data, weights, dtype=np.int64 if wide else np.int32)
    return products


def _operand(words: _Array, is_unsigned: bool, zero: int) -> _Array:
    typed = words if is_unsigned else words.view(f"i{words.itemsize}")
    operand: _Array = np.subtract(typed, zero, dtype=f"i{2 * words.itemsize}")
    return operand
