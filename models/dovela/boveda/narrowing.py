"""Invertible functions that make bytes small (B12), and the choice of each group's width field."""

import numpy as np

from dovela.boveda.format import (
    DIFFERENCE_FIELD,
    EMPTY_FIELD,
    FULL_WIDTH_FIELD,
    VERBATIM_FIELD,
    VERBATIM_MEAN_BITS,
    Format,
    ValueCode,
)
from dovela.boveda.hileras import detect_widths
from dovela.boveda.words import Words

BIT_LENGTH = np.array([value.bit_length() for value in range(256)], np.uint8)


def fold(values: Words) -> Words:
    """Signed bytes 0, -1, 1, -2 ... become 0, 1, 2, 3 ..., each as wide as it was signed."""
    folded: Words = (values + values) ^ -(values >> 7)
    return folded


def _unfold(values: Words) -> Words:
    unfolded: Words = (values >> 1) ^ -(values & 1)
    return unfolded


def _distance(form: Format, lanes: int) -> int:
    """How many bytes back a difference reaches."""
    return form.period * lanes + form.slanted


def narrow(groups: Words, form: Format) -> tuple[Words, Words]:
    """The unsigned values to store, and each group's field."""
    count, lanes = groups.shape
    offsets = groups - np.uint8(form.zero_point)
    values = fold(offsets) if form.centred else offsets
    if not form.widths:
        return values, np.full(count, FULL_WIDTH_FIELD, np.uint8)

    differences: Words = offsets.flatten()
    if form.period:
        distance = _distance(form, lanes)
        differences[distance:] -= offsets.ravel()[:-distance]
    differences = fold(differences).reshape(count, lanes)
    own_bits, difference_bits = (BIT_LENGTH.take(v).sum(axis=1) for v in (values, differences))
    differ = difference_bits < own_bits
    # A field travels with the group before its own, so the first group has none.
    differ[0] = False
    values = np.where(differ[:, None], differences, values)

    fields = detect_widths(values, signed=False) - np.uint8(1)
    if form.code != ValueCode.PLAIN:
        bits = np.minimum(own_bits, difference_bits)
        fields = np.maximum(fields, VERBATIM_FIELD + 1)
        fields[(fields == FULL_WIDTH_FIELD) & (bits >= VERBATIM_MEAN_BITS * lanes)] = VERBATIM_FIELD
        fields[bits == 0] = EMPTY_FIELD
    fields[0] = FULL_WIDTH_FIELD
    return values, fields | differ * np.uint8(DIFFERENCE_FIELD)


def restore(values: Words, fields: Words, form: Format) -> Words:
    """The groups that `narrow` was given."""
    lanes = values.shape[1]
    differ = fields >= DIFFERENCE_FIELD
    offsets = _unfold(values)
    if not form.centred:
        offsets = np.where(differ[:, None], offsets, values)
    if form.period and differ.any():
        offsets = _accumulate(offsets.ravel(), differ.repeat(lanes), _distance(form, lanes))
    return offsets.reshape(values.shape) + np.uint8(form.zero_point)


def _accumulate(terms: Words, chained: Words, distance: int) -> Words:
    """Add to each chained term the result `distance` places before it."""
    size, spare = len(terms), -len(terms) % distance
    terms, chained = (
        np.concatenate((array, np.zeros(spare, array.dtype))).reshape(-1, distance)
        for array in (terms, chained)
    )
    sums = terms.cumsum(axis=0, dtype=np.uint8)
    places = np.arange(terms.size, dtype=np.int32).reshape(terms.shape)
    chain_starts = np.maximum.accumulate(np.where(chained, places[0], places))
    totals: Words = sums - (sums - terms).take(chain_starts)
    return totals.ravel()[:size]
