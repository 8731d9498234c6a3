"""The list of memories comes from the RTL, and leaves none out."""

import csv
import re
import shutil

import pytest

from dovela.config import CONFIGS, KIB
from dovela.errors import Refusal
from dovela_tools.cli import main
from dovela_tools.memories import Memory, find_memories
from dovela_verif.formal.yosys import read_command, run_yosys
from dovela_verif.paths import RTL
from dovela_verif.sim import sources

DESIGN = b"""
module ram #(Width = 8, Depth = 2, Lanes = 1); endmodule
module register_file #(Width = 8, Depth = 2); endmodule
module single_port_ram #(Width = 8, Depth = 2, Lanes = 1); ram u_inside (); endmodule
module top #(Rows = 4);
  for (genvar i = 0; i < 5; i++) begin : g
    ram #(.Width(16), .Depth(i == 2 ? 32 : Rows), .Lanes(2)) u ();
    if (i > 2) begin : g_last register_file #(.Width(3)) u (); end
  end
  single_port_ram #(.Depth(64)) u_one ();
endmodule
"""


def test_copies_are_counted_and_a_memory_inside_another_is_not():
    assert find_memories({"top.sv": DESIGN}, "top", {"Rows": 8}) == [
        Memory("g[0,1,3,4].u", "ram", depth=8, width=16, lanes=2, copies=4),
        Memory("g[2].u", "ram", depth=32, width=16, lanes=2, copies=1),
        Memory("g[3:4].g_last.u", "register_file", depth=2, width=3, lanes=1, copies=2),
        Memory("u_one", "single_port_ram", depth=64, width=8, lanes=1, copies=1),
    ]


def test_a_memory_of_unknown_size_is_refused():
    with pytest.raises(Refusal, match="top.u_one no Depth"):
        find_memories({"top.sv": DESIGN.replace(b"(64)", b"(Absent)")}, "top")


def test_compact_has_at_most_96_kib_in_all():
    memories = find_memories(sources.gather("dovela", CONFIGS["compact"]), "dovela")
    assert 40 * KIB < sum(memory.bits for memory in memories) // 8 <= 96 * KIB


@pytest.mark.parametrize(
    ("right", "wrong", "status", "is_told"),
    [
        ("  ram #(", "  vendor_macro #(", 0, False),
        ("  ram #(", "  if (Absent) ram #(", 0, True),
        (".Depth(Depth)", ".Depth(Absent)", 2, True),
    ],
)
def test_an_error_that_may_hide_a_memory_is_named(right, wrong, status, is_told, tmp_path, capsys):
    file = shutil.copytree(RTL, tmp_path / "copy") / "common/stream_fifo.sv"
    before, _, after = file.read_text().rpartition(right)
    file.write_text(before + wrong + after)
    line = before.count("\n") + 1
    words = ["rtl", "--config=small", f"--rtl={tmp_path / 'copy'}", f"--output={tmp_path / 'ip'}"]
    assert main(words) == status
    told = re.findall(r"error.* (\S+:\d+): .*?(\w+)'?$", "".join(capsys.readouterr()), re.M)
    assert told == [(f"rtl/stream_fifo.sv:{line}", "Absent")] * is_told


def test_the_export_lists_the_memories_that_yosys_finds(tmp_path, capsys, blocks):
    assert main(["rtl", "--config=small", "-o", str(tmp_path / "ip")]) == 0
    printed = [line.split()[:1] for line in capsys.readouterr().out.splitlines()]
    rows = list(csv.DictReader((tmp_path / "ip/memories.csv").read_text().splitlines()))
    assert all([row["instance"]] in printed for row in rows)
    (example,) = blocks("asic.md", "csv")
    assert set(example.split()) < set((tmp_path / "ip/memories.csv").read_text().split())
    assert {row["ports"] for row in rows} == {"1R1W", "1RW", "1R1W flip-flops"}
    hdl = sources.gather("dovela", CONFIGS["small"])
    sources.write(hdl, tmp_path)
    run_yosys(tmp_path, "read", read_command(hdl, "dovela", {}), "dump -o found.il m:*")
    found = re.findall(
        r"memory (?:width (\d+) )?size (\d+) \S+\.mem\n", (tmp_path / "found.il").read_text()
    )
    shapes = [(row["width"], row["depth"]) for row in rows for _ in range(int(row["copies"]))]
    assert sorted(shapes) == sorted((width or "1", depth) for width, depth in found)
