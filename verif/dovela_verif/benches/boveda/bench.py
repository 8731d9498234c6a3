"""The Boveda modules under test."""

from dovela_verif.bench import Bench, CodeCoverage, Target, Tier
from dovela_verif.benches.boveda.env import PackerEnv, UnpackerEnv

TOGGLE = CodeCoverage.TOGGLE


def _unpacker(lanes: int, beat_bytes: int, period: int) -> dict[str, int]:
    return {"Lanes": lanes, "BeatBytes": beat_bytes, "MaxPeriod": period}


BENCH = Bench(
    targets=[
        Target("packer_8", "packer", PackerEnv, {"Lanes": 8}, coverage=TOGGLE),
        Target("packer_16", "packer", PackerEnv, {"Lanes": 16}),
        Target("packer_32", "packer", PackerEnv, {"Lanes": 32}, tier=Tier.NIGHTLY),
        Target(
            "unpacker_8",
            "unpacker",
            UnpackerEnv,
            _unpacker(8, 8, 64),
            coverage=TOGGLE,
            tier=Tier.SMOKE,
        ),
        Target("unpacker_16", "unpacker", UnpackerEnv, _unpacker(16, 16, 64), tier=Tier.NIGHTLY),
        Target("unpacker_32", "unpacker", UnpackerEnv, _unpacker(32, 16, 16)),
        Target("unpacker_128", "unpacker", UnpackerEnv, _unpacker(128, 32, 16), tier=Tier.NIGHTLY),
    ]
)
