"""What a fault is, and how any number of them go into one copy of a source file.

A fault is text put before and after pieces of the source, which stay as they are. So faults nest,
one build holds any number of them, and no line moves.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

SWITCH = "@on@"
"""Stands, in an edit's text, for the one-bit expression that turns the fault on."""


@dataclass(frozen=True)
class Edit:
    """The text around one piece of the source."""

    start: int
    end: int
    before: str
    after: str
    probe: tuple[str, ...] = ("1'b1",)
    """A condition that holds whenever the edit would change a value, and maybe that value."""


@dataclass(frozen=True)
class PlantedFault:
    """One change to the RTL."""

    file: str
    module: str
    line: int
    column: int
    kind: str
    source: str
    change: str
    edits: tuple[Edit, ...]
    variant: str = ""
    """Tells apart the faults of one kind at one site, most often by a bit's number."""
    configuration: str = ""
    """The only configuration that has the fault, if not all do."""

    @property
    def site(self) -> str:
        """Its place and its kind."""
        where = f"configuration.{self.configuration}." if self.configuration else ""
        return f"{Path(self.file).stem}:{self.line}:{self.column}:{where}{self.kind}"

    @property
    def name(self) -> str:
        """Unique in the design."""
        return f"{self.site}.{self.variant}".removesuffix(".")

    def overlaps(self, other: "PlantedFault") -> bool:
        """Whether they edit the same text, so that one would hide the other if both were on."""
        return self.file == other.file and any(
            a.start < b.end and b.start < a.end for a in self.edits for b in other.edits
        )


def plant(
    text: bytes, faults: Iterable[PlantedFault], switch: Callable[[PlantedFault, Edit], str]
) -> bytes:
    """The source with these faults in it, each behind its switch."""
    insertions = []
    edits = [(edit, switch(fault, edit)) for fault in faults for edit in fault.edits]
    for order, (edit, on) in enumerate(edits):
        size = edit.end - edit.start
        insertions.append(((edit.start, 1, -size, -order), edit.before.replace(SWITCH, on)))
        insertions.append(((edit.end, 0, size, order), edit.after))
    for (offset, *_), insertion in sorted(insertions, reverse=True):
        text = text[:offset] + insertion.encode() + text[offset:]
    return text
