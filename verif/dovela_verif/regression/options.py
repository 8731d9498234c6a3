"""The command-line options that choose runs. Importing this module loads no simulator code."""

from __future__ import annotations

import argparse
import os
import secrets
from pathlib import Path
from typing import TYPE_CHECKING

from dovela.errors import Refusal

if TYPE_CHECKING:
    from dovela_verif.regression.selection import Selection

DEFAULT_ZOO = Path("../shared/zoo")
MOST_ITERATIONS = 10_000


def add_selection(parser: argparse.ArgumentParser) -> None:
    """Add the filters. Each takes patterns, separated by commas."""
    add = parser.add_argument
    add("--tier", choices=("smoke", "regress", "nightly"), default="regress")
    add("--bench", default="", help="benches to run, such as 'nnu,systolic'")
    add("--test", default="", help="sequences to run, such as 'random_*'")
    add("--target", default="", help="the benches' parameter sets to run on")
    add("--sim", default="", help="verilator or icarus (default: both)")
    add("--config", default="", help="chip configurations to run on, or your own .toml file")
    add("--seed", type=seed_number, help="default: a fresh one")
    add("--iterations", type=count_number, help="seeds for each test, counting up from --seed")
    add("--waves", action="store_true", help="record an FST file for each run")
    add("--shard", type=shard_pair, default=(1, 1), metavar="I/N", help="run part I of N")
    add("--zoo", type=Path, help=f"a folder of networks (default: {DEFAULT_ZOO})")
    add("--sequences", type=_folders, default=(), help="your own folders of sequences, as A:B")
    add("--benches", type=_folders, default=(), help="your own folders of benches, as A:B")
    add("--rtl", type=Path, help="a copy of rtl/ to test instead")


def selection_from(arguments: argparse.Namespace) -> Selection:
    """The selection that parsed options describe."""
    from dovela_verif.bench import Tier
    from dovela_verif.paths import RTL
    from dovela_verif.regression.selection import Selection

    for name in ("zoo", "rtl"):
        if (folder := getattr(arguments, name)) and not folder.is_dir():
            raise Refusal(f"{name.upper()}={folder} is not a folder")
    zoo = arguments.zoo or DEFAULT_ZOO
    same = ("bench", "test", "target", "sim", "iterations", "waves", "shard")
    own_config = arguments.config.endswith(".toml")
    return Selection(
        config="base" if own_config else arguments.config,
        config_file=Path(arguments.config).expanduser().resolve() if own_config else None,
        seed=secrets.randbelow(10**9) if arguments.seed is None else arguments.seed,
        tier=Tier[arguments.tier.upper()],
        zoo=zoo.resolve() if zoo.is_dir() else None,
        rtl=(arguments.rtl or RTL).resolve(),
        **{name: getattr(arguments, name) for name in (*same, "sequences", "benches")},
    )


def add_jobs(parser: argparse.ArgumentParser) -> None:
    """Add --jobs, which defaults to the cores that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    parser.add_argument(
        "--jobs", type=lambda text: _whole(text, 1, 1024), default=cores, help="default: all cores"
    )


def add_baseline(parser: argparse.ArgumentParser) -> None:
    """Add --baseline."""
    parser.add_argument("--baseline", type=Path, help="an earlier report.json to compare with")


def _whole(text: str, least: int, most: int) -> int:
    if not (text.isdecimal() and least <= int(text) <= most):
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from {least} to {most}")
    return int(text)


def seed_number(text: str) -> int:
    """A seed, as an option's type."""
    return _whole(text, 0, 2**62)


def count_number(text: str) -> int:
    """A count of at least one, as an option's type."""
    return _whole(text, 1, MOST_ITERATIONS)


def shard_pair(text: str) -> tuple[int, int]:
    """I/N, as an option's type."""
    index, slash, count = text.partition("/")
    if not slash:
        raise argparse.ArgumentTypeError(f"'{text}' is not of the form I/N, such as 1/4")
    total = _whole(count, 1, 10_000)
    return _whole(index, 1, total), total


def _folders(text: str) -> tuple[Path, ...]:
    return tuple(Path(part).expanduser().resolve() for part in text.split(os.pathsep) if part)
