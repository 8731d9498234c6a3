"""Reset values and access rights of every register, against the pyuvm register model."""

from dovela.generate.registers import Register
from dovela_verif.bench import Tier
from dovela_verif.benches.chip.sequence import EVERY_SIZE, ChipSequence

ONES = 0xFFFF_FFFF
UNMAPPED = (Register.DEPTHS + 4, 0x1000, Register.NNU - 4)


class RegisterAccess(ChipSequence):
    targets = (*EVERY_SIZE, "small_toggles")
    measured = ("small_toggles",)
    tier = Tier.SMOKE
    nightly_seeds = 2
    cost = 3

    async def body(self) -> None:
        model, host, compare = self.env.registers, self.env.host, self.env.scoreboard.compare
        await self.check_registers(*model.get_registers())
        for register in model.get_registers():
            for value in (ONES, 0, self.between(0, ONES)):
                if register.get_rights() == "RO":  # the model refuses to try
                    await host.write(register.get_address(), value)
                else:
                    await register.write(value & ~1 if register is model.control else value)
                await self.check_registers(register)
        for address in UNMAPPED:
            await host.write(address, ONES)
            compare(0, await host.read(address), f"address {address:#x}")
        await self.check_registers(*model.get_registers())
        for byte in range(4):
            await host.write(Register.WINDOW_BASE, 0)
            await host.write(Register.WINDOW_BASE, ONES, 1 << byte)
            await self.check_registers(model.window_base)
            # A processor may give a byte's own address. The driver moves it to and from its lane.
            await host.write(Register.WINDOW_BASE + byte, 0x5A, 1)
            await self.check_registers(model.window_base)
            compare(0x5A, await host.read(Register.WINDOW_BASE + byte), "one byte")

        await self.run_well()
        # Without its byte's strobe, a write neither starts a run nor clears the interrupt.
        for address in (Register.CONTROL, Register.INTERRUPT):
            await host.write(address, ONES, strobe=0b1110)
        compare(0, await host.read(Register.STATUS), "the status after a write with no strobe")
        for value in (0, 1):
            await model.interrupt.write(value)
            await self.check_registers(model.interrupt)
            compare(1 - value, int(self.env.dut.irq_o.value), "irq_o")
