"""Area and timing in a library's cells are what adding them up by hand gives."""

import json

import numpy as np
import pytest

from dovela_tools import cli
from dovela_tools.synth.cells import flat
from dovela_tools.synth.cells.boundaries import boundaries
from dovela_tools.synth.cells.library import FAN_OUT, read_library
from dovela_tools.synth.cells.mapping import map_modules
from dovela_tools.synth.netlist import synthesise
from dovela_verif.paths import RTL

LEAVES = """
    module gate (input logic a, b, output logic y); assign y = a ^ b; endmodule
    module stage (input logic clk_i, d, output logic q);
      always_ff @(posedge clk_i) q <= d;
    endmodule
"""
CHAIN = """
    logic [3:0] n;
    stage first (clk_i, a_i[0], n[0]), last (clk_i, n[3], y_o[0]);
    for (genvar i = 0; i < 3; i++) gate u (n[i], b_i[i], n[i+1]);
    assign y_o[19:1] = 0;"""
MEMORIES = """
    logic [9:0] word;
    ram #(10, 16) two (clk_i, b_i[0], b_i[4:1], a_i, b_i[5], b_i[9:6], word);
    single_port_ram #(10, 32) one (clk_i, word[4:0], word[5], 10'd0, word[6], y_o[9:0]);
    assign y_o[19:10] = 0;"""


@pytest.fixture
def run(toy, liberty, tmp_path):
    """Map a module of this body, and return its figures by module."""

    def figures(body, *options, **library):
        (tmp_path / "toy.lib").write_text(liberty(**library))
        words = [*toy(body, extra=LEAVES), f"--liberty={tmp_path / 'toy.lib'}", *options]
        for name in ("ram.sv", "single_port_ram.sv", "dovela_assertions.svh"):
            (tmp_path / "rtl" / "toy" / name).write_bytes((RTL / "common" / name).read_bytes())
        assert cli.main(["synth", *words]) == 0
        return json.loads((tmp_path / "cells" / "toy-base" / "figures.json").read_text())

    return figures


def times(row):
    return [step["picoseconds"] for step in row["path"]]


@pytest.mark.parametrize("unit", [1, 1000])
def test_a_path_has_clock_to_output_gates_in_other_modules_and_set_up(run, capsys, unit):
    rows = run(CHAIN, unit=unit)
    assert times(rows["total"]) == [102, 144, 186, 228, 235]
    assert rows["stage"]["path"] == rows["total"]["path"] and not rows["gate"]["path"]
    areas = {name: row["logic_area"] for name, row in rows.items()}
    assert areas == {"stage": 22, "gate": 15, "toy": 0, "total": 37}
    printed = capsys.readouterr().out
    assert "4,255" in printed and "toy.last.q" in printed


def test_a_flip_flop_that_inverts_pays_for_an_inverter(run):
    total = run(CHAIN, inverting=True)["total"]
    assert (total["logic_area"], times(total)[-1]) == (37 + 2, 235 + 12)


def test_a_net_that_feeds_many_modules_gets_buffers_in_both_area_and_time(run):
    body = "for (genvar i = 0; i < 20; i++) stage u (clk_i, a_i[0], y_o[i]);"
    total = run(body)["total"]
    assert total["logic_area"] == 20 * 11 + 2 * 2
    assert times(total) == [100 + 2 * 2, 104 + 20 + 2 * 10, 144 + 7]


def test_memories_are_timed_and_priced_by_their_ports(run, capsys):
    total = run(MEMORIES, "--memory-times", "300", "50", "--bit-area", "2", "3")["total"]
    assert total["memory_bits"] == [320, 160]
    assert [step["cell"] for step in total["path"]][:: len(total["path"]) - 1] == [
        "memory_output",
        "memory_input",
    ]
    assert times(total)[0] == 300 and times(total)[-1] - times(total)[-2] == pytest.approx(50)
    assert f"{320 * 2 + 160 * 3:,}" in capsys.readouterr().out
    assert times(run(MEMORIES)["total"])[0] == 5 * (100 + 2 * 10)
    assert "area is left out" in " ".join(capsys.readouterr().out.split())


def test_results_are_reused_until_the_rtl_the_library_or_a_file_changes(run, tmp_path):
    def written():
        files = ("synth/toy-base/synth.log", "cells/toy-base/figures.json")
        return [(tmp_path / file).stat().st_mtime_ns for file in files]

    def redone(*arguments, **library):
        before = written()
        run(*arguments, **library)
        return [new != old for new, old in zip(written(), before, strict=True)]

    run(CHAIN)
    assert redone(CHAIN, "--bit-area", "1", "1") == [False, False]
    assert redone(CHAIN, inverting=True) == [False, True]
    assert redone(CHAIN.replace("a_i[0]", "a_i[1]"), inverting=True) == [True, True]
    (tmp_path / "synth" / "toy-base" / "gates.json").unlink()
    assert redone(CHAIN.replace("a_i[0]", "a_i[1]"), inverting=True) == [True, False]


def test_a_flip_flop_that_cannot_be_mapped_fails(toy, liberty, tmp_path, capsys):
    (tmp_path / "toy.lib").write_text(liberty())
    words = toy("always_ff @(negedge clk_i) y_o <= {a_i, b_i};")
    assert cli.main(["synth", *words, f"--liberty={tmp_path / 'toy.lib'}"]) == 1
    assert "toy has a $_DFF_N_" in capsys.readouterr().out


def test_the_flat_netlist_computes_what_the_rtl_does_with_no_net_overloaded(liberty, tmp_path):
    text = """
        module part (input logic [3:0] a, b, input logic s, output logic [3:0] y, same);
          assign y = s ? a - b : a | ~b & {4{a < b}};
          assign same = a;
        endmodule
        module top (input logic [3:0] a, b, output logic [3:0] y);
          logic [3:0] sum[13], passed[13];
          assign sum[0] = a, passed[0] = b;
          for (genvar i = 0; i < 12; i++) part u (passed[i], sum[i], a[i%4], sum[i+1], passed[i+1]);
          assign y = sum[12];
        endmodule"""
    top = synthesise({"top.sv": text.encode()}, "top", {}, tmp_path)
    library = read_library({liberty().encode(): tmp_path})
    mapped = map_modules([instance.module for instance in top.walk()], library, tmp_path)
    netlist = flat.flatten(top, mapped, library, boundaries(library, 1, 1))
    a, b = np.divmod(np.arange(256), 16)
    ports = {name: port["bits"] for name, port in top.module.gates["ports"].items()}
    given = {bit: x >> i & 1 for x, n in ((a, "a"), (b, "b")) for i, bit in enumerate(ports[n])}
    functions = {"INV": lambda x: 1 - x, "NAND": lambda x, y: 1 - (x & y), "XOR": np.bitwise_xor}
    values = {}

    def value(gate):
        if gate not in values:
            cell, _, net, *inputs = netlist.gates[gate]
            inputs = [value(driver) for driver in inputs if driver != flat.NONE]
            function = functions.get(netlist.cells[cell].name, lambda x: x)
            values[gate] = function(*inputs) if inputs else given[net]
        return values[gate]

    expected = a
    for i in range(12):
        other = b | ~expected & 15 * (b < expected)
        expected = np.where(a >> i % 4 & 1, b - expected, other) & 15
    ends = np.flatnonzero(np.isin(netlist.gates[:, flat.CELL], netlist.ends))
    assert (sum(value(end) << i for i, end in enumerate(ends)) == expected).all()
    assert np.bincount(netlist.inputs[netlist.inputs != flat.NONE]).max() <= FAN_OUT
