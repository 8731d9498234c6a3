"""The sizes of NNU under test."""

from dovela_verif.bench import Bench, CodeCoverage, Target, Tier
from dovela_verif.benches.nnu.env import NnuEnv


def _sizes(units: int, lanes: int) -> dict[str, int]:
    return {"Units": units, "Lanes": lanes, "Bytes": 512 * units}


BENCH = Bench(
    targets=[
        Target(
            "tiny",
            "nnu_harness",
            NnuEnv,
            _sizes(4, 4),
            coverage=CodeCoverage.TOGGLE,
            tier=Tier.SMOKE,
        ),
        Target("base", "nnu_harness", NnuEnv, _sizes(32, 16), simulators=("verilator",)),
        # One short test at this size does not repay a Verilator build.
        Target("n512", "nnu_harness", NnuEnv, _sizes(512, 32), simulators=("icarus",)),
        Target(
            "large",
            "nnu_harness",
            NnuEnv,
            _sizes(128, 32),
            simulators=("verilator",),
            coverage=CodeCoverage.NONE,
            tier=Tier.NIGHTLY,
        ),
    ],
    nightly_seeds=3,
)
