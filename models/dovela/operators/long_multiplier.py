"""LiteRT's float64 rescaling of a fully connected layer, where no 32-bit multiplier equals it.

The layer then stores its plain sums, and the NNU multiplies them by 61 bits, a limb at a time.
"""

from collections.abc import Iterator
from dataclasses import replace
from math import frexp

import numpy as np

from dovela.graph import FullyConnected, Runtime
from dovela.nnu.isa import DataSource, Rounding
from dovela.operators import rescale
from dovela.operators.lowering import Lowering, stages_of
from dovela.operators.mapping import mapped
from dovela.operators.recipe import Recipe
from dovela.operators.steps import load, program, sign, step
from dovela.operators.view import View
from dovela.stages import Stage

_LIMB = 15
_LOWEST_LIMB = 31


def is_needed(op: FullyConnected) -> bool:
    """Whether some channel needs it, and every sum past 32 bits saturates the output anyway."""
    if op.runtime is not Runtime.LITERT or op.output.dtype == np.int32:
        return False
    saturates = np.array(rescale.channel_scales(op)) * rescale.SUM_LIMIT > rescale.output_steps(op)
    fits = rescale.reaches(op) < rescale.SUM_LIMIT
    return bool(np.all(saturates | fits)) and None in rescale.float64_matches(op)


def stages(op: FullyConnected, lowering: Lowering) -> Iterator[Stage]:
    sums = replace(
        op.output,
        name=f"{op.name}#sums",
        dtype=np.dtype(np.int32),
        scales=op.input.scales,
        zero_points=(0,),
    )
    weights = replace(op.weights, scales=(1.0,) * len(op.weights.scales))
    yield from stages_of(replace(op, output=sums, weights=weights, clamp=None), lowering)

    scales = rescale.channel_scales(op)
    gain = max(0, frexp(max(scales))[1] + 1)
    limbs = np.array([_limbs(scale / 2**gain) for scale in scales], np.int32).T
    constants = View.constant(f"{op.name}#multipliers", np.ascontiguousarray(limbs), lowering)

    total = load(np.int32, DataSource.B, multiplier=1 << gain)
    direction = sign(total)
    size = step(total, multiplier=direction)
    high = step(size, shift=_LIMB, rounding=Rounding.FLOOR)
    low = step(high, multiplier=-(1 << _LIMB), zero_point=size)
    carry = load(np.int32, multiplier=size, shift=_LOWEST_LIMB, rounding=Rounding.FLOOR)
    for _ in range(2):
        limb = load(np.int32)
        below = step(step(low, multiplier=limb), bias=carry, shift=_LIMB, rounding=Rounding.FLOOR)
        carry = step(step(high, multiplier=limb), bias=below)
    rounded = step(carry, less_shift=load(np.int32))
    result = step(rounded, multiplier=direction, zero_point=op.output.zero_point, bounds=op.bounds)
    recipe = Recipe(program(result, op.output.dtype), taps=4, tap_stride=4 * len(scales))
    out, source = (View.of(t, lowering).reshape(-1, len(scales)) for t in (op.output, sums))
    yield from mapped(lowering.config, recipe, out, constants[0], source)


def _limbs(scale: float) -> tuple[int, int, int, int]:
    """The mantissa's limbs, lowest first, and the exponent, for a scale below 1/2."""
    fraction, exponent = frexp(scale)
    mantissa = int(fraction * 2 ** (_LOWEST_LIMB + 2 * _LIMB))
    # A float64 product that is a quarter of its last place short of a tie rounds to the tie.
    mantissa += mantissa >> 54
    upper, lowest = divmod(mantissa, 1 << _LOWEST_LIMB)
    highest, middle = divmod(upper, 1 << _LIMB)
    return lowest, middle, highest, min(max(exponent, -rescale.MAX_SHIFT), -1)
