"""The options that choose the packing, for the commands that compile a model."""

import argparse


def add_packing_option(parser: argparse.ArgumentParser) -> None:
    """Both set `packing`, which is True without them."""
    add = parser.add_mutually_exclusive_group().add_argument
    add(
        "--packing",
        choices=("patent", "weights"),
        default=True,
        help="use only the equal-width code, or pack no activations",
    )
    add("--no-packing", dest="packing", action="store_false", help="store all data raw")
