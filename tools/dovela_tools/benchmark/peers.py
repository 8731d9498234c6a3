"""Recorded figures of other accelerators, which no command here can repeat."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Peer:
    """Only what is known of it. No peer has a known area in a library's cells."""

    name: str
    source: str
    cycles: Mapping[str, int] = field(default_factory=dict)
    cells: int | None = None
    memory_kib: int | None = None


U55_BUFFER_KIB = 48

PEERS = (
    Peer(
        "Ethos-U55 (silicon)",
        "measured on Renesas's RA8P1 for MLPerf Tiny v1.4, as whole calls, and rounded",
        cycles={"resnet8": 170_000, "kws": 54_500, "vww": 181_000, "autoencoder": 66_000},
    ),
    Peer(
        "NVDLA",
        "`nv_small_256` without its LRN unit, through the same Yosys passes as Dovela",
        cells=595_890,
        memory_kib=136,
    ),
    Peer(
        "SAURIA",
        "a 16 x 16 int8 array without DMA or bus, through the same Yosys passes",
        cells=445_354,
    ),
)
