"""What packing saves in bytes, and what that buys in traffic and cycles."""

from collections.abc import Iterator

from dovela.zoo import mlperf
from dovela_tools.benchmark.runs import LARGE, NetworkFigures, Runs, Table

GAIN_HEADINGS = ("Traffic", "Share of unpacked traffic", "Cycles", "Share of unpacked cycles")


def gain(packed: NetworkFigures, raw: NetworkFigures) -> tuple[int | str, ...]:
    traffic, cycles = packed.traffic / raw.traffic, packed.cycles / raw.cycles
    return packed.traffic, f"{traffic:.1%}", packed.cycles, f"{cycles:.1%}"


def _footprints(figures: NetworkFigures) -> list[str]:
    sizes = (figures.stats[f"{kind}_bytes"] for kind in ("activation", "weight"))
    return [f"{size['stored'] / size['raw']:.1%}" for size in sizes]


def tables(runs: Runs) -> Iterator[Table]:
    rows = []
    for name in runs.found(*mlperf.MODELS, LARGE):
        packed, patent = runs.measure(name), runs.measure(name, packing="patent")
        shares = (*_footprints(packed), *_footprints(patent))
        rows.append((name, *shares, *gain(packed, runs.measure(name, packing=False))))
    kinds = ("Activations", "Weights")
    headings = ("Network", *kinds, *(f"{kind}, patent's code" for kind in kinds), *GAIN_HEADINGS)
    yield Table("Footprint as a share of raw, and the gain from packing", headings, rows)

    rows = [
        (name, *gain(runs.measure(name), runs.measure(name, packing="weights")))
        for name in runs.found(*mlperf.MODELS, LARGE)
    ]
    title = "The gain from packing activations, against packing only weights"
    yield Table(title, ("Network", *GAIN_HEADINGS), rows)
