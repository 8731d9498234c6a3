"""`dovela synth` counts what is there, and each of its limits can fail."""

import dataclasses
import json

import pytest

from dovela.config import CONFIGS
from dovela_tools import cli
from dovela_tools.synth import figures, floorplan, limits
from dovela_tools.synth.netlist import InferredMemory, synthesise
from dovela_verif.sim import sources


@pytest.fixture(scope="module")
def array(tmp_path_factory):
    sizes = {"Rows": 2, "Cols": 3, "AccDepth": 8, "OutDepth": 4}
    hdl = sources.gather("matrix_unit", None)
    return synthesise(hdl, "matrix_unit", sizes, tmp_path_factory.mktemp("array"))


def test_a_block_has_the_multipliers_and_memories_of_its_parameters(array):
    rows = figures.add_up(array, figures.block_of)
    assert list(rows) == ["systolic array", "total"]
    assert rows["total"].multipliers == {"9x9": 6}
    columns = [i for i in array.walk() if i.module.name == "accumulator"]
    assert [sum(j.module.memory_bits for j in i.walk()) for i in columns] == [8 * 40] * 3
    assert not list(limits.module_problems(array))


def test_depth_adds_up_across_modules_and_stops_at_registers(tmp_path):
    text = """
        module gate #(parameter bit And = 0) (input logic a, b, output logic y);
          assign y = And ? a & b : a ^ b;
        endmodule
        module top (input logic clk_i, input logic [7:0] a_i, output logic y_o);
          logic [7:0] n;
          assign n[0] = a_i[0];
          for (genvar i = 1; i < 8; i++) begin : g
            if (i == 3) always_ff @(posedge clk_i) n[i] <= n[i-1];
            else gate #(i == 7) u (n[i-1], a_i[i], n[i]);
          end
          assign y_o = n[7];
        endmodule"""
    top = synthesise({"top.sv": text.encode()}, "top", {}, tmp_path)
    total = figures.add_up(top, figures.block_of)["total"]
    assert (total.path.depth, total.cells, total.flip_flops) == (4, 7, 1)
    assert len({id(instance.module) for instance in top.walk()}) == 3, "alike modules are shared"


@pytest.mark.parametrize(
    ("name", "body", "problem"),
    [
        ("toy", "always_latch if (clk_i) y_o = {a_i, b_i};", "toy has a latch"),
        ("toy", "assign y_o = a_i * b_i;", "toy has multipliers [(10, 10)]"),
        ("systolic_cell", "assign y_o = a_i * b_i[8:0];", "may have [(9, 9)]"),
        (
            "toy",
            "logic [9:0] m[64]; always_ff @(posedge clk_i) m[a_i] <= b_i; assign y_o = m[b_i];",
            "640 bits that is not a `ram`",
        ),
        (
            "ram",
            "logic [9:0] m[4]; always_ff @(posedge clk_i) m[a_i] <= b_i; assign y_o = m[b_i];",
            "unregistered read",
        ),
        ("toy", "assign y_o = nothing;", "undeclared identifier"),
    ],
)
def test_a_broken_rule_fails_and_is_named(toy, capsys, name, body, problem):
    assert cli.main(["synth", *toy(body, name)]) == 1
    assert problem in capsys.readouterr().out


def test_a_loop_through_two_modules_fails(toy, capsys):
    half = "module half (input logic a, b, output logic y); assign y = a ^ b; endmodule"
    body = "half u (y_o[1], a_i[0], y_o[0]), v (y_o[0], a_i[1], y_o[1]); assign y_o[19:2] = 0;"
    assert cli.main(["synth", *toy(body, extra=half)]) == 1
    assert "combinational loop" in capsys.readouterr().out


def test_the_chips_totals_may_reach_their_limits_but_not_pass_them(array):
    def problems(name, copies, bits=0):
        module = dataclasses.replace(
            array.module, name=name, memories=[InferredMemory(bits, 2, True)]
        )
        leaf = dataclasses.replace(array, module=module, children={})
        top = dataclasses.replace(array, children=dict.fromkeys(range(copies), leaf))
        return len(list(limits.chip_problems(top, CONFIGS["base"])))

    for name, most in {"systolic_cell": 256, "processing_unit": 32, "rescaler": 16}.items():
        assert (problems(name, most), problems(name, most + 1)) == (0, 1)
    assert (problems("ram", 256, 8192), problems("ram", 257, 8192)) == (0, 1)
    assert not list(limits.depth_problems(40, 50)) and list(limits.depth_problems(40, 51))


def test_a_long_path_misses_the_fpgas_clock_and_is_printed(toy, capsys, tmp_path):
    assert cli.main(["fpga", *toy("assign y_o = 20'(a_i / b_i);")]) == 1
    printed = capsys.readouterr().out
    timing = json.loads((tmp_path / "fpga" / "toy-small" / "timing.json").read_text())
    (clock,) = timing["fmax"].values()
    assert f"FAILED: {clock['achieved']:.1f} MHz" in printed
    delay = float(printed.split("ns  in all")[0].split()[-1])
    assert delay == pytest.approx(1000 / clock["achieved"], abs=0.1)
    assert "captured" in printed.split("miss the clock")[1]


@pytest.mark.parametrize("units", [8, 16])
def test_each_multiplier_gets_its_own_site_with_a_column_above_its_rescaler(units):
    names = [f"u.g_row[{r}].g_cell[{c}].weight_q_B9" for r in range(8) for c in range(8)]
    names += [f"u.g_lane[{lane}].u_rescaler.part{n}" for lane in range(8) for n in range(4)]
    names += [f"u.g_unit[{unit}].weight_{half}" for unit in range(units) for half in "ab"]
    cells = {name: {"type": "MULT18X18D", "attributes": {}} for name in names}
    cells["u.g_lane[0].lut"] = {"type": "LUT4", "attributes": {}}
    floorplan.fix_multipliers(cells)
    assert cells["u.g_lane[0].lut"]["attributes"] == {}
    sites = {name: cells[name]["attributes"]["BEL"] for name in names}
    assert len(set(sites.values())) == len(names)

    def places(part, axis):
        return {site.split("/")[axis] for name, site in sites.items() if part in name}

    for index in range(8):
        assert places(f"g_cell[{index}]", 0) == places(f"g_lane[{index}]", 0)
        assert places(f"g_row[{index}]", 1) == {"Y10" if index < 4 else "Y34"}


@pytest.mark.parametrize("command", ["synth", "fpga"])
@pytest.mark.parametrize("name", ["Widht", "AddrBits"])
def test_a_parameter_that_cannot_be_set_is_refused(command, name, capsys, tmp_path):
    options = ["--top", "stream_fifo", "-G", f"{name}=4", "--build", str(tmp_path)]
    assert cli.main([command, *options]) == 2
    assert f"no parameter {name}; it has Width, Depth" in capsys.readouterr().err


def test_a_table_of_constants_is_logic_and_no_memory(toy):
    table = "localparam logic [1023:0] Table = {16{64'h0123456789abcdef}} ^ 1024'(7) << 500;"
    assert cli.main(["synth", *toy(table + "assign y_o = Table[{a_i[4:0], 5'd0}+:20];")]) == 0
