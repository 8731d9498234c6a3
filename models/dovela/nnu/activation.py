"""The golden activation unit: its arithmetic, its parameter memory and its table memory."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from dovela.nnu.isa import (
    PARAMETER_BITS,
    PARAMETER_PLANES,
    TABLE_BYTES,
    ActivationStep,
    Rounding,
    StepFinish,
    TempRole,
    WordSize,
)

Words = NDArray[np.int64]
Bytes = NDArray[np.uint8]

# A lane's parameter record: bias in bytes 0-5, multiplier in 6-9, shift in 10.
BIAS_PLANES = slice(0, 6)
MULTIPLIER_PLANES = slice(6, 10)
SHIFT_PLANE = 10

# What each plane is worth in the bias, the multiplier and the shift.
_PLACES = np.zeros((PARAMETER_PLANES, 3), np.int64)
_PLACES[BIAS_PLANES, 0] = 256 ** np.arange(6)
_PLACES[MULTIPLIER_PLANES, 1] = 256 ** np.arange(4)
_PLACES[SHIFT_PLANE, 2] = 1


def wrap(values: Words, bits: int | Words) -> Words:
    """The low `bits` bits of each value, as a signed number."""
    return (values << (64 - bits)) >> (64 - bits)


def multiply(sums: Words, multiplier: Any) -> Words:
    """A rescaler's product. A multiplier from 0 to 65,535 leaves room for a longer sum."""
    product: Words = wrap(sums, np.where(multiplier >> 16, 32, 48)) * multiplier
    return product


def shift_right(product: Words, shift: Any, rounding: Rounding, first_shift: int = 31) -> Words:
    """product / 2**shift, rounded."""
    if rounding == Rounding.FLOOR:
        return product >> np.int64(shift)
    if rounding in (Rounding.DOUBLE, Rounding.HALF_AWAY):
        # Rounding half up by `first` bits and then half away by the rest is one rounding half
        # up, of a product moved away from zero by half of the first rounding's unit.
        first = first_shift if rounding == Rounding.DOUBLE else 0
        unit = np.where(shift > first, 1 << first, 0)
        product = product + (unit >> 1) - ((product >> 63) & unit)
    whole: Words = product >> shift
    half = (np.uint64(1) << np.uint64(shift) >> np.uint64(1)).astype(np.int64)
    up = (product & half) != 0
    if rounding == Rounding.HALF_EVEN:
        up &= ((product & (half - 1)) | (whole & 1)) != 0
    whole += up
    return whole


def to_bytes(values: Words, size: WordSize) -> Bytes:
    """The low bytes of each value, in place of the last axis."""
    return np.ascontiguousarray(values.astype(f"<u{1 << size}")).view(np.uint8)


class ActivationUnit:
    def __init__(self, lanes: int, entries: int = 1 << PARAMETER_BITS) -> None:
        self.lanes = lanes
        self.parameters = np.zeros((entries, 16, lanes), np.uint8)
        """By entry, plane and lane, as the load port numbers them."""
        self.tables = np.zeros((lanes, TABLE_BYTES), np.uint8)
        """Each lane's byte table. End to end they are the word table."""

    def channels(self, first: int | Words, count: int) -> tuple[Words, Words, Words]:
        """Bias, multiplier and shift of `count` lanes, in the entries from each of `first` on."""
        entries = np.add.outer(first, np.arange(-(-count // self.lanes)))
        planes = self.parameters.take(entries, axis=0, mode="wrap").swapaxes(-1, -2)
        records = planes.reshape(*entries.shape[:-1], -1, 16)[..., :count, :PARAMETER_PLANES]
        terms = records @ _PLACES
        return wrap(terms[..., 0], 48), terms[..., 1].copy(), terms[..., 2] & 63

    def apply(
        self,
        source: Words,
        step: ActivationStep,
        parameter: int | Words = 0,
        role: TempRole = TempRole.NONE,
        operand: Words | int = 0,
    ) -> Words:
        """Run a step on `source`, whose last axis counts lanes from entry `parameter` on."""
        terms: tuple[Any, Any, Any] = (step.bias, step.multiplier, step.shift)
        if step.per_channel:
            terms = self.channels(parameter, source.shape[-1])
        bias, multiplier, shift = terms
        zero_point: Any = step.zero_point
        match role:
            case TempRole.BIAS:
                bias = operand
            case TempRole.MULTIPLIER:
                multiplier = operand
            case TempRole.ZERO_POINT:
                zero_point = operand
            case TempRole.MORE_SHIFT:
                shift = (shift + operand) & 63
            case TempRole.LESS_SHIFT:
                shift = (shift - operand) & 63
        product = multiply(source + bias, multiplier)
        result = shift_right(product, shift, step.rounding, step.first_shift) + zero_point
        low, high = (step.low, step.high) if step.clamp else (-(1 << 31), (1 << 31) - 1)
        clamped: Words = np.minimum(np.maximum(result, low), high)
        if step.lookup:
            lane = np.arange(source.shape[-1]) % self.lanes
            return np.asarray(self.tables[lane, clamped & 0xFF], np.int64)
        return clamped

    def finish(self, values: Words, finish: StepFinish) -> Words:
        if finish == StepFinish.LEADING_ZEROS:
            return np.asarray(32 - np.frexp(values & 0xFFFF_FFFF)[1], np.int64)
        if finish == StepFinish.WORD_TABLE:
            words = self.tables.reshape(-1).view("<i4")
            return np.asarray(words[values % len(words)], np.int64)
        return values

    def activate(self, sums: NDArray[Any], step: ActivationStep, parameter: int = 0) -> Bytes:
        """The bytes that the array's port stores for `sums`, whose last axis counts lanes."""
        return to_bytes(self.apply(wrap(sums.astype(np.int64), 40), step, parameter), step.size)
