"""Static timing of the flat netlist, by ABC's `stime`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dovela_tools.synth.cells.abc import liberty_text, run_abc
from dovela_tools.synth.cells.flat import CELL, INSTANCE, NET, NONE, FlatNetlist, Integers
from dovela_tools.synth.cells.tables import Floats
from dovela_tools.synth.depth import net_name
from dovela_verif.formal.yosys import ToolFailure

_TIMED = re.compile(rb" *\d+ : +\d+ +\d+ (\S+) +A = *\S+ +D[rf] = *([\d.]+)")
_CHUNK = 2**16


@dataclass(frozen=True)
class Step:
    """One gate of a path."""

    picoseconds: float
    cell: str
    net: str
    """Its name in the RTL, if it has one."""


def arrival_times(netlist: FlatNetlist, folder: Path) -> Floats:
    """The picoseconds from the clock's edge to each gate's output."""
    order = _inputs_first(netlist.inputs)
    (folder / "timing.lib").write_text(liberty_text(netlist.cells))
    with (folder / "flat.blif").open("w") as file:
        file.writelines(_blif(netlist, order))
    log = run_abc(folder, "timing", ["read_lib timing.lib", "read_blif flat.blif", "stime -a"])
    numbers = {cell.name.encode(): number for number, cell in enumerate(netlist.cells)}
    with log.open("rb") as lines:
        found = filter(None, map(_TIMED.match, lines))
        timed = np.fromiter(((numbers[f[1]], float(f[2])) for f in found), np.dtype((float, 2)))
    if not np.array_equal(timed[::-1, 0], netlist.gates[order, CELL]):
        raise ToolFailure(f"ABC did not time the gates that it was given (see {log})")
    log.unlink()  # It has a long line for every gate.
    times = np.empty(len(order))
    times[order] = timed[::-1, 1]
    return times


def path_to(end: int, netlist: FlatNetlist, times: Floats) -> list[Step]:
    """Walk back from a gate along the latest inputs."""
    path = [end]
    while inputs := [gate for gate in netlist.inputs[path[-1]] if gate != NONE]:
        path.append(max(inputs, key=times.__getitem__))
    steps = []
    for gate in reversed(path):
        cell, instance, net = netlist.gates[gate, [CELL, INSTANCE, NET]].tolist()
        name = net_name((netlist.instances[instance], net))
        steps.append(Step(float(times[gate]), netlist.cells[cell].name, name))
    return steps


def _inputs_first(inputs: Integers) -> Integers:
    """An order of the gates in which each follows those that drive it, as ABC needs."""
    placed = np.zeros(len(inputs) + 1, bool)
    placed[NONE] = True
    waiting, levels = np.arange(len(inputs), dtype=np.int32), []
    while (ready := placed[inputs[waiting]].all(axis=1)).any():
        levels.append(waiting[ready])
        placed[levels[-1]] = True
        waiting = waiting[~ready]
    if len(waiting):
        raise ToolFailure("the mapped gates have a combinational loop")
    return np.concatenate([waiting, *levels])


def _blif(netlist: FlatNetlist, order: Integers) -> Iterator[str]:
    """Each pin on the clock or a constant gets an input of its own: ABC is slow on a wide net."""
    widths = np.array([len(cell.inputs) for cell in netlist.cells])[netlist.gates[:, CELL]]
    inputs = netlist.inputs.copy()
    unloaded = np.setdiff1d(order, inputs)
    tied = (inputs == NONE) & (np.arange(inputs.shape[1]) < widths[:, None])
    inputs[tied] = len(order) + np.arange(tied.sum())
    yield ".model flat\n"
    yield from (f".inputs n{net}\n" for net in inputs[tied].tolist())
    yield from (f".outputs n{net}\n" for net in unloaded.tolist())
    forms = [
        " ".join(
            [".gate", cell.name, *(f"{pin.name}=n{{{i}}}" for i, pin in enumerate(cell.inputs, 1))]
        )
        + f" {cell.output}=n{{0}}\n"
        for cell in netlist.cells
    ]
    for start in range(0, len(order), _CHUNK):
        gates = order[start : start + _CHUNK]
        rows = np.column_stack([netlist.gates[gates, CELL], gates, inputs[gates]]).tolist()
        yield from (forms[cell].format(*nets) for cell, *nets in rows)
    yield ".end\n"
