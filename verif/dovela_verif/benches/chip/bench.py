"""The chip in each of its configurations."""

import dataclasses

from dovela.config import CONFIGS, Config
from dovela_verif.bench import Bench, CodeCoverage, Target, Tier
from dovela_verif.benches.chip.env import ChipEnv

_SMALL = Target("small", top="chip_harness", env=ChipEnv, config="small", tier=Tier.SMOKE)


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
    targets=[_SMALL, fast_target(CONFIGS["base"]), fast_target(CONFIGS["large"])],
    nightly_seeds=10,
)
