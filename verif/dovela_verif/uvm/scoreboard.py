"""The in-order scoreboard."""

from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from pyuvm import uvm_component, uvm_scoreboard

from dovela_verif.uvm.context import CheckFailure, context_of


class Scoreboard(uvm_scoreboard):
    """Compares values as they arrive, and ends the run at the first that differs.

    A value is a number, an array, bytes, or a mapping of those. Either side may come first.
    """

    def __init__(self, name: str, parent: uvm_component) -> None:
        super().__init__(name, parent)
        self.context = context_of(self)
        self.comparisons = 0
        self._expected: deque[tuple[Any, str]] = deque()
        self._actual: deque[tuple[Any, int]] = deque()

    @property
    def pending(self) -> int:
        """How many expected values have not arrived."""
        return len(self._expected)

    def expect(self, value: Any, where: str = "") -> None:
        """Queue the model's next value. `where` places it, as in "row 3 of tile 2"."""
        self._expected.append((value, where))
        self._match()

    def observe(self, value: Any) -> None:
        """Queue the design's next value."""
        self._actual.append((value, self.context.cycle))
        self._match()

    def compare(self, expected: Any, actual: Any, where: str = "") -> None:  # type: ignore[override]
        """Compare two values now, outside the queues."""
        self._compare(expected, actual, where, self.context.cycle)

    def require(self, holds: bool, problem: str) -> None:
        """Count a check that is no equality, such as a bound on cycles."""
        if not holds:
            raise CheckFailure(f"{self.get_name()}: {problem}, at cycle {self.context.cycle}")
        self._count()

    def on_reset(self) -> None:
        """A reset loses whatever was in flight."""
        self._expected.clear()
        self._refuse_surplus()

    def check_phase(self) -> None:
        self._refuse_surplus()
        if self._expected:
            value, where = self._expected[0]
            raise CheckFailure(
                f"{self.get_name()}: {self.pending} expected items never came\n"
                f"the first is {where or f'item {self.comparisons}'}: {_show(value)}"
            )

    def _refuse_surplus(self) -> None:
        if self._actual:
            value, cycle = self._actual[0]
            raise CheckFailure(
                f"{self.get_name()}: {len(self._actual)} items came that nothing predicted\n"
                f"the first, at cycle {cycle}: {_show(value)}"
            )

    def _match(self) -> None:
        if self._expected and self._actual:
            (expected, where), (actual, cycle) = self._expected.popleft(), self._actual.popleft()
            self._compare(expected, actual, where, cycle)

    def _compare(self, expected: Any, actual: Any, where: str, cycle: int) -> None:
        for position, wanted, got in _differences(expected, actual, ""):
            place = " ".join(filter(None, (where or f"item {self.comparisons}", position)))
            raise CheckFailure(
                f"{self.get_name()}: mismatch at {place}\n"
                f"expected {_show(wanted)}, actual {_show(got)}, cycle {cycle}"
            )
        if _array(expected).size:
            self._count()

    def _count(self) -> None:
        self.comparisons += 1
        self.context.outcome.comparisons += 1
        self.context.last_transfer = self.context.cycle


def _differences(expected: Any, actual: Any, position: str) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(expected, Mapping) and isinstance(actual, Mapping):
        if expected.keys() != actual.keys():
            yield f"{position} fields".strip(), sorted(expected), sorted(actual)
        for key, value in expected.items():
            yield from _differences(value, actual[key], f"{position}.{key}".lstrip("."))
    elif any(isinstance(side, np.ndarray | bytes | list | tuple) for side in (expected, actual)):
        wanted, got = _array(expected), _array(actual)
        if wanted.shape != got.shape:
            yield f"{position} shape".strip(), wanted.shape, got.shape
        for index in np.argwhere(wanted != got)[:1].tolist():
            yield f"{position}{index}", wanted[tuple(index)], got[tuple(index)]
    elif expected != actual:
        yield position, expected, actual


def _array(value: Any) -> np.ndarray[Any, Any]:
    if isinstance(value, bytes | bytearray):
        return np.frombuffer(value, np.uint8)
    # Left to itself, numpy would round a list of wide integers to floats.
    return value if isinstance(value, np.ndarray) else np.array(value, object)


def _show(value: Any) -> str:
    if isinstance(value, int | np.integer) and value > 9:
        return f"{value:#x}" if value >> 32 else f"{value} ({value:#x})"
    return str(value)[:400]
