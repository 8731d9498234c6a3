"""Keeping columns level when their codes differ in length.

Lanes are dealt to columns in a fixed order, so that no column keeps a busy channel. Every
SKEW_GROUPS groups, a column more than SKEW_BITS behind is marked as lagging: until the next
check it spends each group's longest code length. This bounds the hardware's buffers.
"""

from array import array

import numpy as np

from dovela.boveda.code_book import PEEK_BITS, CodeBook
from dovela.boveda.format import (
    DEALT_COLUMNS,
    FULL_WIDTH_FIELD,
    SKEW_BITS,
    SKEW_GROUPS,
    WIDTH_FIELD_BITS,
    Format,
    ValueCode,
)
from dovela.boveda.words import Words

# For a byte and the start of the next: what a peek sees at each of the byte's eight bits.
_WINDOWS = 1 << (7 + PEEK_BITS)
_PEEKS = (np.arange(_WINDOWS)[:, None] >> np.arange(8)).astype(np.uint8) % (1 << PEEK_BITS)


def deal(values: Words, form: Format) -> Words:
    """Exchange lanes for columns, or columns for lanes: the order is its own inverse."""
    if form.code == ValueCode.PLAIN:
        return values
    count, lanes = values.shape
    cycle = np.arange(min(count, DEALT_COLUMNS**2))[:, None]
    turns = (cycle + cycle // DEALT_COLUMNS) % min(lanes, DEALT_COLUMNS)
    order = (cycle * lanes + (np.arange(lanes) ^ turns)).ravel()
    whole = np.concatenate((values, values[: -count % len(cycle)]))
    dealt: Words = whole.reshape(-1, len(order)).take(order, axis=1).reshape(-1, lanes)
    return dealt[:count]


def _lag_limit(furthest: int) -> int:
    return -(-furthest // 8) * 8 - SKEW_BITS


def level(lengths: Words, longest: Words) -> Words:
    """The bits that each value takes: its own length, or the longest where its column lags."""
    count, lanes = lengths.shape
    checks = (count - 1) // SKEW_GROUPS
    # The check is pipelined: it sees the leader two groups early and the others one.
    own, stuffed = (
        bits[: checks * SKEW_GROUPS]
        .reshape(checks, SKEW_GROUPS, lanes)
        .cumsum(axis=1, dtype=np.uint8)[:, -3:]
        .astype(np.int32)
        for bits in (lengths, longest)
    )
    lagging = np.zeros((checks + 1, lanes), bool)
    position = np.zeros(lanes, np.int32)
    for check in range(checks):
        leaders, others, position = position + np.where(lagging[check], stuffed[check], own[check])
        lagging[check + 1] = others < _lag_limit(max(leaders.tolist()))
    return np.where(lagging.repeat(SKEW_GROUPS, axis=0)[:count], longest, lengths)


def walk(windows: Words, count: int, form: Format, book: CodeBook) -> tuple[Words, Words, int]:
    """Find each code's first bit, each group's field, and the bits in the longest column.

    `windows[byte, column]` holds a column's bits from that byte on. Running off its end raises
    IndexError. Each code's place follows from the one before it, and on a few lanes plain
    Python takes that step faster than numpy does.
    """
    lanes = windows.shape[1]
    peeks = [_PEEKS.take(column % _WINDOWS, axis=0).tobytes() for column in windows.T]
    # Listed twice over, so that the difference bit needs no masking.
    sizes, longest = 2 * book.peeked_length.tolist(), 2 * book.longest.tolist()
    starts, fields = array("i"), bytearray()
    position, field, limit = [0] * lanes, FULL_WIDTH_FIELD, 0
    lagging: list[int] = []
    for group in range(count):
        fields.append(field)
        size, stuffed = sizes[field], longest[field]
        phase = group % SKEW_GROUPS
        stuffing = lagging
        if phase == SKEW_GROUPS - 2:
            limit = _lag_limit(max(position))
        elif phase == SKEW_GROUPS - 1:
            lagging = [column for column, bit in enumerate(position) if bit < limit]
        if form.widths:
            first, field = group * WIDTH_FIELD_BITS % lanes, 0
            for column in range(first, first + WIDTH_FIELD_BITS):
                field |= (peeks[column][position[column]] & 1) << (column - first)
                position[column] += 1
        starts.fromlist(position)
        if not stuffed:
            continue
        ends = [bit + size[peek[bit]] for peek, bit in zip(peeks, position)]  # noqa: B905
        for column in stuffing:
            ends[column] = position[column] + stuffed
        position = ends
    return np.array(starts).reshape(count, lanes), np.frombuffer(fields, np.uint8), max(position)
