"""Every field of every command by a dotted name, and the values that it may take.

A field may take all that its bits hold, and a count, whose default is 1, all but 0. Only the
exceptions are listed here.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from enum import IntEnum
from fnmatch import fnmatchcase
from functools import cache
from typing import Any, NamedTuple, TypeVar

from dovela.boveda.format import WEIGHT_PERIOD
from dovela.commands import BEAT_COUNT_BITS, BODIES, GROUP_COUNT_BITS, OPCODES, Body, DmaJob, Route
from dovela.config import BURST_BEATS, Config, burst_bytes
from dovela.encoding import Field, Record
from dovela.nnu.isa import PROGRAM_DEPTH
from dovela.window import ADDRESS_BITS
from dovela_verif.uvm.limits import field_range

_R = TypeVar("_R", bound=Record)
_T = TypeVar("_T")

ADDRESS_SPACE = 1 << 32
KINDS: dict[str, type[Body]] = {
    **{opcode.name.lower(): body for opcode, body in BODIES.items() if body is not DmaJob},
    **{route.name.lower(): DmaJob for route in Route},
}
"""A field's name starts with its kind of command. Each route of the DMA engine is a kind."""

Values = Mapping[str, int]


class Leaf(NamedTuple):
    """A field that is no record."""

    field: Field
    legal: range
    live_bits: int
    """The chip ignores the bits above these, since addresses wrap."""
    clocks: int
    """How long each unit of a count takes; 0 if the value costs no time."""


def kind_of(body: Body) -> str:
    return (body.route if isinstance(body, DmaJob) else OPCODES[type(body)]).name.lower()


def members(record: type[Record], prefix: str) -> Iterator[tuple[str, Field, Any]]:
    """The name, definition and default of each field, nested records and their fields included."""
    blank = record()
    for field in record.layout():
        name = f"{prefix}.{field.name}"
        yield name, field, getattr(blank, field.name)
        if issubclass(field.kind, Record):
            yield from members(field.kind, name)


@cache
def leaves(config: Config) -> dict[str, Leaf]:
    legal, live_bits, clocks = _legal(config), _live_bits(config), _clocks(config)
    found = {}
    for kind, body in KINDS.items():
        for name, field, default in members(body, kind):
            if issubclass(field.kind, Record):
                continue
            values = field_range(field)
            counts = field.kind is int and not field.signed and default == 1
            if issubclass(field.kind, IntEnum):
                values = range(min(field.kind), max(field.kind) + 1)
            found[name] = Leaf(
                field,
                _look_up(legal, name, values[counts:]),
                _look_up(live_bits, name, field.bits),
                _look_up(clocks, name, int(counts)),
            )
    return found


def flatten(record: Record, prefix: str) -> dict[str, int]:
    values: dict[str, int] = {}
    for name, value in vars(record).items():
        if isinstance(value, Record):
            values |= flatten(value, f"{prefix}.{name}")
        else:
            values[f"{prefix}.{name}"] = int(value)
    return values


def assemble(record: type[_R], prefix: str, value_of: Callable[[str], int]) -> _R:
    return record(
        *(
            assemble(field.kind, name, value_of)
            if issubclass(field.kind, Record)
            else field.decode(value_of(name))
            for field in record.layout()
            for name in [f"{prefix}.{field.name}"]
        )
    )


def changed(record: _R, path: str, value: int) -> _R:
    """`record` with a new value in the nested field that the dotted `path` leads to."""
    name, _, rest = path.partition(".")
    old = getattr(record, name)
    return replace(record, **{name: changed(old, rest, value) if rest else type(old)(value)})


def _look_up(table: Mapping[str, _T], name: str, default: _T) -> _T:
    return next((entry for key, entry in table.items() if fnmatchcase(name, key)), default)


def _legal(config: Config) -> dict[str, range]:
    size, groups, reach = config.array_size, 1 << GROUP_COUNT_BITS, 1 << ADDRESS_BITS
    row_beats, bursts = config.nnu_units // config.beat_bytes, ADDRESS_SPACE // burst_bytes(config)
    return {
        "*.step.multiplier": range(-(1 << 31), 1 << 32),
        # No column of an array job's results is negative.
        "array.out.left": range(reach),
        "array.out.[cx]_stride": range(1 - reach, reach),
        "array.points.rows": range(1, config.accumulator_depth + 1),
        "array.points.columns": range(1, config.accumulator_depth + 1),
        "array*.last_*": range(1, size + 1),
        "nnu.length": range(1, PROGRAM_DEPTH + 1),
        "*.head": range(size),
        "*.tail": range(size),
        "*_weights.*period": range(WEIGHT_PERIOD + 1),
        # A row of weights can be longer than a burst, and no window holds the very last byte.
        "nnu_weights.*.external": range(bursts - row_beats // BURST_BEATS),
        "*.place.external": range(bursts),
        "store.block.span.beats": range(1, 1 << BEAT_COUNT_BITS),
        # These are the lengths of raw blocks.
        "nnu_weights.span.beats": range(row_beats, groups * row_beats, row_beats),
        "*.span.beats": range(1, groups),
        "nnu_weights.span.start": range((1 << BEAT_COUNT_BITS) - row_beats + 1),
    }


def _live_bits(config: Config) -> dict[str, int]:
    rows, unified = config.row_buffer_bytes, config.unified_buffer_bytes
    sizes = dict.fromkeys(("*.base", "*.ring", "load.address", "store.address"), rows) | {
        "cache.address": unified // config.beat_bytes,
        "constants.address": 16 * config.parameter_entries,
        "*.place.unified": unified // burst_bytes(config),
        "*.parameter_*": config.parameter_entries,
        "nnu.weight_base": config.nnu_weight_rows,
        "nnu.weight_stride": config.nnu_weight_rows,
    }
    return {name: size.bit_length() - 1 for name, size in sizes.items()}


def _clocks(config: Config) -> dict[str, int]:
    tiled = ("array*.chunks", "array.taps.?.count", "array.tiles", "array_weights.shape.runs")
    return dict.fromkeys(tiled, config.array_size) | {
        "*_lanes": 0,
        "*.last_*": 0,
        "nnu.points.*": 4,
        "nnu.passes": 3,
        "nnu_weights.groups": config.nnu_units // config.beat_bytes,
    }
