"""The verdict: tests always count, and coverage counts when the regression is whole."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from dovela.errors import Refusal
from dovela_verif.file_list import OWN
from dovela_verif.paths import PACKAGE
from dovela_verif.regression import shards
from dovela_verif.regression.record import OwnDesign
from dovela_verif.report import first_release
from dovela_verif.report.merge import Merged
from dovela_verif.report.points import KINDS, Figure, Kind
from dovela_verif.report.trace import TracedPoint, TracedRequirement

GOALS: dict[Kind, int] = dict.fromkeys(KINDS, 100) | {"toggle": 98}
"""Percent of the points that are not waived."""

RAW_TOGGLES = 98
"""Percent of the toggles of Dovela's own benches that must be hit. The rest must be waived."""

MAY_BE_ABSENT: tuple[Kind, ...] = ("expression", "fsm", "assertion")
"""A design need have none of these, and version 0.1.0 did not collect them."""

WAIVED_UNDER = 2
"""Percent of each kind's points."""

MUTATION_GOALS = {"mutation": 99, "mutation_by_kind": 95}
"""Percent of the mutants not shown equivalent that must be killed: of all, and of each kind."""

_EDITED = "The models or the benches changed while the regression ran."
_PROCESS = re.compile(r"\s*always")


@dataclass(frozen=True)
class Verdict:
    """What was judged, and everything that is wrong with it."""

    gated: bool
    scope: str
    problems: list[str]

    @property
    def passed(self) -> bool:
        """Nothing is wrong."""
        return not self.problems

    @property
    def word(self) -> str:
        """The verdict in one word."""
        return "PASSED" if self.passed else "FAILED"


def goals_of(own: OwnDesign | None) -> dict[str, int]:
    """Dovela's goals, with those that a user has set for a design in their place."""
    goals = {str(kind): goal for kind, goal in GOALS.items()} | {"waived": WAIVED_UNDER}
    goals |= MUTATION_GOALS
    chosen = own.goals if own else {}
    for name in chosen.keys() - goals.keys():
        raise Refusal(f"testplan.toml: there is no goal '{name}', only {', '.join(goals)}")
    return goals | chosen


def highest_goals(benches: Iterable[str], own: Mapping[str, OwnDesign]) -> dict[str, int]:
    """The goals for figures that may span several designs."""
    each = [
        goals_of(own.get(bench)) | ({"toggle": 100} if _is_shipped(bench, own) else {})
        for bench in benches
    ] or [goals_of(None)]
    return {name: max(goals[name] for goals in each) for name in each[0]}


def _is_shipped(bench: str, own: Mapping[str, OwnDesign]) -> bool:
    return bench not in own and (PACKAGE / "benches" / bench / "bench.py").exists()


def earlier_goals(merged: Merged) -> dict[str, int]:
    """The goals that were lower when these results were written."""
    return first_release.GOALS if first_release.wrote(merged.regressions) else {}


def meets_goal(figure: Figure, goal: int) -> bool:
    """No points at all is a miss."""
    return figure.hit > 0 and 100 * figure.hit >= goal * (figure.total - figure.waived)


def judge(
    merged: Merged,
    points: list[TracedPoint],
    requirements: list[TracedRequirement],
    all_shards: bool,
) -> Verdict:
    """`all_shards` says that the caller meant to merge every shard, so a missing one is a fault."""
    problems = list(_test_problems(merged))
    regressions = merged.regressions
    gaps = [list(shards.gaps(regression, regressions)) for regression in regressions]
    if all_shards:
        problems += dict.fromkeys(gap for some in gaps for gap in some)
        if missing := shards.missing_runs(regressions):
            problems.append(f"{len(missing)} planned runs are in no shard: {', '.join(missing)}.")
    if not any(gaps) and all(run.status == "skipped" for run in merged.runs):
        problems.append("Every run was skipped, so nothing was tested.")
    full = [one for one, gap in zip(regressions, gaps, strict=True) if one.complete and not gap]
    edited = any(regression.edited for regression in regressions)
    if edited and any(regression.complete for regression in regressions):
        problems.append(f"{_EDITED} Run it again.")
    if not full:
        part = "Not all shards of a regression" if any(gaps) else "A smoke or filtered regression"
        scope = f"{part}: judged on its tests alone. Coverage is shown, not gated."
    else:
        problems += _coverage_problems(merged)
        problems += _trace_problems(merged, points, requirements)
        proven = any(one.all_runs is not None or one.shard[1] == 1 for one in full)
        part = "A full regression" if proven else "Merged shards"
        if merged.own.keys() == merged.plans.keys():
            part += f" of {', '.join(merged.own)}"
        scope = f"{part}: judged on tests, coverage, waivers and requirements."
    if any(one.all_runs is None and one.shard[1] > 1 for one in regressions):
        scope += " These shards do not record their plan, so a run may be missing unseen."
    return Verdict(bool(full), f"{scope} {_EDITED}" if edited else scope, problems)


def _test_problems(merged: Merged) -> Iterator[str]:
    failed = sum(run.status == "failed" for run in merged.runs)
    if failed:
        yield f"{failed} of {len(merged.runs)} runs failed or did not finish."


def _figure_problems(merged: Merged, own_bench: str) -> Iterator[str]:
    """Those of one bench's own design or, given "", of Dovela's."""
    goals = goals_of(merged.own.get(own_bench)) | earlier_goals(merged)
    benches = {own_bench} if own_bench else merged.plans.keys() - merged.own.keys()
    for kind in KINDS:
        points = [point for point in merged.of_kind(kind) if point.benches & benches]
        figure = Figure.of(points)
        # A small design may have no branch, and its lines show whether it was measured.
        if own_bench and (not goals[kind] or (kind == "branch" and not points)):
            continue
        if not figure.total:
            if kind not in MAY_BE_ABSENT:
                yield f"No {kind} coverage was collected."
            continue
        if not meets_goal(figure, goals[kind]):
            yield (
                f"{kind.capitalize()} coverage is {figure.after}, under {goals[kind]}%: "
                f"{figure.holes} of {figure.total} points missed."
            )
        if figure.waived and 100 * figure.waived >= goals["waived"] * figure.total:
            yield (
                f"{figure.waived} of {figure.total} {kind} points are waived; "
                f"under {goals['waived']}% may be."
            )


def _toggle_problems(merged: Merged) -> Iterator[str]:
    """Dovela closes the toggles of its own targets. A user's bench that adds more need not."""
    shipped = {bench for bench in merged.plans if _is_shipped(bench, merged.own)}
    figure = Figure.of(point for point in merged.of_kind("toggle") if point.benches & shipped)
    if figure.holes:
        yield f"{figure.holes} of Dovela's {figure.total} toggle points are neither hit nor waived."
    if 100 * figure.hit < RAW_TOGGLES * figure.total:
        yield f"Toggle coverage is {figure.before} before waivers, under {RAW_TOGGLES}%."


def _coverage_problems(merged: Merged) -> Iterator[str]:
    if merged.plans.keys() - merged.own.keys():
        yield from _figure_problems(merged, "")
    if not first_release.wrote(merged.regressions):
        yield from _toggle_problems(merged)
    for bench, own in merged.own.items():
        yield from (f"{bench}: {problem}" for problem in _figure_problems(merged, bench))
        if own.unmeasured and goals_of(own)["line"]:
            yield f"{bench}: No run measures the code coverage of {', '.join(own.unmeasured)}."
    for applied in merged.waivers:
        for waiver in applied.stale:
            yield f"{applied.file}: the waiver '{waiver}' is stale: it excuses nothing."
    measured = {point.where for point in merged.points}
    unmeasured = [
        file
        for file, lines in merged.lines.items()
        if file.endswith(".sv") and file not in measured and any(map(_PROCESS.match, lines))
        if not file.startswith(OWN)  # a file list may hold much that no target instantiates
    ]
    if unmeasured:
        yield f"No passing run measured the code coverage of {', '.join(unmeasured)}."


def _trace_problems(
    merged: Merged, points: list[TracedPoint], requirements: list[TracedRequirement]
) -> Iterator[str]:
    for point in points:
        known = {t.requirement.id for t in requirements if any(p is point for p in t.points)}
        place = f"{merged.bench_folders[point.bench] / 'testplan.toml'}: point '{point.plan.name}'"
        for name in point.plan.requirements:
            if name not in known:
                yield f"{place} names {name}, which is no requirement."
        if point.status != "untested":
            for pattern in point.idle_patterns:
                yield f"{place} names the bins '{pattern}', which match no coverage item."
    faults = {
        "No passing test shows": [t for t in requirements if t.status == "untested"],
        "A failing test concerns": [t for t in requirements if t.status == "failed"],
        "No coverage bins show": [t for t in requirements if t.status == "passed" and not t.items],
    }
    for fault, traced in faults.items():
        if traced:
            yield f"{fault} {', '.join(one.requirement.id for one in traced)}."
