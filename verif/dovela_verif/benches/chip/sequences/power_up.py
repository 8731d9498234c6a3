"""From unknown state, no X leaves the chip before, during or after its first run."""

from dovela_verif.benches.chip.sequence import ChipSequence


class PowerUp(ChipSequence):
    """Only Icarus has X, and mutation uses it only for tests that Verilator does not run."""

    targets = ("small", "small_blocks")
    simulators = ("icarus",)
    nightly_seeds = 1
    cost = 3

    async def body(self) -> None:
        script = self.mixture()
        script.serial = True
        script.pieces(1, groups=4, packed=True, room=1, source=script.sources)  # the unified buffer
        await self.run(self.request(script))
