"""Blocks anywhere in the address space, and the transfers that move them."""

from copy import copy
from dataclasses import replace

import numpy as np

from dovela.boveda import RAW, Format, pack, worst_case_bytes
from dovela.commands import BEAT_COUNT_BITS, Block, Body, Chain, DmaJob, Place, Route, Span
from dovela.config import BURST_BEATS, POINTER_ENTRIES, Config
from dovela_verif.benches.chip.limits.draft import CommandDraft, require
from dovela_verif.benches.chip.limits.fields import ADDRESS_SPACE
from dovela_verif.benches.chip.memory import Bytes

PROGRAM_BEATS = 2048


class Ground:
    """External memory, full of noise, which repeats over the whole address space.

    It is an odd number of bursts long, so addresses that differ in one bit hold different bytes.
    """

    def __init__(self, config: Config, rng: np.random.Generator) -> None:
        self.beat = config.beat_bytes
        self.beats = 4 * PROGRAM_BEATS + BURST_BEATS * (2 * int(rng.integers(64)) + 1)
        self.memory: Bytes = rng.integers(0, 256, self.beats * self.beat, np.uint8)
        self._taken = np.arange(self.beats) < PROGRAM_BEATS

    def copy(self) -> "Ground":
        twin = copy(self)
        twin.memory, twin._taken = self.memory.copy(), self._taken.copy()
        return twin

    def claim(self, first: int, beats: int) -> None:
        """Keep other blocks, and the program, off these beats.

        A very long store runs alone, and may go on over a program that has been read by then.
        """
        where = np.arange(first, first + min(beats, PROGRAM_BEATS)) % self.beats
        require(not self._taken[where].any())
        self._taken[where] = True

    def put(self, first: int, data: bytes) -> None:
        self.claim(first, len(data) // self.beat)
        where = (first * self.beat + np.arange(len(data))) % len(self.memory)
        self.memory[where] = np.frombuffer(data, np.uint8)

    def raw(self, data: bytes) -> Block:
        """A raw block of whole beats, at the first free place."""
        beats = len(data) // self.beat
        taken = np.cumsum(self._taken)
        free = np.flatnonzero(taken[beats:] == taken[:-beats])
        require(len(free) > 0)
        self.put(first := int(free[0]) + 1, data)
        return Block(Span(Place(), first, beats), RAW, beats)


def pinned_groups(draft: CommandDraft, name: str, lanes: int) -> int | None:
    """The groups of the block `name`, if a pin decides them."""
    beats = draft.pins.get(f"{name}.span.beats")
    return draft.pins.get(f"{name}.groups", beats and beats * draft.config.beat_bytes // lanes)


def choose_format(draft: CommandDraft, name: str) -> Format:
    pinned = any(pin.startswith(f"{name}.format.") for pin in draft.pins)
    if not pinned and (draft.long or f"{name}.span.beats" in draft.pins or draft.chance(0.7)):
        for field in Format.layout():
            draft.fix(f"{name}.format.{field.name}", 0)
    draft.take(f"{name}.format.widths", draft.chance(0.9))
    draft.take(f"{name}.format.period", draft.sized(3))
    return draft.record(Format, f"{name}.format")


def contents(draft: CommandDraft, form: Format, groups: int, lanes: int) -> bytes:
    """Bytes that suit the format: near its zero point, or repeating with its period."""
    parts, size = draft.parts, groups * lanes
    if form.period:
        pattern = parts.rng.integers(0, 256, form.period * lanes + form.slanted)
        values = np.resize(pattern, size) + parts.rng.integers(0, 2, size)
    else:
        values = np.frombuffer(parts.values(size), np.uint8) + np.int64(form.zero_point)
    return values.astype(np.uint8).tobytes()


def source_block(draft: CommandDraft, ground: Ground, name: str, groups: int, lanes: int) -> None:
    """Decide a block to unpack. A raw one is whatever noise lies there."""
    beat, form = draft.config.beat_bytes, choose_format(draft, name)
    draft.fix(f"{name}.groups", groups)
    packed = b"" if form == RAW else pack(contents(draft, form, groups, lanes), form, lanes, beat)
    beats = draft.fix(f"{name}.span.beats", (len(packed) or groups * lanes) // beat)
    first = _place(draft, f"{name}.span", beats, external=bool(packed))
    if packed:
        ground.put(first, packed)


def _place(draft: CommandDraft, name: str, beats: int, external: bool) -> int:
    """Decide where a span lies, and return the beat of external memory at which it would start."""
    room, home = (draft.given(f"{name}.place.{field}") for field in ("room", "external"))
    space = ADDRESS_SPACE // draft.config.beat_bytes - 1  # no window holds the very last byte
    usual = draft.sized(BEAT_COUNT_BITS - 1)
    if room is not None and draft.chance(0.7):
        usual = room * BURST_BEATS - draft.between(0, beats)
    if home is not None:
        usual = min(usual, space - beats - home * BURST_BEATS)
    start = draft.take(f"{name}.start", usual)
    burst = start // BURST_BEATS
    usual = draft.pick(0, burst, burst + 1, burst + 1 + draft.sized(8))
    room = draft.take(f"{name}.place.room", 0 if external or draft.long else usual)
    home = draft.take(f"{name}.place.external", draft.sized((space // BURST_BEATS).bit_length()))
    require(start + beats <= 1 << BEAT_COUNT_BITS and home * BURST_BEATS + start + beats <= space)
    require(room <= burst or not external)
    return home * BURST_BEATS + start


def transfer(draft: CommandDraft, ground: Ground, route: Route) -> list[Body]:
    """A LOAD or a STORE, with what gives it bytes to move and what shows its pointers."""
    kind, beat = route.name.lower(), draft.config.beat_bytes
    name, form = f"{kind}.block", choose_format(draft, f"{kind}.block")
    draft.fix(f"{kind}.route", route)
    usual = draft.between(1, 1 if draft.lean else 12) + form.period
    groups = pinned_groups(draft, name, beat) or usual
    chain = draft.take(f"{kind}.chain", 0 if draft.long else draft.pick(Chain.NONE, *Chain))
    require(groups > 1 or sum(draft.take(f"{kind}.{end}", 1) for end in ("head", "tail")) < beat)
    if route == Route.LOAD and not chain:
        source_block(draft, ground, name, groups, beat)
        return [draft.record(DmaJob, kind)]
    draft.fix(f"{name}.groups", groups)
    # A store finds its own length, and a chained load takes its own from the pointers.
    lengths = draft.leaves[f"{name}.span.beats"].legal
    draft.take(f"{name}.span.beats", draft.between(lengths[0], lengths[-1]))
    beats = max(chain, 1) * worst_case_bytes(groups, form, beat, beat) // beat + bool(chain)
    ground.claim(_place(draft, f"{name}.span", beats, external=False), beats)
    job = draft.record(DmaJob, kind)
    elsewhere = replace(job, address=job.address ^ draft.config.row_buffer_bytes // 2)
    store = job if route == Route.STORE else replace(elsewhere, route=Route.STORE)
    load = job if route == Route.LOAD else replace(elsewhere, route=Route.LOAD)
    bodies: list[Body] = []
    if form != RAW:
        rows = ground.raw(contents(draft, form, groups, beat))
        bodies.append(DmaJob(Route.LOAD, block=rows, address=store.address))
    if chain == Chain.NEXT:
        earlier = (job.pointer - 1) % POINTER_ENTRIES
        bodies.append(replace(store, chain=Chain.FIRST, pointer=earlier, head=0, tail=0))
    return [*bodies, store, load] if chain else [*bodies, store]


def fill(draft: CommandDraft, ground: Ground, route: Route, groups: int) -> DmaJob:
    """A CACHE or CONSTANTS transfer of noise."""
    kind, beat = route.name.lower(), draft.config.beat_bytes
    draft.fix(f"{kind}.route", route)
    for field in ("chain", "head", "tail"):
        draft.fix(f"{kind}.{field}", 0)
    block = ground.raw(draft.parts.rng.bytes(groups * beat))
    return replace(draft.record(DmaJob, kind), block=block)
