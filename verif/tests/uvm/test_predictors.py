"""No check relies on the order of callbacks, and a failure names and decodes its cause."""

import re

import pytest

from dovela_verif.uvm.context import REVERSE

# Half B of each processing unit takes its weights as unsigned.
UNSIGNED_WEIGHTS = (
    "nnu/processing_unit.sv",
    "narrow(weight4_i[15:8], weight_signed4_i,",
    "narrow(weight4_i[15:8], 1'b0,",
)


@pytest.mark.parametrize(
    "run",
    [
        ("stream", "skid", "random_traffic"),
        ("systolic", "square", "reset_in_flight"),
        ("scnn", "8x8", "reset_in_layer"),
        ("nnu", "tiny", "host_window"),
        ("boveda", "packer_8", "reset_mid_block"),
        ("boveda", "unpacker_8", "corrupt_blocks"),
        ("boveda", "codec_4x8", "codec_random"),
        ("boveda", "store_bytes", "store_pieces"),
        pytest.param(("nnu", "tiny", "shared_activation"), marks=pytest.mark.nightly),
    ],
    ids="-".join,
)
def test_a_run_is_the_same_with_its_callbacks_reversed(run_one, run):
    forwards, backwards = run_one(*run), run_one(*run, plusargs=(REVERSE,))
    assert forwards.status == backwards.status == "passed", forwards.message or backwards.message
    for part in ("cycles", "comparisons", "transactions", "functional"):
        assert getattr(forwards, part) == getattr(backwards, part)


def test_an_nnu_mismatch_gives_the_lane_the_mode_the_operands_and_the_job(run_one):
    message = run_one("nnu", "tiny", "layer_programs", fault=UNSIGNED_WEIGHTS).message
    assert re.search(r"in narrow mode, from lane \d*[13579]: half B of processing unit", message)
    wrong = re.search(r"lanes with some: \[(.+?)\]", message)[1].split(", ")
    assert all(int(lane) % 2 for lane in wrong)
    total, data_zero, data, weight_zero, weights = re.search(
        r"mac x \d+, accumulator = (\S+)\n"
        r" +data \(\w+, zero point (\S+)\): (.+)\n +weights \(signed, zero point (\S+)\): (.+)",
        message,
    ).groups()
    pairs = zip(data.split(", "), weights.split(", "), strict=True)
    assert sum((int(x) - int(data_zero)) * (int(w) - int(weight_zero)) for x, w in pairs) == int(
        total
    )
    assert "\n  0: mac data=a " in message
    assert re.search(r"^job: start=\d+ length=1 wide=0", message, re.MULTILINE)


@pytest.mark.parametrize(
    ("target", "opening"),
    [
        ("small", r"mismatch at command \d+ \(NNU\)"),
        ("small_blocks", r"in u_chip\.u_core\.u_nnu: memory: mismatch"),
    ],
)
def test_a_chip_mismatch_in_the_nnu_gives_the_lane(run_one, target, opening):
    message = run_one("chip", target, "power_up", fault=UNSIGNED_WEIGHTS).message
    assert re.match(opening, message)
    assert "half B of processing unit" in message


def test_a_fault_in_the_array_is_caught_at_the_array_inside_the_chip(run_one):
    fault = ("systolic/systolic_cell.sv", "<= partial_sum_d;", "<= -partial_sum_d;")
    message = run_one("chip", "small_blocks", "power_up", fault=fault).message
    assert message.startswith("in u_chip.u_core.u_array.u_matrix: sums: mismatch")
    assert "column 0: weights [" in message


def test_watching_the_blocks_changes_nothing_in_a_chip_run(run_one):
    alone, watched = (run_one("chip", target, "power_up") for target in ("small", "small_blocks"))
    assert watched.status == "passed", watched.message
    assert (watched.cycles, watched.functional) == (alone.cycles, alone.functional)
    assert watched.comparisons > alone.comparisons


@pytest.mark.parametrize(
    ("run", "file", "output", "problem"),
    [
        (
            ("chip", "small", "register_access"),
            "chip/dovela.sv",
            "s_axil_bvalid_o",
            "an answer came with no request on AW",
        ),
        (
            ("boveda", "unpacker_8", "corrupt_blocks"),
            "boveda/unpacker.sv",
            "error_o",
            "more errors came than there are bad blocks",
        ),
        (("nnu", "tiny", "host_window"), "nnu/nnu.sv", "job_done_o", "with no job under way"),
        (("nnu", "tiny", "host_window"), "nnu/nnu.sv", "sums_done_o", "mismatch at sums_done_o"),
    ],
)
def test_an_output_that_is_stuck_high_fails_at_once(run_one, run, file, output, problem):
    result = run_one(*run, fault=(file, "endmodule", f"initial force {output} = 1;\nendmodule"))
    assert problem in result.message
    assert result.cycles < 50
