"""What `run_monitor.sv` and `bus_monitor.sv` saw of one run."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from typing import Any, TypeVar

from pyuvm import uvm_analysis_port, uvm_monitor

from dovela.commands import BODIES, Opcode, Status
from dovela_verif.benches.chip.memory import CHANNELS, Response
from dovela_verif.uvm import context_of, unpack_lanes

_T = TypeVar("_T")

PHASES = ("opening", "array", "nnu", "dma", "writing")
UNPACKERS = ("dma", "array", "nnu")
WAYS = ("read", "write")


@dataclass(frozen=True)
class Observation:
    full_queues: list[Opcode]
    """Those that held the program up."""
    phases: list[str]
    """Those of PHASES that were under way in the run's last clock."""
    causes: dict[Status, int]
    """The clock in which each cause to stop arose, up to the one after the first."""
    culprits: list[str]
    """The UNPACKERS that found a corrupt block, and the WAYS that tried to leave the window."""
    stalled: list[str]
    """The CHANNELS of the bus on which the memory kept the chip waiting."""
    latencies: tuple[int, int]
    """The fewest and the most clocks from an address to its data, with no other read open."""
    errors: list[tuple[str, Response]]
    """The error responses that the chip took, each with its one of WAYS."""


class RunMonitor(uvm_monitor):
    """Publishes on `resets` what each reset cut short."""

    def build_phase(self) -> None:
        self.resets = uvm_analysis_port("resets", self)
        self._dut: Any = context_of(self).dut
        self._awake = False

    def on_reset(self) -> None:
        if self._awake and not (observation := self.observe()).causes:
            self.resets.write(observation)
        self._awake = True

    def observe(self) -> Observation:
        dut = self._dut
        clocks = unpack_lanes(int(dut.causes_o.value), 32, len(Status)).tolist()
        return Observation(
            _flagged(dut.full_o, BODIES),
            _flagged(dut.phases_o, PHASES),
            {status: clocks[status] for status in Status if clocks[status]},
            _flagged(dut.culprits_o, (*UNPACKERS, *WAYS)),
            _flagged(dut.stalled_o, CHANNELS),
            (int(dut.soonest_o.value), int(dut.latest_o.value)),
            _flagged(dut.errors_o, product(WAYS, Response)),
        )


def _flagged(signal: Any, names: Iterable[_T]) -> list[_T]:
    flags = int(signal.value)
    return [name for bit, name in enumerate(names) if flags >> bit & 1]
