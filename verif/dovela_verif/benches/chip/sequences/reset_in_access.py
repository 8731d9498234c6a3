"""A reset of one clock, in each clock of a host's access. No answer may follow it."""

from itertools import product

from dovela.generate.registers import Register
from dovela.nnu import isa
from dovela_verif.benches.chip.sequence import ChipSequence

ACCESS_CLOCKS = 16
"""A little more than the slowest access takes."""
ADDRESSES = (Register.WINDOW_BASE, Register.NNU + isa.HOST_DATA)


class ResetInAccess(ChipSequence):
    simulators = ("verilator",)
    measured = ()
    nightly_seeds = 1

    async def body(self) -> None:
        env, dut = self.env, self.env.dut
        for address, channels in product(ADDRESSES, (("ar",), ("aw", "w"))):
            for clocks in range(ACCESS_CLOCKS):
                await self.open_access(address, channels)
                for _ in range(clocks):
                    await env.cycles(1)
                await env.reset(cycles=1)
                await env.cycles(ACCESS_CLOCKS)
                answers = [int(dut.host_rvalid.value), int(dut.host_bvalid.value)]
                env.scoreboard.compare([0, 0], answers, "RVALID and BVALID after a reset")
        dut.host_rready.value = dut.host_bready.value = 1
        await self.run_well()

    async def open_access(self, address: int, channels: tuple[str, ...]) -> None:
        """Without the driver, which would wait for the answer. Any answer stays on offer."""
        dut = self.env.dut
        dut.host_rready.value = dut.host_bready.value = 0
        dut.host_araddr.value = dut.host_awaddr.value = address
        dut.host_wstrb.value = 0xF
        for valid in (1, 0):
            await dut.clk_i.falling_edge
            for channel in channels:
                dut[f"host_{channel}valid"].value = valid
