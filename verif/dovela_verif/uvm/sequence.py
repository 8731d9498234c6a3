"""The base of every file in a `sequences/` folder."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from pyuvm import uvm_sequence

from dovela_verif.bench import SIMULATORS, Case, Tier
from dovela_verif.uvm.env import Env


class Sequence(uvm_sequence):
    """A virtual sequence: `body` says what to send, and the bench does the rest."""

    targets: ClassVar[Collection[str]] = ("*",)
    """Patterns over the names of the bench's targets."""
    measured: ClassVar[Collection[str]] = ("*",)
    """The targets on which it counts for code coverage, which takes two more simulations."""
    instrumented: ClassVar[bool] = True
    """False takes a faster build where it is not measured, which lacks the target's `public`."""
    simulators: ClassVar[Collection[str]] = SIMULATORS
    tier: ClassVar[Tier] = Tier.REGRESS
    stalls: ClassVar[bool] = True
    """Whether sources idle and sinks push back."""
    nightly_seeds: ClassVar[int | None] = None
    """None takes the bench's number."""
    cost: ClassVar[float] = 1.0
    """Roughly the seconds per run. It orders the runs and balances shards."""
    timeout_cycles: ClassVar[int] = 1_000_000
    timeout_seconds: ClassVar[float] = 900
    seeded_as: ClassVar[str] = ""
    """`seed/bench/target/test` of a run whose random choices it makes, whatever its own seed."""

    env: Env
    """The bench's environment."""
    rng: np.random.Generator
    """The source of all randomness, which the run's seed decides."""
    case: str
    """The name of this run's case."""
    zoo: Path | None
    arguments: Mapping[str, Any]

    @classmethod
    def cases(cls, zoo: Path | None) -> Iterable[Case]:
        """Override to run more than once; `self.case` then holds the case's name."""
        return [Case()]

    @classmethod
    def configure(cls) -> None:
        """Override to set factory overrides or ConfigDB entries before the environment is built."""

    def random_bits(self, width: int) -> int:
        """An unsigned number of any width. `rng.integers` stops at 63 bits."""
        return int.from_bytes(self.rng.bytes(width // 8 + 1)) % (1 << width)

    async def body(self) -> None:
        """What to send."""
        raise NotImplementedError
