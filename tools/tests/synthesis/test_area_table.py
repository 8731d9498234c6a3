"""The table of speed for the area holds what was measured, and nothing for what was not."""

from collections import Counter
from types import SimpleNamespace

import pytest

from dovela.config import KIB
from dovela_tools import cli
from dovela_tools.benchmark.runs import Runs
from dovela_tools.synth.cells.report import CellFigures
from dovela_tools.synth.cells.timing import Step

area = pytest.importorskip("dovela_tools.benchmark.area", reason="`make bench` sets it up")


def test_speed_per_area_counts_logic_and_both_kinds_of_memory(liberty, tmp_path, monkeypatch):
    def mapped(design, *_):
        logic = 1000 * design.config.array_size
        return {"total": CellFigures(12345, logic, (8 * KIB, 16 * KIB), [Step(1250, "", "")])}

    def measured(_, name, config):
        return SimpleNamespace(cycles=4000 // config.array_size)

    monkeypatch.setattr(area, "map_design", mapped)
    monkeypatch.setattr(
        area.vela, "estimate", lambda _, part: Counter(a=1000 + 1000 * ("55" in part[0]))
    )
    monkeypatch.setattr(Runs, "measure", measured)
    (tmp_path / "toy.lib").write_text(liberty())
    words = ["bench", "--part=area", "--zoo=none", f"--out={tmp_path}"]
    words += [f"--liberty={tmp_path / 'toy.lib'}", "--bit-area", "1", "2"]
    assert cli.main([*words, "--compare", "small", "base"]) == 0
    lines = (tmp_path / "area.md").read_text().splitlines()
    cells = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if "|" in line]
    rows = {name: rest for name, *rest in cells}
    assert " ".join(rows["base"]) == "250 4.00x 12,345 3.0 0.0160 0.0410 0.0570 800 70.22"
    assert rows["small"][-1] == f"{2 / (0.008 + 0.04096):.2f}" and "large" not in rows
    assert rows["Ethos-U55-256 (estimate)"] == ["2,000", "0.50x", "", "48", *[""] * 5]
    assert rows["NVDLA"] == ["", "", "595,890", "136", *[""] * 5]
    assert "70.2 per mm²" in (tmp_path / "area.svg").read_text()
