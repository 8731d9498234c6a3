"""The sparse tiles under test."""

from dovela_verif.bench import Bench, CodeCoverage, Target
from dovela_verif.benches.scnn.env import SparseEnv

BENCH = Bench(
    targets=[
        Target("8x8", "sparse_tile", SparseEnv, {"Side": 8, "Filters": 4}),
        Target(
            "4x4",
            "sparse_tile",
            SparseEnv,
            {"Side": 4, "Filters": 8},
            simulators=("verilator",),
            coverage=CodeCoverage.TOGGLE,
        ),
    ]
)
