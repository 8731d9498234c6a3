"""Places in one memory for things that each live for a range of groups."""

from collections.abc import Callable
from dataclasses import dataclass

from dovela.compiler.tasks import Channel


@dataclass(frozen=True)
class Plot:
    start: int
    stop: int
    life: range
    channel: Channel

    def overlaps(self, start: int, stop: int) -> bool:
        return self.start < stop and start < self.stop


class Arena:
    def __init__(self, size: int) -> None:
        self.size = size
        self._by_group: dict[int, list[Plot]] = {}

    def during(self, life: range) -> list[Plot]:
        return list({id(p): p for g in life for p in self._by_group.get(g, ())}.values())

    def gaps(self, life: range) -> list[range]:
        """What is free throughout `life`."""
        gaps, at = [], 0
        for plot in sorted(self.during(life), key=lambda plot: plot.start):
            gaps.append(range(at, plot.start))
            at = max(at, plot.stop)
        return [gap for gap in (*gaps, range(at, self.size)) if gap]

    def find(
        self, size: int, life: range, cost: Callable[[int], float] | None = None
    ) -> int | None:
        """The free start of least cost; by default one that was not in use just before."""
        recent = self.during(range(life.start - 2, life.start))
        edges = {edge for plot in recent for edge in (plot.stop, plot.start - size)}
        starts = [
            start
            for gap in self.gaps(life)
            for start in sorted({gap.start, gap.stop - size, *edges})
            if gap.start <= start <= gap.stop - size
        ]

        def reuse(start: int) -> float:
            ends = [plot.life.stop for plot in recent if plot.overlaps(start, start + size)]
            return max((1 / (1 + 2 * (life.start - end)) for end in ends), default=0.0)

        return min(starts, key=lambda at: reuse(at) + (cost(at) if cost else 0), default=None)

    def take(self, channel: Channel, start: int, size: int, life: range) -> None:
        plot = Plot(start, start + size, life, channel)
        for group in life:
            self._by_group.setdefault(group, []).append(plot)

    def order_reuse(self) -> None:
        """Tell each channel which ones held its memory before it."""
        exposed: list[Plot] = []
        for group in sorted(self._by_group):
            for plot in self._by_group[group]:
                if plot.life.start == group:
                    under = [old for old in exposed if old.overlaps(plot.start, plot.stop)]
                    plot.channel.evicts.update(old.channel for old in under)
                    exposed = [
                        old for old in exposed if old.start < plot.start or old.stop > plot.stop
                    ]
                    exposed.append(plot)
