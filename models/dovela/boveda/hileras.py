"""The patent's codec (B1-B7): one width a group, and every value in its own column (hilera).

Groups and rows are arrays with one line a group or row, and one column a hilera of `bits` bits.
"""

import numpy as np

from dovela.boveda.words import CorruptStream, Words


def word_type(bits: int, signed: bool = False) -> np.dtype[np.integer]:
    return np.min_scalar_type(-(1 << (bits - 1)) if signed else (1 << bits) - 1)


def _by_column(lines: Words, bits: int) -> Words:
    """One line a hilera, so that numpy's inner loops are long."""
    return lines.T.astype(word_type(bits), order="C")


def _extend(values: Words, widths: Words | int, signed: bool) -> Words:
    """The low `widths` bits of unsigned words, zero- or sign-extended."""
    spare = np.asarray(8 * values.itemsize - widths).astype(values.dtype)
    kind = word_type(8 * values.itemsize, signed)
    extended: Words = (values << spare).view(kind) >> spare.view(kind)
    return extended


def _places(widths: Words, bits: int, offset: int) -> tuple[Words, Words]:
    """The row that each group starts in, and its offset there."""
    starts = offset + widths.cumsum(dtype=np.int32) - widths
    rows = starts // bits
    return rows, starts - rows * bits


def detect_widths(groups: Words, signed: bool, bits: int = 8) -> Words:
    """The bits that each group's largest magnitude needs: at least 1 unsigned, 2 signed."""
    values = _extend(_by_column(groups, bits), bits, signed)
    if signed:
        values ^= values >> (bits - 1)
    _, magnitude_bits = np.frexp(np.bitwise_or.reduce(values, axis=0) | 1)
    widths: Words = (magnitude_bits + signed).astype(np.uint8)
    return widths


def encode_rows(groups: Words, widths: Words, bits: int = 8, offset: int = 0) -> Words:
    """The rows that hold the low `widths` bits of each group, from bit `offset` of the first.

    Bits before and after them are 0.
    """
    widths = np.asarray(widths, np.int32)
    rows, offsets = _places(widths, bits, offset)
    values = _extend(_by_column(groups, bits), widths, signed=False)
    offsets = offsets.astype(values.dtype)
    # Only the last group to start in a row can run on into the next.
    lasts = np.flatnonzero(np.diff(rows, append=-1))
    # Values never overlap, so what starts in a row is the difference of two running sums.
    sums = (values << offsets).cumsum(axis=1, dtype=values.dtype).take(lasts, axis=1)
    packed = np.zeros((len(values), len(lasts) + 1), values.dtype)
    packed[:, :-1] = sums
    packed[:, 1:-1] -= sums[:, :-1]
    packed[:, 1:] |= values.take(lasts, axis=1) >> (bits - offsets[lasts])
    packed &= (1 << bits) - 1
    return packed[:, : -(-(offset + int(widths.sum())) // bits)].T.copy()


def decode_rows(rows: Words, widths: Words, signed: bool, bits: int = 8, offset: int = 0) -> Words:
    """The groups in `rows`, whose first starts at bit `offset` of the first row."""
    widths = np.asarray(widths, np.int32)
    if len(widths) and not 1 <= widths.min() <= widths.max() <= bits:
        raise CorruptStream(f"a width lies outside 1 to {bits}")
    needed = -(-(offset + int(widths.sum())) // bits)
    if needed != len(rows):
        raise CorruptStream(f"the widths call for {needed} rows, and there are {len(rows)}")
    windows = _by_column(rows, 2 * bits)
    windows[:, :-1] |= windows[:, 1:] << bits
    starts, offsets = _places(widths, bits, offset)
    values = windows.take(starts, axis=1) >> offsets.astype(windows.dtype)
    return _extend(values.astype(word_type(bits)), widths, signed).T.copy()
