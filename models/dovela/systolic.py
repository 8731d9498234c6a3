"""The golden model of the matrix unit, and of how a tile of weights shifts into its columns."""

from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

OPERAND_BITS = 9
SUM_BITS = 40

Words = NDArray[np.int64]


@dataclass(frozen=True)
class Vector:
    """One activation for each row of the array, and what to do with the column sums."""

    values: Words
    switch: bool = False
    """The first vector to use the next tile."""
    restart: bool = False
    """Goes to accumulator 0. Otherwise it goes to the one after the last vector's."""
    first: bool = False
    """Overwrites its accumulator."""
    last: bool = False
    """Sends its accumulator out."""
    high: bool = False
    """Counts 256 times, as the high byte of 16-bit data."""


class MatrixUnit:
    """Tiles queue up, and each vector meets the tile that the last switch chose."""

    def __init__(self, rows: int, columns: int, depth: int) -> None:
        self.rows, self.columns, self.depth = rows, columns, depth
        self.address = depth - 1
        self.overflowed = False
        """Whether the last vector wrapped an accumulator."""
        self.tile: Words | None = None
        self._filling: list[ArrayLike] = []
        self._tiles: deque[Words] = deque()
        self._totals: dict[int, Words] = {}

    def push_weights(self, row: ArrayLike, last: bool = False) -> Words | None:
        """Take a tile's next row, top first. Returns the tile, zero-filled, if this row ends it."""
        self._filling.append(row)
        if not last and len(self._filling) < self.rows:
            return None
        tile = np.zeros((self.rows, self.columns), np.int64)
        tile[: len(self._filling)] = np.array(self._filling)
        self._filling = []
        self._tiles.append(tile)
        return tile

    def push_vector(self, vector: Vector) -> Words | None:
        """Multiply and accumulate. Returns the accumulator if the vector sends it out."""
        if vector.switch:
            self.tile = self._tiles.popleft() if self._tiles else None
        if self.tile is None:
            raise ValueError("a vector came before its tile of weights")
        self.address = 0 if vector.restart else (self.address + 1) % self.depth
        total = vector.values @ self.tile * (256 if vector.high else 1)
        if not vector.first:
            if self.address not in self._totals:
                raise ValueError(f"accumulator {self.address} is added to before it is written")
            total += self._totals[self.address]
        half = 1 << SUM_BITS - 1
        wrapped = self._totals[self.address] = (total + half) % (2 * half) - half
        self.overflowed = bool((wrapped != total).any())
        return wrapped if vector.last else None


def pause_counter(rows: int, shifts: int) -> int:
    """A column's pause counter after some clocks of shifting. At 0 the column is frozen."""
    return max(rows - shifts, 0)


def weight_paths(before: Words, column: Words, shifts: int) -> Words:
    """A column's path registers, top first, while the weights `column` replace those `before`.

    The bottom cell's weight goes in first, so all reach their cells in the same clock.
    """
    left = pause_counter(len(column), shifts)
    return np.concatenate([column[left:], before[len(column) - left :]])


def weight_controls(rows: int, shifts: int) -> Words:
    """A column's weight control registers: every weight on its way has the same moves left."""
    return np.where(np.arange(rows) < shifts, pause_counter(rows, shifts), 0)
