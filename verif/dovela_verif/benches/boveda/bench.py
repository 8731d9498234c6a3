"""The Boveda modules under test."""

from typing import Any

from dovela.boveda.references import Reference
from dovela_verif.bench import Bench, CodeCoverage, Target, Tier
from dovela_verif.benches.boveda.codec_env import CodecEnv
from dovela_verif.benches.boveda.env import PackerEnv, UnpackerEnv
from dovela_verif.benches.boveda.round_trip_env import RoundTripEnv
from dovela_verif.benches.boveda.store_env import PROBES, StoreEnv
from dovela_verif.uvm.rest import RAM_ENABLES

TOGGLE, NIGHTLY = CodeCoverage.TOGGLE, Tier.NIGHTLY
# For sizes that reach no line of their own, and so are not worth a Verilator build.
ICARUS = ("icarus",)
VERILATOR = ("verilator",)
STORE = {
    "Columns": 8,
    "Bits": 8,
    "ValueBits": 8,
    "MantissaBits": 0,
    "Reference": 0,
    "SameWidth": 0,
    "Rows": 64,
    "Groups": 64,
    "Pointers": 2,
}
FLOATS = {"Columns": 4, "Reference": int(Reference.FIRST)}
MAXIMUM = {"Bits": 16, "ValueBits": 16, "Reference": int(Reference.MAXIMUM)}


def _codec(columns: int, bits: int, **options: Any) -> Target:
    sizes = {"Columns": columns, "Bits": bits}
    return Target(f"codec_{columns}x{bits}", "codec_harness", CodecEnv, sizes, **options)


def _store(name: str, sizes: dict[str, int], **options: Any) -> Target:
    options.setdefault("public", PROBES)
    return Target(f"store_{name}", "packed_store", StoreEnv, STORE | sizes, **options)


def _packer(lanes: int, **options: Any) -> Target:
    return Target(f"packer_{lanes}", "packer", PackerEnv, {"Lanes": lanes}, **options)


def _unpacker(lanes: int, beat_bytes: int, period: int, **options: Any) -> Target:
    sizes = {"Lanes": lanes, "BeatBytes": beat_bytes, "MaxPeriod": period}
    return Target(f"unpacker_{lanes}", "unpacker", UnpackerEnv, sizes, **options)


BENCH = Bench(
    targets=[
        _codec(4, 8, coverage=TOGGLE),
        _codec(8, 16, simulators=ICARUS),
        _codec(16, 8, simulators=ICARUS),
        _store("bytes", {}, simulators=ICARUS),
        _store(
            "same_width",
            {"Columns": 4, "SameWidth": 1},
            coverage=TOGGLE,
            public=PROBES + RAM_ENABLES,
        ),
        _store("3_bits", {"ValueBits": 3}, simulators=ICARUS),
        _store("4_bits", {"ValueBits": 4}, simulators=ICARUS),
        _store("maximum", MAXIMUM | {"Columns": 16, "Rows": 256, "Groups": 256, "Pointers": 4}),
        _store("bf16", FLOATS | {"MantissaBits": 7}),
        _store("fp32", FLOATS | {"MantissaBits": 23, "SameWidth": 1}, simulators=ICARUS),
        _packer(8, coverage=TOGGLE),
        _packer(16, simulators=ICARUS),
        _packer(32, simulators=VERILATOR),
        _unpacker(8, 8, 64, coverage=TOGGLE, tier=Tier.SMOKE),
        _unpacker(16, 16, 64, tier=NIGHTLY),
        _unpacker(32, 16, 16),
        _unpacker(128, 32, 16, simulators=VERILATOR),
        Target(
            "round_trip",
            "round_trip_harness",
            RoundTripEnv,
            simulators=VERILATOR,
            coverage=CodeCoverage.NONE,
        ),
    ],
    nightly_seeds=2,
)
