"""Deciding each mutant of a sample as cheaply as can be. Every step is saved, so it resumes.

Designs are taken from the smallest up, and each mutant still alive meets the few likeliest tests
that it infects. Most die there. The rest go to the prover, and only then through all their tests.
Few of those runs fail, so they share them: a test that passes with many faults on kills none.
"""

import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import msgspec

from dovela_verif.mutate.designs import Design
from dovela_verif.mutate.equivalence import Prover
from dovela_verif.mutate.faults import PlantedFault
from dovela_verif.mutate.results import MutantResult
from dovela_verif.mutate.schema import Schema, holds
from dovela_verif.mutate.trials import Trial, Trials
from dovela_verif.records import read_json, save
from dovela_verif.sim import processes
from dovela_verif.sim.results import RunResult

TRIES_PER_DESIGN = 2
TRIES_ALONE = 4
"""Tests that a mutant passes before a proof is tried, and before it shares its runs."""

_TIMING_TEST = "exact_timing"
_TIMING_FAILURE = "`dovela record`"
"""A failure that offers this command says only that the cycles are not the recorded ones."""


class Progress(msgspec.Struct):
    """All that has been done about one mutant."""

    result: MutantResult
    tried: list[str] = []
    test_seconds: float = 0.0
    proofs: list[str] = []
    """The scopes in which a proof has been tried."""
    budget: float | None = 0.0
    """The one that it has used up, or None once nothing more can be done."""

    @property
    def is_decided(self) -> bool:
        """Whether it has a result to publish."""
        return self.budget != 0

    def is_open(self, budget: float) -> bool:
        """Whether more can be done with this budget."""
        return self.budget is not None and self.budget < budget


def load_progress(fault: PlantedFault, folder: Path) -> Progress:
    """What earlier commands left in the sample's folder, or a fresh start."""
    if (path := _path(fault, folder)).exists():
        return read_json(path, Progress)
    fields = {name: getattr(fault, name) for name in ("name", "file", "line", "source", "change")}
    return Progress(MutantResult(**fields, status="survived"))


@dataclass
class Campaign:
    """The tests and the prover, set up for one sample."""

    designs: Sequence[Design]
    schema: Schema
    trials: Trials
    prover: Prover
    folder: Path
    budget: float
    """Seconds of tests after which a mutant is taken to survive."""
    on_result: Callable[[MutantResult], None]
    _progress: dict[PlantedFault, Progress] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def run(self, faults: Sequence[PlantedFault], jobs: int) -> None:
        """Decide these mutants."""
        self._progress = {fault: load_progress(fault, self.folder) for fault in faults}
        with closing(self.trials), processes.pool(jobs) as pool:
            for design in self.designs:
                tests = [one for one in self.trials.all if one.design is design and one.is_probed]
                if tests and (inside := self._open(f for f in faults if holds(design, f))):
                    self.trials.plant(design, inside)
                    watched = [fault.name for fault in inside]
                    list(pool.map(partial(self.trials.run_clean, watched=watched), tests))
                    list(pool.map(partial(self._meet, design), inside))
            list(pool.map(partial(self._prove, "module"), self._open(faults)))
            due = self._due(self._open(faults))
            list(pool.map(self._share, due, due.values()))
            list(pool.map(self._finish, self._open(faults)))

    def _open(self, faults: Iterable[PlantedFault]) -> list[PlantedFault]:
        return [fault for fault in faults if self._progress[fault].is_open(self.budget)]

    def _meet(self, design: Design, fault: PlantedFault) -> None:
        """The likeliest tests so far, if this design adds any."""
        progress = self._progress[fault]
        trials = [trial for trial in self._untried(fault) if trial.is_probed]
        if any(trial.design is design for trial in trials):
            for trial in trials[:TRIES_PER_DESIGN]:
                if len(progress.tried) < TRIES_ALONE:
                    self._share(trial, [fault])
        if len(progress.tried) >= TRIES_ALONE and self._open([fault]):
            self._prove("module", fault)

    def _due(self, faults: Iterable[PlantedFault]) -> dict[Trial, list[PlantedFault]]:
        """The tests that these have yet to meet, with each one's likeliest victims first."""
        due: dict[Trial, list[PlantedFault]] = {}
        weights: dict[Trial, float] = {}
        for fault in faults:
            for rank, trial in enumerate(self._untried(fault), 1):
                due.setdefault(trial, []).append(fault)
                weights[trial] = weights.get(trial, 0) + trial.is_probed / rank
        order = sorted(due, key=lambda trial: -weights[trial] / len(due[trial]) ** 0.5)
        return {trial: sorted(due[trial], key=trial.promise, reverse=True) for trial in order}

    def _share(self, trial: Trial, faults: Iterable[PlantedFault]) -> None:
        """Try them against one test, in as few runs as can be."""
        groups: list[list[PlantedFault]] = []
        for fault in self._open(faults):
            if self._progress[fault].test_seconds < self.budget or trial.run.test == _TIMING_TEST:
                group = next((one for one in groups if not any(map(fault.overlaps, one))), [])
                if not group:
                    groups.append(group)
                group.append(fault)
        for group in groups:
            self._passes(trial, group)

    def _passes(self, trial: Trial, group: list[PlantedFault], suspect: bool = False) -> bool:
        """Halve a group that fails, since only a fault that is on alone can be killed."""
        if len(group) == 1 or not suspect:
            run = self.trials.attempt(trial, group)
            passed = run is not None and run.status != "failed"
            if passed or len(group) == 1:
                for fault in group:
                    self._note(trial, fault, run, len(group))
                return passed
        half = len(group) // 2
        self._passes(trial, group[half:], suspect=self._passes(trial, group[:half]))
        return False

    def _note(self, trial: Trial, fault: PlantedFault, run: RunResult | None, sharers: int) -> None:
        """A kill by the recorded timing is noted, but the search for a real one goes on."""
        progress = self._progress[fault]
        with self._lock:
            if not self._open([fault]):
                return
            progress.tried.append(trial.run.id)
            progress.test_seconds += run.seconds / sharers if run else 0
            if run and run.status == "failed":
                result = progress.result
                result.status, result.detail = "killed", f"{run.id}: {run.signature}"
                result.timing_only = _TIMING_FAILURE in run.message
                if not result.timing_only:
                    return self._conclude(fault, None)
            save(progress, _path(fault, self.folder))

    def _finish(self, fault: PlantedFault) -> None:
        result = self._progress[fault].result
        if self._prove("surroundings", fault):
            return
        errors = [error for (_, name), error in self.schema.rejected.items() if name == fault.name]
        if errors and not result.timing_only:
            result.status, result.detail = "unbuilt", errors[0]
        elif not result.timing_only:
            result.detail = self._survival(fault)
        self._conclude(fault, self.budget if self._untried(fault) else None)

    def _untried(self, fault: PlantedFault) -> list[Trial]:
        tried = self._progress[fault].tried
        return [trial for trial in self.trials.against(fault) if trial.run.id not in tried]

    def _prove(self, scope: str, fault: PlantedFault) -> bool:
        progress = self._progress[fault]
        if scope in progress.proofs or progress.result.timing_only:
            return False
        proof = self.prover.proof_for(fault, outwards=scope != "module")
        progress.proofs.append(scope)
        if proof:
            progress.result.status, progress.result.detail = "equivalent", proof
            self._conclude(fault, None)
        else:
            save(progress, _path(fault, self.folder))
        return bool(proof)

    def _survival(self, fault: PlantedFault) -> str:
        infected = sum(trial.is_probed for trial in self.trials.against(fault))
        left = len(self._untried(fault))
        if not any(holds(design, fault) for design in self.designs):
            return "no selected test has this file in its design"
        if not infected:
            return "it changes no value in any test under Verilator"
        unrun = f"; the budget left {left} tests unrun" if left else ""
        return f"it changes a value in {infected} tests, and no check notices{unrun}"

    def _conclude(self, fault: PlantedFault, budget: float | None) -> None:
        progress = self._progress[fault]
        progress.budget, progress.result.seconds = budget, round(progress.test_seconds, 1)
        save(progress, _path(fault, self.folder))
        self.on_result(progress.result)


def _path(fault: PlantedFault, folder: Path) -> Path:
    return folder / f"{fault.name.replace(':', '-')}.json"
