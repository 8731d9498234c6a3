"""A variable on make's command line takes effect or is refused. An exported one narrows nothing."""

import subprocess

import pytest

from dovela_tools.cli import main
from dovela_verif.paths import CHECKOUT


@pytest.fixture
def commands(clean_environment):
    """What make would run."""

    def run(*words, **exported):
        options = {"cwd": CHECKOUT, "env": clean_environment | exported, "text": True}
        return subprocess.run(["make", "--dry-run", *words], capture_output=True, **options)

    return run


def test_exported_variables_leave_make_test_as_it_is(commands):
    names = [
        "SIM",
        "TARGET",
        "TEST",
        "BENCH",
        "CONFIG",
        "SHARD",
        "RTL",
        "ZOO",
        "ITERATIONS",
        "RESULTS",
        "WAVES",
        "ARGS",
    ]
    done = commands("test", **dict.fromkeys(names, "other"))
    assert done.stdout == commands("test").stdout
    assert "SIM from the environment is ignored" in done.stderr


def test_exported_variables_do_not_reach_pytest(clean_environment):
    exported = {"ZOO": "other", "PYTEST_ADDOPTS": "-k other", "JOBS": "3"}
    command = ["make", "--eval=show: ; @env", "show"]
    shown = subprocess.check_output(command, cwd=CHECKOUT, env=clean_environment | exported)
    assert b"JOBS=3" in shown and b"other" not in shown


@pytest.mark.parametrize(
    ("target", "name"),
    [
        *((target, "RTL") for target in ("formal", "lint", "mutate", "synth", "fpga", "rtl")),
        ("netlist", "RTL"),
        ("rtl", "PREFIX"),
        ("report", "RESULTS"),
        ("coverage", "RESULTS"),
    ],
)
def test_a_variable_reaches_its_command(commands, target, name):
    assert f'--{name.lower()}="${name}"' in commands(target, f"{name}=x").stdout.splitlines()[-1]


@pytest.mark.parametrize("words", ["formal BENCH=x", "bench RTL=x", "lint BENHC=x", "zoo SEED=1"])
def test_a_variable_that_a_target_cannot_use_is_refused(commands, words):
    done = commands(*words.split())
    assert done.returncode == 2 and "does not take" in done.stderr and not done.stdout


def test_an_exported_prefix_renames_nothing(commands):
    assert "--prefix" not in commands("rtl", PREFIX="/usr/local").stdout


def test_a_regression_installs_no_dependency_group(commands):
    assert commands("regress").stdout.splitlines()[0].split()[1:] == ["ci/setup_venv.py"]


@pytest.mark.parametrize("command", ["lint", "formal", "mutate", "synth", "fpga", "list"])
def test_a_folder_without_rtl_is_refused(command, tmp_path, capsys):
    assert main([command, f"--rtl={tmp_path}"]) == 2
    assert "is not a folder like rtl/" in capsys.readouterr().err


def test_waves_can_be_turned_off(quick, tmp_path):
    assert quick("--waves=off") == 0
    assert not list(tmp_path.rglob("*.fst"))
    assert quick("--waves=maybe") == 2
