"""Logic depth: the most gates between two registers, memories or pins, across the hierarchy."""

from collections.abc import Iterator
from dataclasses import dataclass

from dovela_tools.synth.netlist import MEMORY, Instance, Json

Net = tuple[Instance, int]

_CLOCKED = ("$_DFF", "$_DLATCH", MEMORY)


class CombinationalLoop(Exception):
    """A net depends on itself within one clock."""


@dataclass(frozen=True)
class LongestPath:
    """The deepest logic that ends in one instance."""

    depth: int
    nets: list[str]
    """The named nets along it, from its start."""


class Depths:
    """The depth of every net, found on demand."""

    def __init__(self) -> None:
        self._depths: dict[Net, int] = {}
        self._drivers: dict[int, dict[int, tuple[str, str, int]]] = {}

    def ending_in(self, instance: Instance) -> tuple[int, Net | None]:
        """The greatest depth at this instance's own registers and memories, and its net."""
        gates = instance.module.gates
        clocked = [cell for cell in gates["cells"].values() if cell["type"].startswith(_CLOCKED)]
        bits = [bit for cell in clocked for bit in _inputs(cell)]
        if instance.parent is None:
            bits += [bit for port in gates["ports"].values() for bit in port["bits"]]
        nets = [(instance, bit) for bit in bits if isinstance(bit, int)]
        deepest = max(nets, key=self._depth, default=None)
        return self._depth(deepest) if deepest else 0, deepest

    def path_to(self, end: Net) -> LongestPath:
        """Walk back from a net along its deepest inputs."""
        nets = [end]
        while before := self._fan_in(nets[-1])[1]:
            nets.append(max(before, key=self._depth))
        instance, bit = end
        for cell in instance.module.gates["cells"].values():
            if cell["connections"].get("D") == [bit]:
                nets.insert(0, (instance, cell["connections"]["Q"][0]))
                break
        names = dict.fromkeys(filter(None, map(net_name, reversed(nets))))
        return LongestPath(self._depth(end), list(names))

    def _depth(self, net: Net) -> int:
        depths, stack, entered = self._depths, [net], set()
        while stack:
            top = stack[-1]
            if top in depths:
                stack.pop()
                continue
            gates, before = self._fan_in(top)
            if unknown := [other for other in before if other not in depths]:
                if top in entered:
                    raise CombinationalLoop(f"a combinational loop runs through {top[0].path}")
                entered.add(top)
                stack += unknown
            else:
                depths[top] = gates + max((depths[other] for other in before), default=0)
        return depths[net]

    def _fan_in(self, net: Net) -> tuple[int, list[Net]]:
        """The gates that drive a net, one or none, and the nets that they read."""
        instance, bit = net
        gates = instance.module.gates
        if id(gates) not in self._drivers:
            self._drivers[id(gates)] = dict(_drivers(gates))
        name, port, index = self._drivers[id(gates)].get(bit, ("", "", 0))
        if name in instance.children:
            other = instance.children[name]
            source = other.module.gates["ports"][port]["bits"][index]
        elif name:
            return 1, [(instance, b) for b in _inputs(gates["cells"][name]) if isinstance(b, int)]
        elif port and instance.parent:
            other = instance.parent
            source = other.module.gates["cells"][instance.name]["connections"][port][index]
        else:
            return 0, []
        return 0, [(other, source)] if isinstance(source, int) else []


def _drivers(gates: Json) -> Iterator[tuple[int, tuple[str, str, int]]]:
    """For each bit: the cell (or "" for the module's own input), port and index that drive it."""
    for port, description in gates["ports"].items():
        if description["direction"] == "input":
            yield from ((bit, ("", port, i)) for i, bit in enumerate(description["bits"]))
    for name, cell in gates["cells"].items():
        if not cell["type"].startswith(_CLOCKED):
            for port, bits in cell["connections"].items():
                if cell["port_directions"][port] == "output":
                    yield from ((bit, (name, port, i)) for i, bit in enumerate(bits))


def _inputs(cell: Json) -> Iterator[int | str]:
    for port, bits in cell["connections"].items():
        if cell["port_directions"][port] == "input":
            yield from bits


def net_name(net: Net) -> str:
    """Its hierarchical name in the RTL, or "" if it has none."""
    instance, bit = net
    for name, wire in instance.module.gates["netnames"].items():
        if not wire["hide_name"] and bit in wire["bits"]:
            return f"{instance.path}.{name}"
    return ""
