"""The memories in a design, found by elaborating its RTL."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from dovela.errors import Refusal
from dovela_verif.formal.elaboration import Elaboration, instances_in, parameters_of

KINDS = {"ram": "1R1W", "single_port_ram": "1RW", "register_file": "1R1W flip-flops"}
"""The modules that are memories, each with its ports. Those inside one do not count again."""

_INDEX = re.compile(r"(?<=\[)\d+(?=])")


@dataclass(frozen=True)
class Memory:
    """One instance, or all those alike that a generate loop makes."""

    path: str
    """Below the top module, with a range such as `[0:15]` for a loop's index."""
    module: str
    depth: int
    width: int
    lanes: int
    """The equal parts of a word, each with a write enable of its own."""
    copies: int

    @property
    def bits(self) -> int:
        """Of all the copies."""
        return self.copies * self.depth * self.width


def find_memories(
    hdl: Mapping[str, bytes], top: str, overrides: Mapping[str, int] | None = None
) -> list[Memory]:
    """In the order of the RTL."""
    elaboration = Elaboration(hdl, top, overrides or {})
    alike: dict[tuple[str, str, int, int, int], list[list[str]]] = defaultdict(list)
    for instance in _memories_in(elaboration.root):
        path = instance.hierarchicalPath.partition(".")[2] or top
        key = _INDEX.sub("{}", path), instance.definition.name, *_sizes(instance)
        alike[key].append(_INDEX.findall(path))
    return [
        Memory(
            pattern.format(*map(_span, zip(*indices, strict=True))),
            module,
            depth,
            width,
            lanes,
            len(indices),
        )
        for (pattern, module, depth, width, lanes), indices in alike.items()
    ]


def _memories_in(scope: Any) -> Iterator[Any]:
    for instance in instances_in(scope):
        if instance.definition.name in KINDS:
            yield instance
        else:
            yield from _memories_in(instance.body)


def _sizes(instance: Any) -> tuple[int, int, int]:
    match {"Lanes": 1} | parameters_of(instance):
        case {"Depth": int(depth), "Width": int(width), "Lanes": int(lanes)}:
            return depth, width, lanes
    raise Refusal(f"the RTL gives the memory {instance.hierarchicalPath} no Depth or no Width")


def _span(indices: tuple[str, ...]) -> str:
    first, *others = values = sorted(set(map(int, indices)))
    if others and others[-1] - first == len(others):
        return f"{first}:{others[-1]}"
    return ",".join(map(str, values))
