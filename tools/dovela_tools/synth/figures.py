"""Area and depth, added up by block."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from dovela_tools.synth.depth import Depths, LongestPath
from dovela_tools.synth.netlist import FLIP_FLOP, Instance

BLOCKS = {
    "matrix_unit": "systolic array",
    "nnu": "NNU",
    "packer": "Boveda encoder",
    "unpacker": "Boveda decoders",
    "row_buffer": "row buffer",
    "unified_buffer": "unified buffer",
}
"""By outermost module. What lies in none of them is REST."""
REST = "control and buses"
CODEC = (BLOCKS["packer"], BLOCKS["unpacker"])
TOTAL = "total"

# Static CMOS. Any gate not named here has two inputs and an inverter.
_TRANSISTORS = {"$_NOT_": 2, "$_NAND_": 4, "$_NOR_": 4, "$_XOR_": 12, "$_XNOR_": 12, "$_MUX_": 12}
_TRANSISTORS |= {FLIP_FLOP: 16}
_OTHER_GATE = 6
_MEMORY_BIT = 6


@dataclass
class SynthesisFigures:
    """One row of the table."""

    cells: int = 0
    flip_flops: int = 0
    multipliers: Counter[str] = field(default_factory=Counter)
    memory_bits: int = 0
    logic_transistors: int = 0
    path: LongestPath = LongestPath(0, [])

    @property
    def transistors(self) -> int:
        """The estimate of area: gates, flip-flops and memory bits."""
        return self.logic_transistors + _MEMORY_BIT * self.memory_bits

    def add(self, instance: Instance) -> None:
        """Count an instance's own cells."""
        module = instance.module
        self.cells += module.cells.total()
        self.flip_flops += module.cells[FLIP_FLOP]
        self.multipliers.update(f"{a}x{b}" for a, b in module.multipliers)
        self.memory_bits += module.memory_bits
        self.logic_transistors += sum(
            count * _TRANSISTORS.get(kind, _OTHER_GATE) for kind, count in module.cells.items()
        )


def block_of(instance: Instance) -> str:
    """The row of the usual table."""
    names = (outer.module.name for outer in instance.lineage())
    return next((BLOCKS[name] for name in names if name in BLOCKS), REST)


def module_of(instance: Instance) -> str:
    """The row of the table by module."""
    return instance.module.name


def add_up(top: Instance, row_of: Callable[[Instance], str]) -> dict[str, SynthesisFigures]:
    """Figures by row, largest first, then TOTAL. A path counts in the row where it ends."""
    rows: dict[str, SynthesisFigures] = {}
    total, depths = SynthesisFigures(), Depths()
    for instance in top.walk():
        depth, end = depths.ending_in(instance)
        for figures in (rows.setdefault(row_of(instance), SynthesisFigures()), total):
            figures.add(instance)
            if end and depth > figures.path.depth:
                figures.path = depths.path_to(end)
    return dict(sorted(rows.items(), key=lambda row: -row[1].transistors)) | {TOTAL: total}


def table(rows: dict[str, SynthesisFigures]) -> str:
    """The figures as text, with the codec's share and the longest path."""
    total = rows[TOTAL]
    headings = ("cells", "flip-flops", "memory bits", "area", "depth")
    lines = [f"{'':22}{''.join(f'{heading:>12}' for heading in headings)}  multipliers"]
    for name, row in rows.items():
        shapes = ", ".join(f"{n} of {shape}" for shape, n in sorted(row.multipliers.items()))
        lines.append(
            f"{name:22}{row.cells:12,}{row.flip_flops:12,}{row.memory_bits:12,}"
            f"{row.transistors / (total.transistors or 1):12.1%}{row.path.depth:12}  {shapes}"
        )
    if codec := [rows[name] for name in CODEC if name in rows]:
        area = sum(row.transistors for row in codec) / total.transistors
        logic = sum(row.logic_transistors for row in codec) / total.logic_transistors
        lines.append(f"The codec is {area:.1%} of the area, and {logic:.1%} without memories.")
    lines.append(f"Memory is {total.memory_bits / 8192:.1f} KiB. The longest path runs through:")
    return "\n".join(line.rstrip() for line in lines + [f"  {net}" for net in total.path.nets])


def paths(rows: dict[str, SynthesisFigures]) -> str:
    """The longest path of every row, deepest first."""
    deepest = sorted(rows.items(), key=lambda row: -row[1].path.depth)
    return "".join(
        "\n  ".join([f"{name}: {row.path.depth} gates", *row.path.nets]) + "\n"
        for name, row in deepest
    )
