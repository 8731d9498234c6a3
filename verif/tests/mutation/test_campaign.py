"""A sample is decided rightly, with no needless run, and resumes."""

import json
import shutil
import signal
from dataclasses import replace
from types import SimpleNamespace

import pytest

from dovela.errors import Refusal
from dovela_tools import cli
from dovela_verif.mutate import campaign, trials
from dovela_verif.mutate.campaign import Campaign, load_progress
from dovela_verif.mutate.designs import designs_of
from dovela_verif.mutate.draw import find_faults
from dovela_verif.mutate.equivalence import Prover
from dovela_verif.mutate.results import Mutation
from dovela_verif.mutate.schema import Schema
from dovela_verif.mutate.trials import CleanRun, Trials
from dovela_verif.paths import RTL
from dovela_verif.regression.selection import Selection, select
from dovela_verif.run import Outcome
from dovela_verif.sim.results import LOG
from dovela_verif.sim.verdict import failure

SKID = "rtl/common/skid_buffer.sv"
ADDED = [
    "logic idle; assign idle = !in_valid_i;",  # nothing reads it
    "logic [23:0] age_q; always_ff @(posedge clk_i) age_q <= !rst_ni ? '0 : age_q + 1'b1;",
    "assign in_ready_o = ready && !age_q[23];",  # no test runs that long
]


def test_a_sample_tells_killed_equivalent_and_surviving_apart_and_resumes(tmp_path, capsys):
    rtl = tmp_path / "rtl"
    shutil.copytree(RTL / "common", rtl / "common")
    file = tmp_path / SKID
    header, body = file.read_text().removesuffix("endmodule\n").split(");\n", 1)
    lines = f"{header}); logic ready;\n{body.replace('in_ready_o', 'ready')}".splitlines()
    file.write_text("\n".join([*lines, *ADDED, "endmodule\n"]))
    end = len(lines)
    expected = {
        f"skid_buffer:{end + 1}:27:negation": "equivalent",
        f"skid_buffer:{end + 2}:78:carry.20": "survived",
        f"skid_buffer:{end + 3}:30:negation": "killed",
    }
    command = ["mutate", f"--rtl={rtl}", f"--only={','.join(expected)}", "--bench=stream"]
    command += ["--jobs=1", f"--build={tmp_path}"]

    assert cli.main([*command, "--seed=1", "--shard=2/2"]) == 0
    assert "Not judged" in capsys.readouterr().out
    assert cli.main(command) == 1
    assert "FAILED on carry, all" in capsys.readouterr().out
    saved = [json.loads(path.read_text()) for path in tmp_path.glob("mutate/*/1/*.json")]
    assert {one["result"]["name"]: one["result"]["status"] for one in saved} == expected
    tries = {one["result"]["status"]: len(one["tried"]) for one in saved}
    assert (tries["killed"], tries["survived"]) == (1, 0), "only infected tests are worth a run"
    assert cli.main(command) == 1
    assert capsys.readouterr().out.startswith("0 of ")
    assert not (tmp_path / "mutation.json").exists(), "a partial sample is not the design's score"


def test_written_faults_are_tried_and_scored_apart(tmp_path, capsys):
    fault = f'file = "{SKID}"\nright = "in_ready_o && !in_valid_i"\nwrong = "in_ready_o"'
    (tmp_path / "faults.toml").write_text(f"version = 1\n[[fault]]\n{fault}")
    command = ["mutate", f"--faults={tmp_path}/faults.toml", "--bench=stream", "--seed=1"]
    assert cli.main([*command, "--jobs=1", f"--build={tmp_path}"]) == 0
    printed = capsys.readouterr().out
    assert "Of 1 written faults, 1 are killed" in printed and "PASSED" not in printed


def campaign_for(faults, designs, folder, budget=float("inf")):
    schema = Schema(faults)
    tests = Trials(designs, schema, folder / "clean")
    return Campaign(list(designs), schema, tests, Prover([], RTL), folder, budget, print)


def skid_fault():
    designs = designs_of(select(Selection(0, bench="stream", target="skid")).runs, RTL)
    (design,) = designs
    return designs, next(f for f in find_faults(SKID, design.hdl[SKID]) if f.kind == "bit")


def test_a_fault_that_verilator_rejects_is_left_out_and_escapes(tmp_path):
    designs, fault = skid_fault()
    fault = replace(fault, edits=(replace(fault.edits[0], after=")) + undeclared"),))
    campaign_for([fault], designs, tmp_path).run([fault], 1)
    result = load_progress(fault, tmp_path).result
    assert result.status == "unbuilt" and "undeclared" in result.detail


def test_mutants_share_a_run_until_it_fails_and_are_killed_only_alone(tmp_path, monkeypatch):
    designs, fault = skid_fault()
    faults = [replace(fault, variant=str(n), edits=()) for n in range(8)]
    runs = []

    def attempt(_, trial, group):
        runs.append(trial)
        # The first fails by itself. The next two fail only together, which no real RTL has.
        fails = faults[0] in group or set(faults[1:3]) <= set(group)
        status = "failed" if fails else "passed"
        return SimpleNamespace(status=status, seconds=1, id="", signature="", message="")

    def run_clean(_, trial, watched):
        trial.clean = CleanRun(1, 1, dict.fromkeys(watched, 1))

    monkeypatch.setattr(campaign, "TRIES_ALONE", 0)
    monkeypatch.setattr(Trials, "attempt", attempt)
    monkeypatch.setattr(Trials, "run_clean", run_clean)
    campaign_for(faults, designs, tmp_path).run(faults, 1)
    ends = [load_progress(each, tmp_path) for each in faults]
    assert [end.result.status for end in ends] == ["killed"] + ["survived"] * 7
    assert all(len(end.tried) == len(set(runs)) for end in ends[1:])
    assert len(runs) < 7 * len(set(runs))


def test_a_simulator_that_is_stopped_from_outside_kills_no_mutant(tmp_path, monkeypatch):
    designs, fault = skid_fault()
    launch = trials.launch

    def stopped(run, *arguments):
        result = launch(run, *arguments)
        if run.timeout_cycles:
            (tmp_path / LOG).touch()
            result.status, result.message = "failed", failure(tmp_path, -signal.SIGTERM, Outcome())
        return result

    monkeypatch.setattr(trials, "launch", stopped)
    with pytest.raises(Refusal, match="stopped from outside"):
        campaign_for([fault], designs, tmp_path).run([fault], 1)
    assert not load_progress(fault, tmp_path).is_decided


def test_a_kill_counts_apart_until_a_check_other_than_recorded_timing_makes_it(
    tmp_path, monkeypatch
):
    designs, fault = skid_fault()
    attempt = Trials.attempt

    def on_timing(*arguments):
        result = attempt(*arguments)
        result.message, result.seconds = "if that is meant, run `dovela record`", 5
        return result

    def figures():
        result = load_progress(fault, tmp_path).result
        return Mutation(rtl="", seed=0, planned=1, mutants=[result]).figures()["by_kind"]["bit"]

    with monkeypatch.context() as patch:
        patch.setattr(Trials, "attempt", on_timing)
        campaign_for([fault], designs, tmp_path, budget=1).run([fault], 1)
    assert (figures()["killed"], figures()["timing_only"]) == (1, 1)
    campaign_for([fault], designs, tmp_path, budget=60).run([fault], 1)
    assert (figures()["killed"], figures()["timing_only"]) == (1, 0)
