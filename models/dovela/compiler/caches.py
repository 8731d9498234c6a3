"""The NNU's small memories, managed at compile time as caches of constants."""

from collections.abc import Hashable
from dataclasses import dataclass

from dovela.compiler.steps import Step, Use


@dataclass(eq=False)
class Slot:
    use: Use
    user: Step | None = None
    """The last step that needed it."""


class Cache:
    """Slots are handed out in a circle, so the oldest constants leave first."""

    def __init__(self, name: str, size: int) -> None:
        self.name, self.size = name, size
        self.slots: dict[Hashable, Slot] = {}
        self._next = 0

    def admit(self, key: Hashable, size: int) -> set[Step]:
        """Make a slot for `key`. Returns the last users of the slots that it replaces."""
        start = self._next if self._next + size <= self.size else 0
        self._next = start + size
        replaced = [
            self.slots.pop(old)
            for old, slot in list(self.slots.items())
            if slot.use.start < self._next and start < slot.use.stop
        ]
        self.slots[key] = Slot(Use(self.name, self.size, start, self._next))
        return {slot.user for slot in replaced if slot.user}
