"""Generated ONNX models, on which the RTL must equal the golden chip exactly."""

from pathlib import Path

from dovela import importers
from dovela.compiler import compile_graph
from dovela_verif.benches.chip.model_sequence import ModelSequence


class RandomOnnxModels(ModelSequence):
    simulators = ("verilator",)
    cost = 4

    async def body(self) -> None:
        from dovela.authoring.onnx import random_onnx_model

        path = Path("model.onnx")
        for _ in range(4):
            path.write_bytes(random_onnx_model(self.between(0, 1 << 30)))
            image = compile_graph(importers.load(path), self.env.config)
            await self.infer(image, self.noise(image.graph))
