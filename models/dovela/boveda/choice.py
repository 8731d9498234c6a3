"""Choosing a format: from the data for constants, from shape and zero point for activations."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import DTypeLike

from dovela.boveda.code_book import code_book, look_up
from dovela.boveda.format import (
    LONGEST_PERIOD,
    RAW,
    WEIGHT_PERIOD,
    WIDTH_FIELD_BITS,
    Format,
    ValueCode,
)
from dovela.boveda.narrowing import BIT_LENGTH, fold, narrow
from dovela.boveda.stream import Data, as_groups, footprint
from dovela.boveda.words import Words

# Below this, the padding at a block's end outweighs what packing saves.
_FEWEST_GROUPS = 4
# A row of the rotater's diagonal order is two groups in every configuration.
_DIAGONAL_PERIOD = 2
_SAMPLE_RUNS, _RUN_GROUPS = 16, 128
_FINALISTS = 2

_BYTES = np.arange(256, dtype=np.uint8)
_BITS_ABOUT = BIT_LENGTH[fold(_BYTES - _BYTES[:, None])].astype(np.int64)


def activation_format(
    shape: Sequence[int], dtype: DTypeLike, zero_point: int, lanes: int
) -> Format:
    """The format for a tensor whose values are not known yet. Its last axis is the channels."""
    kind = np.dtype(dtype)
    if kind.itemsize > 1 or math.prod(shape) <= _FEWEST_GROUPS * lanes:
        return RAW
    rectified = zero_point == (-128 if kind.kind == "i" else 0)
    period = math.lcm(shape[-1], lanes) // lanes
    return Format(
        code=ValueCode.SPARSE if rectified else ValueCode.BELL,
        widths=True,
        centred=not rectified,
        zero_point=zero_point % 256,
        period=period if period <= LONGEST_PERIOD else 0,
    )


def _sample(groups: Words) -> Words:
    if len(groups) <= _SAMPLE_RUNS * _RUN_GROUPS:
        return groups
    starts = np.linspace(0, len(groups) - _RUN_GROUPS, _SAMPLE_RUNS).astype(int)
    return np.concatenate([groups[start : start + _RUN_GROUPS] for start in starts])


def _estimates(groups: Words, period: int) -> Iterator[tuple[int, Format]]:
    """Each format worth a try, with its bits before padding."""
    centre = int((_BITS_ABOUT @ np.bincount(groups.ravel(), minlength=256)).argmin())
    fixed = Format(ValueCode.BELL, centred=True, zero_point=centre)
    adaptive = replace(fixed, widths=True)
    for form in (
        fixed,
        adaptive,
        replace(adaptive, period=period),
        replace(adaptive, period=period, slanted=True),
        replace(adaptive, period=period, centred=False, zero_point=0),
    ):
        # The three prefix codes narrow alike.
        values, fields = narrow(groups, form)
        for code in (ValueCode.SPARSE, ValueCode.BELL, ValueCode.PEAK):
            bits = int(look_up(code_book(code).length, fields, values).sum())
            yield bits + form.widths * WIDTH_FIELD_BITS * len(groups), replace(form, code=code)
    plain = replace(adaptive, code=ValueCode.PLAIN)
    values, fields = narrow(groups, plain)
    bits = int(look_up(code_book(plain.code).length, fields, values).sum())
    yield bits + WIDTH_FIELD_BITS * len(groups), plain


def best_format(data: Data, lanes: int, beat_bytes: int, period_hint: int = 0) -> Format:
    """A format that packs `data` well, and never to more than raw.

    `period_hint` says after how many groups the data resembles itself, where that is known.
    """
    groups = as_groups(data, lanes, beat_bytes)
    if len(groups) <= _FEWEST_GROUPS:
        return RAW
    period = period_hint if 0 < period_hint <= WEIGHT_PERIOD else _DIAGONAL_PERIOD
    estimates = _estimates(_sample(groups), period)
    finalists = [form for _, form in sorted(estimates, key=lambda pair: pair[0])[:_FINALISTS]]
    return min(
        [RAW, *finalists], key=lambda form: footprint(groups, form, lanes, beat_bytes).total_bits
    )
