"""Synthesise with Yosys: cells, multipliers, memory bits and logic depth for each block.

Fails on a latch or a broken limit. `base` is compared with `small`, so it synthesises both. With
--liberty, it also gives each block's area and critical path in that library's cells.
"""

import argparse

from dovela_tools.synth.cells.technology import add_technology, chosen_technology
from dovela_tools.synth.design import CHIP, Design, add_design, chosen_parameters


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_design(parser, "base")
    parser.add_argument("--modules", action="store_true", help="a row a module, not a block")
    add_technology(parser)


def main(arguments: argparse.Namespace) -> int:
    from dovela.config import CONFIGS, load_config
    from dovela_tools.synth import figures, limits
    from dovela_tools.synth.cells import flow, report
    from dovela_tools.synth.depth import CombinationalLoop
    from dovela_verif.formal.yosys import ToolFailure
    from dovela_verif.regression.console import show
    from dovela_verif.sim.sources import gather

    chosen, whole = load_config(arguments.config), arguments.top == CHIP
    technology = chosen_technology(arguments)
    configs = [CONFIGS["small"], chosen] if whole and chosen == CONFIGS["base"] else [chosen]
    row_of = figures.module_of if arguments.modules or not whole else figures.block_of
    problems: list[str] = []
    depths = []
    try:
        for config in configs:
            hdl = gather(arguments.top, config, rtl=arguments.rtl)
            parameters = chosen_parameters(arguments, hdl)
            design = Design(arguments.top, config, hdl, parameters, arguments.build)
            folder = design.path("synth")
            show(f"{design.top}, configuration {config.name}, in {folder}")
            with design.synthesised() as top:
                rows = figures.add_up(top, row_of)
                (folder / "paths.txt").write_text(figures.paths(rows))
            show(f"{figures.table(rows)}\n")
            depths.append(rows[figures.TOTAL].path.depth)
            problems += limits.module_problems(top)
            problems += limits.chip_problems(top, config) if whole else []
        if technology and not any(i.module.latches for i in top.walk()):
            show(f"In the library's cells, in {design.path('cells')}")
            mapped = flow.map_design(design, technology, row_of, top)
            show(f"{report.table(mapped, technology)}\n")
    except (ToolFailure, CombinationalLoop) as failure:
        show(f"FAILED: {failure}")
        return 1
    if len(depths) == 2:
        print(f"The logic depth of base is {depths[1] / depths[0]:.2f} times that of small.")
        problems += limits.depth_problems(*depths)
    for problem in dict.fromkeys(problems):
        print(f"FAILED: {problem}")
    if not problems:
        print("No latches, and within the limits.")
    return 1 if problems else 0
