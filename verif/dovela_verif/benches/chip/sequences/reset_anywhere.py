"""A reset of one clock, in each phase of a run and at random.

Every register must then read as it did at first, and the next run must be right.
"""

from dovela.generate.registers import EVENT_NAMES, Register
from dovela_verif.benches.chip.memory import CHANNELS, Bus
from dovela_verif.benches.chip.script import Script
from dovela_verif.benches.chip.sequence import ANY_SIZE, ChipSequence
from dovela_verif.benches.chip.sequences._instants import phases

SLOW_WRITES = Bus(stalls=tuple(0.98 * (channel == "w") for channel in CHANNELS))


class ResetAnywhere(ChipSequence):
    targets = (*ANY_SIZE, "small_toggles")
    measured = ("small_toggles",)
    cost = 8

    async def body(self) -> None:
        addresses = range(0, Register.EVENTS + 4 * len(EVENT_NAMES), 4)
        after_power_up = {address: await self.env.host.read(address) for address in addresses}
        script = self.mixture()
        clean = await self.run(self.request(script))
        instants: list[tuple[str | None, int]] = list(phases(clean).items())
        instants += [(None, self.between(1, clean.measurement.cycles + 20)) for _ in range(15)]
        for index in self.rng.permutation(len(instants))[self.repeats(len(instants))]:
            phase, cycle = instants[index]
            await self.start_until(script, phase, int(cycle))
            await self.env.reset(cycles=1)
            for address, value in after_power_up.items():
                self.env.scoreboard.compare(value, await self.env.host.read(address), hex(address))
            await self.run_well()

    async def start_until(self, script: Script, phase: str | None, cycle: int) -> None:
        if phase == "writing":  # a beat is on the bus too briefly to meet by the clock
            await self.env.start(self.request(script, bus=SLOW_WRITES))
            await self.env.context.dut.axi_wvalid.rising_edge
            cycle = 1
        else:
            await self.env.start(self.request(script, bus=Bus() if phase else self.random_bus()))
        await self.env.cycles(cycle)
