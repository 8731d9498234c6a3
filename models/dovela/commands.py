"""The command stream: what the compiler emits, and the golden chip and the RTL both run.

An image starts with `Begin`. Each command after it is a `Header` and then its opcode's record,
padded to whole beats, and END closes the program. Commands go, in order, to five queues whose
engines run side by side. Only a header's waits order one engine's work after another's.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import Any

from dovela.boveda.format import Format
from dovela.config import BURST_BEATS, POINTER_ENTRIES, Config
from dovela.encoding import Record, choice, fingerprint, flag, nested, unsigned
from dovela.nnu.isa import PARAMETER_BITS, ActivationStep, LoadTarget, NnuJob
from dovela.window import ADDRESS_BITS, COUNT_BITS, Points, Taps, Window

SHARED_MODULES = ("config", "window", "nnu.isa", "commands", "boveda.format")
"""The RTL and Python share these modules' records, enums and upper-case integer constants."""
FORMAT_REVISION = 2
"""Raise it when an image's meaning changes although none of those definitions does."""
IMAGE_ALIGN_BITS = 8
OPENING_BEATS = 16
"""The chip reads this much before it knows the program's length. Every program is longer."""
WAIT_BITS = 16
BEAT_COUNT_BITS = 24
GROUP_COUNT_BITS = 20
DEPTH_BITS = 16
BEAT_ADDRESS_BITS = 30
"""One more than a place has, so that a place plus an offset never wraps back into the window."""
BURST_LENGTH_BITS = (BURST_BEATS - 1).bit_length()


class Opcode(IntEnum):
    BEGIN = 0xB0
    ARRAY = 0xB1
    NNU = 0xB2
    DMA = 0xB3
    ARRAY_WEIGHTS = 0xB4
    NNU_WEIGHTS = 0xB5
    END = 0xB6


class Status(IntEnum):
    """How the last run ended."""

    OK = 0
    BAD_COMMAND = 1
    WRONG_HARDWARE = 2
    OUTSIDE_WINDOW = 3
    BUS_ERROR = 4
    CORRUPT_STREAM = 5
    ABORTED = 6


@dataclass(frozen=True)
class Begin(Record):
    """Opens the program."""

    opcode: Opcode = choice(Opcode)
    signature: int = unsigned(32, "Names the sizes and the command format that the image is for")
    beats: int = unsigned(BEAT_COUNT_BITS, "Length of the program, with this record")

    @classmethod
    def length(cls, opening: bytes) -> int:
        """The `beats` field of an image's first beat, whatever the rest of it holds."""
        return cls.from_int(int.from_bytes(opening, "little") >> 8 << 8 | Opcode.BEGIN).beats


@dataclass(frozen=True)
class Header(Record):
    """A command starts once each engine has finished this many commands, modulo 2**16."""

    opcode: Opcode = choice(Opcode)
    array: int = unsigned(WAIT_BITS, "Array commands to wait for")
    nnu: int = unsigned(WAIT_BITS, "NNU commands to wait for")
    dma: int = unsigned(WAIT_BITS, "DMA commands to wait for")


@dataclass(frozen=True)
class Place(Record):
    """Where packed data lives. What does not fit in `room` spills to external memory."""

    unified: int = unsigned(14, "Start in the unified buffer, in bursts")
    room: int = unsigned(15, "Bursts planned there")
    external: int = unsigned(
        BEAT_ADDRESS_BITS - BURST_LENGTH_BITS - 1, "Where beat 0 would lie in the image, in bursts"
    )


@dataclass(frozen=True)
class Span(Record):
    """Some consecutive beats of a place. They must all lie within its first 2**24."""

    place: Place = nested(Place)
    start: int = unsigned(BEAT_COUNT_BITS, "First beat")
    beats: int = unsigned(BEAT_COUNT_BITS, "At least 1; STORE works out its own", 1)


@dataclass(frozen=True)
class Block(Record):
    """A packed block and what it unpacks to."""

    span: Span = nested(Span)
    format: Format = nested(Format)
    groups: int = unsigned(GROUP_COUNT_BITS, "Unpacked groups; at least 1", 1)


@dataclass(frozen=True)
class TileShape(Record):
    """An array job's weights: for each chunk, `runs` x `depth` rows of one byte a column."""

    chunks: int = unsigned(COUNT_BITS, "", 1)
    runs: int = unsigned(DEPTH_BITS, "One for each tap", 1)
    depth: int = unsigned(DEPTH_BITS, "Rows of a run; zeros fill its last tile", 1)
    last_cols: int = unsigned(6, "Bytes in each row of the last chunk", 1)
    is_unsigned: bool = flag()
    zero_point: int = unsigned(8, "The byte that stands for 0")
    zero_row: bool = flag("Each chunk opens with a row of zero points, one a column")


@dataclass(frozen=True)
class ArrayWeights(Record):
    """Fetch a block of weights, and cut it into tiles for the array's next jobs."""

    block: Block = nested(Block)
    shape: TileShape = nested(TileShape)


@dataclass(frozen=True)
class ArrayJob(Record):
    """A convolution or a matrix product on the systolic array.

    At each point and tap, it reads a *run* of consecutive source values, and multiplies them by
    the next tiles of weights. The sums of each point go through `step`, and are stored in `out`.
    """

    source: Window = nested(Window)
    out: Window = nested(Window, "Its `left` must not be negative")
    points: Points = nested(Points, "rows x columns is at most the accumulators' depth")
    taps: Taps = nested(Taps)
    tiles: int = unsigned(COUNT_BITS, "Tiles that a run takes", 1)
    last_rows: int = unsigned(6, "Values in a run's last tile", 1)
    last_cols: int = unsigned(6, "Results of the last chunk", 1)
    wide: bool = flag("The source is 16-bit, and takes two byte passes")
    is_unsigned: bool = flag("An 8-bit source is unsigned")
    zero_point: int = unsigned(8, "The source byte that stands for 0; 0 if wide")
    parameter_base: int = unsigned(PARAMETER_BITS, "Parameters of chunk 0")
    step: ActivationStep = nested(ActivationStep)


class Route(IntEnum):
    LOAD = 0
    STORE = 1
    CACHE = 2
    CONSTANTS = 3


class Chain(IntEnum):
    """How a block is found: by its span, or after the block whose end is in the last pointer."""

    NONE = 0
    FIRST = 1
    NEXT = 2


@dataclass(frozen=True)
class DmaJob(Record):
    """Move one block.

    LOAD unpacks it into the row buffer and STORE packs it from there. CACHE unpacks it into the
    unified buffer, and CONSTANTS into one of the NNU's memories.

    The size of a packed tensor is not known in advance, so its blocks form a `chain`. The FIRST
    starts where its span does, and each NEXT one where the previous pointer says. `head` and `tail`
    must each be less than the bytes of a beat.
    """

    route: Route = choice(Route)
    target: LoadTarget = choice(LoadTarget, "The memory that CONSTANTS fills")
    block: Block = nested(Block)
    chain: Chain = choice(Chain)
    pointer: int = unsigned((POINTER_ENTRIES - 1).bit_length(), "Holds the block's end")
    address: int = unsigned(ADDRESS_BITS, "Row-buffer byte, unified-buffer beat or NNU index")
    head: int = unsigned(5, "Bytes of the first group that LOAD and STORE skip")
    tail: int = unsigned(5, "Bytes of the last group that they skip")


# Between blocks of the RTL only.


@dataclass(frozen=True)
class Burst(Record):
    address: int = unsigned(BEAT_ADDRESS_BITS, "In beats")
    length: int = unsigned(BURST_LENGTH_BITS, "Beats, less 1")
    last: bool = flag("Ends its span")


@dataclass(frozen=True)
class Grant(Record):
    """What the host's registers allow."""

    image: int = unsigned(32 - IMAGE_ALIGN_BITS, "The image's address, less its zero low bits")
    low: int = unsigned(32, "First byte of the window")
    high: int = unsigned(33, "First byte after it")


@dataclass(frozen=True)
class Events(Record):
    """What happens in one clock. The chip has a counter for each."""

    array_busy: bool = flag("The array takes a vector")
    array_wait_sync: bool = flag("Its next job waits for another engine or for its own results")
    array_wait_weights: bool = flag("A vector waits for its tile")
    array_wait_output: bool = flag("A vector waits for the activation unit")
    array_wait_buffer: bool = flag("Another reader has its region of the row buffer")
    nnu_busy: bool = flag("The NNU has a job")
    nnu_wait_sync: bool = flag("It has none, and the next one waits")
    dma_busy: bool = flag("The DMA engine has a transfer")
    dma_wait_sync: bool = flag("It has none, and the next one waits")
    beat_read: bool = flag("A beat comes from external memory")
    beat_written: bool = flag("A beat goes to external memory")


Body = ArrayJob | NnuJob | DmaJob | ArrayWeights | Block

BODIES: dict[Opcode, type[Body]] = {
    Opcode.ARRAY: ArrayJob,
    Opcode.NNU: NnuJob,
    Opcode.DMA: DmaJob,
    Opcode.ARRAY_WEIGHTS: ArrayWeights,
    Opcode.NNU_WEIGHTS: Block,
}
OPCODES = {body: opcode for opcode, body in BODIES.items()}
ENGINES = (Opcode.ARRAY, Opcode.NNU, Opcode.DMA)
"""The queues whose finished commands are counted, in the order of a header's waits."""


class Fault(Exception):
    """The chip stops with `status`."""

    def __init__(self, status: Status, cause: str) -> None:
        super().__init__(f"{status.name}: {cause}")
        self.status = status


@dataclass(frozen=True)
class Command:
    body: Body
    waits: tuple[int, int, int] = (0, 0, 0)

    @property
    def opcode(self) -> Opcode:
        return OPCODES[type(self.body)]


def shared_definitions() -> dict[str, Any]:
    modules = (sys.modules[f"dovela.{name}"] for name in SHARED_MODULES)
    return {name: value for module in modules for name, value in vars(module).items()}


@cache
def signature(config: Config) -> int:
    """The number that an image carries and a chip checks. No two sets of sizes share one.

    It is even, because images of the first format hold an odd number in its place, and it is
    below 2**31, to suit a SystemVerilog `int`. That leaves room for 2**30 sets of sizes.
    """
    return ((fingerprint(shared_definitions()) >> 2) ^ config.ordinal()) << 1


def command_bytes(opcode: Opcode, config: Config) -> int:
    bits = Header.bits() + (BODIES[opcode].bits() if opcode in BODIES else 0)
    return -(-bits // (8 * config.beat_bytes)) * config.beat_bytes


def program_bytes(opcodes: list[Opcode], config: Config) -> int:
    """The length of a program of such commands."""
    size = sum(command_bytes(opcode, config) for opcode in (Opcode.BEGIN, *opcodes, Opcode.END))
    return max(size, (OPENING_BEATS + 1) * config.beat_bytes)


def encode_program(commands: list[Command], config: Config) -> bytes:
    size = program_bytes([command.opcode for command in commands], config)
    begin = Begin(signature=signature(config), beats=size // config.beat_bytes)
    words = [(Opcode.BEGIN, begin.to_int())]
    for command in commands:
        header = Header(command.opcode, *(wait % (1 << WAIT_BITS) for wait in command.waits))
        words.append((command.opcode, header.to_int() | command.body.to_int() << Header.bits()))
    words.append((Opcode.END, Header(Opcode.END).to_int()))
    parts = (word.to_bytes(command_bytes(opcode, config), "little") for opcode, word in words)
    return b"".join(parts).ljust(size, b"\0")


def decode_program(image: bytes, config: Config) -> Iterator[Command]:
    """The commands before END. Raises `Fault` where the chip would stop."""
    beat = config.beat_bytes
    opening = int.from_bytes(image[:beat], "little")
    if opening & 0xFF != Opcode.BEGIN:
        raise Fault(Status.BAD_COMMAND, "this is no Dovela image")
    begin = Begin.from_int(opening)
    if begin.signature != signature(config):
        raise Fault(Status.WRONG_HARDWARE, f"the image is not for this version of {config.name}")
    if begin.beats <= OPENING_BEATS:
        raise Fault(Status.BAD_COMMAND, "the program is too short")
    at, end = beat, min(begin.beats * beat, len(image))
    while at < end and image[at] in BODIES:
        opcode = Opcode(image[at])
        size = command_bytes(opcode, config)
        word = int.from_bytes(image[at : at + size], "little")
        header = Header.from_int(word)
        try:
            body = BODIES[opcode].from_int(word >> Header.bits())
        except ValueError as error:
            raise Fault(Status.BAD_COMMAND, str(error)) from error
        yield Command(body, (header.array, header.nnu, header.dma))
        at += size
    if at >= end or image[at] != Opcode.END:
        raise Fault(Status.BAD_COMMAND, f"no command at byte {at}")
