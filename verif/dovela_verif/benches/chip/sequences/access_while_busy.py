"""During a run the host's stores change nothing, and the NNU's window refuses it."""

from dovela.generate.registers import START_BIT, Register
from dovela.nnu.isa import HOST_CONTROL, HOST_DATA, HOST_PROGRAM
from dovela_verif.benches.chip.host import HostItem
from dovela_verif.benches.chip.sequence import ChipSequence


class AccessWhileBusy(ChipSequence):
    targets = ("small", "small_toggles")
    measured = ("small_toggles",)
    cost = 2

    async def body(self) -> None:
        host, scoreboard = self.env.host, self.env.scoreboard
        request = self.request(self.mixture(rounds=2))
        await self.window_is_open()
        await self.env.start(request)
        model = self.env.registers
        for register in (model.image, model.window_base, model.window_size):
            await register.write(~register.get_mirrored_value() % (1 << 32))
            await model.control.write(1 << START_BIT)
            await self.check_registers(register)
        for address in (HOST_CONTROL, HOST_PROGRAM, HOST_DATA):
            for data in (None, 0xFFFF_FFFF):
                item = await host.attempt(HostItem(Register.NNU + address, data))
                scoreboard.require(item.refused, f"the NNU's window served {address:#x} in a run")
        scoreboard.compare(1, await host.read(Register.STATUS), "STATUS")
        scoreboard.compare(0, await host.read(Register.INTERRUPT), "INTERRUPT")
        await self.env.finish(request)
        await self.window_is_open()

    async def window_is_open(self) -> None:
        running = await self.env.host.read(Register.NNU + HOST_CONTROL)
        self.env.scoreboard.compare(0, running, "the status of the NNU's window")
