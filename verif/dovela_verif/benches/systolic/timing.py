"""The clock in which each handshake of the matrix unit is due, worked out from its ports."""

from collections import deque
from dataclasses import dataclass

from dovela.systolic import Words

TILES_BUFFERED = 3


@dataclass
class TileTimes:
    """A tile and the cycles of its life; None for what has not happened yet."""

    weights: Words
    complete: int
    start: int | None = None
    switch: int | None = None


class Timing:
    """Told of each handshake, it says what the ready and valid outputs must be in a cycle."""

    def __init__(self, rows: int, columns: int, queue: int) -> None:
        self.rows, self.queue = rows, queue
        self.latency = rows + columns + 4
        self.tiles: list[TileTimes] = []
        self.switches = 0
        self.sums_due: deque[int] = deque()

    def add_tile(self, weights: Words, cycle: int) -> None:
        """A tile's last row was taken."""
        self.tiles.append(TileTimes(weights, cycle))
        self._start(cycle + 1)

    def switch(self, cycle: int) -> None:
        """A vector with the switch flag was taken."""
        self.tiles[self.switches].switch = cycle
        self.switches += 1
        self._start(cycle)

    def _start(self, cycle: int) -> None:
        """The next tile starts to shift once it is complete and the one before is in use."""
        for tile in self.tiles[self.switches : self.switches + 1]:
            if tile.start is None:
                tile.start = max(cycle, tile.complete + 1)

    def takes_weights(self, cycle: int) -> bool:
        """Whether the fetcher has room."""
        waiting = [t for t in self.tiles[self.switches :] if t.start is None or t.start >= cycle]
        return len(waiting) < TILES_BUFFERED

    def tile_delay(self, cycle: int) -> str | None:
        """What a switch in this cycle has to wait for."""
        if self.switches == len(self.tiles):
            return "weights"
        tile = self.tiles[self.switches]
        assert tile.start is not None
        if cycle >= tile.start + self.rows:
            return None
        return "weights" if tile.start == tile.complete + 1 else "shifting"

    def offers_sum(self, cycle: int) -> bool:
        """Whether the oldest sum not yet taken has had time to arrive."""
        return bool(self.sums_due) and cycle >= self.sums_due[0]

    def queue_level(self, cycle: int) -> int:
        """Places reserved in the output queue. The sum on offer has left it."""
        return len(self.sums_due) - self.offers_sum(cycle)
