"""Cycles per inference, by network and by layer, beside Arm's estimates."""

from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

from matplotlib.figure import Figure

from dovela.config import Config
from dovela.zoo import mlperf
from dovela_tools.benchmark import charts, vela
from dovela_tools.benchmark.runs import LARGE, NetworkFigures, Runs, Table

_STALLS = {
    "array_wait_sync": "Array: order",
    "array_wait_weights": "weights",
    "array_wait_output": "output",
    "array_wait_buffer": "rows",
    "nnu_wait_sync": "NNU: order",
}
SPEED_HEADINGS = ("Speed", "Speed per multiplier")


def multipliers(config: Config) -> int:
    return config.array_size**2 + 2 * config.nnu_units


def speed_cells(speed: float, config: Config) -> tuple[str, str]:
    """For `SPEED_HEADINGS`, from the Ethos-U85's cycles over Dovela's."""
    return f"{speed:.2f}x", f"{speed * vela.ETHOS_MULTIPLIERS / multipliers(config):.2f}x"


def tables(runs: Runs) -> Iterator[Table]:
    rows, speeds = [], {}
    for name in runs.found(*mlperf.MODELS, LARGE):
        figures, model = runs.measure(name), runs.network(name).model
        u55, u85 = vela.estimate(model, vela.U55), vela.estimate(model, vela.U85)
        yield _layers(name, figures, u85)
        speed = u85.total() / figures.cycles
        speeds[name] = (u85.total() / u55.total(), speed)
        use = figures.stats["macs"] / figures.cycles / multipliers(runs.config)
        error = figures.stats["predicted_cycles"] / figures.cycles - 1
        ratios = (*speed_cells(speed, runs.config), f"{use:.0%}", f"{error:+.1%}")
        rows.append((name, figures.cycles, u55.total(), u85.total(), *ratios))
    if speeds.keys() >= set(mlperf.MODELS):
        mean = geometric_mean(speeds[name][1] for name in mlperf.MODELS)
        rows.append(("first four", 0, 0, 0, *speed_cells(mean, runs.config), "", ""))
    headings = ("Network", "Dovela", "Ethos-U55", "Ethos-U85", *SPEED_HEADINGS, "Utilisation")
    title = f"Cycles of whole networks on {runs.config.name}; Arm's are Vela's estimates"
    yield Table(title, (*headings, "Cost model"), [[c or "" for c in row] for row in rows])
    _chart(speeds, runs.folder / "cycles.svg")


def _layers(name: str, figures: NetworkFigures, u85: dict[str, int]) -> Table:
    rows = [
        (
            f"{number} {layer['operator']}",
            layer["macs"],
            layer["cycles"],
            u85.get(layer["name"], "") if layer["operator"] != "SOFTMAX" else "",
            f"{layer['multiplier_use']:.0%}" if layer["macs"] else "",
            *(layer["counters"][stall] for stall in _STALLS),
        )
        for number, layer in enumerate(figures.stats["layers"])
    ]
    headings = ("Layer", "MACs", "Cycles", "Ethos-U85", "Use", *_STALLS.values())
    return Table(f"{name} by layer, with the clocks that each engine waits", headings, rows)


def _chart(speeds: dict[str, tuple[float, float]], path: Path) -> None:
    figure = Figure(figsize=(7, 3), layout="constrained")
    axes = figure.subplots()
    series = (
        ("Ethos-U55-256 (estimate)", charts.U55_COLOUR, [u55 for u55, _ in speeds.values()]),
        ("Ethos-U85-256 (estimate)", charts.U85_COLOUR, [1.0] * len(speeds)),
        ("Dovela (RTL)", charts.DOVELA_COLOUR, [own for _, own in speeds.values()]),
    )
    for place, (label, colour, heights) in enumerate(series):
        at = [network + 0.27 * (place - 1) for network in range(len(speeds))]
        axes.bar_label(axes.bar(at, heights, 0.25, label=label, color=colour), fmt="%.1f", size=8)
    axes.set_xticks(range(len(speeds)), list(speeds))
    axes.set_ylabel(charts.SPEED_AXIS)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    charts.save_chart(figure, path)
