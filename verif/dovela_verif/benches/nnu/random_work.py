"""Constrained-random steps, programs and jobs: any whose result is defined."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from dovela.nnu import control, isa, jobs
from dovela.nnu.isa import (
    ActivationStep,
    DataSource,
    Destination,
    Geometry,
    NnuInstruction,
    NnuJob,
    NnuOp,
    Rounding,
    StepFinish,
    StepRoute,
    TempRole,
    WeightSource,
    WordSize,
)
from dovela.nnu.programs import STORE, output_step, route
from dovela.window import ADDRESS_BITS, Points, Tap, Taps, Window
from dovela_verif.benches.nnu.fields import JOB_FIELDS, STEP_FIELDS
from dovela_verif.benches.nnu.sequence import Work
from dovela_verif.uvm.constraints import choose

_T = TypeVar("_T")


class RandomWork:
    """Jobs write one quarter of the data memory, from `target` on, and read the other three."""

    rng: np.random.Generator
    target = 0

    @property
    @abstractmethod
    def geometry(self) -> Geometry: ...

    @property
    @abstractmethod
    def data_bytes(self) -> int: ...

    def between(self, low: int, high: int) -> int:
        """A random integer, both ends included."""
        return int(self.rng.integers(low, high, endpoint=True))

    def pick(self, options: Sequence[_T]) -> _T:
        """One of the options."""
        return options[self.between(0, len(options) - 1)]

    def chance(self, probability: float = 0.5) -> bool:
        """True with this probability."""
        return bool(self.rng.random() < probability)

    def any_size(self, bits: int) -> int:
        """A signed number of at most `bits` bits, as likely short as long."""
        return self.between(-(1 << bits - 1), (1 << bits - 1) - 1) >> self.between(0, bits)

    def step(self, **constraints: Any) -> ActivationStep:
        """A random activation step, under any constraints on its fields."""
        multiplier = self.pick(
            [1, self.any_size(17), self.any_size(32), self.between(0, 2**32 - 1)]
        )
        shift = min(63, max(0, multiplier.bit_length() + self.between(-6, 12)))
        low, high = sorted(self.between(-(1 << 16), (1 << 16) - 1) for _ in range(2))
        step = ActivationStep(
            per_channel=self.chance(0.25),
            bias=self.any_size(32) * self.chance(),
            multiplier=multiplier,
            shift=shift if self.chance(0.9) else self.between(0, 63),
            rounding=self.pick(list(Rounding)),
            first_shift=self.pick([31, self.between(0, 31)]),
            zero_point=self.any_size(32) * self.chance(),
            clamp=self.chance(0.2),
            low=low,
            high=high,
            lookup=self.chance(0.1),
            size=self.pick(list(WordSize)),
        )
        return choose(ActivationStep, self.rng, constraints, STEP_FIELDS).into(step)

    def instruction(self, wide: bool, **fixed: Any) -> NnuInstruction:
        """A random instruction with no step, and with the `fixed` fields."""
        fields = {
            "op": self.pick([*NnuOp, NnuOp.MAC]),
            "data": self.pick(list(DataSource)),
            "size": self.pick(list(WordSize)) if wide else WordSize.BYTE,
            "broadcast": self.chance(0.2),
            "data_unsigned": self.chance(),
            "weight": self.pick(list(WeightSource)[:3]),
            "weight_unsigned": self.chance(),
            "weight_from_data": self.chance(0.2),
            "repeats": self.pick([0, 1, 1, 1, 2, self.between(2, 9)]),
            "scaled": self.chance(0.2),
        } | fixed
        for operand in ("data", "weight"):
            zero = self.between(0, 255) - 128 * (not fields[f"{operand}_unsigned"])
            fields.setdefault(f"{operand}_zero", zero * self.chance())
        return NnuInstruction(**fields)

    def opening(self, wide: bool, temp: int) -> NnuInstruction:
        """An instruction that defines every register, and one temporary."""
        return self.instruction(
            wide,
            op=self.pick(list(NnuOp)[1:]),
            data=self.pick([DataSource.A, DataSource.B]),
            weight=self.pick([WeightSource.MEMORY, WeightSource.STREAM]),
            weight_from_data=False,
            route=route(temp),
            step=self.step(),
        )

    def program(self, wide: bool, keeps: bool) -> list[NnuInstruction]:
        """A random program. `keeps` allows writes to the weight memory."""
        temps = [self.between(0, isa.TEMPORARIES - 1)]
        program, straight = [self.opening(wide, temps[0])], 1
        places = [Destination.NONE, Destination.TEMP, Destination.TEMP, Destination.DATA]
        for _ in range(self.between(0, 5)):
            to = self.pick(places + [Destination.WEIGHTS] * keeps)
            finish = self.pick([*StepFinish, StepFinish.NONE]) if to == Destination.TEMP else 0
            where = StepRoute(
                to,
                self.between(0, isa.TEMPORARIES - 1),
                self.chance(),
                self.pick(temps),
                self.pick(list(TempRole)),
                self.pick(temps),
                StepFinish(finish),
            )
            temps += [where.result] * (to == Destination.TEMP)
            straight += 1
            loop = self.between(1, straight) * self.chance(0.2)
            straight *= not loop
            step = self.step(lookup=False) if finish else self.step()
            each = self.instruction(wide, route=where, step=step, loop=loop)
            copies = keeps and self.chance(0.2)
            program.append(replace(each, weight=WeightSource.COPY) if copies else each)
        if self.chance(0.8):
            shown = route(None, temps[-1], TempRole.BIAS, self.pick(temps))
            program.append(NnuInstruction(route=shown, step=output_step(np.int32)))
        return program

    def _window(self, start: int, pitch: int, rows: int, **fields: int) -> Window:
        """`rows` rows from `start` on, kept as a ring, behind any alias of their address."""
        size, turn = self.data_bytes, self.between(0, rows - 1)
        alias = self.between(0, (1 << ADDRESS_BITS) // size - 1) * size
        return Window(
            base=(start + turn * pitch) % size + alias,
            bottom=rows * pitch,
            wrap=(rows - turn) * pitch,
            ring=rows * pitch,
            top=-pitch * self.chance(0.2),
            y_stride=pitch,
            **fields,
        )

    def _source(self) -> Window:
        row, quarter = self.geometry.row_bytes, self.data_bytes // 4
        pitch = self.between(4 * row, 16 * row)
        return self._window(
            self.target + quarter + self.between(0, quarter),
            pitch,
            self.between(1, 8),
            left=self.pick([0, self.between(-row, row), self.between(-5 * row, pitch)]),
            width=self.pick([pitch, pitch, self.between(1, pitch)]),
            c_stride=self.between(-1, 2 * row),
            x_stride=self.between(-row // 2, row),
        )

    def job(self, wide: bool, **constraints: Any) -> NnuJob:
        """A random job, under any constraints on its fields. `out` follows its points and lanes."""
        lane_counts = {"chunk_lanes": range(1, self.geometry.width(wide) + 1)}
        chosen = choose(NnuJob, self.rng, constraints, JOB_FIELDS | lane_counts)
        width, row = self.geometry.width(wide), self.geometry.row_bytes
        points = Points(self.between(1, 2), self.between(1, 2), self.between(1, 3))
        points = chosen.into(points, "points")
        lanes = chosen.get("chunk_lanes", self.pick([width, self.between(1, width)]))
        pixel = 4 * lanes * points.chunks
        room = self.data_bytes // 4 - row  # results that do not fit fall outside the window
        a, pitch = self._source(), min(pixel * points.columns, room)
        out = self._window(
            self.target + self.between(0, row),
            pitch,
            min(points.rows, room // pitch),
            left=-self.between(0, min(pixel, pitch)) * self.chance(0.2),
            width=pitch - self.between(0, min(pixel, pitch)) * self.chance(0.2),
            c_stride=4 * lanes,
            x_stride=pixel,
        )
        tap_y = Tap(self.between(1, 3), a.y_stride * self.between(-1, 2))
        job = NnuJob(
            a,
            self._source(),
            out,
            points,
            Taps(tap_y, Tap(self.between(1, 3), self.between(-row, row))),
            wide=wide,
            fence=self.chance(0.1),
            serial=self.chance(0.15),
            pad=self.between(-(1 << 15), (1 << 15) - 1),
            chunk_lanes=lanes,
            total_lanes=lanes * points.chunks - self.between(0, lanes) * self.chance(),
            count=self.between(1, 5),
            passes=self.between(1, 3),
        )
        bits = dict.fromkeys(("data_point", "weight_point", "output_point"), 4) | dict.fromkeys(
            ("weight_base", "weight_stride", "parameter_base", "parameter_stride"), 7
        )
        noise: dict[str, Any] = {name: self.between(0, (1 << n) - 1) for name, n in bits.items()}
        return chosen.into(replace(job, **noise))

    def work(self, job: NnuJob, program: Sequence[NnuInstruction]) -> Work:
        """A job and a program, with as many random weights as they take."""
        beats = control.stream_beats(self.geometry, job, tuple(program))
        return Work(job, tuple(program), self.rng.bytes(beats * self.geometry.units))

    def random_work(self, wide: bool | None = None, **constraints: Any) -> Work:
        """A random job, constrained as for `job`, with a random program and its weights."""
        job = self.job(self.chance() if wide is None else wide, **constraints)
        # Points that run together may not write the weights that they share.
        return self.work(job, self.program(job.wide, keeps=job.serial))

    def weights_shown(self) -> Work:
        """A job that stores each lane's sum of products over the whole weight memory.

        A stray write to any row then shows, unless its data word is 0.
        """
        lanes, rows = self.geometry.row_bytes, self.geometry.weight_rows
        a = jobs.vector((self.target + self.data_bytes // 2) % self.data_bytes, lanes)
        out = jobs.vector(self.target, 4 * lanes)
        job = replace(jobs.lanes_job(self.geometry, lanes), a=a, out=out, fence=True)
        summing = NnuInstruction(NnuOp.MAC, DataSource.A, weight=WeightSource.MEMORY, repeats=rows)
        return Work(job, (replace(summing, route=STORE, step=output_step(np.int32)),))
