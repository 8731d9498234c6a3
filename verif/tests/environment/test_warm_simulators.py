"""A run in a fork of a warm simulator is the run that a new simulator would make."""

from contextlib import closing
from dataclasses import replace

import pytest

from dovela_verif import discovery
from dovela_verif.regression.selection import Selection, select
from dovela_verif.sim.build import build
from dovela_verif.sim.launch import launch
from dovela_verif.sim.results import LOG
from dovela_verif.sim.warm import WarmSimulators

SEND = "await self.push(range(10))\n"


@pytest.fixture
def run_warm(tmp_path, sequence):
    def run(body=SEND, sim="icarus", cold=False, program=None, **changes):
        names = {"bench": "stream", "target": "skid", "test": "mine", "sim": sim}
        (run,) = select(Selection(7, sequences=(sequence(body),), **names)).runs
        program = program or build(run.target, sim, discovery.hdl_folders("stream"))
        return launch(replace(run, **changes), program, tmp_path / "run", None if cold else warm)

    with closing(WarmSimulators()) as warm:
        yield run


@pytest.mark.parametrize("sim", ["icarus", "verilator"])
def test_forks_of_one_simulator_repeat_a_new_one_and_leave_nothing_behind(run_warm, sim):
    body = f"""
        import os
        assert not hasattr(os, "left_behind")
        os.left_behind = self.env.metrics["parent"] = os.getppid()
        {SEND}
    """
    cold, first, second = (run_warm(body, sim, cold, measured=False) for cold in (1, 0, 0))
    assert [cold.status, first.status, second.status] == ["passed"] * 3
    assert cold.transactions == first.transactions == second.transactions
    assert cold.metrics != first.metrics == second.metrics


@pytest.mark.parametrize(
    ("body", "seconds", "problem"),
    [
        ("import os; os.kill(os.getpid(), 9)", None, "the simulator crashed: Killed"),
        ("import time; time.sleep(99)", 1, "time-out: the simulator still ran after 1 s"),
    ],
)
def test_a_run_that_crashes_or_hangs_fails_alone(run_warm, body, seconds, problem):
    assert run_warm(body, timeout_seconds=seconds).message == problem
    assert run_warm().status == "passed"


def test_a_simulator_that_cannot_start_says_why_in_the_runs_log(run_warm, tmp_path):
    result = run_warm(program=tmp_path / "absent")
    assert "the simulator stopped early" in result.message
    assert "absent" in (tmp_path / "run" / LOG).read_text()


def test_the_simulations_of_a_measured_run_share_what_is_computed_once(run_warm, tmp_path):
    body = f"""
        import os
        with open("{tmp_path}/seen", "a") as file:
            print(os.getpid(), self.env.context.once(os.getpid), file=file)
        {SEND}
    """
    assert run_warm(body, "verilator").status == "passed"
    own, shared = zip(*map(str.split, (tmp_path / "seen").read_text().splitlines()), strict=True)
    assert len(set(own)) == 3
    assert set(shared) == {own[0]}


def test_a_repeat_of_a_run_takes_what_its_first_pass_computed(run_warm, tmp_path):
    body = f"""
        import os
        self.env.metrics["first"] = self.env.context.once(os.getpid)
        {SEND}
    """
    notes = tmp_path / "notes"
    assert run_warm(body, notes=notes, timeout_cycles=5).status == "failed"
    assert not notes.exists()
    first, second = (run_warm(body, notes=notes) for _ in range(2))
    assert first.status == "passed"
    assert first.metrics == second.metrics
