"""The chip's packed block: one bit stream a column, stored a byte of every column at a time."""

from typing import NamedTuple

import numpy as np

from dovela.boveda import skew
from dovela.boveda.code_book import LONGEST_CODE, code_book, look_up
from dovela.boveda.format import FULL_WIDTH_FIELD, RAW, WIDTH_FIELD_BITS, Format
from dovela.boveda.narrowing import narrow, restore
from dovela.boveda.sizes import POINTER_BITS, Footprint
from dovela.boveda.words import CorruptStream, Words

Data = bytes | bytearray | memoryview | Words


class Layout(NamedTuple):
    values: Words  # by group and column
    fields: Words
    carries: Words  # 1 where a bit of the next group's field comes before the code
    lengths: Words  # of field bit, code and stuffing together
    rows: int  # of one byte a column


def _flat(data: Data) -> Words:
    if isinstance(data, np.ndarray):
        return data.ravel().view(np.uint8)
    return np.frombuffer(data, np.uint8)


def as_groups(data: Data, lanes: int, beat_bytes: int) -> Words:
    flat = _flat(data)
    if lanes % beat_bytes or not flat.size or flat.size % lanes:
        raise ValueError(f"{flat.size} bytes are not groups of {lanes} in beats of {beat_bytes}")
    return flat.reshape(-1, lanes)


def lay_out(groups: Words, form: Format) -> Layout:
    count, lanes = groups.shape
    book = code_book(form.code)
    values, fields = narrow(groups, form)
    values = skew.deal(values, form)
    turns = lanes // WIDTH_FIELD_BITS
    carriers = np.eye(turns, dtype=np.uint8).repeat(WIDTH_FIELD_BITS, axis=1) * form.widths
    carries = carriers[np.arange(count) % turns]
    longest = book.longest[fields & FULL_WIDTH_FIELD]
    lengths = skew.level(look_up(book.length, fields, values) + carries, longest[:, None] + carries)
    rows = -(-int(lengths.sum(axis=0, dtype=np.int32).max()) // 8)
    return Layout(values, fields, carries, lengths, rows)


def pack(data: Data, format: Format, lanes: int, beat_bytes: int) -> bytes:
    """One block. `data` is whole groups of `lanes` bytes, and the result is whole beats."""
    groups = as_groups(data, lanes, beat_bytes)
    if format == RAW:
        return groups.tobytes()
    values, fields, carries, lengths, rows = lay_out(groups, format)
    columns = np.arange(lanes, dtype=np.int32)
    bits = look_up(code_book(format.code).bits, fields, values) << carries
    places = (columns % WIDTH_FIELD_BITS).astype(np.uint8)
    bits[:-1] |= (fields[1:, None] >> places) & carries[:-1]
    starts = lengths.cumsum(axis=0, dtype=np.int32) - lengths
    # Codes never overlap, so adding them joins them. A sum spills into the next two bytes.
    sums = np.zeros((rows + 1, lanes), np.int32)
    np.add.at(sums.ravel(), ((starts >> 3) * lanes + columns).ravel(), (bits << starts % 8).ravel())
    packed = sums.astype(np.uint8)
    packed[1:] |= (sums[:-1] >> 8).astype(np.uint8)
    packed[2:] |= (sums[:-2] >> 16).astype(np.uint8)
    return packed[:rows].tobytes()


def unpack(packed: Data, format: Format, groups: int, lanes: int, beat_bytes: int) -> Words:
    """The bytes of a block, flat. `packed` must be the whole block and nothing more."""
    flat = _flat(packed)
    rows, ragged = divmod(flat.size, lanes)
    corrupt = CorruptStream(
        f"a packed block of {flat.size // beat_bytes} beats does not hold exactly {groups} groups"
    )
    if ragged or (format == RAW and rows != groups):
        raise corrupt
    if format == RAW:
        return flat.copy()
    padded = np.zeros((rows + 3, lanes), np.int32)
    padded[:rows] = flat.reshape(rows, lanes)
    windows = padded[:-2] | padded[1:-1] << 8 | padded[2:] << 16
    book = code_book(format.code)
    try:
        starts, fields, extent = skew.walk(windows, groups, format, book)
    except IndexError:
        raise corrupt from None
    if -(-extent // 8) != rows:
        raise corrupt
    ahead = windows.take((starts >> 3) * lanes + np.arange(lanes, dtype=np.int32)) >> (starts & 7)
    values = look_up(book.value, fields, ahead & ((1 << LONGEST_CODE) - 1))
    return restore(skew.deal(values, format), fields, format).ravel()


def footprint(data: Data, format: Format, lanes: int, beat_bytes: int) -> Footprint:
    """What `pack` stores, and the pointer that finds a block whose size depends on its data."""
    groups = as_groups(data, lanes, beat_bytes)
    if format == RAW:
        return Footprint(payload=8 * groups.size)
    values, fields, carries, _, rows = lay_out(groups, format)
    book = code_book(format.code)
    codes = int(look_up(book.length, fields, values).sum())
    prefixes = int(look_up(book.prefix_length, fields, values).sum())
    field_bits = int(carries.sum())
    padding = 8 * rows * lanes - codes - field_bits
    return Footprint(codes - prefixes, prefixes + field_bits, padding, POINTER_BITS)


def worst_case_bytes(groups: int, format: Format, lanes: int, beat_bytes: int) -> int:
    """No block of this many groups packs to more."""
    field_bits = -(-groups * WIDTH_FIELD_BITS // lanes) * format.widths
    rows = -(-(groups * int(code_book(format.code).longest.max()) + field_bits) // 8)
    return -(-rows * lanes // beat_bytes) * beat_bytes
