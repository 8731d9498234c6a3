"""A residual network too large for the chip: fused, and unfused in each packing, so it spills."""

from dovela.authoring.network import Network
from dovela_verif.benches.chip.model_sequence import ModelSequence


class BranchingNetwork(ModelSequence):
    simulators = ("verilator",)
    cost = 3

    async def body(self) -> None:
        net = Network(self.between(0, 1 << 30))
        x = net.convolution(net.input((1, self.between(36, 44), 32, 3)), 12, activation="RELU")
        y = net.convolution(net.convolution(x, 12, (3, 3), depthwise=True), 12)
        model = net.model(net.pool("MAX_POOL_2D", net.elementwise("ADD", x, y), (2, 2), (2, 2)))
        for fusion, packing in ((None, True), (1, True), (1, "patent"), (1, "weights"), (1, False)):
            await self.run_model(model, fusion=fusion, packing=packing)
