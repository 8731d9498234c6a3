"""Each distinct module's generic gates as library gates. Results are kept by their content."""

import hashlib
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from dovela.files import rewrite
from dovela_tools.synth.cells.abc import liberty_text, run_abc
from dovela_tools.synth.cells.library import FAN_OUT, Library
from dovela_tools.synth.netlist import FLIP_FLOP, MEMORY, Json, Module
from dovela_verif import toolchain
from dovela_verif.formal.yosys import ToolFailure
from dovela_verif.paths import cache_folder

CONSTANT = 0
"""The net of every constant. Yosys numbers the others from 2."""

# Map for area, limit the fan-out, enlarge gates on the longest paths, and shrink all the others.
_SCRIPT = f"&get -n; &st; &dch; &nf -R 10000; &put; buffer -p -N {FAN_OUT}; upsize -I 15; dnsize"
_COVERS = {
    "$_BUF_": "1 1",
    "$_NOT_": "0 1",
    "$_AND_": "11 1",
    "$_NAND_": "11 0",
    "$_OR_": "00 0",
    "$_NOR_": "00 1",
    "$_XOR_": "01 1\n10 1",
    "$_XNOR_": "00 1\n11 1",
    "$_ANDNOT_": "10 1",
    "$_ORNOT_": "01 0",
    "$_MUX_": "1-0 1\n-11 1",
}
"""The function of each generic gate, in BLIF, over its inputs A, B and S."""


@dataclass(frozen=True)
class MappedModule:
    """One module's own cells. Nets at its ports, instances and memories keep Yosys's numbers."""

    gates: list[tuple[str, list[int], int]]
    """The cell, its inputs in the library's order, and its output."""
    flip_flops: list[tuple[int, int, int]]
    """The nets at the input and the output, and the generic net whose name it has."""
    wires: list[tuple[int, int]]
    """A net, and the net that drives it through no gate."""
    nets: int
    """One more than the largest net."""


def map_modules(
    modules: Iterable[Module], library: Library, folder: Path
) -> dict[int, MappedModule]:
    """By each module's `id`."""
    cells = liberty_text(library.gates)
    driver = f"set_driving_cell {library.buffer.name}\nset_load {library.pin_load:g}\n"
    flow = hashlib.sha256(f"{toolchain.tool('yosys-abc')}{_SCRIPT}{driver}{cells}".encode())
    kept = cache_folder() / "mapped" / flow.hexdigest()[:16]
    kept.mkdir(parents=True, exist_ok=True)
    logic = {id(module): _Logic(module, library.flip_flop.inverts) for module in modules}
    wanted = {one.file: one for one in logic.values() if one.outputs}
    missing = {file: one for file, one in wanted.items() if not (kept / file).exists()}
    if missing:
        (folder / "gates.lib").write_text(cells)
        (folder / "ports.txt").write_text(driver)
        for name in ("generic", "mapped"):
            (folder / name).mkdir()
        commands = ["read_lib gates.lib", "read_constr ports.txt"]
        for file, one in missing.items():
            (folder / "generic" / file).write_text(one.blif)
            commands += [f"read_blif generic/{file}; strash", _SCRIPT, f"write_blif mapped/{file}"]
        run_abc(folder, "map", commands)
        for file in missing:
            rewrite(kept / file, (folder / "mapped" / file).read_bytes())
    results = {file: (kept / file).read_text() for file in wanted}
    return {key: one.mapped(results.get(one.file, ""), library) for key, one in logic.items()}


def net(bit: int | str) -> int:
    return bit if isinstance(bit, int) else CONSTANT


class _Logic:
    """A module's combinational gates, between its flip-flops, ports, instances and memories."""

    def __init__(self, module: Module, inverts: bool) -> None:
        self.flip_flops: list[tuple[int, int, int]] = []
        self.fresh = itertools.count(max(map(net, _bits(module.gates)), default=1) + 1)
        gates: list[tuple[str, list[int | str], int]] = []
        used = [port["bits"] for port in module.gates["ports"].values()]
        for cell in module.gates["cells"].values():
            kind, pins = cell["type"], cell["connections"]
            if kind in _COVERS:
                gates.append((kind, [pins[pin][0] for pin in "ABS" if pin in pins], pins["Y"][0]))
            elif kind == FLIP_FLOP:
                (data,), (held,) = pins["D"], pins["Q"]
                output = next(self.fresh) if inverts else held
                gates += [("$_NOT_", [output], held)] if inverts else []
                self.flip_flops.append((net(data), output, held))
                used.append([data])
            elif kind == MEMORY or not kind.startswith("$"):
                used += pins.values()
            else:
                raise ToolFailure(
                    f"{module.name} has a {kind}, but only gates, memories and flip-flops on the "
                    "rising edge, with no asynchronous reset, can be mapped"
                )
        driven = {output for _, _, output in gates}
        read = dict.fromkeys(bit for _, inputs, _ in gates for bit in inputs)
        self.inputs = [bit for bit in read if isinstance(bit, int) and bit not in driven]
        self.outputs = [bit for bit in dict.fromkeys(itertools.chain(*used)) if bit in driven]
        serial = itertools.count()
        names: dict[int | str, str] = defaultdict(lambda: f"n{next(serial)}")
        names |= {"0": "zero", "1": "one", "x": "zero", "z": "zero"}
        names |= {bit: f"i{number}" for number, bit in enumerate(self.inputs)}
        names |= {bit: f"o{number}" for number, bit in enumerate(self.outputs)}
        lines = [".model logic", *(f".inputs {names[bit]}" for bit in self.inputs)]
        lines += [*(f".outputs {names[bit]}" for bit in self.outputs), ".names zero\n.names one\n1"]
        for kind, inputs, output in gates:
            lines.append(f".names {' '.join(names[b] for b in (*inputs, output))}\n{_COVERS[kind]}")
        self.blif = "\n".join([*lines, ".end\n"])
        self.file = f"{module.name}-{hashlib.sha256(self.blif.encode()).hexdigest()[:16]}.blif"

    def mapped(self, blif: str, library: Library) -> MappedModule:
        """Read ABC's result."""
        nets: dict[str, int] = defaultdict(self.fresh.__next__)
        nets |= {f"i{number}": bit for number, bit in enumerate(self.inputs)}
        nets |= {f"o{number}": bit for number, bit in enumerate(self.outputs)}
        cells = {gate.name: gate for gate in library.gates}
        gates, wires = [], []
        for kind, line in re.findall(r"^\.(gate|barbuf) (.*)", blif.replace("\\\n", ""), re.M):
            name, *words = line.split()
            if kind == "barbuf":
                wires.append((nets[words[0]], nets[name]))
                continue
            pins = {pin: nets[wire] for pin, wire in (word.split("=") for word in words)}
            if gate := cells.get(name):
                gates.append((name, [pins[pin.name] for pin in gate.inputs], pins[gate.output]))
            else:
                wires += [(output, CONSTANT) for output in pins.values()]
        return MappedModule(gates, self.flip_flops, wires, next(self.fresh))


def _bits(gates: Json) -> Iterator[int | str]:
    for port in gates["ports"].values():
        yield from port["bits"]
    for cell in gates["cells"].values():
        for bits in cell["connections"].values():
            yield from bits
