"""Running the benches' tests: once with no mutant on, then against the mutants that infect them."""

import signal
import tempfile
import threading
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from dovela.errors import Refusal
from dovela_verif.mutate.designs import Design
from dovela_verif.mutate.faults import PlantedFault
from dovela_verif.mutate.schema import Schema, build_with, for_mutants, holds
from dovela_verif.records import read_json, save
from dovela_verif.run import Run
from dovela_verif.sim.build import BuildError
from dovela_verif.sim.launch import launch
from dovela_verif.sim.results import RunResult
from dovela_verif.sim.warm import WarmSimulators

VERILATOR = "verilator"

HANG_FACTOR = 10
HANG_MARGIN = 20_000
"""A run has hung after this many cycles more than HANG_FACTOR times those it takes unmutated."""

POWER_UPS = 6
"""The states that a design's registers start from. With only one, a missing reset would be lucky in
all tests or in none. Each needs a warm simulator."""

_STOPPED = tuple(f"crashed: {signal.strsignal(s)}" for s in (signal.SIGTERM, signal.SIGKILL))


class CleanRun(msgspec.Struct):
    """What a test does with every mutant off."""

    cycles: int
    seconds: float
    infections: dict[str, int]
    """About how many values each watched mutant would have changed. Only Verilator tells."""


@dataclass(eq=False)
class Trial:
    """One test on one design, and its record against the mutants so far, by file."""

    run: Run
    design: Design
    clean: CleanRun | None = None
    tries: Counter[str] = field(default_factory=Counter)
    kills: Counter[str] = field(default_factory=Counter)

    @property
    def is_probed(self) -> bool:
        """Whether its clean run tells which mutants infect it."""
        return self.run.simulator == VERILATOR

    def promise(self, fault: PlantedFault) -> float:
        """In proportion to the expected kills per second. Its record elsewhere is the prior."""
        if not self.clean or not (values := self.clean.infections.get(fault.name)):
            return 0
        prior = (self.kills.total() + 0.5) / (self.tries.total() + 1)
        chance = (self.kills[fault.file] + prior) / (self.tries[fault.file] + 1)
        return float(chance * values**0.5 / self.clean.seconds)


class Trials:
    """All tests. Each is built and run clean on first use, and `folder` keeps what that showed."""

    def __init__(self, designs: Mapping[Design, list[Run]], schema: Schema, folder: Path) -> None:
        self._schema, self._folder = schema, folder
        self._planted: dict[Design, list[str]] = {}
        self._programs: dict[Design, Path] = {}
        self._locks: dict[object, threading.Lock] = defaultdict(threading.Lock)
        self._record = threading.Lock()
        self._warm: dict[int, WarmSimulators] = defaultdict(lambda: WarmSimulators(POWER_UPS))
        self.all = [
            Trial(_own(run, folder), design) for design in designs for run in _once(designs[design])
        ]
        folder.mkdir(parents=True, exist_ok=True)

    def close(self) -> None:
        """End the simulators that wait for another run."""
        for simulators in self._warm.values():
            simulators.close()

    def plant(self, design: Design, faults: Iterable[PlantedFault]) -> None:
        """Say which faults a design is to be built with. Each one slows its build and its runs.

        An earlier command's build serves again if it has them all.
        """
        bench = next(trial.run.bench for trial in self.all if trial.design is design)
        path = self._folder / f"planted-{bench}-{design.target.name}.txt"
        names = path.read_text().split() if path.exists() else []
        if not (wanted := {fault.name for fault in faults}) <= set(names):
            names = sorted(wanted)
            path.write_text("\n".join(names))
        self._planted[design] = names

    def against(self, fault: PlantedFault) -> list[Trial]:
        """The tests that the fault is known to infect, likeliest first, and then Icarus's."""
        trials = [trial for trial in self.all if holds(trial.design, fault)]
        with self._record:
            promises = {trial: trial.promise(fault) for trial in trials}
        possible = [trial for trial in trials if promises[trial] or not trial.is_probed]
        return sorted(possible, key=lambda trial: -promises[trial])

    def run_clean(self, trial: Trial, watched: Collection[str] = ()) -> CleanRun:
        """The test must pass with no fault on, or its failure would mean nothing."""
        run, path = trial.run, self._folder / f"{trial.run.id.replace('/', '-')}.json"
        with self._locks[trial]:
            if not trial.clean and path.exists():
                trial.clean = read_json(path, CleanRun)
            if not trial.clean or not trial.clean.infections.keys() >= set(watched):
                result, infections = self._launch(trial, run, [], watched)
                if result.status != "passed":
                    raise Refusal(f"{run.id} fails with no mutant on: {result.message}")
                known = trial.clean.infections if trial.clean else {}
                infections = known | dict.fromkeys(watched, 0) | infections
                trial.clean = CleanRun(result.cycles, result.seconds, infections)
                save(trial.clean, path)
            return trial.clean

    def attempt(self, trial: Trial, faults: Sequence[PlantedFault]) -> RunResult | None:
        """Run a test with all these faults on, or give None if Icarus cannot build them."""
        cycles = HANG_FACTOR * self.run_clean(trial).cycles + HANG_MARGIN
        try:
            result, _ = self._launch(trial, replace(trial.run, timeout_cycles=cycles), faults, ())
        except BuildError:
            return None
        if len(faults) == 1:
            with self._record:
                trial.tries[faults[0].file] += 1
                trial.kills[faults[0].file] += result.status == "failed"
        return result

    def _launch(
        self, trial: Trial, run: Run, faults: Sequence[PlantedFault], watched: Collection[str]
    ) -> tuple[RunResult, dict[str, int]]:
        program = self._program(trial, faults)
        warm = self._warm[threading.get_ident()] if trial.is_probed else None
        with tempfile.TemporaryDirectory(prefix="dovela-mutant-") as scratch:
            folder = Path(scratch)
            self._schema.set_up(folder, (fault.name for fault in faults), watched)
            result = launch(run, program, folder, warm)
            # Ctrl-C, or a lack of memory, has not killed the mutant.
            if any(cause in result.message for cause in _STOPPED):
                raise Refusal(f"{run.id} was stopped from outside: run the command again to go on")
            return result, self._schema.infections(folder) if watched and not result.message else {}

    def _program(self, trial: Trial, faults: Sequence[PlantedFault]) -> Path:
        design = trial.design
        if not trial.is_probed:
            return build_with(design, faults, trial.run.simulator)
        with self._locks[design]:
            if design not in self._programs:
                self._programs[design] = self._schema.build(design, self._planted[design])
            return self._programs[design]


def _once(runs: Iterable[Run]) -> Iterable[Run]:
    """Each of a design's tests once, and under Verilator if it has both simulators."""
    ordered = sorted(runs, key=lambda run: (run.simulator == VERILATOR, -len(run.target.name)))
    return {run.test: run for run in ordered}.values()


def _own(run: Run, folder: Path) -> Run:
    seed = run.seed + zlib.crc32(f"{run.test} {run.target.name}".encode()) % POWER_UPS
    notes = folder.absolute() / f"{run.id.replace('/', '-')}.notes"
    return replace(run, target=for_mutants(run.target), seed=seed, measured=False, notes=notes)
