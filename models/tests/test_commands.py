"""Records, configurations and the command stream's encoding."""

import contextlib
import dataclasses
import itertools
import math
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path

import pytest

from dovela.commands import (
    ArrayJob,
    Block,
    Command,
    DmaJob,
    Fault,
    Route,
    Status,
    decode_program,
    encode_program,
    shared_definitions,
    signature,
)
from dovela.config import CONFIGS, SIZES, Config, load_config
from dovela.encoding import FieldOverflow, Record, choice, flag, signed, unsigned
from dovela.errors import Refusal
from dovela.generate import command_reference
from dovela.window import Window

BASE = CONFIGS["base"]
# The first bytes of an empty program for small, base and large, in the first format.
OPENINGS = ("b0e1d06633110000", "b0e1d013a3110000", "b0e1d0f389110000")
PROGRAM = [
    Command(DmaJob(Route.STORE, address=77), (1, 2, 3)),
    Command(Block(groups=9)),
    Command(ArrayJob(source=Window(top=-5), tiles=4095), (65535, 0, 0)),
]


@dataclass(frozen=True)
class Sample(Record):
    low: int = signed(4)
    on: bool = flag()
    route: Route = choice(Route)
    high: int = unsigned(3)


def test_a_records_first_field_takes_the_lowest_bits():
    record = Sample(-2, True, Route.CACHE, 5)
    assert record.to_int() == 0b101_10_1_1110
    assert Sample.from_int(0b101_10_1_1110) == record


@pytest.mark.parametrize("fields", [{"low": 8}, {"low": -9}, {"high": 8}, {"high": -1}])
def test_a_value_just_outside_its_field_is_refused_by_name(fields):
    with pytest.raises(FieldOverflow, match=f"Sample.{next(iter(fields))}"):
        Sample(**fields).to_int()


@pytest.mark.parametrize("config", CONFIGS.values(), ids=CONFIGS)
def test_a_program_survives_encoding(config):
    assert list(decode_program(encode_program(PROGRAM, config), config)) == PROGRAM


def test_an_image_is_refused_by_hardware_that_differs_in_any_size():
    image = encode_program(PROGRAM, BASE)
    for field in ("nnu_units", "row_buffer_bytes", "unified_buffer_bytes"):
        with pytest.raises(Fault) as fault:
            list(decode_program(image, replace(BASE, **{field: getattr(BASE, field) // 2})))
        assert fault.value.status == Status.WRONG_HARDWARE


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_configuration_file_may_have_any_line_ends(end, tmp_path):
    path = tmp_path / "own.TOML"
    path.write_bytes(end.join(["\ufeff# mine", "array_size = 8", "nnu_units = 16"]).encode())
    assert load_config(path) == replace(BASE, name="own", array_size=8, nnu_units=16)


def test_every_legal_configuration_has_a_signature_of_its_own():
    assert list(SIZES) == [field.name for field in dataclasses.fields(Config)[1:]]
    assert math.prod(map(len, SIZES.values())) <= 1 << 30
    legal = []
    for sizes in itertools.product(*SIZES.values()):
        with contextlib.suppress(Refusal):
            legal.append(Config("any", *sizes))
    assert len({config.ordinal() for config in legal}) == len(legal) == 187_110
    # Working out a signature is slow, so a sample shows that its only other part is the format's.
    signatures = {config: signature(config) for config in legal[::499]}
    assert len({number ^ config.ordinal() << 1 for config, number in signatures.items()}) == 1
    # Images of the first format have the odd number 0xD0E1 in the signature's low half.
    assert all(number % 2 == 0 and number < 1 << 31 for number in signatures.values())


@pytest.mark.parametrize(
    "change",
    [
        {"Block": Sample},
        {"NnuInstruction": Sample},
        {"Format": Sample},
        {"Route": IntEnum("Route", ["STORE", "LOAD", "CACHE", "CONSTANTS"], start=0)},
        {"POINTER_ENTRIES": 3},
        {"FORMAT_REVISION": 0},
    ],
    ids=lambda change: next(iter(change)),
)
def test_the_signature_covers_the_command_format(change, monkeypatch):
    before, definitions = signature(BASE), shared_definitions()
    assert change.keys() <= definitions.keys()
    monkeypatch.setattr("dovela.commands.shared_definitions", lambda: definitions | change)
    assert signature.__wrapped__(BASE) != before


@pytest.mark.parametrize("config", CONFIGS.values(), ids=CONFIGS)
def test_an_image_of_the_first_format_is_refused(config):
    for opening in OPENINGS:
        image = bytes.fromhex(opening) + encode_program(PROGRAM, config)[8:]
        with pytest.raises(Fault) as fault:
            list(decode_program(image, config))
        assert fault.value.status == Status.WRONG_HARDWARE


def test_the_manuals_command_tables_are_current():
    page = Path(__file__).parents[2] / "docs" / "commands.md"
    assert page.read_text() == command_reference.page() + "\n"
