"""The base of the sequences that take the commands' fields to their limits."""

from collections.abc import Callable
from contextlib import suppress

from dovela.commands import Body
from dovela_verif.benches.chip.limits import jobs
from dovela_verif.benches.chip.limits.blocks import PROGRAM_BEATS, Ground
from dovela_verif.benches.chip.limits.coverpoints import Coverpoint, coverpoints
from dovela_verif.benches.chip.limits.draft import CommandDraft, Unfit
from dovela_verif.benches.chip.limits.fields import Values, flatten, kind_of
from dovela_verif.benches.chip.limits.search import WINDOW, Goal, Search
from dovela_verif.benches.chip.memory import PROMPT, Bytes
from dovela_verif.benches.chip.random_parts import RandomParts
from dovela_verif.benches.chip.sequence import EVERY_SIZE, ChipSequence
from dovela_verif.benches.chip.transaction import Completion

BRIEF_CLOCKS = 1 << 10
"""Every bin that takes no longer runs to its end."""

_SCRIPT_CLOCKS = 100_000
_MOST_TRIES = 1000


class LimitSequence(ChipSequence):
    targets = EVERY_SIZE
    simulators = ("verilator",)
    nightly_seeds = 2

    def goals(self, wanted: Callable[[Coverpoint, int], bool], group: str = "limit") -> list[Goal]:
        """The wanted bins. From now on they count each command that the recorder sees start."""
        config = self.env.config
        goals = [(p, key) for p in coverpoints(config) for key in p.bins if wanted(p, key)]
        keys: dict[Coverpoint, dict[str, int]] = {}
        for point, key in goals:
            keys.setdefault(point, {})[point.bins[key]] = key
        groups = {point: self.covergroup(group, point.name, keys[point]) for point in keys}

        def sample(completion: Completion) -> None:
            commands, starts = completion.request.commands, completion.measurement.starts
            for body in {c.body for c, start in zip(commands, starts, strict=True) if start >= 0}:
                values = flatten(body, kind := kind_of(body))
                for point, count in groups.items():
                    for key in point.hits(values) if point.kind == kind else ():
                        count(key)

        self.env.listen(sample)
        return goals

    def parts(self) -> RandomParts:
        return RandomParts(self.env.config, self.rng, PROGRAM_BEATS)

    def draw(self, pins: Values, kind: str) -> tuple[Ground, list[Body]]:
        """Commands that run by themselves, among them one of `kind` with these values."""
        for _ in range(_MOST_TRIES):
            ground = Ground(self.env.config, self.rng)
            with suppress(Unfit):
                draft = CommandDraft(self.parts(), pins, lambda name: None)
                return ground, jobs.draw(draft, ground, kind)
        raise Unfit(f"no legal command has {pins}")

    async def meet(self, wanted: Callable[[Coverpoint, int], bool]) -> None:
        """Run, to their end, commands whose results depend on each wanted bin."""
        await self.fill_memories()
        context, finished = self.env.context, False
        parts = RandomParts(self.env.config, context.rng("search"), PROGRAM_BEATS)
        search = Search(parts, self.goals(wanted))

        def next_image() -> tuple[Bytes, int, bool]:
            return search.next_image(self.env.predictor.golden), search.clocks, not search.pending

        while not finished:
            image, clocks, finished = context.once(next_image)
            request = self.request(image, base=WINDOW[0], granted=WINDOW, bus=PROMPT)
            await self.run(request, patience=8 * (_SCRIPT_CLOCKS + clocks))
