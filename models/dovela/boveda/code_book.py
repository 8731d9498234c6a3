"""The bits that stand for a narrowed value, as tables indexed by width field and value.

A prefix code sorts values into four classes of rising magnitude. A value is its class's prefix
(0, 10, 110 or 111, first bit lowest), then its distance from the start of the class.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from dovela.boveda.format import EMPTY_FIELD, FULL_WIDTH_FIELD, VERBATIM_FIELD, ValueCode
from dovela.boveda.words import Words

LONGEST_CODE = 10
PEEK_BITS = 3
_PREFIXES = ((0b0, 1), (0b01, 2), (0b011, 3), (0b111, 3))


class CodeBook(NamedTuple):
    bits: Words  # [field, value]
    length: Words  # [field, value]
    prefix_length: Words  # [field, value]
    value: Words  # [field, the next LONGEST_CODE bits]
    peeked_length: Words  # [field, the next PEEK_BITS bits]
    longest: Words  # [field]


def _classes(code: ValueCode, field: int) -> list[tuple[int, int, int]]:
    """Each class's prefix, prefix length and payload length."""
    width = field + 1
    if code == ValueCode.PLAIN:
        return [(0, 0, width)]
    if field in (EMPTY_FIELD, VERBATIM_FIELD):
        return [(0, 0, 0 if field == EMPTY_FIELD else 8)]
    payloads = {
        ValueCode.SPARSE: (0, width - 2, width - 2, width - 1),
        ValueCode.BELL: (width - 2, width - 3, width - 3, width - 1),
        ValueCode.PEAK: (width - 3, width - 3, width - 2, width - 1),
    }[code]
    return [(*prefix, payload) for prefix, payload in zip(_PREFIXES, payloads, strict=True)]


@cache
def code_book(code: ValueCode) -> CodeBook:
    fields = FULL_WIDTH_FIELD + 1
    bits = np.zeros((fields, 256), np.uint16)
    length, prefix_length = np.zeros((2, fields, 256), np.uint8)
    value, read_length = np.zeros((2, fields, 1 << LONGEST_CODE), np.uint8)
    ahead = np.arange(1 << LONGEST_CODE)
    for field in range(fields):
        start = 0
        for prefix, skip, payload in _classes(code, field):
            members = np.arange(start, min(start + (1 << payload), 256))
            bits[field, members] = prefix | (members - start) << skip
            length[field, members] = skip + payload
            prefix_length[field, members] = skip
            matches = ahead % (1 << skip) == prefix
            value[field, matches] = start + (ahead[matches] >> skip) % (1 << payload)
            read_length[field, matches] = skip + payload
            start += 1 << payload
    peeked = read_length[:, : 1 << PEEK_BITS]
    return CodeBook(bits, length, prefix_length, value, peeked, peeked.max(axis=1))


def look_up(table: Words, fields: Words, index: Words) -> Words:
    """`table[field, index]` for each value of each group; the difference bit plays no part."""
    rows = (fields & FULL_WIDTH_FIELD).astype(np.uint16) * np.uint16(table.shape[1])
    found: Words = table.take(rows[:, None] + index)
    return found
