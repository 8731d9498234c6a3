"""Faults are found where they should be, do what they say, and do nothing while switched off."""

from collections import Counter

import pytest
from pyuvm import uvm_env

from dovela.errors import Refusal
from dovela_verif.bench import Target
from dovela_verif.formal.yosys import run_yosys
from dovela_verif.mutate.designs import elaborate
from dovela_verif.mutate.draw import draw, find_faults, written
from dovela_verif.mutate.faults import plant
from dovela_verif.mutate.results import kind_in
from dovela_verif.mutate.schema import holds
from dovela_verif.sim import sources

FILE = "rtl/toy/toy.sv"
TOY = """\
// Bytes beyond ASCII, as in 5 µs, do not shift a fault.
module toy #(parameter int Bits = 2 + 2) (
    input logic clk_i, rst_ni, clear_i,
    input logic [Bits-1:0] a_i, b_i,
    input logic signed [3:0] s_i,
    output logic [Bits:0] sum_o, difference_o,
    output logic signed [5:0] wide_o, kept_o,
    output logic [6:0] pair_o,
    output logic less_o, x_o, y_o, z_o, u_o, v_o
);
  typedef struct packed {logic [3:0] high; logic [2:0] low;} pair_t;
  pair_t pair_q;
  assign sum_o = a_i + b_i;
  assign difference_o = (a_i - b_i) >> 1;
  assign less_o = a_i < b_i;
  assign wide_o = s_i < -2 ? 6'(s_i) >>> 1 : '1;
  assign pair_o = pair_q;
  always_ff @(posedge clk_i) begin
    kept_o <= 6'(a_i);
    if (x_o && !y_o) pair_q <= 7'({a_i, b_i});
    else pair_q.high <= 4'(b_i);
    if (!rst_ni || clear_i) {x_o, y_o} <= 2'b10;
    else {x_o, y_o} <= a_i[2-1:0];
    z_o <= rst_ni && b_i[0];
    {u_o, v_o} <= rst_ni ? b_i[1:0] : '0;
  end
endmodule
""".encode()


def toy(bits=4, config=None):
    return elaborate(Target("toy", "toy", uvm_env, {"Bits": bits}, config), {FILE: TOY})


def are_equal(folder, gold, gate):
    """For three clocks from a state of zeros."""
    sources.write({"gold.sv": gold, "gate.sv": gate}, folder)
    reads = [f"read_slang {name}.sv; rename toy {name}" for name in ("gold", "gate")]
    proof = "miter -equiv -flatten -make_assert gold gate both; sat -seq 3 -set-init-zero"
    run_yosys(folder, "proof", *reads, f"{proof} -prove-asserts both")
    return "SUCCESS" in (folder / "proof.log").read_text()


def test_constant_expressions_are_left_alone_and_lines_do_not_move():
    faults = find_faults(FILE, TOY, [toy()])
    assert min(fault.line for fault in faults) == 13
    assert not any("2 + 1" in fault.change for fault in faults)
    assert "toy:15:23:operator" in {fault.name for fault in faults}
    assert plant(TOY, faults, lambda *_: "on").count(b"\n") == TOY.count(b"\n")


def test_faults_that_are_switched_off_change_nothing(tmp_path):
    """Widths and signs in SystemVerilog depend on context, which a switch must not change."""
    faults = find_faults(FILE, TOY, [toy()])
    assert len({fault.kind for fault in faults}) == 12
    assert are_equal(tmp_path, TOY, plant(TOY, faults, lambda *_: "1'b0"))


@pytest.mark.parametrize(
    ("change", "right", "wrong"),
    [
        (
            "a_i + b_i loses the carry into bit 2",
            "a_i + b_i",
            "{3'(a_i[3:2]) + b_i[3:2], a_i[1:0] + b_i[1:0]}",
        ),
        (
            "a_i - b_i loses the borrow into bit 3",
            "(a_i - b_i)",
            "{2'(a_i[3]) - b_i[3], a_i[2:0] - b_i[2:0]}",
        ),
        ("a_i < b_i ignores bit 3", "a_i < b_i", "a_i[2:0] < b_i[2:0]"),
        ("kept_o has only 3 bits", "6'(a_i)", "{{4{a_i[2]}}, a_i[1:0]}"),
        (
            "pair_q.high has only 3 bits",
            "7'({a_i, b_i});\n    else pair_q.high <= 4'(b_i)",
            "{1'b0, a_i[1:0], b_i}; else pair_q.high <= b_i[2:0]",
        ),
        ("y_o is not reset", "2'b10", "{1'b1, y_o && !clear_i}"),
        ("z_o is not reset", "rst_ni && b_i[0]", "b_i[0]"),
        ("u_o is not reset", "rst_ni ? b_i[1:0] : '0", "{b_i[1], rst_ni && b_i[0]}"),
        ("a_i becomes $signed(a_i)", "6'(a_i)", "{{2{a_i[3]}}, a_i}"),
        ("s_i becomes $unsigned(s_i)", "6'(s_i) >>> 1", "{3'b0, s_i[3:1]}"),
    ],
)
def test_a_fault_is_the_bug_that_it_describes(tmp_path, change, right, wrong):
    fault = [f for f in find_faults(FILE, TOY, [toy()]) if f.change == change][-1]
    planted = plant(TOY, [fault], lambda *_: "1'b1")
    assert are_equal(tmp_path, TOY.replace(right.encode(), wrong.encode()), planted)
    assert not are_equal(tmp_path, TOY, planted)


def written_fault(folder, right, wrong="0", file=FILE, more=""):
    fields = f'file = "{file}"\nright = "{right}"\nwrong = "{wrong}"\n{more}'
    (folder / "faults.toml").write_text(f"version = 1\n[[fault]]\n{fields}")
    (fault,) = written(folder / "faults.toml", {FILE: TOY}, [toy()])
    return fault


def test_a_written_fault_replaces_one_expression(tmp_path):
    fault = written_fault(tmp_path, "b_i", "b_i | 1'b1", more="line = 15")
    wrong = TOY.replace(b"a_i < b_i", b"a_i < (b_i | 1'b1)")
    assert are_equal(tmp_path, wrong, plant(TOY, [fault], lambda *_: "1'b1"))
    assert not are_equal(tmp_path, wrong, TOY)


@pytest.mark.parametrize(
    ("right", "file", "cause"),
    [("b_i", FILE, "have it: 13, 14, 15"), ("sum_o", FILE, "none"), ("b_i", "toy.sv", "no file")],
)
def test_a_written_fault_that_has_no_single_place_is_refused(tmp_path, right, file, cause):
    with pytest.raises(Refusal, match=cause):
        written_fault(tmp_path, right, file=file)


def test_bits_are_those_of_the_widest_instance():
    faults = find_faults(FILE, TOY, [toy(4), toy(9)])
    assert [f.variant for f in faults if f.site == "toy:13:22:carry"] == list("123456789")


def test_a_fault_of_one_configuration_lies_where_they_differ_and_goes_into_no_other():
    small, large = toy(4, "small"), toy(9, "large")
    faults = [f for f in find_faults(FILE, TOY, [small, large]) if f.configuration]
    carries = Counter(f.configuration for f in faults if (f.line, f.kind) == (13, "carry"))
    assert carries == {"small": 4, "large": 9}
    assert 16 not in {fault.line for fault in faults}
    for fault in faults:
        assert holds(large, fault) is (fault.configuration == "large")
        assert not holds(toy(), fault)


def test_a_seed_decides_the_sample_and_each_kind_has_an_equal_share():
    designs = [toy(4, "small"), toy(9, "large")]
    sample = draw({FILE: TOY}, designs, 1, 13)
    assert sample == draw({FILE: TOY}, designs, 1, 13) != draw({FILE: TOY}, designs, 2, 13)
    assert len({kind_in(fault.name) for fault in sample}) == 13
    names = ["toy:13:22:carry.2", "toy:13:22:carry.7"]
    assert sorted(f.name for f in draw({FILE: TOY}, designs, 1, 9, ",".join(names))) == names
