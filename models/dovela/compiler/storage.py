"""Decide how each buffer passes from its writers to its readers.

A small buffer stays whole in the row buffer. A larger one is a ring of rows within a group of
fused stages, and between groups it is packed, block by block, into a home.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from math import lcm

from dovela.compiler.work import Work
from dovela.config import KIB, POINTER_ENTRIES, Config
from dovela.operators.stages import Buffer, is_long_row

# As shares of the row buffer.
_MOST_BLOCK = 1 / 16
_RAW_BLOCK = 1 / 64
_PACKED_BLOCK = 1 / 32


@dataclass(frozen=True)
class Residency:
    """Which buffers stay whole in the row buffer, in bytes."""

    each: int = 0
    together: int = 0

    @classmethod
    def usual(cls, config: Config) -> "Residency":
        return cls(config.row_buffer_bytes // 16, config.row_buffer_bytes // 4)

    @classmethod
    def generous(cls, config: Config) -> "Residency":
        """A buffer of a few KiB is one band, so no work hides its way out and back.

        That is no more than the usual, unless the row buffer is small.
        """
        usual, share = cls.usual(config), 3 * config.row_buffer_bytes // 8
        each = min(6 * KIB, share // 2)
        return cls(each, share) if each > usual.each else usual


@dataclass(frozen=True)
class Storage:
    config: Config
    first_use: dict[Buffer, int]
    last_use: dict[Buffer, int]
    """Indices of stages."""
    outputs: frozenset[Buffer]
    replaces: dict[Buffer, Buffer]
    """For a variable's value after the run, its value before, whose home it takes over."""
    exported: frozenset[Buffer]
    """Outputs, new state and computed weights, which need a raw home whoever else reads them."""
    residents: frozenset[Buffer]
    resident_bytes: list[int]
    """At each stage."""
    blocks: dict[Buffer, int]
    """For each buffer that can have a packed home, the bytes of a block."""
    raw_block: int
    """The bytes that a transfer should move for any other buffer."""

    def block(self, buffer: Buffer, unit: int) -> int:
        """Bytes that one transfer moves, for a group whose rows are `unit` bytes."""
        return self.blocks.get(buffer) or unit * max(1, self.raw_block // unit)

    def row_by_row(self) -> "Storage":
        """The same with raw homes and a transfer for each row, which needs the smallest rings."""
        return replace(self, blocks={}, raw_block=0)


def packed_block(config: Config, size: int, pitch: int) -> int:
    """The bytes of each packed block of a buffer: whole rows, and enough that the pointers last."""
    fewest = size / (POINTER_ENTRIES // 2 - 1) + pitch - 1
    return pitch * max(1, int(max(config.row_buffer_bytes * _PACKED_BLOCK, fewest)) // pitch)


def _most_step(capacity: int, unit: int) -> float:
    """The most by which packed blocks may make a ring grow at a time. Long rows move singly."""
    return unit if is_long_row(capacity, unit) else max(capacity * _MOST_BLOCK, 2 * unit)


def plan_storage(
    works: list[Work], outputs: list[Buffer], replaces: dict[Buffer, Buffer], residency: Residency
) -> Storage:
    config = works[0].config
    capacity = config.row_buffer_bytes
    first_use: dict[Buffer, int] = {}
    last_use: dict[Buffer, int] = {}
    units = defaultdict(list)
    for index, work in enumerate(works):
        for reach in (*work.reads, work.write):
            first_use.setdefault(reach.buffer, index)
            last_use[reach.buffer] = index
            units[reach.buffer].append(reach.unit)

    residents, held = set(), [0] * len(works)
    for buffer, first in first_use.items():
        life = slice(first, last_use[buffer] + 1)
        if buffer.size <= residency.each and max(held[life]) + buffer.size <= residency.together:
            residents.add(buffer)
            held[life] = [taken + buffer.size for taken in held[life]]

    weights = (work.computed_weights for work in works if work.computed_weights)
    exported = {*outputs, *replaces, *weights}
    blocks = {}
    for buffer in {work.write.buffer for work in works} - exported - residents:
        block = packed_block(config, buffer.size, units[buffer][0])
        if all(lcm(block, unit) <= _most_step(capacity, unit) for unit in units[buffer]):
            blocks[buffer] = block
    return Storage(
        config,
        first_use,
        last_use,
        frozenset(outputs),
        replaces,
        frozenset(exported),
        frozenset(residents),
        held,
        blocks,
        int(capacity * _RAW_BLOCK),
    )
