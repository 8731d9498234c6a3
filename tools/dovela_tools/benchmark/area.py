"""Speed for the area: each configuration's cycles, cells, memory and area, beside its peers'."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import geometric_mean

from matplotlib.figure import Figure

from dovela.config import KIB
from dovela.zoo import mlperf
from dovela_tools.benchmark import charts, vela
from dovela_tools.benchmark.peers import PEERS, U55_BUFFER_KIB, Peer
from dovela_tools.benchmark.runs import Runs, Table
from dovela_tools.synth.cells.flow import map_design
from dovela_tools.synth.cells.report import assumptions
from dovela_tools.synth.design import CHIP, Design
from dovela_tools.synth.figures import TOTAL, block_of
from dovela_verif.sim.sources import gather

_VELA = "the estimate of Vela, Arm's compiler, with all data in the system's SRAM"
_SILICON = ("Logic mm2", "Memory mm2", "All mm2", "MHz", "Speed per mm2")


def tables(runs: Runs) -> Iterator[Table]:
    technology, names = runs.technology, runs.found(*mlperf.MODELS)
    assert technology, "the command leaves this part out without a library"
    u55, u85 = (
        {name: vela.estimate(runs.network(name).model, part).total() for name in names}
        for part in (vela.U55, vela.U85)
    )

    def speed(cycles: Mapping[str, int]) -> float:
        return geometric_mean(u85[name] / cycles[name] for name in names)

    def timed(cycles: Mapping[str, int]) -> list[int | str]:
        if not cycles.keys() >= set(names):
            return [""] * (len(names) + 1)
        return [*(cycles[name] for name in names), f"{speed(cycles):.2f}x"]

    rows, points = [], {}
    for config in runs.compared:
        design = Design(CHIP, config, gather(CHIP, config), {}, runs.build)
        total = map_design(design, technology, block_of)[TOTAL]
        cycles = {name: runs.measure(name, config).cycles for name in names}
        logic, memory = total.logic_area / 1e6, total.memory_area(technology) / 1e6
        points[config.name] = (logic + memory, speed(cycles))
        sizes = (total.generic_cells, f"{sum(total.memory_bits) / 8 / KIB:,.1f}")
        areas = [f"{area:.4f}" for area in (logic, memory, logic + memory)]
        density = f"{speed(cycles) / (logic + memory):.2f}"
        if not technology.bit_areas:  # The logic alone is not the whole.
            areas[1:], density = ["", ""], ""
        rows.append([config.name, *timed(cycles), *sizes, *areas, int(total.megahertz), density])
    peers = (
        Peer("Ethos-U85-256 (estimate)", _VELA, u85),
        Peer(
            "Ethos-U55-256 (estimate)",
            f"{_VELA}. Its memory is only its own buffer",
            u55,
            memory_kib=U55_BUFFER_KIB,
        ),
        *PEERS,
    )
    for peer in peers:
        known = (peer.cells or "", peer.memory_kib or "")
        rows.append([peer.name, *timed(peer.cycles), *known, *[""] * len(_SILICON)])
    notes = (
        f"Dovela: cycles from the RTL. {assumptions(technology)}",
        *(f"{peer.name}: {peer.source}." for peer in peers),
    )
    headings = ("Design", *names, "Speed", "Cells", "Memory KiB", *_SILICON)
    yield Table("Cycles per inference, and speed for the area", headings, rows, notes)
    what = "logic and memory" if technology.bit_areas else "logic"
    _chart(points, speed(u55), f"Area of {what} before layout, mm²", runs.folder / "area.svg")


def _chart(points: dict[str, tuple[float, float]], u55: float, label: str, path: Path) -> None:
    """Arm's parts have no known area, so each is a level."""
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    axes.axhline(u55, color=charts.U55_COLOUR, label="Ethos-U55-256 (estimate)")
    axes.axhline(1, color=charts.U85_COLOUR, label="Ethos-U85-256 (estimate)")
    areas, speeds = zip(*points.values(), strict=True)
    axes.plot(areas, speeds, "o", color=charts.DOVELA_COLOUR, label="Dovela (RTL)")
    for rank, name in enumerate(sorted(points, key=points.__getitem__)):
        area, speed = points[name]
        text = f"{name}\n{speed / area:.1f} per mm²"
        # Neighbours' labels would overlap, so they go below and above in turn.
        offset = (0, 7 if rank % 2 else -23)
        axes.annotate(text, (area, speed), offset, textcoords="offset points", ha="center", size=8)
    axes.set(xlim=(0, 1.1 * max(areas)), ylim=(0, 1.25 * max(*speeds, 1)))
    axes.set(xlabel=label, ylabel=charts.SPEED_AXIS)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    charts.save_chart(figure, path)
