"""The FIFOs under test."""

from dovela_verif.bench import Bench, CodeCoverage, Target, Tier
from dovela_verif.benches.stream.env import FifoEnv

BENCH = Bench(
    targets=[
        Target(
            "shallow",
            top="stream_fifo",
            env=FifoEnv,
            parameters={"Width": 8, "Depth": 2},
            coverage=CodeCoverage.TOGGLE,
            tier=Tier.SMOKE,
        ),
        Target("deep", top="stream_fifo", env=FifoEnv, parameters={"Width": 70, "Depth": 64}),
        Target(
            "skid",
            top="skid_buffer",
            env=FifoEnv,
            parameters={"Width": 8},
            coverage=CodeCoverage.TOGGLE,
        ),
    ],
    nightly_seeds=2,
)
