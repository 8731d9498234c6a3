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


def detect_widths(groups: Words, signed: bool, bits: int = 8) -> Words:
    """The bits that each group's largest magnitude needs: at least 1 unsigned, 2 signed."""
    values = _extend(_by_column(groups, bits), bits, signed)
    if signed:
        values ^= values >> (bits - 1)
    _, magnitude_bits = np.frexp(np.bitwise_or.reduce(values, axis=0) | 1)
    widths: Words = (magnitude_bits + signed).astype(np.uint8)
    return widths


def encode_rows(groups: Words, widths: Words, bits: int = 8) -> Words:
    """The rows that hold the low `widths` bits of each group. The last row is padded with 0."""
    widths = np.asarray(widths, np.int32)
    ends = widths.cumsum(dtype=np.int32)
    rows, offsets = np.divmod(ends - widths, bits)
    values = _extend(_by_column(groups, bits), widths, signed=False).astype(word_type(2 * bits))
    # Values never overlap, so a row's share is the difference of two running sums.
    sums = (values << offsets.astype(values.dtype)).cumsum(axis=1, dtype=values.dtype)
    shares = sums.take(np.flatnonzero(np.diff(rows, append=-1)), axis=1)
    shares[:, 1:] -= shares[:, :-1].copy()
    packed = np.zeros((len(shares), shares.shape[1] + 1), word_type(bits))
    packed[:, :-1] = shares & ((1 << bits) - 1)
    packed[:, 1:] |= (shares >> bits).astype(packed.dtype)
    return packed[:, : -(-int(widths.sum()) // bits)].T.copy()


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
    starts, offsets = np.divmod(offset + widths.cumsum(dtype=np.int32) - widths, bits)
    values = windows.take(starts, axis=1) >> offsets.astype(windows.dtype)
    return _extend(values.astype(word_type(bits)), widths, signed).T.copy()
