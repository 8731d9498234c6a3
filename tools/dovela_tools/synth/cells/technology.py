"""The options that name a cell library and describe its SRAM, which `synth` and `bench` share."""

import argparse
import math
from dataclasses import dataclass

from dovela.errors import Refusal
from dovela_tools.synth.cells.boundaries import usual_memory_times
from dovela_tools.synth.cells.liberty import find_files, read_files
from dovela_tools.synth.cells.library import Library, read_library

FAKERAM7 = (0.043, 0.060)
"""The square micrometres per bit of the SRAM models that go with ASAP7, by their ports."""


@dataclass(frozen=True)
class Technology:
    library: Library
    access: float
    set_up: float
    """A memory's times, in picoseconds."""
    bit_areas: tuple[float, float] | None
    """Of a memory with one port, and with two, if they are known."""


def add_technology(parser: argparse.ArgumentParser) -> None:
    """Add --liberty, --bit-area and --memory-times."""
    add = parser.add_argument
    add(
        "--liberty",
        nargs="+",
        action="extend",
        metavar="FILES",
        help="a cell library to map to: .lib or .lib.gz files, folders or patterns",
    )
    add(
        "--bit-area",
        nargs=2,
        type=_amount,
        metavar=("ONE_PORT", "TWO_PORTS"),
        help="the area of a bit of SRAM, in um2 (default: known only for ASAP7)",
    )
    add(
        "--memory-times",
        nargs=2,
        type=_amount,
        metavar=("ACCESS", "SET_UP"),
        help="an SRAM's times, in ps (default: in proportion to the library's flip-flop)",
    )


def chosen_technology(arguments: argparse.Namespace) -> Technology | None:
    if not arguments.liberty:
        if arguments.bit_area or arguments.memory_times:
            raise Refusal("--bit-area and --memory-times need a cell library: give --liberty too")
        return None
    library = read_library(read_files(find_files(arguments.liberty)))
    access, set_up = arguments.memory_times or usual_memory_times(library)
    known = FAKERAM7 if library.name.startswith("asap7") else None
    return Technology(library, access, set_up, tuple(arguments.bit_area or ()) or known)


def _amount(text: str) -> float:
    try:
        if 0 <= float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"'{text}' is not a number of 0 or more")
