"""A library reads the same however it is named and saved, and a bad one is refused by name."""

import gzip
from pathlib import Path

import pytest

from dovela_tools import cli
from dovela_tools.synth.cells.abc import liberty_text
from dovela_tools.synth.cells.boundaries import boundaries
from dovela_tools.synth.cells.liberty import find_files, read_files
from dovela_tools.synth.cells.library import read_library

ALL = ("INV", "BUF", "NAND", "XOR", "DFF")


@pytest.fixture(autouse=True)
def files(liberty, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("whole.lib").write_text(liberty())
    Path("whole.lib.gz").write_bytes(gzip.compress(liberty().encode()))
    Path("windows.lib").write_text(liberty(), "utf-8-sig", newline="\r\n")
    Path("turned.lib").write_text(liberty(load_first=True))
    for folder in map(Path, ("parts", "my cells [1]")):
        folder.mkdir()
        (folder / "a.lib").write_text(liberty(ALL[:2], unit=1000))
        (folder / "b.lib.gz").write_bytes(gzip.compress(liberty(ALL[2:]).encode()))
        (folder / "LICENSE").write_text("Made up.")


def read(*options):
    return read_library(read_files(find_files(options)))


def as_timed(library):
    return liberty_text([*library.gates, *boundaries(library, 1, 1)])


@pytest.mark.parametrize(
    "options",
    [
        ["whole.lib.gz"],
        ["windows.lib"],
        ["turned.lib"],
        ["whole.*"],
        ["parts"],
        ["~/parts/*.lib*"],
        ["parts/b.lib.gz", "parts/a.lib"],
        ["parts/a.lib parts/b.lib.gz"],
        ["parts/a.lib,parts/b.lib.gz"],
        ["my cells [1]"],
        ["my cells*/*.lib*"],
        ["'my cells [1]/a.lib' parts/b.lib.gz"],
    ],
)
def test_every_form_gives_the_same_library(options):
    assert as_timed(read(*options)) == as_timed(read("whole.lib"))


def test_the_slowest_arc_of_a_pin_counts(liberty):
    slow = 'timing () { related_pin : "A"; cell_fall (scalar) { values ("77"); } }\n'
    Path("two.lib").write_text(liberty().replace('"A^B";', f'"A^B";\n{slow}'))
    (xor,) = (gate for gate in read("two.lib").gates if gate.name == "XOR")
    assert [pin.tables["cell_fall"].at(0, 0) for pin in xor.inputs] == [77, 40]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda text: text(ALL[:4]), "no usable D flip-flop"),
        (lambda text: text(ALL[1:]), "no usable inverter"),
        (lambda text: text(("INV", *ALL[2:])), "no usable buffer"),
        (lambda text: text(("INV", "BUF", "DFF")), "no usable gate of two inputs"),
        (lambda text: text().replace("area : 2;", "area : 2; dont_use : true;"), "usable buffer"),
        (lambda text: text().replace('on : "C"', 'on : "!C"'), "no usable D flip-flop"),
        (lambda text: text()[:900], "bad.lib is cut short"),
        (lambda text: text().replace('"1ps"', '"1 week"'), "time_unit is 1 week"),
        (lambda text: text().replace("area : 3", "area : big"), "cell NAND of bad.lib"),
        (lambda _: "module cells; endmodule", "bad.lib is not a Liberty file"),
        (lambda _: "", "bad.lib is not a Liberty file"),
    ],
)
def test_an_unusable_library_is_refused(liberty, capsys, content, message):
    Path("bad.lib").write_text(content(liberty))
    assert cli.main(["synth", "--liberty=bad.lib"]) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("synth --liberty whole.lib absent.lib", "matches absent.lib"),
        ("synth --liberty parts/*.db", "matches parts/*.db"),
        ("synth --liberty empty", "has no .lib or .lib.gz file"),
        ("synth --liberty cut.lib.gz", "cannot read cut.lib.gz"),
        ("synth --liberty whole.lib turned.lib", "both have a cell INV"),
        ("synth --liberty whole.lib --bit-area 1 nan", "'nan' is not a number"),
        ("synth --bit-area 1 2", "give --liberty too"),
        ("bench --part area", "needs a cell library"),
    ],
)
def test_bad_options_are_refused_before_any_synthesis(capsys, words, message):
    Path("empty").mkdir()
    Path("cut.lib.gz").write_bytes(Path("whole.lib.gz").read_bytes()[:99])
    assert cli.main(words.split()) == 2
    assert message in capsys.readouterr().err
    assert not Path("build").exists()
