"""Where paths start and end, as gates, since ABC times only combinational logic.

A flip-flop becomes two: one from the clock to its output, and one whose delay is its set-up time.
"""

from dataclasses import replace
from typing import NamedTuple

from dovela_tools.synth.cells.library import DELAYS, FAN_OUT, SLEWS, Gate, Library, Pin
from dovela_tools.synth.cells.tables import Lookup

ACCESS_RATIO = 5
"""A memory's access time, unless it is given, over a flip-flop's time from clock to output."""


class Boundaries(NamedTuple):
    flip_flop_output: Gate
    """It has the flip-flop's area."""
    flip_flop_input: Gate
    input_port: Gate
    memory_output: Gate
    memory_input: Gate


def usual_memory_times(library: Library) -> tuple[float, float]:
    """A guess at an SRAM's access and set-up times, in proportion to the library's flip-flop."""
    tables, load = library.flip_flop.clock.tables, FAN_OUT * library.pin_load
    delay = max(tables[kind].at(_clock_slew(library), load) for kind in DELAYS)
    return round(ACCESS_RATIO * delay), round(delay)


def boundaries(library: Library, access: float, set_up: float) -> Boundaries:
    """A memory's output is as strong as a buffer's, and its input is as heavy as FAN_OUT pins."""
    cell, slew, still = library.flip_flop, _clock_slew(library), Lookup.constant(0)
    from_clock = {kind: table.at_row(slew) for kind, table in cell.clock.tables.items()}
    checks = {kind: table.at_column(slew) for kind, table in zip(DELAYS, cell.set_up, strict=True)}
    strength = {kind: library.buffer.inputs[0].tables[kind].at_row(slew) for kind in SLEWS}
    port = _gate("input_port", 0, from_clock)
    return Boundaries(
        replace(port, name="flip_flop_output", area=cell.area),
        _gate("flip_flop_input", cell.data_capacitance, checks | dict.fromkeys(SLEWS, still)),
        port,
        _gate("memory_output", 0, dict.fromkeys(DELAYS, Lookup.constant(access)) | strength),
        _gate(
            "memory_input",
            FAN_OUT * library.pin_load,
            dict.fromkeys(DELAYS, Lookup.constant(set_up)) | dict.fromkeys(SLEWS, still),
        ),
    )


def _clock_slew(library: Library) -> float:
    """The clock's edge is that of a buffer that drives FAN_OUT flip-flops."""
    return library.buffer.worst(SLEWS, 0, FAN_OUT * library.flip_flop.clock.capacitance)


def _gate(name: str, capacitance: float, tables: dict[str, Lookup]) -> Gate:
    return Gate(name, 0, (Pin("A", capacitance, "positive_unate", tables),), "Y", "A")
