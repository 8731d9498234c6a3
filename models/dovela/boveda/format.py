"""How a block is packed: the record and the constants that the model and the RTL share."""

from dataclasses import dataclass
from enum import IntEnum

from dovela.encoding import Record, choice, flag, unsigned

# A width field is width - 1 in three bits, and a fourth that says "differences".
WIDTH_FIELD_BITS = 4
DIFFERENCE_FIELD = 8
FULL_WIDTH_FIELD = 7
# Prefix codes need three bits or more, which frees the fields of widths 1 and 2.
EMPTY_FIELD = 0
VERBATIM_FIELD = 1
# A full-width group whose values average this many bits gains nothing from a prefix code.
VERBATIM_MEAN_BITS = 6

DEALT_COLUMNS = 16
SKEW_GROUPS = 8
SKEW_BITS = 88
LONGEST_PERIOD = 63
# The unpackers of weights remember fewer groups.
WEIGHT_PERIOD = 16


class ValueCode(IntEnum):
    """How a value is written, given its group's width."""

    PLAIN = 0
    SPARSE = 1
    BELL = 2
    PEAK = 3


@dataclass(frozen=True)
class Format(Record):
    code: ValueCode = choice(ValueCode)
    widths: bool = flag("groups have width fields; otherwise all are 8 bits wide")
    centred: bool = flag("values lie on both sides of the zero point")
    zero_point: int = unsigned(8, "subtracted from every byte, modulo 256")
    period: int = unsigned(6, "differences are from this many groups back; 0 for none")
    slanted: bool = flag("... and from one byte before that")


RAW = Format()
