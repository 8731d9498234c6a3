"""Deposits that skip a counter from one carry to the next, so that a short run meets them all."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise
from typing import Any

from dovela_verif.uvm import Context

Jump = tuple[int, int]
"""When the counter holds the first value, it is given the second."""

_LOWEST_BORROW = 3


@dataclass
class Skipper:
    """Makes its jumps in turn, and starts over after the last.

    Each waits for its exact value. So a counter that loses a bit or a carry misses a jump, and then
    takes another number of steps than the bench expects.
    """

    counter: str
    """Its path from the chip."""
    jumps: Sequence[Jump]
    seen: Callable[[int], None]
    """Takes each value at which the counter is found ready for a jump."""
    added: int = field(default=0, init=False)
    """The sum of its deposits so far."""
    made: int = field(default=0, init=False)
    """Its jumps so far."""

    def watch(self, value: int) -> int | None:
        """The value to deposit, if the counter has come to its next jump."""
        at, to = self.jumps[self.made % len(self.jumps)]
        if value != at:
            return None
        self.seen(value)
        self.added, self.made = self.added + to - at, self.made + 1
        return to


def downwards(count: int) -> list[Jump]:
    """From one step after `count`, a counter passes 2^n + 2, 2^n + 1, 2^n and 2^n - 1 for each n.

    That makes each borrow, and each value one bit from those that it may be compared with.
    """
    powers = [1 << bit for bit in reversed(range(_LOWEST_BORROW, count.bit_length()))]
    return [(above - 1, power + 2) for above, power in pairwise([count, *powers])]


def steps_down(count: int) -> int:
    """How many of its `count` steps such a counter really takes."""
    return count - sum(at - to for at, to in downwards(count))


def upwards(first: int, bits: int) -> list[Jump]:
    """From its carry into bit `first` on, each step of a counter carries into the next bit.

    The last jump only sees the carry into the top bit.
    """
    top = 1 << bits - 1
    return [(1 << bit, min((2 << bit) - 1, top)) for bit in range(first, bits)]


async def follow(context: Context, skippers: Sequence[Skipper]) -> None:
    """Watch the counters in each clock until the interrupt."""
    dut = context.dut
    watched = [(register_at(dut, each.counter), each) for each in skippers]
    while dut.irq_o.value != 1:
        answers = [(register, each.watch(int(register.value))) for register, each in watched]
        if due := [(register, value) for register, value in answers if value is not None]:
            async with context.counters.paused():
                for register, value in due:
                    register.value = value
        await dut.clk_i.falling_edge


def register_at(dut: Any, path: str) -> Any:
    """The handle at a path from the chip, such as `u_counters.g_event[0].count_q`."""
    names = re.findall(r"\w+", f"u_chip.{path}")
    return reduce(lambda scope, name: scope[int(name) if name.isdigit() else name], names, dut)
