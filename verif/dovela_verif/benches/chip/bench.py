"""The chip in each of its configurations."""

import dataclasses
from contextlib import suppress

import numpy as np

from dovela.config import CONFIGS, SIZES, Config
from dovela.errors import Refusal
from dovela_verif.bench import Bench, CodeCoverage, Target, Tier
from dovela_verif.benches.chip.blocks import BlockWatchingEnv
from dovela_verif.benches.chip.deposits import PUBLIC
from dovela_verif.benches.chip.env import ChipEnv

_SMALL = Target(
    "small", top="chip_harness", env=ChipEnv, config="small", tier=Tier.SMOKE, public=PUBLIC
)
_BASE = dataclasses.replace(
    _SMALL, name="base", config=CONFIGS["base"], simulators=("verilator",), tier=Tier.REGRESS
)
_COMPACT = dataclasses.replace(
    _BASE, name="compact", config=CONFIGS["compact"], coverage=CodeCoverage.NONE
)
_LARGE = dataclasses.replace(_BASE, name="large", config=CONFIGS["large"])
# Counting toggles costs most of the speed, so few sequences name this one.
_TOGGLES = dataclasses.replace(
    _BASE, name="small_toggles", config="small", coverage=CodeCoverage.TOGGLE, only_measures=True
)
_BLOCKS = dataclasses.replace(
    _SMALL,
    name="small_blocks",
    env=BlockWatchingEnv,
    simulators=("icarus",),
    tier=Tier.NIGHTLY,
    stands_for="small",
)


def fast_target(config: Config) -> Target:
    """The build of `dovela run`, which counts no coverage and takes no deposits."""
    return dataclasses.replace(_BASE, name=config.name, config=config).plain


def drawn_config(seed: int) -> Config:
    """Any legal configuration."""
    rng = np.random.default_rng(seed)
    while True:
        sizes = {name: int(rng.choice(choices)) for name, choices in SIZES.items()}
        with suppress(Refusal):
            return Config("drawn", **sizes)


_DRAWN = dataclasses.replace(
    _BASE,
    name="drawn",
    config=drawn_config(0),
    draw=drawn_config,
    coverage=CodeCoverage.NONE,
    tier=Tier.NIGHTLY,
)

BENCH = Bench(
    targets=[_SMALL, _TOGGLES, _BLOCKS, _COMPACT, _BASE, _LARGE, _DRAWN], nightly_seeds=10
)
