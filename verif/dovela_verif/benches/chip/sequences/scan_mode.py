"""In scan mode the reset pin, and no register, resets the engines."""

from itertools import product

from cocotb.triggers import Timer

from dovela_verif.benches.chip.sequence import ChipSequence

_RUNNING_CLOCKS = 8


class ScanMode(ChipSequence):
    targets = ("small", "small_toggles")
    nightly_seeds = 1

    async def body(self) -> None:
        await self._try_the_pins(running=False)
        request = self.request(self.mixture())
        await self.env.start(request)
        await self.env.cycles(_RUNNING_CLOCKS)
        await self._try_the_pins(running=True)
        await self.env.finish(request)

    async def _try_the_pins(self, running: bool) -> None:
        """Between two rising edges, so that no register takes a value that only scan test would."""
        dut = self.env.dut
        await dut.clk_i.falling_edge
        for scan_mode, rst_n in product((1, 0), (0, 1)):
            dut.scan_mode_i.value, dut.rst_ni.value = scan_mode, rst_n
            await Timer(1, "ns")
            self.env.scoreboard.compare(
                0b11 * (rst_n if scan_mode else running),
                int(dut.resets_no.value),
                f"the engines' resets, with scan_mode_i {scan_mode} and rst_ni {rst_n}",
            )
