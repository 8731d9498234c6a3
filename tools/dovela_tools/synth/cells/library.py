"""The cells of a library that the flow uses: its gates, one flip-flop and one buffer."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from dovela.errors import Refusal
from dovela_tools.synth.cells.liberty import Group, parse
from dovela_tools.synth.cells.tables import Lookup, Units, worst

FAN_OUT = 10
"""The most pins that one net may drive."""

DELAYS = ("cell_rise", "cell_fall")
SLEWS = ("rise_transition", "fall_transition")

MOST_INPUTS = 6
"""ABC maps to no larger gate."""

_SPECIAL = ("dont_use", "pad_cell", "is_level_shifter", "is_isolation_cell", "always_on")
_NOT_PLAIN = ("latch", "statetable", "bus", "bundle", "ff_bank", "latch_bank")


@dataclass(frozen=True)
class Pin:
    """An input, with the tables of DELAYS and SLEWS from it to the cell's output."""

    name: str
    capacitance: float
    sense: str
    tables: Mapping[str, Lookup]


@dataclass(frozen=True)
class Gate:
    """A combinational cell with one output."""

    name: str
    area: float
    inputs: tuple[Pin, ...]
    output: str
    function: str

    def worst(self, kinds: Iterable[str], slew: float, load: float) -> float:
        return max(pin.tables[kind].at(slew, load) for pin in self.inputs for kind in kinds)


@dataclass(frozen=True)
class FlipFlop:
    """A D flip-flop on the rising edge. Any set or clear that it has is tied off."""

    name: str
    area: float
    inverts: bool
    clock: Pin
    data_capacitance: float
    set_up: tuple[Lookup, Lookup]
    """For rising and for falling data."""


@dataclass(frozen=True)
class Library:
    name: str
    gates: tuple[Gate, ...]
    flip_flop: FlipFlop
    buffer: Gate
    """For trees of buffers: the least product of area and delay, with FAN_OUT pins to drive."""
    pin_load: float
    """The capacitance of a typical input."""


def read_library(contents: Mapping[bytes, Path]) -> Library:
    """One library from all the files, which need not have the same units."""
    gates: list[Gate] = []
    flip_flops: list[FlipFlop] = []
    names, homes = [], dict[str, Path]()
    for content, path in contents.items():
        library, place = parse(content, path), str(path)
        names.append(library.name)
        try:
            units = Units(library)
            for cell in library.each("cell"):
                place = f"cell {cell.name} of {path}"
                if homes.setdefault(cell.name, path) != path:
                    raise Refusal(
                        f"{homes[cell.name]} and {path} both have a cell {cell.name}: "
                        "give the files of one corner only"
                    )
                if cell.each(*_NOT_PLAIN) or any(cell.get(key) == "true" for key in _SPECIAL):
                    continue
                reader = _CellReader(cell, library, units)
                flip_flops += reader.flip_flops()
                gates += reader.gates()
        except ValueError as error:
            raise Refusal(f"cannot read {place}: {error}") from error
    single = [(_literal(gate.function)[1], gate) for gate in gates if len(gate.inputs) == 1]
    buffers = [gate for inverts, gate in single if not inverts]
    needs = {
        "D flip-flop on the rising edge": bool(flip_flops),
        "inverter": len(single) > len(buffers),
        "buffer": bool(buffers),
        "gate of two inputs": any(len(gate.inputs) == 2 for gate in gates),
    }
    if lacking := [what for what, found in needs.items() if not found]:
        raise Refusal(
            f"{', '.join(map(str, contents.values()))}: the library has no usable "
            f"{' and no '.join(lacking)}. A usable cell has an area and tables of delay, and is "
            "not marked dont_use. If the library is in several files, give them all"
        )
    load = median(pin.capacitance for gate in gates for pin in gate.inputs)
    gates.sort(key=lambda gate: gate.name)
    return Library(
        min(names),
        tuple(gates),
        min(flip_flops, key=lambda cell: (cell.area, cell.name)),
        min(
            buffers, key=lambda cell: (cell.area * cell.worst(DELAYS, 0, FAN_OUT * load), cell.name)
        ),
        load,
    )


class _CellReader:
    def __init__(self, cell: Group, library: Group, units: Units) -> None:
        self.cell, self.units, self.area = cell, units, float(cell.get("area", "0"))
        self.default_capacitance = library.get("default_input_pin_cap", "0")
        pins = {name.strip(): pin for pin in cell.each("pin") for name in pin.name.split(",")}
        self.inputs = {name: p for name, p in pins.items() if p.get("direction") == "input"}
        self.outputs = {name: p for name, p in pins.items() if p.get("direction") == "output"}

    def gates(self) -> Iterator[Gate]:
        """The cell, if it is a gate."""
        if self.cell.each("ff") or len(self.outputs) != 1 or len(self.inputs) > MOST_INPUTS:
            return
        ((name, output),) = self.outputs.items()
        function = output.get("function")
        pins = tuple(filter(None, (self._pin(pin, output) for pin in self.inputs)))
        timed = set(re.findall(r"[A-Za-z_]\w*", function)) == {pin.name for pin in pins}
        if pins and timed and self.area > 0 and not output.get("three_state"):
            yield Gate(self.cell.name, self.area, pins, name, function)

    def flip_flops(self) -> Iterator[FlipFlop]:
        """The cell, once for each output, if it is a flip-flop."""
        for state in self.cell.each("ff"):
            clock, falling = _literal(state.get("clocked_on"))
            data, inverted = _literal(state.get("next_state"))
            if falling or not {clock, data} <= self.inputs.keys() or self.area <= 0:
                continue
            checks = self.inputs[data].each("timing")
            checks = [check for check in checks if check.get("timing_type") == "setup_rising"]
            rise, fall = (self._worst(checks, f"{edge}_constraint") for edge in ("rise", "fall"))
            true = state.name.split(",")[0].strip()
            for output in self.outputs.values():
                held, negated = _literal(output.get("function"))
                if held and rise and fall and (pin := self._pin(clock, output)):
                    inverts = inverted ^ negated ^ (held != true)
                    load = self._capacitance(data)
                    yield FlipFlop(self.cell.name, self.area, inverts, pin, load, (rise, fall))

    def _pin(self, name: str, output: Group) -> Pin | None:
        """A pin may have an arc for each state of the others. The slowest counts."""
        arcs = [arc for arc in output.each("timing") if name in arc.get("related_pin").split()]
        tables = {kind: table for kind in DELAYS + SLEWS if (table := self._worst(arcs, kind))}
        if len(tables) < len(DELAYS + SLEWS):
            return None
        senses = {arc.get("timing_sense", "non_unate") for arc in arcs}
        sense = senses.pop() if len(senses) == 1 else "non_unate"
        return Pin(name, self._capacitance(name), sense, tables)

    def _worst(self, arcs: list[Group], kind: str) -> Lookup | None:
        tables = [self.units.lookup(table) for arc in arcs for table in arc.each(kind)]
        return worst(tables) if tables else None

    def _capacitance(self, name: str) -> float:
        keys = ("capacitance", "rise_capacitance", "fall_capacitance")
        given = [float(value) for key in keys if (value := self.inputs[name].get(key))]
        return max(given, default=float(self.default_capacitance)) * self.units.femtofarads


def _literal(function: str) -> tuple[str, bool]:
    """The one name in a function such as `(!A)`, or "", and whether it is inverted."""
    found = re.fullmatch(r"[\s(!]*(\w+)[\s)']*", function)
    return found[1] if found else "", (function.count("!") + function.count("'")) % 2 == 1
