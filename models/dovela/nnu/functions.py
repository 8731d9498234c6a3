"""The patent's activation functions, on fixed-point words whose binary points the job gives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dovela.nnu.isa import (
    TABLE_BYTES,
    ActivationStep,
    LoadTarget,
    NnuInstruction,
    Program,
    Rounding,
    StepFinish,
    TempRole,
)
from dovela.nnu.programs import STORE, output_step, route

Curve = Callable[[NDArray[np.float64]], NDArray[np.float64]]

CURVES: dict[str, Curve] = {
    "sigmoid": lambda x: 0.5 + np.tanh(x / 2) / 2,
    "tanh": np.tanh,
    "softplus": lambda x: np.logaddexp(0, x),
}
# A step shifts only to the right. This gain leaves room for a net shift to the left.
_GAIN: dict[str, Any] = {"multiplier": 1 << 15, "shift": 15}


@dataclass(frozen=True)
class Function:
    """Instructions that turn the accumulators into stored words, and the table that they need."""

    program: Program
    table: bytes = b""
    target: LoadTarget = LoadTarget.BYTE_TABLE


def linear(wide: bool, rounding: Rounding = Rounding.HALF_UP, rectify: bool = False) -> Function:
    """The identity, or with `rectify` its positive part, at the job's output point."""
    dtype = np.int16 if wide else np.int8
    bounds = (0, np.iinfo(dtype).max) if rectify else None
    step = output_step(dtype, bounds, rounding=rounding, **_GAIN)
    return Function((NnuInstruction(scaled=True, route=STORE, step=step),))


def tabulated(curve: Curve, wide: bool, input_point: int, output_point: int) -> Function:
    """A curve, with `output_point` fraction bits. The job's output point must be `input_point`.

    Narrow words index a byte table. Wide ones interpolate between 257 points of a word table.
    """
    (index,) = linear(wide).program
    limits = np.iinfo(np.int16 if wide else np.int8)

    def sampled(words: NDArray[np.int64]) -> NDArray[np.int64]:
        values = np.rint(curve(words / 2.0**input_point) * 2.0**output_point)
        return np.clip(values, limits.min, limits.max).astype(np.int64)

    if not wide:
        words = np.arange(TABLE_BYTES).astype(np.int8).astype(np.int64)
        step = output_step(np.int8, lookup=True, **_GAIN)
        program = (NnuInstruction(scaled=True, route=STORE, step=step),)
        return Function(program, sampled(words).astype(np.int8).tobytes())
    knots = sampled(np.arange(-128, 129) * 256)
    # Each entry holds a knot above the rise to the next one.
    entries = (knots[:-1] << 16) + np.clip(np.diff(knots), limits.min, limits.max)
    word, high, entry, knot, rise, fraction = range(6)
    floor = Rounding.FLOOR
    steps = (
        (route(high, word), ActivationStep(shift=8, rounding=floor)),
        (route(fraction, high, TempRole.ZERO_POINT, word), ActivationStep(multiplier=-256)),
        (route(entry, high, finish=StepFinish.WORD_TABLE), ActivationStep(zero_point=128)),
        (route(knot, entry), ActivationStep(shift=16)),
        (route(rise, knot, TempRole.ZERO_POINT, entry), ActivationStep(multiplier=-65536)),
        (route(rise, rise, TempRole.MULTIPLIER, fraction), ActivationStep(shift=8)),
        (route(None, knot, TempRole.BIAS, rise), output_step(np.int16)),
    )
    first = NnuInstruction(scaled=True, route=route(word), step=index.step)
    rest = tuple(NnuInstruction(route=where, step=step) for where, step in steps)
    return Function((first, *rest), entries.astype("<i4").tobytes(), LoadTarget.WORD_TABLE)
