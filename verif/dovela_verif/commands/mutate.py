"""Plant faults in the RTL, and count those that the benches catch.

Without --seed it carries on with the last sample, if nothing has changed since that was drawn.
"""

import argparse
import math
from pathlib import Path

from dovela.errors import Refusal
from dovela_verif.paths import RTL
from dovela_verif.regression import options

SAMPLE = 500


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--seed", type=options.seed_number, help="decides the sample and the tests' stimulus")
    add("--count", type=options.count_number, default=SAMPLE, help=f"default: {SAMPLE}")
    add("--only", default="*", help="files or mutants to draw from, as 'rtl/nnu/*,ram:34:*'")
    add("--bench", default="", help="benches to run (default: all)")
    add(
        "--budget",
        type=options.count_number,
        default=math.inf,
        metavar="SECONDS",
        help="count a mutant as a survivor after this much testing (default: after all tests)",
    )
    add("--shard", type=options.shard_pair, default=(1, 1), metavar="I/N", help="run part I of N")
    add("--rtl", type=Path, default=RTL, help="a copy of rtl/ to mutate instead")
    add("--build", type=Path, default=Path("build"), help="default: build")
    options.add_jobs(parser)


def main(arguments: argparse.Namespace) -> int:
    from dovela_verif.mutate.sample import Request, run_sample

    if arguments.shard[1] > 1 and arguments.seed is None:
        raise Refusal("SHARD needs SEED, so that all shards draw the same sample")
    request = Request(
        arguments.count, arguments.only, arguments.bench, arguments.budget, arguments.rtl.resolve()
    )
    build = arguments.build.resolve()
    return 0 if run_sample(request, arguments.seed, arguments.shard, build, arguments.jobs) else 1
