"""Through the array's port: each number of a step at its limits, and each bit of its datapath."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, cycle, product

from dovela.nnu.isa import TABLE_BYTES, ActivationStep, Rounding, WordSize
from dovela.systolic import SUM_BITS
from dovela.window import ADDRESS_BITS
from dovela_verif.benches.nnu.fields import STEP_FIELDS
from dovela_verif.benches.nnu.stimulus import RandomSequence
from dovela_verif.uvm import Beat
from dovela_verif.uvm.limits import limit_values
from dovela_verif.uvm.record_fields import with_fields

SUMS = range(-(1 << SUM_BITS - 1), 1 << SUM_BITS - 1)
PLAIN = ActivationStep(size=WordSize.WORD)

Trial = tuple[ActivationStep, Iterable[int]]
"""A step, and the sums to give it."""


class StepLimits(RandomSequence):
    targets = ("base",)
    stalls = False
    nightly_seeds = 5
    cost = 4.0

    def fields(self) -> Iterator[Trial]:
        """Half of the sums are chosen to give a result between the bounds."""
        least, most = STEP_FIELDS["low"][0], STEP_FIELDS["high"][-1]
        for name, legal in STEP_FIELDS.items():
            for value in limit_values(legal):
                step = self.step(
                    per_channel=False, lookup=False, size=WordSize.WORD, low=least, high=most
                )
                step = with_fields(step, {"clamp": name in ("low", "high"), name: value})
                if name == "multiplier":
                    step = replace(step, shift=max(0, value.bit_length() - self.between(0, 8)))
                elif step.clamp or name == "zero_point":
                    step = replace(step, bias=0, multiplier=1, shift=0)
                elif name == "shift":
                    step = replace(step, multiplier=self.between(1, 1 << min(value, 31)))
                if name != "zero_point":
                    step = replace(step, zero_point=0)
                results = [
                    self.between(step.low, step.high) for _ in range(self.geometry.lanes // 2)
                ]
                aimed = [
                    ((r - step.zero_point) << step.shift) // (step.multiplier or 1) for r in results
                ]
                others = [self.any_size(SUM_BITS) for _ in aimed]
                yield step, [total - step.bias for total in aimed] + others

    def single_bits(self) -> Iterator[Trial]:
        """Products of one bit, and ties with one more, which alone must saturate or round them."""
        for shift, scale in product(limit_values(STEP_FIELDS["shift"]), (0, 15, 31)):
            bits = range(31 if scale > 15 else SUM_BITS - 1)
            tie = (1 << shift >> 1 >> scale) * (shift - scale <= len(bits))
            step = replace(PLAIN, multiplier=1 << scale, shift=shift, rounding=Rounding.HALF_EVEN)
            yield step, [value for bit in bits for value in (1 << bit, ~(1 << bit), tie | 1 << bit)]

    def first_roundings(self) -> Iterator[Trial]:
        """Sums that rounding twice moves, under shifts one bit away from the first rounding's."""
        for first in STEP_FIELDS["first_shift"]:
            for shift in {first, first + 1, *(first ^ 1 << bit for bit in range(6))}:
                scale = min(15, max(0, shift - SUM_BITS + 2))
                step = replace(PLAIN, multiplier=1 << scale, shift=shift, rounding=Rounding.DOUBLE)
                tie, half = 1 << shift >> 1 >> scale, 1 << first >> 1 >> scale
                near = product((tie, -tie), (0, half, -half), (0, -1))
                yield replace(step, first_shift=first), map(sum, near)

    def bounds(self) -> Iterator[Trial]:
        """Results that differ from a bound in one bit."""
        for low, high in (
            (-(1 << 31), (1 << 31) - 1),
            (-0x5556, 0x2AAA),
            (-0xAAAB, 0xD555),
            (0, 0),
            (-1, -1),
        ):
            step = (
                replace(PLAIN, clamp=True, low=low, high=high)
                if high in STEP_FIELDS["high"]
                else PLAIN
            )
            yield step, [bound ^ 1 << bit for bound in (low, high) for bit in range(SUM_BITS - 1)]

    def carries(self) -> Iterator[Trial]:
        """The bias, the rounding and the zero point each add 1 to runs of ones of each length."""
        ones = limit_values(SUMS)
        for shift in (0, 8):
            yield replace(PLAIN, bias=1, shift=shift, rounding=Rounding.FLOOR), ones
        yield replace(PLAIN, shift=1), ones
        yield replace(PLAIN, zero_point=1), ones

    def memories(self) -> Iterator[Trial]:
        """Each byte of each lane's table, and each entry of parameters, one for each beat."""
        lanes = self.geometry.lanes
        yield replace(PLAIN, lookup=True), [n // lanes for n in range(TABLE_BYTES * lanes)]
        sums = [self.any_size(SUM_BITS) for _ in range(self.geometry.parameter_entries * lanes)]
        yield replace(PLAIN, per_channel=True), sums

    async def body(self) -> None:
        await self.scramble()
        lanes = self.geometry.lanes
        beats: list[Beat] = []
        addresses = cycle(limit_values(range(1 << ADDRESS_BITS)))
        trials = self.fields(), self.single_bits(), self.first_roundings(), self.bounds()
        for step, given in chain(*trials, self.carries(), self.memories()):
            sums = list(given)
            for first in range(0, len(sums), lanes):
                entry = len(beats) % self.geometry.parameter_entries
                beats.append(
                    self.sums_beat(
                        sums[first : first + lanes], step, next(addresses), parameter=entry
                    )
                )
        await self.env.sums.send(beats)
