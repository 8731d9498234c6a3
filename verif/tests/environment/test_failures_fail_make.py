"""Whatever goes wrong, `make regress` fails and says what, where, and how to see it again."""

import re
import subprocess
from pathlib import Path

from dovela_verif.paths import CHECKOUT

SEND = "await self.push(range(10))\n"


def test_a_planted_bug_fails_with_a_replay_command_that_repeats_it(
    make, plant, tmp_path, clean_environment
):
    rtl = plant("out_data_o <= spare_q;", "out_data_o <= spare_q ^ 8'h10;")
    first = make(TEST="random_traffic", RTL=rtl)
    assert first.returncode != 0
    mismatch = re.search(
        r"order: mismatch at item \d+ data\n\s+expected (\d+).*, actual (\d+).*, cycle \d+",
        first.stdout,
    )
    assert int(mismatch[1]) ^ int(mismatch[2]) == 0x10
    assert Path(re.search(r"log: +(.+)", first.stdout)[1]).is_file()

    replay = re.search(r"replay: (.+)", first.stdout)[1]
    replay += f" --assume-old=setup ARGS='--build {tmp_path}/build'"
    again = subprocess.run(
        replay, shell=True, cwd=CHECKOUT, env=clean_environment, capture_output=True, text=True
    )
    assert mismatch[0] in again.stdout
    assert Path(re.search(r"waves: +(.+)", again.stdout)[1]).stat().st_size > 0


def test_a_crash_a_hang_and_an_early_exit_each_fail(make, sequence):
    sequence(SEND + "import os; os.abort()", name="mine_crash")
    sequence(SEND + "import os; os._exit(0)", name="mine_exit")
    sequence(SEND + "await self.env.cycles(9999)", "timeout_cycles = 500", name="mine_slow")
    folder = sequence("import time; time.sleep(99)", "timeout_seconds = 0.5", name="mine_hang")
    done = make(TEST="mine_*", SEQUENCES=folder)
    assert done.returncode != 0
    assert "0 passed, 4 failed" in done.stdout
    assert "the simulator crashed: Aborted" in done.stdout
    assert "the simulator stopped early, with status 0" in done.stdout
    assert "time-out: the sequence still ran after 500 cycles" in done.stdout
    assert "time-out: the simulator still ran after 0.5 s" in done.stdout


def test_a_mistyped_test_name_fails_and_lists_the_real_ones(make):
    done = make(TEST="full_rate,random_trafic")
    assert done.returncode != 0
    assert "TEST=random_trafic matches nothing" in done.stderr
    assert "random_traffic" in done.stderr


def test_a_variable_is_never_run_as_shell_code(make, tmp_path):
    done = make(TEST=f'"; touch {tmp_path}/ran; `touch {tmp_path}/ran`')
    assert "matches nothing" in done.stderr
    assert not (tmp_path / "ran").exists()


def test_exactly_256_runs_that_do_not_build_fail(make, plant):
    done = make(TEST="full_rate", ITERATIONS=256, RTL=plant("logic advance;", "logic advance"))
    assert done.returncode != 0
    assert "0 passed, 256 failed" in done.stdout
    assert re.search(r"the build failed: rtl/common/skid_buffer.sv:\d+", done.stdout)
    assert "(and 255 more like it)" in done.stdout


def test_results_never_go_into_a_folder_of_other_files(make, tmp_path):
    notes = tmp_path / "work" / "sources" / "notes.txt"
    notes.parent.mkdir(parents=True)
    notes.write_text("mine")
    done = make(TEST="full_rate", RESULTS=tmp_path / "work")
    assert "holds sources: name a new or an empty folder" in done.stderr
    assert notes.read_text() == "mine"
