"""The sizes of NNU under test."""

from dovela.config import CONFIGS
from dovela_verif.bench import Bench, CodeCoverage, Target, Tier
from dovela_verif.benches.nnu.env import NnuEnv
from dovela_verif.benches.nnu.resting import PUBLIC

LARGEST_BUFFER = max(config.row_buffer_bytes for config in CONFIGS.values())


def _sizes(units: int, lanes: int, size: int = LARGEST_BUFFER) -> dict[str, int]:
    return {"Units": units, "Lanes": lanes, "Bytes": size}


BENCH = Bench(
    targets=[
        Target(
            "tiny",
            "nnu_harness",
            NnuEnv,
            _sizes(4, 4, 2048),
            coverage=CodeCoverage.TOGGLE,
            tier=Tier.SMOKE,
        ),
        Target(
            "small",
            "nnu_harness",
            NnuEnv,
            _sizes(8, 8),
            simulators=("verilator",),
            coverage=CodeCoverage.NONE,
        ),
        Target(
            "base",
            "nnu_harness",
            NnuEnv,
            _sizes(32, 16),
            simulators=("verilator",),
            public=PUBLIC,
            coverage=CodeCoverage.NONE,
        ),
        # One short test at this size does not repay a Verilator build.
        Target("n512", "nnu_harness", NnuEnv, _sizes(512, 32), simulators=("icarus",)),
        Target(
            "large",
            "nnu_harness",
            NnuEnv,
            _sizes(128, 32),
            simulators=("verilator",),
            coverage=CodeCoverage.NONE,
        ),
    ],
    nightly_seeds=3,
)
