"""The description of one run, which the runner hands to the simulator."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dovela_verif.bench import Target

RUN_FILE = "run.pickle"
OUTCOME_FILE = "outcome.json"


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
    plusargs: tuple[str, ...] = ()
    timeout_seconds: float | None = None
    timeout_cycles: int | None = None
    """In place of the sequence's own."""
    skip: str = ""
    cost: float = 1.0
    replay: str = ""

    @property
    def test(self) -> str:
        """The name that TEST= selects: `sequence`, or `sequence.case`."""
        return ".".join(filter(None, (self.sequence_file.stem, self.case)))

    @property
    def id(self) -> str:
        """Unique within a regression, and a relative path."""
        return f"{self.bench}/{self.test}/{self.target.name}-{self.simulator}-{self.seed}"
