"""The golden activation unit's arithmetic, against exact fractions."""

from fractions import Fraction
from math import floor

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from dovela.nnu import images, programs
from dovela.nnu.activation import ActivationUnit
from dovela.nnu.isa import ActivationStep, Geometry, LoadTarget, Rounding, StepFinish
from dovela.nnu.model import Nnu

HALF = Fraction(1, 2)


def away(value):
    return floor(abs(value) + HALF) * (-1 if value < 0 else 1)


def exact(product, shift, rounding, first):
    value = Fraction(product, 2**shift)
    if rounding == Rounding.DOUBLE and shift > first:
        return away(Fraction(floor(Fraction(product, 2**first) + HALF), 2 ** (shift - first)))
    rules = {Rounding.FLOOR: floor, Rounding.HALF_AWAY: away, Rounding.HALF_EVEN: round}
    return rules.get(rounding, lambda v: floor(v + HALF))(value)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.tuples(st.integers(-(2**31), 2**31 - 1), st.integers(-(2**31), 2**32 - 1))
    | st.tuples(st.integers(-(2**47), 2**47 - 1), st.integers(0, 2**16 - 1)),
    st.integers(0, 63),
    st.integers(0, 31),
)
@example((-(2**31), 2**32 - 1), 63, 31)
@example((2**31 - 1, 2**32 - 1), 63, 31)
@example((-5, 2**30), 31, 31)
@example((-5, 2**30), 32, 31)
@example((5, 1), 1, 0)
def test_every_rounding_is_exact(factors, shift, first):
    source, multiplier = factors
    for rounding in Rounding:
        step = ActivationStep(False, 0, multiplier, shift, rounding, first)
        expected = np.clip(exact(source * multiplier, shift, rounding, first), -(2**31), 2**31 - 1)
        assert ActivationUnit(4).apply(np.array([source]), step) == [expected]


def test_a_reciprocal_divides_exactly_around_every_tie():
    for count in (1, 2, 3, 6, 49, 125, 4096, 32767):
        ties = (np.array([0, 1, 100, 2**30 // count - 2]) * 2 + 1) * count // 2
        sums = np.concatenate([sign * (ties + near) for sign in (1, -1) for near in (-1, 0, 1)])
        divided = ActivationUnit(4).apply(sums, ActivationStep(**programs.reciprocal(count)))
        assert divided.tolist() == [away(Fraction(each, count)) for each in sums.tolist()]


def test_leading_zeros_count_in_32_bits():
    values = np.array([0, 1, 255, 256, 2**31 - 1, -1])
    counts = ActivationUnit(4).finish(values, StepFinish.LEADING_ZEROS)
    assert counts.tolist() == [32, 31, 24, 23, 1, 0]


def test_each_chunk_of_parameters_starts_an_entry():
    nnu, bias = Nnu(Geometry(4, 4), np.zeros(64, np.uint8)), -(2**40) + np.arange(8)
    image = images.parameter_image(4, bias, 2**32 - 1, 63, chunk_lanes=6)
    assert len(image) == 3 * 4 * 11
    nnu.load(LoadTarget.PARAMETERS, 16 * 127, image)
    terms = [each.tolist() for each in nnu.activation.channels(1, 2)]
    assert terms == [bias[6:].tolist(), [2**32 - 1] * 2, [63] * 2]
