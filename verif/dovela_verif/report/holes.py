"""Holes by name, in rows short enough to read."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from dovela_verif.report.points import Kind, Point

_BIT = re.compile(r"(.*?)(?:\[(\d+)\])?:[01]->([01])")
_RANGES = re.compile(
    r"(.*?)(?:\[(\d{1,4}(?:[:,]\d{1,4})*)\])?(?: (never (?:falls|rises|changes)))?"
)
_EDGES = {("0",): "never falls", ("1",): "never rises", ("0", "1"): "never changes"}
_WORDS = tuple(_EDGES.values())


@dataclass(frozen=True)
class Hole:
    """The missed points of one coverage item, or of one kind on one line."""

    kind: Kind
    where: str
    line: int
    source: str
    names: list[str]
    count: int

    @property
    def place(self) -> str:
        """The item, or `file:line`."""
        return f"{self.where}:{self.line}" if self.line else self.where

    @property
    def keys(self) -> list[str]:
        """Names that stay the same when lines move, to compare two reports by."""
        return [key_of(self.kind, self.where, self.source, name) for name in self.names]


def key_of(kind: Kind, where: str, source: str, name: str) -> str:
    """A hole's or a point's name without its line number."""
    return f"{' '.join(filter(None, (kind, where, source)))}: {name}"


def point_keys(hole: str) -> list[str]:
    """The keys of the single points in a hole's key, which may give ranges of bits."""
    return edges_of(hole) if hole.startswith("toggle ") and hole.endswith(_WORDS) else [hole]


def edges_of(bits_of_signal: str) -> list[str]:
    """`a[5:4] never rises` is `a[4]:0->1` and `a[5]:0->1`. A bare `a[5:4]` never changes."""
    found = _RANGES.fullmatch(bits_of_signal.replace("\n", " "))
    assert found, bits_of_signal
    signal, ranges, what = found.groups()
    spans = [[int(end) for end in span.split(":")] for span in (ranges or "").split(",") if span]
    bits = [f"[{bit}]" for span in spans for bit in range(min(span), max(span) + 1)] or [""]
    levels = next((levels for levels, words in _EDGES.items() if words == what), ("0", "1"))
    return [f"{signal}{bit}:{1 - int(level)}->{level}" for bit in bits for level in levels]


def holes(points: Iterable[Point]) -> list[Hole]:
    """The points that are neither hit nor waived, gathered by place."""
    return by_place(point for point in points if point.is_hole)


def by_place(missed: Iterable[Point]) -> list[Hole]:
    """Missed points, waived or not, gathered by place."""
    places: dict[tuple[Kind, str, int, str], list[str]] = {}
    for point in missed:
        place = (point.kind, point.where, point.line, point.source)
        places.setdefault(place, []).append(point.name)
    return [
        Hole(*place, _signals(names) if place[0] == "toggle" else names, len(names))
        for place, names in places.items()
    ]


def _signals(edges: list[str]) -> list[str]:
    """`a[4]:0->1` and `a[5]:0->1` become `a[5:4] never rises`."""
    missed: dict[tuple[str, int], set[str]] = {}
    for edge in edges:
        found = _BIT.fullmatch(edge)
        assert found, edge
        missed.setdefault((found[1], int(found[2] or -1)), set()).add(found[3])
    ranges: dict[tuple[str, str], list[list[int]]] = {}
    for (signal, bit), levels in sorted(missed.items()):
        spans = ranges.setdefault((signal, _EDGES[tuple(sorted(levels))]), [])
        if spans and spans[-1][0] == bit - 1:
            spans[-1][0] = bit
        else:
            spans.append([bit, bit])
    names = []
    for (signal, what), spans in ranges.items():
        bits = ",".join(f"{high}:{low}" if high > low else str(low) for high, low in spans[::-1])
        names.append(f"{signal}{'' if bits == '-1' else f'[{bits}]'} {what}")
    return names
