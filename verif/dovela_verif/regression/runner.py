"""Running a plan: first its builds, then its runs under pytest."""

import os
import pickle
import tempfile
import time
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

import pytest

from dovela_verif import discovery, toolchain
from dovela_verif.records import save
from dovela_verif.regression import collected, receipts
from dovela_verif.regression.collected import JOBS_FILE, Job
from dovela_verif.regression.origin import origin_of
from dovela_verif.regression.plan import Plan
from dovela_verif.regression.progress import ProgressLines
from dovela_verif.regression.record import REGRESSION, SOURCES, Regression
from dovela_verif.regression.resume import earlier_passes, fingerprint, plan_digest
from dovela_verif.regression.selection import Selection
from dovela_verif.run import Run
from dovela_verif.sim import processes, sources
from dovela_verif.sim.build import BuildError, build, outside_includes
from dovela_verif.sim.sources import Sources


def run_plan(
    selection: Selection, plan: Plan, folder: Path, jobs: int, resume: bool = False
) -> None:
    """Leave a result in `folder` for each run. To `resume` is to keep passes that still hold."""
    start = time.monotonic()
    design = plan.design(selection.rtl)
    with tempfile.TemporaryDirectory(prefix="dovela-snapshot-") as scratch:
        # Everything is built from this copy, so an edit cannot come between builds and record.
        sources.write(design, Path(scratch))
        frozen = replace(selection, rtl=Path(scratch) / "rtl")
        hdl = {
            bench: sources.snapshot(discovery.hdl_folders(bench), Path(scratch, "benches", bench))
            for bench in plan.test_plans
        }
        regression = _describe(selection, frozen, plan, design)
        regression.origin = origin_of(selection, design, folder, plan.is_own)
        passes = earlier_passes(folder, regression.plan) if resume else {}
        _begin(folder, regression, design, passes)
        built = _with_programs(plan.runs, frozen.rtl, hdl, jobs)
        for made in {program for _, program in built if isinstance(program, Path)}:
            regression.includes |= outside_includes(made)
        _save(regression, folder)
        work = [
            (run, program)
            for run, program in _by_build(built)
            if not (isinstance(program, Path) and passes.get(run.id) == program.name)
        ]
        if work:
            receipts.make_room(folder, [folder / run.id for run, _ in work])
            (folder / JOBS_FILE).write_bytes(pickle.dumps(selection.benches) + pickle.dumps(work))
            try:
                _run_pytest(folder, len(work), min(jobs, len(work)))
            finally:
                (folder / JOBS_FILE).unlink()
        regression.edited = fingerprint(frozen) != regression.fingerprint
    regression.seconds = round(time.monotonic() - start, 1)
    _save(regression, folder)


def _save(regression: Regression, folder: Path) -> None:
    save(regression, folder / REGRESSION)
    receipts.record(folder, [folder / REGRESSION])


def _describe(selection: Selection, frozen: Selection, plan: Plan, design: Sources) -> Regression:
    folders = discovery.bench_folders()
    return Regression(
        seed=selection.seed,
        tier=selection.tier.name.lower(),
        complete=plan.complete,
        shard=selection.shard,
        runs=[run.id for run in plan.runs],
        plans=plan.test_plans,
        bench_folders={name: str(folders[name]) for name in plan.test_plans},
        rtl=str(selection.rtl),
        fingerprint=fingerprint(frozen),
        plan=plan_digest(frozen, plan),
        all_runs=[run.id for run in plan.all_runs],
        design=sources.digest(design),
        own=plan.own,
        requirements=plan.requirements,
    )


def _begin(folder: Path, regression: Regression, design: Sources, kept: Iterable[str]) -> None:
    """Clear away earlier results first: they must never stand under the new record."""
    earlier = {path.parent for path in folder.glob("*/*/*/result.json")}
    runs = (earlier | {folder / run for run in regression.runs}) - {folder / run for run in kept}
    receipts.make_room(folder, [folder / REGRESSION, folder / SOURCES, *runs])
    sources.write(design, folder / SOURCES)
    receipts.record(folder, [folder / SOURCES])
    _save(regression, folder)


def _with_programs(
    runs: list[Run], rtl: Path, hdl: Mapping[str, list[Path]], jobs: int
) -> list[Job]:
    def key(run: Run) -> tuple[str, str, str, str]:
        return run.bench, run.target.name, run.simulator, repr(run.target)

    def make(run: Run) -> Path | BuildError:
        start = time.monotonic()
        try:
            program = build(run.target, run.simulator, hdl[run.bench], rtl=rtl, waves=run.waves)
        except BuildError as error:
            return error
        if (seconds := time.monotonic() - start) > 2:
            print(f"built {'/'.join(key(run)[:3])} in {seconds:.0f} s", flush=True)
        return program

    needed = {key(run): run for run in runs if not run.skip}
    toolchain.prefix()
    with processes.pool(jobs) as pool:
        programs = dict(zip(needed, pool.map(make, needed.values()), strict=True))
    return [(run, programs.get(key(run))) for run in runs]


def _by_build(jobs: list[Job]) -> list[Job]:
    """Runs that can share a warm simulator stay together, and otherwise keep their order."""
    groups: dict[object, list[Job]] = {}
    for run, program in jobs:
        groups.setdefault((program, run.seed), []).append((run, program))
    return [job for group in groups.values() for job in group]


def _run_pytest(folder: Path, total: int, jobs: int) -> None:
    """No configuration file, conftest or plugin of the user's can change what runs."""
    os.environ.pop("PYTEST_ADDOPTS", None)
    arguments = ["--pyargs", collected.__name__, "-c", os.devnull, f"--rootdir={folder}"]
    arguments += ["--noconftest", "--disable-plugin-autoload", "--assert=plain", "--capture=no"]
    arguments += ["-p", "no:terminal", "-p", "no:cacheprovider"]
    if jobs > 1:
        arguments += ["-p", "xdist.plugin", f"--numprocesses={jobs}", "--dist=worksteal"]
    if pytest.main(arguments, [ProgressLines(folder, total)]) == pytest.ExitCode.INTERRUPTED:
        raise KeyboardInterrupt
