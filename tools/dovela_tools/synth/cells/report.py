"""Area and critical paths in a library's cells, as text, with what they assume and leave out."""

import textwrap
from dataclasses import dataclass

from dovela_tools.synth.cells.technology import Technology
from dovela_tools.synth.cells.timing import Step
from dovela_tools.synth.figures import TOTAL


@dataclass(frozen=True)
class CellFigures:
    """One row of the table."""

    generic_cells: int
    logic_area: float
    memory_bits: tuple[int, int]
    """In memories with one port, and with two."""
    path: list[Step]

    @property
    def picoseconds(self) -> float:
        return self.path[-1].picoseconds if self.path else 0

    @property
    def megahertz(self) -> float:
        return 1e6 / self.picoseconds

    def memory_area(self, technology: Technology) -> float:
        """0 where the areas of its bits are not known."""
        areas = technology.bit_areas or (0, 0)
        return sum(bits * area for bits, area in zip(self.memory_bits, areas, strict=True))


def table(rows: dict[str, CellFigures], technology: Technology) -> str:
    """The figures, their assumptions, and the ends of the critical path."""
    headings = (
        "logic um2",
        "1-port bits",
        "2-port bits",
        "memory um2",
        "all um2",
        "path ps",
        "MHz",
    )
    lines = [f"{'':22}{''.join(f'{heading:>12}' for heading in headings)}"]
    for name, row in rows.items():
        memory = row.memory_area(technology)
        known = technology.bit_areas or not any(row.memory_bits)
        areas = (memory, row.logic_area + memory) if known else (None, None)
        times = (row.picoseconds, row.megahertz) if row.picoseconds else (None, None)
        numbers = (row.logic_area, *row.memory_bits, *areas, *times)
        lines.append(
            f"{name:22}" + "".join(f"{'-' if n is None else f'{n:,.0f}':>12}" for n in numbers)
        )
    lines += textwrap.wrap(assumptions(technology), 100, break_on_hyphens=False)
    if rows[TOTAL].path:
        lines.append("The critical path runs through:")
        lines += (f"  {name}" for name in dict.fromkeys(s.net for s in rows[TOTAL].path if s.net))
    return "\n".join(lines)


def assumptions(technology: Technology) -> str:
    """What a reader must know to trust the figures."""
    library, areas = technology.library, technology.bit_areas
    bits = (
        f"A bit of memory is taken as {areas[0]:g} um2 with one port and {areas[1]:g} um2 with two"
        if areas
        else "The memories' area is left out: give --bit-area to have it"
    )
    return (
        f"The library has {len(library.gates)} usable gates, and the flip-flop is "
        f"{library.flip_flop.name}. Paths include clock-to-output, set-up and buffers, but no "
        f"wires, clock tree or skew. A memory is taken to have {technology.access:g} ps of access "
        f"time and {technology.set_up:g} ps of set-up (--memory-times). {bits}."
    )


def paths(rows: dict[str, CellFigures]) -> str:
    """The critical path of every row, gate by gate, slowest first."""
    lines = []
    for name, row in sorted(rows.items(), key=lambda row: -row[1].picoseconds):
        lines.append(f"{name}: {row.picoseconds:.0f} ps")
        lines += (f"{s.picoseconds:10.1f}  {s.cell:28}{s.net}".rstrip() for s in row.path)
    return "\n".join([*lines, ""])
