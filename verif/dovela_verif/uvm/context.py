"""What all components of one simulation share: the design, the clock, the seed, the outcome."""

import enum
import hashlib
import pickle
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar, cast

import cocotb
import numpy as np
from cocotb.clock import Clock
from cocotb.simtime import get_sim_time
from cocotb.triggers import Event, First, Timer, Trigger
from pyuvm import ConfigDB, uvm_component

from dovela_verif.run import Outcome, Run
from dovela_verif.uvm.code_counters import CodeCounters

_T = TypeVar("_T")

PERIOD_NS = 10
REVERSE = "+reverse_callbacks"
"""A plusarg that reverses the calls within each stage, to show that no check relies on them."""


class ClockStep(enum.IntEnum):
    """The parts of a clock, in order. Nothing may depend on the order of calls within one."""

    SAMPLE = 0
    """Monitors and drivers."""
    PREDICT = 1
    CHECK = 2
    """Whatever needs this clock's samples or predictions."""


class CheckFailure(AssertionError):
    """The design, or a bench, broke a rule. The first line of the message is its signature."""

    raised: ClassVar[list[str]] = []
    """The message of every one so far: a failure that some code catches still fails the run."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.raised.append(message)


class Context:
    """Found in ConfigDB under "context"."""

    passive = False
    """Whether the design is a block inside a larger one, which agents may only watch."""

    def __init__(self, dut: Any, run: Run, stalls: bool) -> None:
        self.dut = dut
        self.run = run
        self.clock = self._port("clock", run.target.clock)
        self.reset = self._port("reset", run.target.reset) if run.target.reset else None
        self.stalls = stalls
        self.seed_name = run.seed_name
        self.outcome = Outcome()
        self.counters = CodeCounters(measuring=run.quiet)
        self.in_reset = True
        self.last_transfer = 0
        self.last_handshake = 0
        self.reporters: list[Callable[[Outcome], None]] = []
        self._callbacks: list[tuple[ClockStep, Callable[[], None]]] = []
        self._waking: Event | None = None
        self._notes = run.notes.open("rb") if run.notes and run.notes.exists() else None

    @property
    def cycle(self) -> int:
        """Clock periods since time zero."""
        return int(get_sim_time("ns")) // PERIOD_NS

    def seed_for(self, purpose: str) -> int:
        """A seed that no simulator, neighbouring test or other purpose can disturb."""
        name = f"{self.seed_name}/{purpose}"
        return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8])

    def rng(self, purpose: str) -> np.random.Generator:
        """A generator of its own for each purpose."""
        return np.random.default_rng(self.seed_for(purpose))

    def once(self, compute: Callable[[], _T]) -> _T:
        """What `compute` gives. Of a measured run's simulations, only the first calls it.

        So nothing but its result may matter to the rest of the run: give it its own `rng`.
        """
        if self._notes:
            return cast(_T, pickle.load(self._notes))
        result = compute()
        if self.run.notes:
            with self.run.notes.open("ab") as file:
                pickle.dump(result, file)
        return result

    def each_cycle(self, callback: Callable[[], None], stage: ClockStep = ClockStep.SAMPLE) -> None:
        """Call back at each rising edge out of reset, with signals as they were just before it.

        One task serves all callbacks, stage by stage. With none, Python sleeps as the clock runs.
        """
        if self.run.target.hdl_clock:
            raise CheckFailure("simulators disagree on values at an HDL clock's rising edge")
        if not self._callbacks:
            cocotb.start_soon(self._tick())
        place = bisect_left if REVERSE in self.run.plusargs else bisect_right
        at = place(self._callbacks, stage, key=lambda each: each[0])
        self._callbacks.insert(at, (stage, callback))

    async def sleep(self, cycles: int, *wakers: Trigger) -> bool:
        """Suspend all `each_cycle` calls until a waker fires, or return False after `cycles`.

        The simulator then runs at its own speed. No stream may move meanwhile, as no agent looks.
        """
        limit = Timer(cycles * PERIOD_NS + PERIOD_NS // 2, "ns")
        self._waking = waking = Event()
        fired = await First(limit, *wakers)
        self._waking = None
        waking.set()
        return fired is not limit

    def start_clock(self) -> None:
        """Drive the clock from C++, unless the design makes it."""
        if not self.run.target.hdl_clock:
            Clock(self.clock, PERIOD_NS, "ns", impl="gpi").start(start_high=False)

    def drive_reset(self, active: bool) -> None:
        """Begin or end a reset, whichever its polarity."""
        self.in_reset = active
        if self.reset is not None:
            self.reset.value = int(active == self.run.target.reset_level)

    def final_outcome(self) -> Outcome:
        """The outcome, once every component has added its part."""
        self.outcome.cycles = self.cycle
        for report in self.reporters:
            report(self.outcome)
        return self.outcome

    def _port(self, role: str, name: str) -> Any:
        if not hasattr(self.dut, name):
            raise CheckFailure(f"{self.dut._name} has no port {name}: set the target's {role}=")
        return getattr(self.dut, name)

    async def _tick(self) -> None:
        edge, reset, released = self.clock.rising_edge, self.reset, 1 - self.run.target.reset_level
        while True:
            await edge
            if not self.in_reset and (reset is None or reset.value == released):
                for _, callback in self._callbacks:
                    callback()
            if self._waking:
                await self._waking.wait()


def context_of(component: uvm_component) -> Context:
    """The context, as any component reaches it."""
    context: Context = ConfigDB().get(component, "", "context")
    return context
