"""The arrays under test: small ones whose cells are watched, and the chip's larger two."""

from typing import Any

from dovela_verif.bench import Bench, CodeCoverage, Target, Tier
from dovela_verif.benches.systolic.env import ProbedSystolicEnv, SystolicEnv


def _probed(name: str, rows: int, columns: int, queue: int, **options: Any) -> Target:
    sizes = {"Rows": rows, "Cols": columns, "AccDepth": 8, "OutDepth": queue}
    return Target(name, "probed_matrix_unit", ProbedSystolicEnv, sizes, **options)


def _as_in_chip(name: str, size: int, tier: Tier) -> Target:
    sizes = {"Rows": size, "Cols": size, "AccDepth": 128, "OutDepth": 128}
    return Target(name, "matrix_unit", SystolicEnv, sizes, simulators=("verilator",), tier=tier)


BENCH = Bench(
    targets=[
        _probed("square", 4, 4, queue=16, coverage=CodeCoverage.TOGGLE, tier=Tier.SMOKE),
        _probed("wide", 3, 5, queue=16),
        _probed("tall", 7, 2, queue=16),
        _probed("one_cell", 1, 1, queue=8, tier=Tier.NIGHTLY),
        _as_in_chip("16x16", 16, Tier.REGRESS),
        _as_in_chip("32x32", 32, Tier.NIGHTLY),
    ]
)
