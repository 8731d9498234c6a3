"""One or more regressions or shards, read as if they were one."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from dovela.errors import Refusal
from dovela_verif.file_list import OWN
from dovela_verif.paths import PACKAGE
from dovela_verif.regression.record import SOURCES, OwnDesign, Regression, load_regression
from dovela_verif.regression.testplan import PlanPoint
from dovela_verif.report import first_release
from dovela_verif.report.attribution import tests_of_bins
from dovela_verif.report.points import Kind, Point, code_points, functional_points
from dovela_verif.report.waivers import Applied, apply_waivers
from dovela_verif.sim import results, sources
from dovela_verif.sim.results import RunResult
from dovela_verif.sim.sources import Sources

UNFINISHED = "the run did not finish"

_WEIGHT = {"skipped": 0, "passed": 1, "failed": 2}
"""Of two results of one run, the heavier stands."""


@dataclass
class Merged:
    """Runs, and coverage over those that passed, with waivers applied."""

    regressions: list[Regression] = field(default_factory=list)
    runs: list[RunResult] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    folders: dict[str, Path] = field(default_factory=dict)
    """Each run's folder, by its id."""
    plans: dict[str, list[PlanPoint]] = field(default_factory=dict)
    bench_folders: dict[str, Path] = field(default_factory=dict)
    own: dict[str, OwnDesign] = field(default_factory=dict)
    design: Sources = field(default_factory=dict)
    lines: dict[str, list[str]] = field(default_factory=dict)
    points: list[Point] = field(default_factory=list)
    waivers: list[Applied] = field(default_factory=list)

    def path_of(self, name: str) -> Path:
        """Where a file of the design was copied from."""
        if name.startswith(OWN):
            bench, _, rest = name.removeprefix(OWN).partition("/")
            return Path(self.own[bench].folder, rest)
        rtl = Path(self.regressions[0].rtl)
        return rtl / name.removeprefix("rtl/") if name.startswith("rtl/") else Path(name)

    def of_kind(self, kind: Kind) -> list[Point]:
        """The points of one kind."""
        return [point for point in self.points if point.kind == kind]


def merge(folders: Sequence[Path], bench: str = "") -> Merged:
    """Read these results, or only the runs of one bench in them."""
    merged = Merged()
    runs: dict[str, RunResult] = {}
    includes: dict[str, str] = {}
    for folder in folders:
        regression, ended = load_regression(folder)
        design = _design(folder / SOURCES)
        if regression.design not in ("", sources.digest(design)):
            raise Refusal(f"{folder / SOURCES} has changed, and is not the RTL that was simulated")
        if merged.regressions and design != merged.design:
            raise Refusal(f"{folder} and {folders[0]} ran on different RTL, so they do not merge")
        for path, digest in regression.includes.items():
            if includes.setdefault(path, digest) != digest:
                raise Refusal(f"{folder} ran on another version of {path}, so it does not merge")
        merged.regressions.append(regression)
        merged.design = design
        merged.plans |= regression.plans
        merged.own |= regression.own
        for name, recorded in regression.bench_folders.items():
            # A shard may come from a machine that keeps the checkout elsewhere.
            here = Path(recorded) if Path(recorded).is_dir() else PACKAGE / "benches" / name
            merged.bench_folders[name] = here
        by_id = {run.id: run for run in ended}
        for name in regression.runs:
            run = by_id.get(name) or _unfinished(name)
            if name not in runs or _WEIGHT[run.status] > _WEIGHT[runs[name].status]:
                runs[name] = run
                merged.folders[name] = folder / name
    if bench and bench not in merged.plans:
        raise Refusal(f"BENCH={bench} is not in these results, only {', '.join(merged.plans)}")
    merged.runs = [runs[name] for name in sorted(runs) if bench in ("", runs[name].bench)]
    merged.lines = {
        name: [line.decode(errors="replace") for line in text.splitlines()]
        for name, text in merged.design.items()
    }
    merged.tests = list(dict.fromkeys(map(name_of_test, merged.runs)))
    numbers = {run.id: merged.tests.index(name_of_test(run)) for run in merged.runs}
    passed = (run for run in merged.runs if run.status == "passed")
    counted = {merged.folders[run.id] / results.CODE_COVERAGE: run for run in passed}
    files = {path: run.bench for path, run in counted.items() if path.exists()}
    bins, hit_by = functional_points(merged.runs), tests_of_bins(merged.runs, numbers)
    for point in bins:
        point.tests = hit_by.get((point.where, point.name), 0)
    code = code_points(files, merged.lines, {path: numbers[counted[path].id] for path in files})
    merged.points = bins + code
    merged.waivers = apply_waivers(merged.bench_folders, merged.points)
    if first_release.wrote(merged.regressions):
        # A waiver that was written since, for later RTL, is not stale for missing these results.
        merged.waivers += apply_waivers(first_release.WAIVERS, merged.points)
        merged.waivers = [replace(each, stale=[]) for each in merged.waivers if each.points]
    return merged


def name_of_test(run: RunResult) -> str:
    """`bench/sequence` or `bench/sequence.case`: what runs on several targets and seeds share."""
    return run.id.rpartition("/")[0]


def _design(folder: Path) -> Sources:
    paths = sorted(path for path in folder.rglob("*") if path.suffix in sources.SUFFIXES)
    paths += sorted(path for path in (folder / OWN).rglob("[!.]*") if path.is_file())
    if not paths:
        raise Refusal(f"{folder} is missing: a regression's folder must be copied whole")
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def _unfinished(name: str) -> RunResult:
    test, _, run = name.rpartition("/")
    bench, _, test = test.partition("/")
    sequence, _, case = test.partition(".")
    target, simulator, seed = run.rsplit("-", 2)
    return RunResult(
        id=name,
        bench=bench,
        target=target,
        sequence=sequence,
        case=case,
        simulator=simulator,
        seed=int(seed),
        status="failed",
        message=UNFINISHED,
        signature=UNFINISHED,
    )
