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


@pytest.fixture
def words(liberty, tmp_path, monkeypatch):
    """The command, with made-up measurements behind it."""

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
    return ["bench", "--zoo=none", f"--out={tmp_path}", f"--liberty={tmp_path / 'toy.lib'}"]


def table_rows(folder):
    lines = (folder / "area.md").read_text().splitlines()
    cells = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if "|" in line]
    return {name: rest for name, *rest in cells}


def test_speed_per_area_counts_logic_and_both_kinds_of_memory(words, tmp_path):
    options = ["--part=area", "--bit-area", "1", "2", "--compare", "small", "base"]
    assert cli.main([*words, *options]) == 0
    rows = table_rows(tmp_path)
    assert " ".join(rows["base"]) == "250 4.00x 12,345 3.0 0.0160 0.0410 0.0570 800 70.22"
    assert rows["small"][-1] == f"{2 / (0.008 + 0.04096):.2f}" and "large" not in rows
    assert rows["Ethos-U55-256 (estimate)"] == ["2,000", "0.50x", "", "48", *[""] * 5]
    assert rows["NVDLA"] == ["", "", "595,890", "136", *[""] * 5]
    assert "70.2 per mm²" in (tmp_path / "area.svg").read_text()


def test_the_logic_alone_is_not_given_as_the_whole_area(words, tmp_path):
    assert cli.main([*words, "--part=area", "--compare", "base"]) == 0
    assert table_rows(tmp_path)["base"][-5:] == ["0.0160", "", "", "800", ""]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--part=shapes"], "only the part area uses a cell library"),
        (["--part=area", "--compare", "a/own.toml", "b/own.toml"], "two configurations named own"),
    ],
)
def test_options_that_the_table_cannot_honour_are_refused(
    words, options, message, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    for name, size in (("a", 8), ("b", 16)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "own.toml").write_text(f"array_size = {size}")
    assert cli.main([*words, *options]) == 2
    assert message in capsys.readouterr().err
