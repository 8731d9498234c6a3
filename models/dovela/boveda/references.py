"""The patent's invertible functions (B12, B13): each value is stored relative to a reference."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from dovela.boveda.words import Words


class Reference(IntEnum):
    """What a value is measured from. Differences wrap round at the values' size."""

    CONSTANT = 0
    """The tensor's zero point."""
    MAXIMUM = 1
    """The group's largest value, which is stored beside the group."""
    FIRST = 2
    """For exponents: the group's first, which itself is measured from the constant, the bias."""


@dataclass(frozen=True)
class Narrowing:
    """One tensor's function. Values go in and come out as unsigned words of `bits` bits."""

    bits: int
    reference: Reference = Reference.CONSTANT
    constant: int = 0
    signed: bool = False
    """The differences from a constant, or the values that a maximum is taken of, are signed."""

    @property
    def stores_signed(self) -> bool:
        return self.reference == Reference.FIRST or (
            self.reference == Reference.CONSTANT and self.signed
        )

    def narrow(self, groups: Words) -> tuple[Words, Words]:
        """The differences, and each group's maximum: 0 unless that is the reference."""
        values, mask = groups.astype(np.int64), (1 << self.bits) - 1
        maxima = np.zeros((len(values), 1), np.int64)
        if self.reference == Reference.MAXIMUM:
            sign = self.signed << (self.bits - 1)
            maxima = ((values & mask) ^ sign).max(axis=1, keepdims=True) ^ sign
            differences = maxima - values
        else:
            differences = values - self.constant
            if self.reference == Reference.FIRST:
                differences[:, 1:] = values[:, 1:] - values[:, :1]
        return differences & mask, maxima

    def restore(self, differences: Words, maxima: Words) -> Words:
        values = differences.astype(np.int64)
        if self.reference == Reference.MAXIMUM:
            values = maxima - values
        else:
            if self.reference == Reference.FIRST:
                values[:, 1:] += values[:, :1]
            values += self.constant
        return values & ((1 << self.bits) - 1)
