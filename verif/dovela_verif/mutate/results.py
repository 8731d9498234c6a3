"""What `make mutate` leaves in the build folder, for the report to show."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import Literal

import msgspec

MUTATION = "mutation.json"

Counts = dict[str, int]
Figures = dict[str, int | dict[str, Counts]]
"""`mutation` in `report.json`: the counts of all mutants, and `by_kind` those of each kind."""


def kind_in(name: str) -> str:
    """The kind in a mutant's name, which is `file:line:column:kind` and maybe `.variant`."""
    return name.rpartition(":")[2].partition(".")[0]


class MutantResult(msgspec.Struct, kw_only=True):
    """One planted fault and what became of it."""

    name: str
    file: str
    line: int
    source: str
    change: str
    status: Literal["killed", "equivalent", "argued", "survived", "unbuilt"]
    detail: str = ""
    """The test that killed it, or why it is equivalent, survived or was not built."""
    seconds: float = 0.0
    timing_only: bool = False
    """It was killed, but only because cycles differed from the recorded ones."""

    @property
    def block(self) -> str:
        """Its file's folder."""
        return Path(self.file).parent.name

    @property
    def has_escaped(self) -> bool:
        """Whether it counts against the score."""
        return self.status in ("survived", "unbuilt")

    @property
    def kind(self) -> str:
        """Such as `narrow` or `operator`."""
        return kind_in(self.name)


class Mutation(msgspec.Struct, kw_only=True):
    """The mutants of one sample that have been decided so far."""

    version: Literal[1] = 1
    rtl: str
    seed: int
    planned: int
    mutants: list[MutantResult]

    def counts(self) -> Counts:
        """Of all its mutants."""
        return count(self.mutants)

    def by_kind(self) -> dict[str, Counts]:
        """The counts of each kind that was drawn."""
        kinds = sorted({mutant.kind for mutant in self.mutants})
        return {kind: count([one for one in self.mutants if one.kind == kind]) for kind in kinds}

    def figures(self) -> Figures:
        """For `report.json`."""
        return {**self.counts(), "by_kind": self.by_kind()}

    @property
    def escaped(self) -> list[MutantResult]:
        """Those that count against the score."""
        return [mutant for mutant in self.mutants if mutant.has_escaped]


def count(mutants: Collection[MutantResult]) -> Counts:
    """`timing_only` is a part of `killed`, and `argued` a part of `equivalent`."""
    statuses = Counter(mutant.status for mutant in mutants)
    return {
        "killed": statuses["killed"],
        "timing_only": sum(mutant.timing_only for mutant in mutants),
        "equivalent": statuses["equivalent"] + statuses["argued"],
        "argued": statuses["argued"],
        "total": len(mutants),
    }
