"""A build is reused only while nothing that went into it has changed."""

from dataclasses import replace

import pytest

from dovela_verif import discovery
from dovela_verif.sim.build import BuildError, build
from dovela_verif.sim.launch import run_sequence
from dovela_verif.sim.lint import lint_all

SKID = next(target for target in discovery.load_bench("stream").targets if target.name == "skid")


def run(folder, target=SKID, **options):
    return run_sequence("stream", "full_rate", target, folder, simulator="icarus", **options)


def test_an_unrelated_file_causes_no_new_build(plant):
    rtl = plant("logic advance;", "logic advance;")
    (rtl / "common" / "unfinished.sv").write_text("module unfinished (")
    assert build(SKID, "icarus", rtl=rtl) == build(SKID, "icarus")


def test_a_changed_parameter_takes_effect(tmp_path):
    build(SKID, "icarus")
    assert run(tmp_path, replace(SKID, parameters={"Width": 40})).status == "passed"


@pytest.mark.parametrize("sim", ["icarus", "verilator"])
def test_a_mistyped_parameter_fails_the_build(sim):
    with pytest.raises(BuildError, match="Widht"):
        build(replace(SKID, parameters={"Widht": 40}), sim)


def test_an_implicit_wire_fails_the_build(plant):
    with pytest.raises(BuildError, match="implicit definition of wire 'advance'"):
        build(SKID, "icarus", rtl=plant("logic advance;", ""))


def test_a_changed_include_takes_effect(plant, tmp_path):
    plant("module skid_buffer", '`include "flip.svh"\nmodule skid_buffer')
    rtl = plant("out_data_o <= in_data_i;", "out_data_o <= in_data_i ^ `FLIP;")
    for flip, status in enumerate(["passed", "failed"]):
        (rtl / "common" / "flip.svh").write_text(f"`define FLIP {flip}\n")
        assert run(tmp_path, rtl=rtl).status == status


def test_asking_for_waves_takes_effect(tmp_path):
    build(SKID, "verilator")
    assert run_sequence("stream", "full_rate", SKID, tmp_path, waves=True).status == "passed"
    assert (tmp_path / "waves.fst").stat().st_size > 0


def test_lint_finds_a_planted_warning(plant):
    rtl = plant("logic advance;", "logic advance, idle;")
    for file in (rtl / "common").iterdir():
        if file.stem != "skid_buffer":
            file.unlink()
    (problem,) = lint_all(["small", "base"], 1, rtl)
    assert "UNUSEDSIGNAL" in problem
    assert "idle" in problem
