"""Plant faults in the RTL, and count those that the benches catch.

Without --seed it carries on with the last sample, if nothing has changed since that was drawn.
"""

import argparse
import math
from pathlib import Path

from dovela.errors import Refusal
from dovela_verif import report
from dovela_verif.mutate.results import MUTATION, Counts, MutantResult, Mutation, count
from dovela_verif.mutate.sample import SampleRequest, run_sample
from dovela_verif.regression import options, receipts
from dovela_verif.regression.console import show
from dovela_verif.regression.selection import select
from dovela_verif.report.gate import highest_goals
from dovela_verif.report.points import percent
from dovela_verif.sim import processes

SAMPLE = 600


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--seed", type=options.seed_number, help="decides the sample and the tests' stimulus")
    add("--count", type=options.count_number, help=f"default: {SAMPLE}, or none with --faults")
    add("--faults", type=Path, metavar="FILE", help="also try the faults in this TOML file")
    add("--only", default="*", help="files or mutants to draw from, as 'rtl/nnu/*,*:carry*'")
    add("--bench", default="", help="benches to run (default: all)")
    add(
        "--budget",
        type=options.count_number,
        default=math.inf,
        metavar="SECONDS",
        help="count a mutant as a survivor after this much testing (default: after all tests)",
    )
    add("--shard", type=options.shard_pair, default=(1, 1), metavar="I/N", help="run part I of N")
    options.add_benches(parser)
    options.add_rtl(parser)
    add("--build", type=Path, default=Path("build"), help="default: build")
    options.add_jobs(parser)


def main(arguments: argparse.Namespace) -> int:
    if arguments.shard[1] > 1 and arguments.seed is None:
        raise Refusal("SHARD needs SEED, so that all shards draw the same sample")
    request = SampleRequest(
        arguments.count or (0 if arguments.faults else SAMPLE),
        arguments.only,
        arguments.bench,
        arguments.budget,
        arguments.rtl,
        arguments.benches,
        arguments.faults,
    )
    plan = select(request.selection(0))
    goals = highest_goals(plan.test_plans, plan.own)
    build = arguments.build.resolve()
    try:
        with receipts.recording(build, "mutate", MUTATION):
            mutation, written = run_sample(
                request, plan, arguments.seed, arguments.shard, build, arguments.jobs
            )
    finally:
        processes.stop_all()
    report.refresh(build)
    escaped = [one for one in written if one.has_escaped]
    for one in mutation.escaped + escaped:
        _show_escape(one)
    passed = not mutation.planned or _judge(mutation, goals["mutation"], goals["mutation_by_kind"])
    if written:
        counts = count(written)
        print(
            f"\nOf {counts['total']} written faults, {counts['killed']} are killed "
            f"({counts['timing_only']} by timing only) and {counts['equivalent']} equivalent."
        )
    return 0 if passed and not escaped else 1


def _show_escape(one: MutantResult) -> None:
    show(f"\n{one.status.upper()} {one.name}: {one.detail}")
    show(f"  {one.file}:{one.line}: {one.source}\n  {one.change}")


def _judge(mutation: Mutation, goal: int, kind_goal: int) -> bool:
    counts, kinds = mutation.counts(), mutation.by_kind()
    print(f"\n{'Kind':14}  Drawn  Equivalent  Killed  By timing only  Escaped  Caught")
    for kind, each in (kinds | {"all": counts}).items():
        killed, live = each["killed"], _live(each)
        print(
            f"{kind:14}{each['total']:7}{each['equivalent']:12}{killed:8}"
            f"{each['timing_only']:16}{live - killed:9}{percent(killed, live):>8}"
        )
    if argued := counts["argued"]:
        strict = percent(counts["killed"], _live(counts) + argued)
        print(
            f"Of the equivalent, {argued} are argued, not proved; as survivors they give {strict}."
        )
    if timed := counts["timing_only"]:
        strict = percent(counts["killed"] - timed, _live(counts))
        print(f"Only the recorded timing kills {timed}; as survivors they give {strict}.")
    if counts["total"] < mutation.planned:
        print(f"Not judged until the other {mutation.planned - counts['total']} are decided.")
        return True
    short = [kind for kind, each in kinds.items() if 100 * each["killed"] < kind_goal * _live(each)]
    short += ["all"] if 100 * counts["killed"] < goal * _live(counts) else []
    goals = f"the goals are {goal}% of all and {kind_goal}% of each kind"
    print(f"FAILED on {', '.join(short)}: {goals}." if short else f"PASSED: {goals}.")
    return not short


def _live(counts: Counts) -> int:
    return counts["total"] - counts["equivalent"]
