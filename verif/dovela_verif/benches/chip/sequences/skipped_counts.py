"""Each long count at its largest value, with its counter skipped from one borrow to the next.

The chip then takes a few dozen steps, and must store what the golden chip does for so short a
count. The counters of cycles and events likewise carry into each of their bits within one run.
"""

from dataclasses import replace

from dovela.commands import Route
from dovela_verif.benches.chip import skips
from dovela_verif.benches.chip.deposits import COUNTER_BITS, COUNTER_PATHS, COUNTERS, Deposits
from dovela_verif.benches.chip.limits.fields import changed, kind_of, leaves
from dovela_verif.benches.chip.limits.search import WINDOW, image_of
from dovela_verif.benches.chip.limits.sequence import LimitSequence
from dovela_verif.benches.chip.memory import PROMPT
from dovela_verif.benches.chip.sequences.counter_limits import collide
from dovela_verif.benches.chip.skips import Jump, Skipper


def _loop(nest: str, level: int) -> str:
    return f"{nest}.g_level[{level}]"


FEEDER, DRAIN, TILES = "u_array.u_feeder.u_loops", "u_array.u_drain.u_loops", "u_tiles.u_loops"
POINTS = "u_nnu.u_core.u_sequencer.u_points"
COUNTED_IN = {
    "array.tiles": [_loop(FEEDER, 3)],
    "array_weights.block.groups": ["u_array_weights.u_unpacker.u_decoder"],
    "array_weights.shape.depth": [_loop(TILES, 0)],
    "array_weights.shape.runs": [_loop(TILES, 1)],
    "array_weights.shape.chunks": [_loop(TILES, 2)],
    "array.taps.x.count": [_loop(FEEDER, 4)],
    "array.taps.y.count": [_loop(FEEDER, 5)],
    "array.points.chunks": [_loop(FEEDER, 6), _loop(DRAIN, 2)],
    "nnu_weights.groups": ["u_nnu_weights.u_unpacker.u_decoder"],
    "nnu.points.columns": [_loop(f"{POINTS}.u_points", 0)],
    "nnu.points.rows": [_loop(f"{POINTS}.u_points", 1)],
    "nnu.points.chunks": [_loop(f"{POINTS}.u_points", 2)],
    "nnu.taps.x.count": [_loop(f"{POINTS}.u_taps", 0)],
    "nnu.taps.y.count": [_loop(f"{POINTS}.u_taps", 1)],
    "nnu.passes": [_loop("u_nnu.u_core.u_fetch.u_passes", 0)],
    "store.block.groups": ["u_dma.u_storer", "u_dma.u_storer.u_packer"],
    "load.block.groups": ["u_dma.u_loader.u_unpacker.u_decoder"],
}
"""For each field, the scopes in the core whose `left_q` counts it down."""

WAITING_BLOCKS = 4
"""The words of the queues in which the descriptions of the array's weights wait."""
FIRST_CYCLE_BIT = 5
"""The cycle counter has passed the lower carries before a deposit can be made."""
MOST_RUNS = 40


class SkippedCounts(LimitSequence):
    targets = ("small_toggles", "compact", "base", "large", "drawn")
    measured = ("small_toggles",)
    instrumented = True
    cost = 3

    async def body(self) -> None:
        await self.fill_memories()
        await self.count_up()  # the next start must clear every bit
        for name, scopes in COUNTED_IN.items():
            await self.count_down(name, scopes)
        await self.run(self.request(self.mixture()))  # no high bit may linger

    async def count_down(self, name: str, scopes: list[str]) -> None:
        kind, _, path = name.partition(".")
        largest = leaves(self.env.config)[name].legal[-1]
        ground, bodies = self.draw({name: skips.steps_down(largest)}, kind)
        parts = self.parts()
        # The largest counts go through each word of those queues, and small ones before and after.
        repeats = WAITING_BLOCKS if kind.startswith("array") else 1
        parts.add(*bodies * repeats)
        short = list(parts.commands)
        parts.commands[:] = [
            replace(each, body=changed(each.body, path, largest))
            if kind_of(each.body) == kind
            else each
            for each in short
        ]
        skippers = [
            self.skipper(f"{name}.{n}", f"u_core.{scope}.left_q", skips.downwards(largest))
            for n, scope in enumerate(scopes)
        ]
        options = {"deposits": Deposits(skippers=skippers, shortened=short), "bus": PROMPT}
        image = image_of(parts, ground)
        await self.run(self.request(image, base=WINDOW[0], granted=WINDOW, **options))

    async def count_up(self) -> None:
        firsts = [FIRST_CYCLE_BIT if name == "cycles" else 0 for name in COUNTERS]
        pending = [
            self.skipper(name, path, skips.upwards(first, COUNTER_BITS))
            for name, path, first in zip(COUNTERS, COUNTER_PATHS, firsts, strict=True)
        ]
        for _ in range(MOST_RUNS):  # how often the engines collide in a run is a matter of chance
            collide(script := self.sequel())
            script.barrier()
            collide(script)  # on large, one holds the array up for fewer clocks than there are bits
            script.serial = True
            for operation in ("array", "nnu", "load", "nnu", "array"):
                script.operations[operation]()
            script.transfer(Route.STORE, script.room(COUNTER_BITS), script.sources)
            skippers = [replace(each) for each in pending]
            await self.run(self.request(script, deposits=Deposits(skippers=skippers)))
            pending = [each for each in skippers if each.made < len(each.jumps)]
            if not pending:
                break

    def skipper(self, name: str, counter: str, jumps: list[Jump]) -> Skipper:
        bins = {hex(at): at for at, _ in jumps}
        return Skipper(counter, jumps, self.covergroup("skipped", name, bins))
