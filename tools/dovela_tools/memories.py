"""The memories in a design, found by elaborating its RTL."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from dovela_verif.formal.elaboration import Elaboration, instances_in, parameters_of

KINDS = {"ram": "1 read, 1 write"}
"""The modules that are memories, each with its ports."""


@dataclass(frozen=True)
class Memory:
    """One instance, or all those alike that a generate loop makes."""

    path: str
    """Below the top module, with `[*]` for each index of a loop."""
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
    shapes = Counter(map(_shape, _memories_in(elaboration.root)))
    return [Memory(*shape, copies) for shape, copies in shapes.items()]


def _memories_in(scope: Any) -> Iterator[Any]:
    for instance in instances_in(scope):
        if instance.definition.name in KINDS:
            yield instance
        else:
            yield from _memories_in(instance.body)


def _shape(instance: Any) -> tuple[str, str, int, int, int]:
    path = re.sub(r"\[\d+\]", "[*]", instance.hierarchicalPath.partition(".")[2])
    sizes = parameters_of(instance)
    return path, instance.definition.name, sizes["Depth"], sizes["Width"], sizes.get("Lanes", 1)
