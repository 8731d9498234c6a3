"""Order the bands of all tasks: whichever can start first goes next."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from dovela.commands import Opcode, Route
from dovela.compiler.tasks import Channel, Task
from dovela.compiler.work import NEVER, Reach, Work
from dovela.config import Config

# Unfinished tasks that compete at a time, in all and for one buffer. These keep the pass linear.
_WINDOW = 24
_WRITERS = 8
_TRANSFER_CLOCKS = 50


@dataclass(frozen=True)
class Band:
    task: Task
    rows: range
    start: int
    """The clock at which it is planned to start."""


_Gate = tuple[Task, Reach, int]
"""Another task, and the byte that it has to pass first."""


def _gates(task: Task, first: int, end: int) -> Iterator[_Gate]:
    for channel, reach in task.reads:
        yield from ((writer, made, reach.high[end]) for writer, made in channel.writers)
    for channel, reach in task.writes:
        if (overwritten := reach.high[end] - channel.size) > 0:
            users = chain(channel.readers, channel.writers)
            yield from ((user, its, overwritten) for user, its in users if user is not task)
        for old in channel.evicts if first == 0 else ():
            yield from ((user, its, NEVER) for user, its in chain(old.readers, old.writers))


class _Progress:
    """How far each task has been scheduled, and when those rows will be finished."""

    def __init__(self, tasks: list[Task]) -> None:
        self.marks = {task: [0] for task in tasks}
        self.times = {task: [0] for task in tasks}
        self._stopped_by: dict[Task, tuple[int, _Gate]] = {}

    def passed(self, task: Task, reach: Reach, byte: int) -> int:
        """When `task` is through with everything below `byte`; NEVER if not yet scheduled."""
        marks = self.marks[task]
        band = bisect_left(marks, bisect_left(reach.low, byte))
        return self.times[task][band] if band < len(marks) else NEVER

    def ready(self, task: Task, end: int) -> int:
        """When the task's next rows, up to `end`, have their input and room for their output."""
        first, time = self.marks[task][-1], 0
        if any(reach.high[end] - channel.size > reach.low[first] for channel, reach in task.writes):
            return NEVER
        # What stopped it last time most likely still does, which spares asking all the others.
        last = self._stopped_by.get(task)
        if last and last[0] == end and self.passed(*last[1]) == NEVER:
            return NEVER
        for gate in _gates(task, first, end):
            if (time := max(time, self.passed(*gate))) == NEVER:
                self._stopped_by[task] = (end, gate)
                break
        return time

    def is_ahead(self, task: Task) -> bool:
        """Whether a load has already brought all that its readers' next bands need."""
        if task.what is not Route.LOAD:
            return False
        ring, loaded = task.writes[0]
        return all(
            reach.high[min(reader.rows, self.marks[reader][-1] + reader.band)]
            <= loaded.low[self.marks[task][-1]]
            for reader, reach in ring.readers
        )


def schedule(tasks: list[Task], config: Config) -> Iterator[Band]:
    progress = _Progress(tasks)
    free = dict.fromkeys((Opcode.ARRAY, Opcode.NNU, Opcode.DMA), 0)
    latency = {Opcode.ARRAY: 2 * config.array_size + 30, Opcode.NNU: 25, Opcode.DMA: 5}
    waiting = [task for task in reversed(tasks) if task.rows]
    active: list[Task] = []

    def earliest(grudging: bool) -> tuple[int, bool, int, int]:
        """The least (start, can wait, place in `active`, end row) of the shortest fair bands."""
        best = (NEVER, False, 0, 0)
        writers: dict[Channel, int] = defaultdict(int)
        for place, task in enumerate(active):
            writers[channel := task.writes[0][0]] += 1
            if free[task.engine] <= best[0] and (grudging or writers[channel] <= _WRITERS):
                first = progress.marks[task][-1]
                end = first + 1 if grudging else _fair_end(task, first, task.least)
                if (start := max(progress.ready(task, end), free[task.engine])) <= best[0]:
                    best = min(best, (start, progress.is_ahead(task), place, end))
        return best

    while waiting or active:
        while waiting and (len(active) < _WINDOW or waiting[-1].group == active[0].group):
            active.append(waiting.pop())
        start, _, place, end = earliest(grudging=False)
        if start == NEVER:
            start, _, place, end = earliest(grudging=True)
        assert start < NEVER, "the rings were sized so that some task can always go on"
        task = active[place]
        first = progress.marks[task][-1]
        for count in range(task.band, end - first, -1):
            if progress.ready(task, longer := _fair_end(task, first, count)) <= start:
                end = max(end, longer)
                break
        free[task.engine] = start + _clocks(task, first, end, config)
        progress.marks[task].append(end)
        progress.times[task].append(free[task.engine] + latency[task.engine])
        if end == task.rows:
            del active[place]
        yield Band(task, range(first, end), start)


def _fair_end(task: Task, first: int, count: int) -> int:
    """The end of a band of about `count` rows that leaves no wasteful remainder."""
    left = task.rows - first
    if left - count >= task.least:
        return first + count
    if left <= task.most:
        return task.rows
    return first + max(min(count, left - task.least), (left + 1) // 2)


def _clocks(task: Task, first: int, end: int, config: Config) -> int:
    if isinstance(task.what, Work):
        return task.what.clocks(end - first)
    reach = task.writes[0][1]
    return (reach.high[end] - reach.low[first]) // config.beat_bytes + _TRANSFER_CLOCKS
