"""What the runner and a simulation tell each other: the run to make, and its outcome."""

import enum
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec

from dovela_verif.bench import Target

Bins = dict[str, dict[str, int]]
"""Hits by item, then by bin. An item is `group.point`, or `group.a,b` for a cross."""

RUN_FILE = "run.pickle"
OUTCOME_FILE = "outcome.json"
COUNTERS_FILE = "counters.npz"


class PowerUp(enum.IntEnum):
    """What registers and memories hold at first under Verilator, by its own numbers."""

    ZEROS = 0
    ONES = 1
    RANDOM = 2


class Verbosity(enum.IntEnum):
    """How much a passing run writes. Each level includes the ones before it."""

    LOW = 0
    MEDIUM = 1
    """The components' messages in `sim.log`, and the chip's `commands.txt`."""
    HIGH = 2
    """`transactions.log`, and all of the chip's runs in place of the last."""
    DEBUG = 3
    """The components' debug messages."""


@dataclass(frozen=True)
class Run:
    """One sequence on one target under one simulator with one seed."""

    bench: str
    target: Target
    sequence_file: Path
    simulator: str
    seed: int
    case: str = ""
    zoo: Path | None = None
    arguments: Mapping[str, Any] = field(default_factory=dict)
    waves: bool = False
    verbosity: Verbosity = Verbosity.MEDIUM
    plusargs: tuple[str, ...] = ()
    timeout_seconds: float | None = None
    timeout_cycles: int | None = None
    """In place of the sequence's own."""
    skip: str = ""
    cost: float = 1.0
    replay: str = ""
    recorded: tuple[str, ...] = ()
    """The methods of the sequence whose calls are written down, for `dovela shrink`."""
    measured: bool = False
    """Whether two quiet simulations measure its code coverage."""
    power_up: PowerUp = PowerUp.RANDOM
    notes: Path | None = None
    """A file in which a pass leaves the results of `Context.once`, for repeats of this very run."""

    @property
    def quiet(self) -> bool:
        """Whether the simulation has no noise: at power-up, on idle ports or from memories."""
        return self.power_up is not PowerUp.RANDOM

    @property
    def test(self) -> str:
        """The name that TEST= selects: `sequence`, or `sequence.case`."""
        return ".".join(filter(None, (self.sequence_file.stem, self.case)))

    @property
    def seed_name(self) -> str:
        """What decides all of its random choices."""
        target = self.target.stands_for or self.target.name
        return f"{self.seed}/{self.bench}/{target}/{self.test}"

    @property
    def id(self) -> str:
        """Unique within a regression, and a relative path."""
        return f"{self.bench}/{self.test}/{self.target.name}-{self.simulator}-{self.seed}"


class Outcome(msgspec.Struct, kw_only=True):
    """What the environment knows when a simulation ends."""

    finished: bool = False
    cycles: int = 0
    comparisons: int = 0
    transactions: dict[str, str] = {}
    """For each monitored interface, the count and a digest of its transfers and their cycles."""
    functional: Bins = {}
    metrics: dict[str, Any] = {}
