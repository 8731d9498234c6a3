"""The design as generic gates. Hierarchy is kept, so a repeated module is synthesised once."""

import itertools
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dovela_verif.formal.yosys import read_command, run_yosys
from dovela_verif.sim import sources
from dovela_verif.sim.sources import Sources

FLIP_FLOP = "$_DFF_P_"
MEMORY = "$mem_v2"
MULTIPLIER_MODULE = "multiplier"

Json = dict[str, Any]


@dataclass(frozen=True)
class InferredMemory:
    """An array that Yosys takes for a memory. Outside `ram` it becomes flip-flops."""

    bits: int
    ports: int
    registered: bool


@dataclass(frozen=True)
class Module:
    """One module with one set of parameters. Its counts leave out the modules inside it."""

    name: str
    gates: Json
    """Ports, cells and nets, as Yosys writes them."""
    cells: Counter[str]
    multipliers: list[tuple[int, int]]
    """Operand widths, the wider first. A product with a constant needs none."""
    memories: list[InferredMemory]
    latches: int

    @property
    def memory_bits(self) -> int:
        """The bits that stay memory."""
        return sum(memory.bits for memory in self.memories) if self.name == "ram" else 0


@dataclass(frozen=True, eq=False)
class Instance:
    """One use of a module."""

    name: str
    module: Module
    parent: "Instance | None"
    children: dict[str, "Instance"]

    def lineage(self) -> list["Instance"]:
        """From the top down to this one."""
        return [*(self.parent.lineage() if self.parent else []), self]

    def walk(self) -> Iterator["Instance"]:
        """This one and all below it."""
        yield self
        for child in self.children.values():
            yield from child.walk()

    @property
    def path(self) -> str:
        """Its hierarchical name."""
        return ".".join(instance.name for instance in self.lineage())


def synthesise(hdl: Sources, top: str, parameters: Mapping[str, int], folder: Path) -> Instance:
    """Map everything but memories to two-input gates, multiplexers and plain flip-flops."""
    sources.write(hdl, folder)
    read = read_command(hdl, top, parameters)
    run_yosys(folder, "read", f"{read} --best-effort-hierarchy", "write_rtlil design.il")
    (folder / "design.il").write_text(_without_repeats((folder / "design.il").read_text()))
    run_yosys(
        folder,
        "synth",
        "read_rtlil design.il; proc; opt -nodffe -nosdff; check -assert; opt; wreduce; peepopt",
        "opt_clean; memory -nomap -norom; opt -full; wreduce; opt_clean; write_json words.json",
        "memory_map ram ram$* %u %n; opt; alumacc; techmap; opt -fast; dffunmap",
        "abc -script +strash;&get,-n;&st;&dch;&nf;&put",
        "opt_clean; write_json gates.json",
    )
    return load(top, folder)


def load(top: str, folder: Path) -> Instance:
    """The design that `synthesise` left in `folder`."""
    words, gates = (json.loads((folder / f"{n}.json").read_bytes()) for n in ("words", "gates"))
    modules = {
        name: _module(name, words["modules"][name], module)
        for name, module in gates["modules"].items()
    }
    return _instantiate(top, top, modules, None)


def write_verilog(folder: Path, path: Path) -> None:
    """Write out the gates that `synthesise` left in `folder`. Memories stay arrays."""
    tidy = "read_json gates.json; splitnets; opt_clean -purge"
    run_yosys(folder, "verilog", tidy, "write_verilog -noattr gates.v")
    path.parent.mkdir(parents=True, exist_ok=True)
    (folder / "gates.v").replace(path)


def _without_repeats(rtlil: str) -> str:
    """The front end makes a module for each instance. Keep one of those that are alike."""
    bodies = dict(re.findall(r"^module (\S+)\n(.*?)^end$", rtlil, re.MULTILINE | re.DOTALL))
    kept: dict[str, str] = {}
    same: dict[str, str] = {}

    def resolved(name: str) -> str:
        if name in bodies and name not in same:
            body = re.sub(r"(?<=\n  cell )\S+", lambda kind: resolved(kind[0]), bodies[name])
            bodies[name] = body
            serial: dict[str, int] = defaultdict(itertools.count().__next__)
            shape = re.sub(r"(?<=\$)\d+", lambda number: str(serial[number[0]]), body)
            same[name] = kept.setdefault(name.partition("$")[0] + shape, name)
        return same.get(name, name)

    for name in bodies:
        resolved(name)
    header = rtlil.partition("attribute")[0]
    return header + "".join(f"module {name}\n{bodies[name]}end\n" for name in kept.values())


def _module(name: str, words: Json, gates: Json) -> Module:
    multipliers, memories, latches = [], [], 0
    for cell in words["cells"].values():
        kind, pins, values = cell["type"], cell["connections"], cell["parameters"]
        if kind == "$mul" and all(any(isinstance(bit, int) for bit in pins[p]) for p in "AB"):
            narrow, wide = sorted(len(pins[port]) for port in "AB")
            multipliers.append((wide, narrow))
        elif kind == MEMORY:
            size, width, reads, writes = (
                int(values[key], 2) for key in ("SIZE", "WIDTH", "RD_PORTS", "WR_PORTS")
            )
            registered = "0" not in values["RD_CLK_ENABLE"]
            memories.append(InferredMemory(size * width, reads + writes, registered))
        elif kind.startswith("$") and "latch" in kind:
            latches += 1
    if name.partition("$")[0] == MULTIPLIER_MODULE:  # In Booth form it has no $mul.
        narrow, wide = sorted(len(words["ports"][port]["bits"]) for port in ("a_i", "b_i"))
        multipliers = [(wide, narrow)]
    kinds = Counter(cell["type"] for cell in gates["cells"].values())
    cells = Counter({kind: count for kind, count in kinds.items() if kind.startswith("$_")})
    multipliers.sort(reverse=True)
    return Module(name.partition("$")[0], gates, cells, multipliers, memories, latches)


def _instantiate(
    name: str, kind: str, modules: dict[str, Module], parent: Instance | None
) -> Instance:
    instance = Instance(name, modules[kind], parent, {})
    for child, cell in instance.module.gates["cells"].items():
        if cell["type"] in modules:
            instance.children[child] = _instantiate(child, cell["type"], modules, instance)
    return instance
