"""Reads and writes that pass the granted window by one byte, or the end of the address space."""

from itertools import product

from dovela.commands import IMAGE_ALIGN_BITS, Block, Place, Route, Span, Status
from dovela_verif.benches.chip.script import Script
from dovela_verif.benches.chip.sequence import ANY_SIZE, ChipSequence
from dovela_verif.uvm.record_fields import number_fields

TOP = 1 << 32
TRESPASSES = ("read", "write", "below", "empty", "wrapping")


class OutsideWindow(ChipSequence):
    targets = ANY_SIZE
    simulators = ("verilator",)
    cost = 2

    async def body(self) -> None:
        for trespass in TRESPASSES:
            script = self.mixture()
            script.serial = True
            base = (TOP - script.size >> IMAGE_ALIGN_BITS) - 1 << IMAGE_ALIGN_BITS
            # The last block ends with the address space, or one beat after it.
            groups = (TOP - base - script.size) // script.beat + (trespass == "wrapping")
            route = Route.LOAD if trespass == "read" else Route.STORE
            address = script.region(groups * script.beat) if trespass == "read" else script.sources
            script.transfer(route, script.room(groups), address)
            granted = {
                "below": (base + 1, TOP - 1),
                "empty": (base, 0),
                "wrapping": (base, TOP - 1),
            }
            window = granted.get(trespass, (base, script.size - 1))
            await self.fail(script, Status.OUTSIDE_WINDOW, base=base, granted=window)
            if trespass in ("read", "write"):
                await self.run(self.request(script, base=base))
        await self.before_the_image()

    async def before_the_image(self) -> None:
        """The highest places would lie just before the image if they were taken as signed."""
        places = len(number_fields(Place)["external"])
        for bit, route in product(range(0, places.bit_length() - 1, 2), (Route.LOAD, Route.STORE)):
            script = Script(self.env.config, program_beats=32)
            script.transfer(route, Block(Span(Place(external=places - (1 << bit)), 0, 1)), 0)
            base = self.between(3 * TOP // 4, TOP - 2 * script.size) & -1 << IMAGE_ALIGN_BITS
            faults = [Status.OUTSIDE_WINDOW]
            await self.run(self.request(script, base=base, granted=(0, TOP - 1), faults=faults))
