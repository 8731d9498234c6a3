"""The register map. `dovela.rdl` describes it, and `register_block` generates files from that."""

from enum import IntEnum
from importlib import resources
from string import Template

from dovela.commands import IMAGE_ALIGN_BITS, Begin, Events, Opcode, Status
from dovela.encoding import enum_bits
from dovela.nnu import isa

EVENT_NAMES = tuple(field.name for field in Events.layout())
MAGIC = 0xD0E1
NNU_WINDOW_BYTES = 1 << 20
START_BIT = 0
ABORT_BIT = 1
CODE_BIT = 8


class Register(IntEnum):
    """Byte addresses on the AXI4-Lite port."""

    IDENTITY = 0x00
    SIZES = 0x04
    CONTROL = 0x08
    STATUS = 0x0C
    INTERRUPT = 0x10
    IMAGE = 0x14
    WINDOW_BASE = 0x18
    WINDOW_SIZE = 0x1C
    CYCLES = 0x20
    SIGNATURE = 0x24
    DEPTHS = 0x28
    EVENTS = 0x40
    NNU = NNU_WINDOW_BYTES


def driver_constants() -> dict[str, int]:
    """What the C header defines besides the registers, by the name that follows `DOVELA_`."""
    constants = {f"STATUS_{status.name}": status.value for status in Status}
    constants |= {f"EVENT_{event.upper()}": index for index, event in enumerate(EVENT_NAMES)}
    constants |= {f"NNU_{key[5:]}": at for key, at in vars(isa).items() if key.startswith("HOST_")}
    for prefix, record, names in (
        ("BEGIN", Begin, ("signature",)),
        ("JOB", isa.NnuJob, ("start", "length")),
        ("INSTRUCTION", isa.NnuInstruction, ("weight",)),
    ):
        for field in record.layout():
            if field.name in names:
                name = f"{prefix}_{field.name.upper()}"
                constants |= {f"{name}_OFFSET": field.offset, f"{name}_BITS": field.bits}
    return constants | {
        "OPCODE_BEGIN": Opcode.BEGIN,
        "PROGRAM_DEPTH": isa.PROGRAM_DEPTH,
        "INSTRUCTION_BYTES": isa.INSTRUCTION_BYTES,
        "WEIGHT_STREAM": isa.WeightSource.STREAM,
        "WEIGHT_COPY": isa.WeightSource.COPY,
    }


def rdl_text() -> str:
    """The map as SystemRDL. It is the same for every configuration."""
    template = Template(resources.files(__package__).joinpath("dovela.rdl").read_text())
    text = template.substitute(
        {register.name: hex(register) for register in Register},
        MAGIC=hex(MAGIC),
        IMAGE_ALIGN_BITS=IMAGE_ALIGN_BITS,
        START_BIT=START_BIT,
        ABORT_BIT=ABORT_BIT,
        CODE_BIT=CODE_BIT,
        code_top=CODE_BIT + enum_bits(Status) - 1,
        image_alignment=1 << IMAGE_ALIGN_BITS,
        statuses=", ".join(f"{status.value} {status.name}" for status in Status),
        events=", ".join(f"{index} {name}" for index, name in enumerate(EVENT_NAMES)),
        event_count=len(EVENT_NAMES),
        nnu_words=NNU_WINDOW_BYTES // 4,
    )
    return text.partition("\n")[2]
