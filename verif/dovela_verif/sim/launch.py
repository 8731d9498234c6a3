"""Running one simulation in a folder of its own."""

import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import cocotb_tools.config
import msgspec

from dovela_verif import benches, discovery, toolchain
from dovela_verif.bench import Target
from dovela_verif.paths import RTL
from dovela_verif.records import save
from dovela_verif.run import COUNTERS_FILE, OUTCOME_FILE, RUN_FILE, Outcome, PowerUp, Run, Verbosity
from dovela_verif.sim import processes, results, simulators, verdict
from dovela_verif.sim.build import BuildError, build
from dovela_verif.sim.code_coverage import write_common_counts
from dovela_verif.sim.results import LOG, RunResult
from dovela_verif.sim.warm import WarmSimulators
from dovela_verif.sim.write_up import write_up

# Imports leave no garbage, so none is looked for until `entry` has made them all.
_NO_COLLECTION = "gc:disable"
_FORK = "dovela_verif.sim.forking:serve"
_COCOTB_START_UP = (
    "cocotb.logging:_configure",
    "cocotb._init:init_package_from_simulation",
    "cocotb.regression:_run_regression",
)

# Python's own two would turn off a bench's `assert`s, and the warning of a forgotten `await`.
_NOT_INHERITED = ("COCOTB_", "PYTEST_", "PYTHONOPTIMIZE", "PYTHONWARNINGS")


def run_sequence(
    bench: str,
    sequence: str,
    target: Target,
    folder: Path,
    *,
    simulator: str = "verilator",
    seed: int = 0,
    arguments: Mapping[str, Any] | None = None,
    waves: bool = False,
    rtl: Path = RTL,
    verbosity: Verbosity = Verbosity.MEDIUM,
) -> RunResult:
    """Build and run one sequence outside any regression. It finds `arguments` on itself."""
    file = discovery.bench_folders()[bench] / "sequences" / f"{sequence}.py"
    run = Run(
        bench,
        target,
        file,
        simulator,
        seed,
        arguments=arguments or {},
        waves=waves,
        verbosity=verbosity,
    )
    try:
        program = build(target, simulator, discovery.hdl_folders(bench), rtl=rtl, waves=waves)
    except BuildError as error:
        return launch(run, error, folder)
    return launch(run, program, folder)


def launch(
    run: Run, program: Path | BuildError | None, folder: Path, warm: WarmSimulators | None = None
) -> RunResult:
    """Run a built program, or record why there is none, and leave `result.json` in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    for leftover in (OUTCOME_FILE, verdict.COCOTB_RESULTS, results.CODE_COVERAGE):
        (folder / leftover).unlink(missing_ok=True)
    start = time.monotonic()
    outcome = Outcome()
    status: Literal["passed", "failed", "skipped"]
    if run.skip or program is None:
        status, message = "skipped", run.skip
    elif isinstance(program, BuildError):
        (folder / LOG).write_text(program.log)
        status, message = "failed", str(program)
    else:
        outcome, message = _check_and_measure(run, program, folder, warm)
        message = write_up(run, folder, message, outcome.cycles)
        status = "failed" if message else "passed"
    result = RunResult(
        **msgspec.structs.asdict(outcome),
        id=run.id,
        bench=run.bench,
        target=run.target.name,
        sequence=run.sequence_file.stem,
        case=run.case,
        simulator=run.simulator,
        seed=run.seed,
        status=status,
        message=message,
        signature=verdict.signature(message) if status == "failed" else "",
        replay=run.replay,
        build=program.name if isinstance(program, Path) else "",
        seconds=round(time.monotonic() - start, 2),
    )
    save(result, folder / "result.json")
    return result


def _check_and_measure(
    run: Run, program: Path, folder: Path, warm: WarmSimulators | None
) -> tuple[Outcome, str]:
    """The noisy simulation, then the quiet ones. `folder` keeps the first, or a failed one."""
    power_ups = [PowerUp.ZEROS, PowerUp.ONES] if run.measured else []
    if not (run.measured and run.target.only_measures):
        power_ups.insert(0, PowerUp.RANDOM)
    outcomes: list[Outcome] = []
    beside = run.notes.parent if run.notes else None
    with tempfile.TemporaryDirectory(prefix="dovela-quiet-", dir=beside) as scratch:
        saved: list[Path] = []
        notes = run.notes if run.notes and run.notes.exists() else Path(scratch, "notes.pickle")
        for power_up in power_ups:
            place = Path(scratch, power_up.name) if outcomes else folder
            place.mkdir(exist_ok=True)
            this = replace(run, power_up=power_up, notes=notes)
            outcome, message = _simulate(this, program, place, warm)
            outcomes.append(outcome)
            if message and place != folder:
                shutil.copytree(place, folder, dirs_exist_ok=True)
            if message and this.quiet:
                message += (
                    f"\nThis is the quiet simulation that powers up to {power_up.name.lower()}."
                )
            if message:
                (folder / COUNTERS_FILE).unlink(missing_ok=True)
                return outcome, message
            if this.quiet:
                saved.append(Path(scratch, f"{power_up.name}.npz"))
                shutil.move(place / COUNTERS_FILE, saved[-1])
        if saved:
            write_common_counts(saved, folder / results.CODE_COVERAGE)
        if run.notes and notes.exists():  # only now are they whole
            notes.replace(run.notes)
    return outcomes[0], ""


def _simulate(
    run: Run, program: Path, folder: Path, warm: WarmSimulators | None
) -> tuple[Outcome, str]:
    simulator = simulators.BY_NAME[run.simulator]
    user_benches = [Path(root) for root in benches.__path__[1:]]
    (folder / RUN_FILE).write_bytes(pickle.dumps(user_benches) + pickle.dumps(run))
    # A fork would share a file of waves that is open by then, and would lack a model's threads.
    warm = None if run.waves or run.target.has_threads else warm
    start = partial(warm.run, run.bench) if warm else processes.run
    try:
        exit_status = start(
            [*simulator.command(program, run), *run.plusargs],
            folder / LOG,
            _cocotb_environment(run, forks=bool(warm)) | simulator.variables,
            run.timeout_seconds,
        )
    except subprocess.TimeoutExpired:
        return Outcome(), f"time-out: the simulator still ran after {run.timeout_seconds:g} s"
    finally:
        (folder / RUN_FILE).unlink()
    (folder / simulators.EMPTY_COVERAGE).unlink(missing_ok=True)
    outcome = Outcome()
    if (folder / OUTCOME_FILE).exists():
        outcome = msgspec.json.decode((folder / OUTCOME_FILE).read_bytes(), type=Outcome)
        (folder / OUTCOME_FILE).unlink()
    return outcome, verdict.failure(folder, exit_status, outcome)


def _cocotb_environment(run: Run, forks: bool) -> dict[str, str]:
    libpython, python_variables = toolchain.embedded_python()
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name == "COCOTB_LOG_LEVEL" or not name.startswith(_NOT_INHERITED)
    }
    return (
        inherited
        | python_variables
        | {
            "GPI_USERS": f"{libpython};{cocotb_tools.config.pygpi_entry_point()}",
            "PYGPI_USERS": ",".join([_NO_COLLECTION, *[_FORK] * forks, *_COCOTB_START_UP]),
            "PYGPI_PYTHON_BIN": sys.executable,
            "PYTHONPATH": os.pathsep.join(os.path.abspath(entry) for entry in sys.path),
            "PYTHONHASHSEED": "0",
            "OPENBLAS_NUM_THREADS": "1",
            "COCOTB_TOPLEVEL": run.target.top,
            "TOPLEVEL_LANG": "verilog",
            "COCOTB_TEST_MODULES": "dovela_verif.sim.entry",
            "COCOTB_RANDOM_SEED": str(run.seed),
            "COCOTB_RESULTS_FILE": verdict.COCOTB_RESULTS,
            "COCOTB_REWRITE_ASSERTION_FILES": "",
        }
    )
