"""Networks on the RTL, each simulated once however many tables use it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tabulate import tabulate

from dovela.boveda import Packing
from dovela.compiler.image import Image
from dovela.config import Config
from dovela.measure.statistics import statistics
from dovela_tools.synth.cells.technology import Technology
from dovela_verif.benches.chip.memory import Bus
from dovela_verif.benches.chip.networks import ZooEntry
from dovela_verif.real_layers import DIGITS
from dovela_verif.simulation import simulate

LARGE = "mobilenet_v2"


@dataclass(frozen=True)
class Table:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Any]]
    notes: Sequence[str] = ()

    def __str__(self) -> str:
        cells = [[f"{c:,}" if isinstance(c, int) else c for c in row] for row in self.rows]
        sides = ["left"] + ["right"] * (len(self.headings) - 1)
        body = tabulate(cells, self.headings, "pipe", colalign=sides, disable_numparse=True)
        notes = "".join(f"- {note}\n" for note in self.notes)
        return f"## {self.title}\n\n{body}\n" + (notes and f"\n{notes}")


@dataclass(frozen=True)
class NetworkFigures:
    image: Image
    stats: dict[str, Any]
    """As `dovela run --stats` writes them."""

    @property
    def cycles(self) -> int:
        """Of the slowest sample, from the start to the interrupt."""
        return int(max(self.stats["cycles"]))

    @property
    def traffic(self) -> int:
        return int(sum(self.stats["external_bytes"].values()))


@dataclass
class Runs:
    config: Config
    zoo: Path | None
    folder: Path
    """Where files such as the chart go."""
    models: Sequence[Path] = ()
    """The user's own files, for the part `models`."""
    technology: Technology | None = None
    compared: Sequence[Config] = ()
    build: Path = Path("build")
    """For the part `area`: the cell library, the configurations, and where synthesis works."""
    _figures: dict[tuple[str, Config, Packing, Bus], NetworkFigures] = field(default_factory=dict)

    def network(self, name: str) -> ZooEntry:
        return ZooEntry.named(name, self.zoo)

    def found(self, *names: str) -> list[str]:
        """Those of `names` that the zoo has; without any, the project's own network."""
        present = [name for name in names if self.zoo and self.network(name).is_whole]
        return present or [DIGITS.name]

    def measure(
        self,
        name: str,
        config: Config | None = None,
        packing: Packing = True,
        bus: Bus | None = None,
    ) -> NetworkFigures:
        key = (name, config or self.config, packing, bus or Bus())
        if key not in self._figures:
            network = self.network(name)
            image = network.compile(key[1], packing)
            samples = network.inputs(image.graph)[: 1 if image.predicted_cycles > 200_000 else None]
            run = simulate(image, samples, bus=bus, progress=True)
            stats = statistics(image, samples, run.measurements, run.seconds)
            self._figures[key] = NetworkFigures(image, stats)
        return self._figures[key]
