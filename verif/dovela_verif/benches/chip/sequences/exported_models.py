"""A collection of exported models, several to a run, against their expected outputs.

A collection has folders of folders like the zoo's. It is `cases` beside the zoo, or else the folder
that `ZOO` names.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from dovela import importers
from dovela.compiler import compile_graph
from dovela.compiler.state import state_mode
from dovela.errors import Refusal
from dovela.graph import Array, Edge
from dovela.host import samples
from dovela.host.inference import LoadedImage
from dovela_verif.bench import Case, Tier
from dovela_verif.benches.chip.model_sequence import ONNX_STEPS, ModelSequence
from dovela_verif.benches.chip.networks import SAMPLES, ZooEntry

SMALL_BYTES = 40 * 1024
MAY_BE_REFUSED = "corners"
"""The group whose models must be either right or refused."""


def collection(zoo: Path | None) -> dict[str, list[Path]]:
    """Its folders that have expected outputs, as "small" and "large" ones."""
    found: dict[str, list[Path]] = {"small": [], "large": []}
    for root in {zoo, zoo.with_name("cases")} if zoo and zoo.name else ():
        for folder in sorted(path.parent for path in root.glob("*/*/expected.np[yz]")):
            size = sum(path.stat().st_size for path in folder.iterdir())
            found["small" if size <= SMALL_BYTES else "large"].append(folder)
    return found


class ExportedModels(ModelSequence):
    targets = ("base",)
    simulators = ("verilator",)
    nightly_seeds = 1
    timeout_seconds = 3600

    @classmethod
    def cases(cls, zoo: Path | None) -> Iterator[Case]:
        skips = {
            size: "" if folders else "no folder `cases` of exported models beside ZOO"
            for size, folders in collection(zoo).items()
        }
        yield Case("small", skip=skips["small"], cost=20)
        yield Case("large", skip=skips["large"], tier=Tier.NIGHTLY, cost=600)

    async def body(self) -> None:
        for folder in collection(self.zoo)[self.case]:
            try:
                await self._run_folder(folder)
            except Refusal as refusal:
                self.env.scoreboard.require(folder.parent.name == MAY_BE_REFUSED, str(refusal))

    async def _run_folder(self, folder: Path) -> None:
        """One sample, or several if the model carries state. An `expected.npz` names the tensors
        at which the model stops."""
        (path,), model = folder.glob("expected.np[yz]"), ZooEntry(folder).model
        expected, arrays = samples.load_arrays(path), samples.load_arrays(folder / "inputs.npy")
        shapes = {name: array.shape for name, array in arrays.items()}
        graph = importers.load(model, (), shapes, list(expected) if path.suffix == ".npz" else ())
        carries = graph.variables and state_mode(graph, None)
        loaded = LoadedImage(compile_graph(graph, self.env.config, state="carry"))
        runs = samples.to_runs(arrays, graph.inputs)[: SAMPLES if carries else 1]
        for number, inputs in enumerate(runs):
            outputs = loaded.image.results((await self.infer_next(loaded, inputs)).memory)
            for edge, output, wanted in zip(graph.outputs, outputs, expected.values(), strict=True):
                where = f"{folder.name}: output {edge.name!r} of sample {number}"
                actual = output.reshape(wanted.shape[1:])
                self._check(edge, wanted[number], actual, importers.is_onnx(model), where)

    def _check(self, edge: Edge, wanted: Array, actual: Array, is_onnx: bool, where: str) -> None:
        if not is_onnx and not edge.tail:
            self.env.scoreboard.compare(wanted, actual, where)
            return
        step = edge.tensor.scale if edge.is_float else 1
        error = np.rint(abs(wanted.astype(float) - actual).max() / step)
        most = ONNX_STEPS if is_onnx and edge.tensor.dtype != np.int32 else 0
        self.env.scoreboard.require(error <= most, f"{where} is {error:g} steps off")
