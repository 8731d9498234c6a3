"""From generic gates to each block's area and critical path, both taken from one netlist."""

from collections.abc import Callable
from pathlib import Path

import msgspec
import numpy as np

from dovela_tools.synth.cells.abc import liberty_text
from dovela_tools.synth.cells.boundaries import boundaries
from dovela_tools.synth.cells.flat import CELL, INSTANCE, FlatNetlist, flatten
from dovela_tools.synth.cells.mapping import map_modules
from dovela_tools.synth.cells.report import CellFigures, paths
from dovela_tools.synth.cells.tables import Floats
from dovela_tools.synth.cells.technology import Technology
from dovela_tools.synth.cells.timing import arrival_times, path_to
from dovela_tools.synth.design import Design
from dovela_tools.synth.figures import TOTAL
from dovela_tools.synth.netlist import Instance


def map_design(
    design: Design,
    technology: Technology,
    row_of: Callable[[Instance], str],
    top: Instance | None = None,
) -> dict[str, CellFigures]:
    """Figures by row, largest first, then TOTAL. An unchanged design is not mapped again.

    `top` is the design's generic gates, if the caller has them already.
    """
    library = technology.library
    ends = boundaries(library, technology.access, technology.set_up)
    cells = (liberty_text([*library.gates, *ends]), library.flip_flop.inverts)
    code = [path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))]
    with design.folder("cells", cells, code, row_of.__name__) as folder:
        if not (result := folder / "figures.json").exists():
            if not top:
                with design.synthesised() as synthesised:
                    top = synthesised
            modules = {id(i.module): i.module for i in top.walk()}
            mapped = map_modules(modules.values(), library, folder)
            netlist = flatten(top, mapped, library, ends)
            rows = _add_up(netlist, arrival_times(netlist, folder), row_of)
            (folder / "paths.txt").write_text(paths(rows))
            result.write_bytes(msgspec.json.encode(rows))
        return msgspec.json.decode(result.read_bytes(), type=dict[str, CellFigures])


def _add_up(
    netlist: FlatNetlist, times: Floats, row_of: Callable[[Instance], str]
) -> dict[str, CellFigures]:
    """A buffer counts in the row that drives it, and a path in the row where it ends."""
    cells, owners = netlist.gates[:, CELL], netlist.gates[:, INSTANCE]
    areas = np.array([cell.area for cell in netlist.cells])[cells]
    is_end = np.isin(cells, netlist.ends)

    def figures(chosen: list[bool]) -> CellFigures:
        instances = [i for i, wanted in zip(netlist.instances, chosen, strict=True) if wanted]
        own = np.array(chosen)[owners]
        ends = np.flatnonzero(own & is_end)
        single = [i for i in instances if i.parent and i.parent.module.name == "single_port_ram"]
        bits, single_bits = (sum(i.module.memory_bits for i in of) for of in (instances, single))
        return CellFigures(
            sum(instance.module.cells.total() for instance in instances),
            float(areas[own].sum()),
            (single_bits, bits - single_bits),
            path_to(ends[times[ends].argmax()], netlist, times) if len(ends) else [],
        )

    names = [row_of(instance) for instance in netlist.instances]
    rows = {row: figures([name == row for name in names]) for row in dict.fromkeys(names)}
    largest_first = sorted(rows.items(), key=lambda row: -row[1].logic_area)
    return dict(largest_first) | {TOTAL: figures([True] * len(names))}
