"""The whole design as one netlist, with buffers on the nets that cross between modules."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dovela_tools.synth.cells.boundaries import Boundaries
from dovela_tools.synth.cells.library import FAN_OUT, MOST_INPUTS, Gate, Library
from dovela_tools.synth.cells.mapping import CONSTANT, MappedModule, net
from dovela_tools.synth.netlist import MEMORY, Instance

Integers = NDArray[np.int32]

NONE = -1
"""In place of an input that a gate lacks, or of the driver of a constant or of the clock."""

# The columns of the table of gates. An input is the row of the gate that drives it.
CELL, INSTANCE, NET, FIRST_INPUT = range(4)


@dataclass(frozen=True)
class FlatNetlist:
    cells: Sequence[Gate]
    instances: Sequence[Instance]
    gates: Integers
    """A row for each gate. Its NET is the number, in its module, of the net that names it."""
    ends: Sequence[int]
    """The cells at which paths end."""

    @property
    def inputs(self) -> Integers:
        return self.gates[:, FIRST_INPUT:]


def flatten(
    top: Instance, mapped: Mapping[int, MappedModule], library: Library, ends: Boundaries
) -> FlatNetlist:
    """Each port of the top is timed as though a flip-flop stood just outside it."""
    cells = [*library.gates, *ends]
    numbers = {cell.name: number for number, cell in enumerate(cells)}
    instances = list(top.walk())
    tables: dict[int, Integers] = {}
    for instance in instances:
        if (key := id(instance.module)) not in tables:
            rows = [
                [numbers[cell], output, name, *inputs, *[NONE] * (MOST_INPUTS - len(inputs))]
                for cell, inputs, output, name in _own_gates(instance, mapped[key], ends)
            ]
            tables[key] = np.array(rows, np.int32).reshape(-1, FIRST_INPUT + MOST_INPUTS)
    sizes = [mapped[id(instance.module)].nets for instance in instances]
    offsets = dict(zip(instances, np.cumsum([0, *sizes]).tolist(), strict=False))
    gates = np.concatenate([tables[id(instance.module)] for instance in instances])
    owners = np.repeat(range(len(instances)), [len(tables[id(i.module)]) for i in instances])
    first = np.array(list(offsets.values()), np.int32)[owners]
    # Until here, the column INSTANCE holds the net that each gate drives.
    drivers = np.full(sum(sizes), NONE, np.int32)
    driving = np.flatnonzero(gates[:, INSTANCE] != CONSTANT)
    drivers[(gates[:, INSTANCE] + first)[driving]] = driving
    drivers = drivers[_sources(offsets, mapped, sum(sizes))]
    gates[:, INSTANCE] = owners
    for inputs in gates[:, FIRST_INPUT:].T:
        inputs[:] = np.where(inputs == NONE, NONE, drivers[inputs + first])
    gates = _buffered(gates, cells, numbers[library.buffer.name], FAN_OUT * library.pin_load)
    last = [numbers[cell.name] for cell in (ends.flip_flop_input, ends.memory_input)]
    return FlatNetlist(cells, instances, gates, last)


def _own_gates(
    instance: Instance, mapped: MappedModule, ends: Boundaries
) -> Iterator[tuple[str, list[int], int, int]]:
    """The cell, the inputs, the output, and the net that names the gate."""
    yield from ((cell, inputs, output, output) for cell, inputs, output in mapped.gates)
    for data, output, name in mapped.flip_flops:
        yield ends.flip_flop_input.name, [data], CONSTANT, name
        yield ends.flip_flop_output.name, [], output, name
    for cell in instance.module.gates["cells"].values():
        if cell["type"] == MEMORY:
            pins = {p: bits for p, bits in cell["connections"].items() if not p.endswith("_CLK")}
            for bit in pins.pop("RD_DATA"):
                yield ends.memory_output.name, [], bit, bit
            for bit in dict.fromkeys(net(bit) for bits in pins.values() for bit in bits):
                if bit != CONSTANT:
                    yield ends.memory_input.name, [bit], CONSTANT, bit
    for port in () if instance.parent else instance.module.gates["ports"].values():
        for bit in map(net, port["bits"]):
            if port["direction"] == "input":
                yield ends.input_port.name, [], bit, bit
            else:
                yield ends.flip_flop_input.name, [bit], CONSTANT, bit


def _sources(
    offsets: Mapping[Instance, int], mapped: Mapping[int, MappedModule], nets: int
) -> Integers:
    """For each net of each instance, the one that drives it through ports and wires."""
    sources = np.arange(nets, dtype=np.int32)
    for instance, own in offsets.items():
        for wire, source in mapped[id(instance.module)].wires:
            sources[own + wire] = own + source
        for name, child in instance.children.items():
            for port, bits in instance.module.gates["cells"][name]["connections"].items():
                inside = child.module.gates["ports"][port]
                for outer, inner in zip(map(net, bits), map(net, inside["bits"]), strict=False):
                    if inside["direction"] == "input":
                        sources[offsets[child] + inner] = own + outer
                    elif outer != CONSTANT:
                        sources[own + outer] = offsets[child] + inner
    for _ in range(nets.bit_length()):
        if np.array_equal(further := sources[sources], sources):
            break
        sources = further
    return sources


def _buffered(gates: Integers, cells: Sequence[Gate], buffer: int, limit: float) -> Integers:
    """ABC has buffered each module alone. Give a tree to each heavy net that leaves its module."""
    capacitances = np.zeros((len(cells), MOST_INPUTS))
    for number, cell in enumerate(cells):
        capacitances[number, : len(cell.inputs)] = [pin.capacitance for pin in cell.inputs]
    sinks, pins = np.nonzero(gates[:, FIRST_INPUT:] != NONE)
    drivers = gates[sinks, FIRST_INPUT + pins]
    loads = np.bincount(drivers, capacitances[gates[sinks, CELL], pins], len(gates))
    crossing = np.bincount(drivers, gates[sinks, INSTANCE] != gates[drivers, INSTANCE], len(gates))
    heavy = np.flatnonzero(((loads > limit) & (crossing > 0))[drivers])
    heavy = heavy[np.argsort(drivers[heavy], kind="stable")]
    added: list[Integers] = []
    for part in np.split(heavy, np.flatnonzero(np.diff(drivers[heavy])) + 1) if len(heavy) else ():
        driver = drivers[part[0]]
        level = [(gates[sink], pin) for sink, pin in zip(sinks[part], pins[part], strict=True)]
        load = loads[driver]
        while load > limit and len(level) > 1:
            count, start = min(math.ceil(load / limit), len(level) // 2), len(added)
            row = [buffer, gates[driver, INSTANCE], CONSTANT, driver, *[NONE] * (MOST_INPUTS - 1)]
            added += [np.array(row, np.int32) for _ in range(count)]
            for place, (sink, pin) in enumerate(level):
                sink[FIRST_INPUT + pin] = len(gates) + start + place * count // len(level)
            level, load = [(new, 0) for new in added[start:]], count * capacitances[buffer, 0]
    return np.vstack([gates, *added])
