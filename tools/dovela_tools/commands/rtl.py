"""Write one configuration's RTL, with its driver, as a self-contained folder."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--config", default="base", help="a name or a .toml file (default: base)")
    add("--prefix", default="", help="put this, such as npu_, before every module's name")
    add("--rtl", type=Path, help="a copy of rtl/ to export instead")
    add("-o", "--output", type=Path, metavar="FOLDER", help="default: build/rtl/[PREFIX]CONFIG")


def main(arguments: argparse.Namespace) -> int:
    from tabulate import tabulate

    from dovela.config import CONFIGS, load_config
    from dovela_tools.export import MEMORY_COLUMNS, MEMORY_LIST, Export
    from dovela_verif.paths import RTL

    config = load_config(arguments.config)
    export = Export(config, arguments.rtl or RTL, arguments.prefix)
    folder = arguments.output or Path("build", "rtl", arguments.prefix + config.name)
    kept = export.write(folder, [] if arguments.config in CONFIGS else [Path(arguments.config)])
    copies = sum(memory.copies for memory in export.memories)
    kib = sum(memory.bits for memory in export.memories) / 8 / 1024
    print(tabulate(export.memory_rows(), MEMORY_COLUMNS))
    print(f"\nThese {copies} memories hold {kib:.1f} KiB, and {MEMORY_LIST} lists them too.")
    if export.error:
        print(f"The list may be incomplete, because the RTL has an error: {export.error}")
    for name in kept:
        print(f"Kept your own {folder / name}.")
    print(
        f"Wrote {folder}: the top module is {export.top}, and {export.file_list} lists its files."
    )
    return 0
