"""The chip in each of its configurations."""

import dataclasses

from dovela.config import CONFIGS, Config
from dovela_verif.bench import Bench, CodeCoverage, Target, Tier
from dovela_verif.benches.chip.env import ChipEnv

_SMALL = Target("small", top="chip_harness", env=ChipEnv, config="small", tier=Tier.SMOKE)
# Counting toggles costs two seconds a run and most of the speed, so few sequences name this one.
_TOGGLES = dataclasses.replace(
    _SMALL,
    name="small_toggles",
    simulators=("verilator",),
    coverage=CodeCoverage.TOGGLE,
    tier=Tier.REGRESS,
)


def fast_target(config: Config) -> Target:
    """A build for whole networks, with no coverage. `dovela run` shares it with the bench."""
    return dataclasses.replace(
        _SMALL,
        name=config.name,
        config=config,
        simulators=("verilator",),
        coverage=CodeCoverage.NONE,
        tier=Tier.REGRESS,
    )


BENCH = Bench(
    targets=[_SMALL, _TOGGLES, fast_target(CONFIGS["base"]), fast_target(CONFIGS["large"])],
    nightly_seeds=10,
)
