"""The module that pytest collects: one test for each run in a regression's folder."""

import ctypes
import pickle
import signal
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import pytest

from dovela_verif import discovery
from dovela_verif.regression import receipts
from dovela_verif.run import Run
from dovela_verif.sim.build import BuildError
from dovela_verif.sim.launch import launch
from dovela_verif.sim.warm import WarmSimulators

JOBS_FILE = "jobs.pickle"

_PR_SET_PDEATHSIG = 1

Job = tuple[Run, Path | BuildError | None]


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    """Every worker reads the same list, so all agree on seeds and builds."""
    if sys.platform == "linux" and hasattr(metafunc.config, "workerinput"):
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # a worker ends with its runner
    with (metafunc.config.rootpath / JOBS_FILE).open("rb") as file:
        discovery.add_bench_folders(pickle.load(file))
        jobs: list[Job] = pickle.load(file)
    metafunc.parametrize("job", jobs, ids=[run.id for run, _ in jobs])


@pytest.fixture(scope="session")
def warm() -> Iterator[WarmSimulators]:
    """Each worker has its own."""
    with closing(WarmSimulators()) as simulators:
        yield simulators


def test_run(job: Job, warm: WarmSimulators, request: pytest.FixtureRequest) -> None:
    """The run passes."""
    run, program = job
    request.node.user_properties.append(("run", run.id))
    with receipts.recording(request.config.rootpath, run.id):
        result = launch(run, program, request.config.rootpath / run.id, warm)
    if result.status == "skipped":
        pytest.skip(result.message)
    if result.status == "failed":
        pytest.fail(result.message, pytrace=False)
