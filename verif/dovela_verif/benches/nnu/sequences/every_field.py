"""Each choice of each field of an instruction and a job, in both modes, with the rest random."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from dovela.nnu import isa
from dovela.nnu.isa import DataSource, Destination, NnuInstruction, NnuOp, StepFinish, TempRole
from dovela.nnu.programs import STORE, output_step, route
from dovela.window import Points
from dovela_verif.benches.nnu.stimulus import RandomSequence
from dovela_verif.uvm.record_fields import with_fields

BOTH = (False, True)


class EveryField(RandomSequence):
    nightly_seeds = 10
    cost = 4.0

    def choices(self, wide: bool) -> Iterator[NnuInstruction]:
        for op, unsigned, zero in product(NnuOp, BOTH, (0, 77)):
            types = {"data_unsigned": unsigned, "weight_unsigned": not unsigned}
            yield self.instruction(wide, op=op, data_zero=zero, **types)
        for data, size, broadcast in product(DataSource, list(isa.WordSize)[: 1 + 2 * wide], BOTH):
            yield self.instruction(wide, op=NnuOp.ADD, data=data, size=size, broadcast=broadcast)
        for data, weight, repeats in product(DataSource, list(isa.WeightSource)[:3], (1, 3)):
            fields = {"data": data, "weight": weight, "repeats": repeats}
            yield self.instruction(wide, op=NnuOp.MAC, weight_from_data=True, **fields)
        for repeats, loop in product((0, 1, 3), (0, 2)):
            yield self.instruction(wide, repeats=repeats, loop=loop)
        for to, size in product(list(Destination)[1:], isa.WordSize):
            yield self.instruction(wide, route=isa.StepRoute(to), step=self.step(size=size))
        for rounding, flag in product(isa.Rounding, BOTH):
            step = self.step(rounding=rounding, lookup=flag, per_channel=not flag)
            yield self.instruction(wide, route=route(0), step=step)
        for role, finish in product(TempRole, StepFinish):
            where = route(0, self.pick([0, None]), role, 0, finish)
            yield self.instruction(wide, route=where, step=self.step(lookup=False))

    async def body(self) -> None:
        await self.scramble()
        # The accumulators plus the temporary show what an instruction did.
        shown = NnuInstruction(route=replace(STORE, role=TempRole.BIAS), step=output_step(np.int32))
        for wide in BOTH:
            width, works = self.geometry.width(wide), []
            for each in self.choices(wide):
                job = replace(self.job(wide), points=Points(), chunk_lanes=width, total_lanes=width)
                ending = [] if each.route.to == Destination.DATA else [shown]
                works.append(self.work(job, [self.opening(wide, 0), each, *ending]))
            for weight, last, chunks in product(isa.WeightSource, (1, 3, width), (1, 2)):
                lanes = {"chunk_lanes": width, "total_lanes": width * (chunks - 1) + last}
                job = with_fields(
                    replace(self.job(wide, serial=True), points=Points(chunks)), lanes
                )
                each = self.instruction(wide, op=NnuOp.MAC, weight=weight, weight_from_data=False)
                works.append(self.work(job, [self.opening(wide, 0), each, shown]))
            # The lanes run out before the chunks do.
            for total in (0, 1, width):
                job = replace(
                    self.job(wide), points=Points(3), chunk_lanes=width, total_lanes=total
                )
                works.append(self.work(job, [self.opening(wide, 0), shown]))
            # A job that ends without a step stores nothing, in either memory.
            works += [self.work(self.job(wide), [self.opening(wide, 0), NnuInstruction()])]
            await self.run_all([*works, self.weights_shown()])
