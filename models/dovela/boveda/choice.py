"""Choosing a format: from the data for constants, from shape and zero point for activations."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal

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

Packing = bool | Literal["patent", "weights"]
"""True takes whichever code is smallest, "patent" the patent's equal-width code, and False none.
"weights" is True for constants, and False for activations."""

# Below this, the padding at a block's end outweighs what packing saves.
_FEWEST_GROUPS = 4
# A row of the rotater's diagonal order is two groups in every configuration.
_DIAGONAL_PERIOD = 2
_SAMPLE_RUNS, _RUN_GROUPS = 16, 128
_FINALISTS = 2

_BYTES = np.arange(256, dtype=np.uint8)
_BITS_ABOUT = BIT_LENGTH[fold(_BYTES - _BYTES[:, None])].astype(np.int64)


def packs_activations(packing: Packing) -> bool:
    return packing not in (False, "weights")


def activation_format(
    shape: Sequence[int], dtype: DTypeLike, zero_point: int, lanes: int, packing: Packing = True
) -> Format:
    """The format for a tensor whose values are not known yet. Its last axis is the channels."""
    kind = np.dtype(dtype)
    if (
        not packs_activations(packing)
        or kind.itemsize > 1
        or math.prod(shape) <= _FEWEST_GROUPS * lanes
    ):
        return RAW
    rectified = zero_point == (-128 if kind.kind == "i" else 0)
    if packing == "patent":
        return Format(ValueCode.PLAIN, True, centred=not rectified, zero_point=zero_point % 256)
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


def _centre(groups: Words) -> int:
    """The byte from which the values' distances take fewest bits."""
    return int((_BITS_ABOUT @ np.bincount(groups.ravel(), minlength=256)).argmin())


def _estimates(groups: Words, period: int) -> Iterator[tuple[int, Format]]:
    """Each format worth a try, with its bits before padding."""
    fixed = Format(ValueCode.BELL, centred=True, zero_point=_centre(groups))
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


def best_format(
    data: Data, lanes: int, beat_bytes: int, period_hint: int = 0, packing: Packing = True
) -> Format:
    """A format that packs `data` well, and never to more than raw unless `packing` is "patent".

    `period_hint` says after how many groups the data resembles itself, where that is known.
    """
    groups = as_groups(data, lanes, beat_bytes)
    if not packing or len(groups) <= _FEWEST_GROUPS:
        return RAW
    if packing == "patent":
        unsigned = Format(ValueCode.PLAIN, widths=True)
        finalists = [unsigned, replace(unsigned, centred=True, zero_point=_centre(groups))]
    else:
        period = period_hint if 0 < period_hint <= WEIGHT_PERIOD else _DIAGONAL_PERIOD
        estimates = sorted(_estimates(_sample(groups), period), key=lambda pair: pair[0])
        finalists = [RAW, *(form for _, form in estimates[:_FINALISTS])]
    return min(finalists, key=lambda form: footprint(groups, form, lanes, beat_bytes).total_bits)
