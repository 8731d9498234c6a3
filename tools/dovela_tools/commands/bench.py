"""Measure cycles, footprints and speeds, and write them as Markdown tables."""

import argparse
import importlib
from pathlib import Path

from dovela_tools.synth.cells.technology import add_technology, chosen_technology
from dovela_verif.regression.options import DEFAULT_ZOO

PARTS = ("cycles", "models", "shapes", "packing", "software", "simulators", "sweep", "area")
CHARTED = ("cycles", "area")
DEFAULT_OUT = Path("build/bench")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--part",
        action="append",
        choices=PARTS,
        help="may be repeated (default: all, with area only if there is a --liberty)",
    )
    add(
        "--model",
        action="append",
        type=Path,
        default=[],
        help="measure this model beside the Ethos-U85, in place of the usual ones; may be repeated",
    )
    add("--config", default="base", help="a name or a TOML file (default: %(default)s)")
    add("--zoo", type=Path, default=DEFAULT_ZOO, help="the networks (default: %(default)s)")
    add("--out", type=Path, default=DEFAULT_OUT, help="default: %(default)s")
    add_technology(parser)
    add(
        "--compare",
        nargs="+",
        metavar="CONFIG",
        help="the configurations of the part area (default: all the named ones)",
    )
    add("--build", type=Path, default=Path("build"), help="for synthesis (default: %(default)s)")


def main(arguments: argparse.Namespace) -> int:
    from dovela.config import CONFIGS, load_config
    from dovela.errors import Refusal
    from dovela.files import check_replaceable, is_protected, replacing
    from dovela_tools.benchmark.runs import Runs
    from dovela_verif.regression.receipts import set_aside

    zoo = arguments.zoo if arguments.zoo.is_dir() else None
    technology = chosen_technology(arguments)
    usual = [part for part in PARTS if technology or part != "area"]
    parts = arguments.part or (["models"] if arguments.model else usual)
    if not technology and ("area" in parts or arguments.compare):
        raise Refusal("the part area needs a cell library: give --liberty, or LIBERTY= to make")
    if technology and "area" not in parts:
        raise Refusal("only the part area uses a cell library: add --part area, or leave it out")
    config = load_config(arguments.config)
    compared = [load_config(name) for name in arguments.compare or CONFIGS]
    names = [each.name for each in compared]
    if twice := [name for name in names if names.count(name) > 1]:
        raise Refusal(
            f"--compare has two configurations named {twice[0]}: give each file a name of its own"
        )
    runs = Runs(config, zoo, arguments.out, arguments.model, technology, compared, arguments.build)
    if not zoo and not arguments.model:
        print(f"There is no zoo in {arguments.zoo}, so the digits network stands in.\n")
    arguments.out.mkdir(parents=True, exist_ok=True)
    outputs = [arguments.out / f"{part}.md" for part in parts]
    outputs += [arguments.out / f"{part}.svg" for part in parts if part in CHARTED]
    if arguments.out == DEFAULT_OUT:  # Dovela's own folder, where it makes room as for a report
        set_aside(arguments.out, list(filter(is_protected, outputs)))
    for path in outputs:
        check_replaceable(path)
    for part in parts:
        tables = []
        for table in importlib.import_module(f"dovela_tools.benchmark.{part}").tables(runs):
            print(table, flush=True)
            tables.append(str(table))
        with replacing(arguments.out / f"{part}.md") as draft:
            draft.write_text("\n".join(tables))
    return 0
