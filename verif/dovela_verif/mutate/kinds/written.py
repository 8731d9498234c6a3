"""Faults that a user has written down: an expression of the RTL, and what stands in its place."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import msgspec
from pyslang.syntax import ExpressionSyntax

from dovela.errors import Refusal
from dovela_verif.mutate.faults import PlantedFault
from dovela_verif.mutate.kinds.source import ASSIGNMENTS, Source, span
from dovela_verif.records import read_toml


class _Fault(msgspec.Struct, forbid_unknown_fields=True):
    file: str
    right: str
    wrong: str
    line: int | None = None
    """Where `right` begins, if the file has it more than once."""


class _File(msgspec.Struct, forbid_unknown_fields=True):
    version: Literal[1]
    fault: list[_Fault]


def read_written(path: Path, source_of: Callable[[str], Source | None]) -> list[PlantedFault]:
    """Of the kind `written`, numbered from 1."""
    faults: list[PlantedFault] = []
    for number, each in enumerate(read_toml(path, _File).fault, 1):
        if not (source := source_of(each.file)):
            raise Refusal(f"{path}: fault {number}: the design has no file {each.file}")
        found = [
            source.fault(
                "written",
                node,
                f"{source.text(node)} becomes {each.wrong}",
                source.replacing(node, " ".join(each.wrong.split())),
                variant=number,
            )
            for node in source.nodes
            if _is_value(node) and source.text(node).split() == each.right.split()
        ]
        chosen = {fault.name: fault for fault in found if each.line in (None, fault.line)}
        if len(chosen) != 1:
            lines = ", ".join(str(fault.line) for fault in found) or "none"
            raise Refusal(
                f"{path}: fault {number}: `{each.right}` must be exactly one expression of "
                f"{each.file}, or of its `line`. Lines that have it: {lines}"
            )
        faults += chosen.values()
    return faults


def _is_value(node: Any) -> bool:
    """An expression that is neither an assignment nor its target."""
    if not isinstance(node, ExpressionSyntax) or node.kind in ASSIGNMENTS:
        return False
    holder: Any = node.parent
    return holder.kind not in ASSIGNMENTS or span(node) != span(holder.left)
