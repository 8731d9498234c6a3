"""The bench of `dovela netlist` passes the RTL, and fails it on a fault that reaches the pins."""

import shutil

import pytest

from dovela.config import CONFIGS
from dovela_verif.benches.chip.pin_env import pin_target
from dovela_verif.paths import RTL
from dovela_verif.sim.launch import run_sequence


@pytest.mark.parametrize(
    ("file", "right", "wrong", "message"),
    [
        ("chip/dovela.sv", "", "", ""),
        (
            "chip/dovela.sv",
            "endmodule",
            "initial force m_axi_wdata_o = '0; endmodule",
            "the output",
        ),
        # Too small an error to change the softmax.
        (
            "systolic/systolic_cell.sv",
            "<= partial_sum_d",
            "<= partial_sum_d | 4",
            "external memory",
        ),
    ],
)
def test_digits_are_judged_at_the_pins(tmp_path, file, right, wrong, message):
    path = shutil.copytree(RTL, tmp_path / "rtl") / file
    path.write_text(path.read_text().replace(right, wrong))
    result = run_sequence(
        "chip",
        "digits_at_the_pins",
        pin_target(CONFIGS["small"]),
        tmp_path / "run",
        simulator="icarus",
        arguments={"samples": 1},
        rtl=tmp_path / "rtl",
    )
    assert result.status == ("failed" if wrong else "passed"), result.message
    assert message in result.message
