"""The shapes of multiplier that the chip uses."""

from dovela_verif.bench import Bench, Target
from dovela_verif.benches.multiplier.env import MultiplierEnv

_NARROW = {"ABits": 9, "BBits": 9, "ASigned": 1, "BSigned": 1, "AddendBits": 0, "ResultBits": 18}
_LOW = {"ABits": 16, "BBits": 16, "ASigned": 0, "BSigned": 0, "ResultBits": 32}

_SHAPES = {
    "cell": {"AddendBits": 21, "ResultBits": 22},
    "narrow": {},
    "wide": {"ABits": 17, "BBits": 17, "ResultBits": 34},
    "low": _LOW,
    "middle": _LOW | {"BBits": 17, "BSigned": 1, "ResultBits": 33},
    "high": {"ABits": 16, "BBits": 17, "ResultBits": 32},
}
"""Those of an array's cell, a processing unit's two halves, and a rescaler's parts."""

# These two hold every line between them. The others do not repay a Verilator build.
_MEASURED = ("cell", "wide")

BENCH = Bench(
    targets=[
        Target(
            name,
            "multiplier_harness",
            MultiplierEnv,
            _NARROW | shape,
            simulators=("icarus", "verilator") if name in _MEASURED else ("icarus",),
        )
        for name, shape in _SHAPES.items()
    ]
)
