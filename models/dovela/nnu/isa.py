"""The NNU's sizes, instructions and jobs, and the activation unit's steps."""

from dataclasses import dataclass
from enum import IntEnum

from dovela.config import SIZES, Config
from dovela.encoding import Record, choice, flag, nested, signed, unsigned
from dovela.window import ADDRESS_BITS, COUNT_BITS, Points, Taps, Window

PROGRAM_DEPTH = 64
INSTRUCTION_BYTES = 32
TEMPORARIES = 8
TABLE_BYTES = 256
PARAMETER_PLANES = 11
LOAD_INDEX_BITS = 11
NNU_LANE_BITS = 11
# Fields suit the deepest memories. A shallower one takes its index modulo its depth.
PARAMETER_BITS = (max(SIZES["parameter_entries"]) - 1).bit_length()
WEIGHT_ROW_BITS = (max(SIZES["nnu_weight_rows"]) - 1).bit_length()

# Byte addresses in the host's window.
HOST_JOB = 0x00000
HOST_CONTROL = 0x00080
HOST_PROGRAM = 0x01000
HOST_WEIGHTS = 0x40000
HOST_DATA = 0x80000

_PC_BITS = (PROGRAM_DEPTH - 1).bit_length()
_TEMP_BITS = (TEMPORARIES - 1).bit_length()


@dataclass(frozen=True)
class Geometry:
    """The sizes of one NNU."""

    units: int
    """N: there are N wide or 2N narrow lanes."""
    lanes: int
    """L: the activation unit takes a slice of L lanes a clock."""
    weight_rows: int = 1 << WEIGHT_ROW_BITS
    parameter_entries: int = 1 << PARAMETER_BITS

    @classmethod
    def of(cls, config: Config) -> "Geometry":
        return cls(
            config.nnu_units,
            config.activation_lanes,
            config.nnu_weight_rows,
            config.parameter_entries,
        )

    @property
    def row_bytes(self) -> int:
        return 2 * self.units

    def width(self, wide: bool) -> int:
        """How many processing units there are in a mode."""
        return self.units if wide else 2 * self.units

    def slices(self, lanes: int) -> int:
        return -(-lanes // self.lanes)

    def row_beats(self, lanes: int, wide: bool) -> int:
        """Beats of the weight stream that make a row for a chunk of `lanes` lanes."""
        return 1 if 2 * lanes <= self.width(wide) else 2


class WordSize(IntEnum):
    """A word of size s has 2**s bytes."""

    BYTE = 0
    HALF = 1
    WORD = 2


class Rounding(IntEnum):
    HALF_UP = 0
    HALF_AWAY = 1
    HALF_EVEN = 2
    DOUBLE = 3
    FLOOR = 4


class LoadTarget(IntEnum):
    PARAMETERS = 0
    PROGRAM = 1
    BYTE_TABLE = 2
    WORD_TABLE = 3


@dataclass(frozen=True)
class ActivationStep(Record):
    """table[clamp(round((source + bias) * multiplier / 2**shift) + zero_point)].

    The sum wraps at 48 bits if 0 <= multiplier < 2**16, and at 32 bits otherwise.
    """

    per_channel: bool = flag("Bias, multiplier and shift come from the parameter memory")
    bias: int = signed(32)
    multiplier: int = signed(33, "From -2**31 to 2**32 - 1", 1)
    shift: int = unsigned(6, "To the right")
    rounding: Rounding = choice(Rounding)
    first_shift: int = unsigned(5, "Double rounding drops this many bits first", 31)
    zero_point: int = signed(32)
    clamp: bool = flag("Clamp from low to high; otherwise saturate to 32 bits")
    low: int = signed(17)
    high: int = signed(17)
    lookup: bool = flag("Look the result's low byte up in the byte table")
    size: WordSize = choice(WordSize, "How many of the result's low bytes are stored")


class NnuOp(IntEnum):
    NONE = 0
    MAC = 1
    ADD = 2
    MAX = 3


class DataSource(IntEnum):
    """What the mux-registers take."""

    HOLD = 0
    ROTATE = 1
    A = 2
    B = 3


class WeightSource(IntEnum):
    """What the weight registers take. COPY takes the stream and stores it in the memory too."""

    HOLD = 0
    MEMORY = 1
    STREAM = 2
    COPY = 3


class Destination(IntEnum):
    """Where the step's result goes. With NONE the instruction has no step."""

    NONE = 0
    DATA = 1
    WEIGHTS = 2
    TEMP = 3


class TempRole(IntEnum):
    """What a temporary replaces in the step, or how it changes the shift, modulo 64."""

    NONE = 0
    BIAS = 1
    MULTIPLIER = 2
    ZERO_POINT = 3
    MORE_SHIFT = 4
    LESS_SHIFT = 5


class StepFinish(IntEnum):
    """A last function of the step's result. WORD_TABLE takes a clock for each lane."""

    NONE = 0
    LEADING_ZEROS = 1
    WORD_TABLE = 2


@dataclass(frozen=True)
class StepRoute(Record):
    """Where an NNU step finds its operands and leaves its result."""

    to: Destination = choice(Destination)
    result: int = unsigned(_TEMP_BITS, "The temporary that takes the result")
    from_temp: bool = flag("The source is a temporary, not the accumulator")
    source: int = unsigned(_TEMP_BITS, "That temporary")
    role: TempRole = choice(TempRole, "What a second temporary does")
    operand: int = unsigned(_TEMP_BITS, "That temporary")
    finish: StepFinish = choice(StepFinish)


@dataclass(frozen=True)
class NnuInstruction(Record):
    """Load and compute `repeats` times, then run the step once, then loop."""

    op: NnuOp = choice(NnuOp, "Restarts the accumulators at a new point and after they are read")
    data: DataSource = choice(DataSource, "Each load of A moves on to the next tap")
    size: WordSize = choice(WordSize, "Of the data words; always a byte in narrow mode")
    broadcast: bool = flag("Every lane loads word 0")
    data_unsigned: bool = flag()
    data_zero: int = signed(9, "Subtracted from each data word")
    weight: WeightSource = choice(WeightSource)
    weight_unsigned: bool = flag()
    weight_zero: int = signed(9, "Subtracted from each weight")
    repeats: int = unsigned(16, "0 takes the job's count", 1)
    loop: int = unsigned(_PC_BITS, "Closes a loop of this many instructions, run job.passes times")
    scaled: bool = flag("The job's binary points add to the step's own shift")
    route: StepRoute = nested(StepRoute)
    step: ActivationStep = nested(ActivationStep)
    weight_from_data: bool = flag("The weight registers take the mux-registers' previous words")


@dataclass(frozen=True)
class NnuJob(Record):
    """Run a program once at each point (c, y, x)."""

    a: Window = nested(Window)
    b: Window = nested(Window)
    out: Window = nested(Window)
    points: Points = nested(Points)
    taps: Taps = nested(Taps, "Of A; after the last comes the first again")
    start: int = unsigned(_PC_BITS, "Address of the first instruction")
    length: int = unsigned(_PC_BITS + 1, "Instructions in the program", 1)
    wide: bool = flag("N 16-bit units in place of 2N 8-bit ones")
    fence: bool = flag("The job waits until earlier jobs' results are written")
    serial: bool = flag("Each point waits until earlier points' results are written")
    pad: int = signed(16, "What a word outside its window reads as")
    chunk_lanes: int = unsigned(NNU_LANE_BITS, "Valid lanes of a full chunk", 1)
    total_lanes: int = unsigned(ADDRESS_BITS, "Valid lanes of all chunks together", 1)
    weight_base: int = unsigned(WEIGHT_ROW_BITS, "First weight row of chunk 0")
    weight_stride: int = unsigned(WEIGHT_ROW_BITS, "Weight rows from chunk to chunk")
    parameter_base: int = unsigned(PARAMETER_BITS, "Parameter entry of chunk 0, slice 0")
    parameter_stride: int = unsigned(PARAMETER_BITS, "Parameter entries from chunk to chunk")
    count: int = unsigned(16, "Repeat count of instructions that ask for it; at least 1", 1)
    passes: int = unsigned(COUNT_BITS, "Count of each loop; at least 1", 1)
    data_point: int = unsigned(4, "Fraction bits of the data")
    weight_point: int = unsigned(4, "Fraction bits of the weights")
    output_point: int = unsigned(4, "Fraction bits of the output")


Program = tuple[NnuInstruction, ...]
