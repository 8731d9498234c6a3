"""The multiplier's environment: each form against Python's integers."""

from collections.abc import Iterable

from dovela_verif.benches.multiplier.coverage import operand_coverage
from dovela_verif.benches.multiplier.predictor import MultiplierPredictor, operand_ranges, operands
from dovela_verif.uvm import Env, Role, Sequence


class MultiplierEnv(Env):
    """A source of operands, a sink of results, a predictor and one scoreboard."""

    def build_phase(self) -> None:
        self.source = self.add_stream("in", Role.SOURCE, "a", "b", "addend")
        self.sink = self.add_stream("out", Role.SINK, "operator", "booth")
        self.predictor = self.add_predictor(MultiplierPredictor)
        self.scoreboard = self.add_scoreboard("results")
        self.ranges = operand_ranges(self.parameters)
        self.coverage = operand_coverage(self)

    def connect_phase(self) -> None:
        self.predictor.watch(operands=self.source)
        self.predictor.feed(result=self.scoreboard)
        self.source.subscribe(lambda seen: self.coverage.sample(**operands(self.parameters, seen)))
        self.sink.subscribe(lambda seen: self.scoreboard.observe(seen.beat))


class MultiplierSequence(Sequence):
    """The base of this bench's sequences."""

    env: MultiplierEnv
    stalls = False

    def any_value(self, operand: str) -> int:
        """A random value of `a`, `b` or `addend`."""
        legal = self.env.ranges[operand]
        return int(self.rng.integers(legal.start, legal.stop))

    async def multiply(self, triples: Iterable[tuple[int, int, int]]) -> None:
        """Send each a, b and addend."""
        ranges = self.env.ranges
        await self.env.source.send(
            {name: value % len(ranges[name]) for name, value in zip(ranges, triple, strict=True)}
            for triple in triples
        )
