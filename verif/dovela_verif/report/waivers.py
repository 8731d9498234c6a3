"""Waivers: points that cannot be hit, each with its reason, in a bench's `waivers.toml`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from dovela_verif.records import read_toml
from dovela_verif.report.holes import edges_of
from dovela_verif.report.points import Kind, Point

FILE = "waivers.toml"


class Waiver(msgspec.Struct, forbid_unknown_fields=True):
    """One `[[waiver]]` table. In `where`, `point` and `signals`, only `*` is special."""

    kind: Kind
    where: str
    reason: Annotated[str, msgspec.Meta(pattern=r"\S")]
    source: str = ""
    """Text on the point's line. It follows the code through edits, as a line number would not."""
    point: str = "*"
    signals: list[str] = []
    """Toggles by their bits, as the list of holes gives them. Each must excuse something."""

    def __post_init__(self) -> None:
        if self.signals and (self.kind != "toggle" or self.point != "*"):
            raise ValueError("`signals` is for a waiver of toggles, and takes the place of `point`")

    def __str__(self) -> str:
        parts = (self.kind, self.where, self.source, self.point if self.point != "*" else "")
        return " ".join(filter(None, (*parts, "; ".join(self.signals))))

    def one_by_one(self) -> list["Waiver"]:
        """A waiver for each of its signals, or else itself."""
        return [msgspec.structs.replace(self, signals=[each]) for each in self.signals] or [self]

    def names(self) -> re.Pattern[str]:
        """Matches the names of the points that it is about."""
        return _pattern(*[edge for each in self.signals for edge in edges_of(each)] or [self.point])


class _File(msgspec.Struct, forbid_unknown_fields=True):
    version: Literal[1]
    waiver: list[Waiver] = []


@dataclass(frozen=True)
class Applied:
    """A waiver, with the points that it excused."""

    file: Path
    waiver: Waiver
    points: list[Point]
    stale: list[Waiver]
    """Its parts that excused nothing."""


def read_waivers(bench_folder: Path) -> list[Waiver]:
    """A bench's waivers. Most benches have none."""
    path = bench_folder / FILE
    return read_toml(path, _File).waiver if path.exists() else []


def apply_waivers(bench_folders: Mapping[str, Path], points: Sequence[Point]) -> list[Applied]:
    """Give each missed point the reason of the first waiver that names it.

    A bench answers for its own bins, and for the code that its own runs measured.
    """
    applied = []
    for bench, folder in bench_folders.items():
        missed = [point for point in points if not point.hits and bench in point.benches]
        for waiver in read_waivers(folder):
            parts = [(part, _excuse(part, missed)) for part in waiver.one_by_one()]
            excused = [point for _, some in parts for point in some]
            stale = [part for part, some in parts if not some]
            applied.append(Applied(folder / FILE, waiver, excused, stale))
    return applied


def _excuse(waiver: Waiver, missed: Sequence[Point]) -> list[Point]:
    where, names = _pattern(waiver.where), waiver.names()
    source = "".join(waiver.source.split())
    excused = [
        point
        for point in missed
        if point.kind == waiver.kind
        and point.is_hole
        and where.fullmatch(point.where)
        and names.fullmatch(point.name)
        and source in "".join(point.source.split())
    ]
    for point in excused:
        point.waiver = waiver.reason
    return excused


def _pattern(*texts: str) -> re.Pattern[str]:
    return re.compile("|".join(".*".join(map(re.escape, text.split("*"))) for text in texts))
