"""How far a set of tasks has come through a channel, however many they are."""

from collections.abc import Mapping
from heapq import heapify, heapreplace

from dovela.compiler.tasks import Task
from dovela.compiler.work import NEVER, Reach


class Frontier:
    def __init__(self, users: list[tuple[Task, Reach]], done: Mapping[Task, int]) -> None:
        """`done` has the rows that each task has finished. Its owner goes on raising them."""
        self._done = done
        self._heap = [(its.low[0], order, task, its) for order, (task, its) in enumerate(users)]
        heapify(self._heap)

    @property
    def byte(self) -> int:
        """The lowest that one of them may still touch."""
        return self.hindmost()[0] if self._heap else NEVER

    def hindmost(self) -> tuple[int, Task]:
        """That byte, and the first task that stands there."""
        while True:
            byte, order, task, reach = self._heap[0]
            if (now := reach.low[self._done[task]]) == byte:
                return byte, task
            heapreplace(self._heap, (now, order, task, reach))
