"""A mutant counts as equivalent only with a proof, or with an argument about that very fault."""

import pytest
from pyuvm import uvm_env

from dovela_verif.bench import Target
from dovela_verif.mutate.arguments import Argument, argued, read_arguments
from dovela_verif.mutate.designs import designs_of, elaborate
from dovela_verif.mutate.draw import find_faults
from dovela_verif.mutate.equivalence import Prover
from dovela_verif.mutate.results import MutantResult, Mutation
from dovela_verif.paths import RTL
from dovela_verif.regression.selection import Selection, select
from dovela_verif.sim import sources

FILE = "rtl/toy/toy.sv"
TOY = b"""\
module toy #(
    parameter int Top = 3
) (
    input  logic       clk_i,
    input  logic       rst_ni,
    input  logic [3:0] a_i,
    output logic [3:0] count_o, stored_o, copy_o
);
  always_ff @(posedge clk_i) begin
    if (!rst_ni) count_o <= '0;
    else if (count_o == 4'(Top)) count_o <= '0;
    else count_o <= count_o + 1'b1;
    copy_o <= a_i;
  end
  ram #(.Width(4), .Depth(16)) u_ram (
      .clk_i, .write_i(a_i[0] && a_i[1]), .write_addr_i(count_o), .write_data_i(a_i),
      .read_i(1'b1), .read_addr_i(a_i), .read_data_o(stored_o));
endmodule
"""
OUTER = b"""\
module outer #(parameter int Top = 3) (
    input logic clk_i, rst_ni, input logic [2:0] a_i, output logic [3:0] count_o, stored_o, copy_o
);
  toy #(.Top(Top)) u_toy (.a_i({1'b0, a_i}), .*);
endmodule
"""


@pytest.mark.parametrize(
    ("change", "tops", "proved_in"),
    [
        ("count_o has only 2 bits", [3], "toy"),  # only since it never passes 3 after a reset
        ("count_o has only 2 bits", [3, 4], ""),
        ("count_o + 1'b1 loses the carry into bit 3", [7], "toy"),
        ("count_o is not reset", [3], ""),  # the same if registers started at zero
        ("a_i[0] && a_i[1] becomes a_i[0] || a_i[1]", [3], ""),  # shows only at the RAM's port
        ("copy_o has only 3 bits", [3], "outer"),
        ("copy_o has only 2 bits", [3], ""),
    ],
)
def test_a_mutant_is_equivalent_only_if_no_state_or_input_tells(tmp_path, change, tops, proved_in):
    hdl = sources.gather("ram", None) | {FILE: TOY, "rtl/toy/outer.sv": OUTER}
    sources.write(hdl, tmp_path)
    designs = [elaborate(Target("t", "outer", uvm_env, {"Top": top}), hdl) for top in tops]
    (fault,) = (f for f in find_faults(FILE, TOY, designs) if f.change == change)
    proof = Prover(designs, tmp_path / "rtl").proof_for(fault, outwards=True)
    assert proof == (proved_in and f"ABC proved that no output of {proved_in} can differ")


@pytest.mark.parametrize(
    ("rule", "proved"),
    [
        ("`DOVELA_ASSERT(a_is_small, 1'b1, a_i < 8)", True),
        ("`DOVELA_ASSERT(a_is_small, 1'b1, a_i < 9)", False),
        ("`DOVELA_ASSERT(a_is_small, a_i[0], a_i < 8)", False),
        ("`DOVELA_NEXT(a_is_small, 1'b1, a_i < 8)", False),  # not in the first clock
        ("`DOVELA_STABLE(a_is_held, 1'b1, a_i)", False),
        ("`DOVELA_STABLE(count_is_held, 1'b1, count_o)", False),  # too late to hide the fault
    ],
)
def test_a_proof_assumes_what_the_rtl_asserts_and_no_more(tmp_path, rule, proved):
    rules = f'`ifndef SYNTHESIS\n`include "dovela_assertions.svh"\n{rule}\n`endif\nendmodule'
    toy = TOY.replace(b"endmodule", rules.encode()).replace(b"o <= a_i", b"o <= rst_ni ? a_i : 0")
    hdl = sources.gather("ram", None) | {FILE: toy}
    sources.write(hdl, tmp_path)
    designs = [elaborate(Target("t", "toy", uvm_env), hdl)]
    (fault,) = (f for f in find_faults(FILE, toy, designs) if f.change == "copy_o has only 3 bits")
    assert bool(Prover(designs, tmp_path / "rtl").proof_for(fault)) is proved


def test_an_argument_clears_only_its_own_survivor():
    fields = {"name": "m", "file": FILE, "line": 1, "source": "a  <= b;", "change": "lost"}
    mutants = [MutantResult(**fields, status=s) for s in ("survived", "killed", "unbuilt")]
    mutants.append(MutantResult(**fields | {"change": "other"}, status="survived"))
    arguments = [Argument(FILE, "a <= b;", "lost", "nothing reads a")]
    cleared = [argued(mutant, arguments) for mutant in mutants]
    counts = Mutation(rtl="", seed=1, planned=4, mutants=cleared).counts()
    assert counts == {"killed": 1, "timing_only": 0, "equivalent": 1, "argued": 1, "total": 4}


def test_each_argument_is_about_one_fault_that_the_rtl_still_has():
    hdl, designs = sources.design(), designs_of(select(Selection(0)).runs, RTL)
    for argument in read_arguments():
        faults = find_faults(argument.file, hdl[argument.file], designs)
        assert sum(map(argument.concerns, faults)) == 1, argument
