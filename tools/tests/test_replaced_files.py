"""Commands replace or delete only what they wrote and nobody has changed."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from dovela import files
from dovela.errors import Refusal
from dovela_tools.cli import main
from dovela_tools.synth.design import work_folder
from dovela_verif import simulation
from dovela_verif.paths import RTL
from dovela_verif.real_layers import DIGITS

MODEL = str(DIGITS / "model.tflite")
RUN = ["run", MODEL, "in.npy", "--backend=golden"]
EXPORT = ["rtl", "--config=small", "-o", "ip"]
# For each output: a command that writes it, and options that give it other contents.
WRITERS = {
    "other.tflite": ([*RUN, "-o", "other.tflite"], ["--config=small"]),
    "stats.json": ([*RUN, "-o", "out.npy", "--stats=stats.json"], ["--config=small"]),
    "trace.json": ([*RUN, "-o", "out.npy", "--timeline=trace.json"], ["--config=small"]),
    "model.h": (["compile", MODEL, "-o", "."], ["--config=small"]),
    "ip/rtl/dovela_pkg.sv": (EXPORT, ["--config=base"]),
    "ip/config.toml": (EXPORT, ["--config=base"]),
    "p.bin": (["asm", "p.s"], []),
    "bench/packing.md": (["bench", "--part=packing", "--out=bench", "--zoo=none"], []),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("dovela_tools.benchmark.packing.tables", lambda runs: ["a table"])
    np.save("in.npy", np.load(DIGITS / "inputs.npy")[:1])
    Path("p.s").write_text("none\n")


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize("name", WRITERS)
def test_a_command_replaces_its_own_file_until_someone_changes_it(name, capsys):
    words, other = WRITERS[name]
    assert main(words) == main(words + other) == 0
    Path(name).write_bytes(Path(name).read_bytes() + b"mine")
    before = contents()
    assert main(words) == 2
    assert name in capsys.readouterr().err
    assert contents() == before


@pytest.mark.parametrize("name", [*WRITERS, "waves.fst"])
def test_a_file_that_dovela_never_wrote_is_refused_before_any_work(name, monkeypatch, capsys):
    monkeypatch.setattr(simulation, "run_sequence", lambda *_, **__: pytest.fail("it simulated"))
    words = WRITERS[name][0] if name in WRITERS else [*RUN[:3], "-oout.npy", f"--waves={name}"]
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("mine")
    before = contents()
    assert main(words) == 2
    assert "will not replace" in capsys.readouterr().err
    assert contents() == before


def test_an_empty_file_from_mktemp_is_a_fine_output():
    Path("out.npy").touch()
    assert main([*RUN, "-o", "out.npy"]) == 0
    np.testing.assert_array_equal(np.load("out.npy"), np.load(DIGITS / "expected.npy")[:1])


@pytest.mark.parametrize(
    ("module", "linked"), [("ram", False), ("ram", True), ("single_port_ram", False)]
)
def test_an_export_keeps_the_users_memory_and_its_own_configuration_file(module, linked, capsys):
    assert main(EXPORT) == 0
    memory, config = Path(f"ip/rtl/{module}.sv"), Path("ip/config.toml")
    if linked:
        memory.unlink()
        memory.symlink_to(Path("macros.sv").resolve())
    memory.write_text("// mine")
    config.write_text("nnu_units = 64  # mine\n")
    for _ in range(2):
        assert main(["rtl", f"--config={config}", "-o", "ip"]) == 0
        assert f"Kept your own {memory}" in capsys.readouterr().out
    assert (memory.read_text(), memory.is_symlink()) == ("// mine", linked)
    assert config.read_text() == "nnu_units = 64  # mine\n"
    assert "ChipNnuUnits = 64;" in Path("ip/rtl/dovela_pkg.sv").read_text()


def test_an_export_takes_a_copy_of_the_rtl(capsys):
    top = Path(shutil.copytree(RTL, "copy")) / "chip" / "dovela.sv"
    top.write_text(top.read_text() + "// mine\n")
    assert main([*EXPORT, "--rtl=copy"]) == 0
    assert Path("ip/rtl/dovela.sv").read_text() == top.read_text()
    assert main([*EXPORT, "--rtl=absent"]) == 2
    assert "absent" in capsys.readouterr().err


def test_an_untouched_export_of_the_first_release_is_brought_up_to_date():
    shutil.copytree(Path(__file__).with_name("first_export"), "ip")
    assert main(EXPORT) == main([*EXPORT[:-1], "fresh"]) == 0
    for name in ("driver/dovela.h", "config.toml"):
        assert Path("ip", name).read_bytes() == Path("fresh", name).read_bytes()


def test_a_folder_with_no_receipt_is_taken_over_only_if_nothing_would_be_lost():
    Path("same").write_text("1")
    Path("older").write_text("1")
    with pytest.raises(Refusal, match="will not replace older:"):
        files.write_folder(Path(), "set", {"same": b"1", "older": b"2"})
    files.write_folder(Path(), "set", {"same": b"1"})
    files.write_folder(Path(), "set", {"same": b"2"})
    assert (Path("same").read_text(), Path("older").read_text()) == ("2", "1")


def test_a_file_that_is_no_longer_written_goes_unless_it_has_changed():
    files.write_folder(Path("a"), "set", dict.fromkeys(("stays", "sub/goes", "edited"), b"1"))
    files.write_folder(Path("a"), "other set", {"other": b"1"})
    Path("a/edited").write_text("2")
    moved = Path("a").rename("b")
    files.write_folder(moved, "set", {"stays": b"3"})
    left = {path.name: path.read_text() for path in moved.rglob("[a-z]*") if path.is_file()}
    assert left == {"stays": "3", "edited": "2", "other": "1"}


def test_a_receipt_reaches_nothing_outside_its_folder():
    Path("outside").write_text("1")
    files.write_folder(Path("a"), "set", {"name": b"1"})
    receipt = Path("a/.set.dovela")
    receipt.write_text(receipt.read_text().replace("name", "../outside"))
    files.write_folder(Path("a"), "set", {})
    assert Path("outside").exists()


def test_an_interrupted_write_can_be_repeated(monkeypatch):
    files.write_folder(Path(), "set", {"a": b"1", "b": b"1"})
    move = Path.replace

    def move_until_b(draft, target):
        if target.name == "b":
            raise KeyboardInterrupt
        return move(draft, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", move_until_b)
        files.write_folder(Path(), "set", {"a": b"2", "b": b"2"})
    files.write_folder(Path(), "set", {"a": b"3", "b": b"3"})
    assert Path("a").read_text() == Path("b").read_text() == "3"


def test_benchmarks_set_aside_what_is_in_their_way_in_the_build_folder():
    table = Path("build/bench/packing.md")
    table.parent.mkdir(parents=True)
    table.write_text("from an earlier release")
    words = ["bench", "--part=packing", "--zoo=none"]
    assert main(words) == main(words) == 0
    (kept,) = table.parent.glob("set-aside/*/packing.md")
    assert (table.read_text(), kept.read_text()) == ("a table", "from an earlier release")


def test_synthesis_keeps_a_script_that_the_user_edited():
    def synthesise():
        with work_folder(Path("build"), "synth", "top", "small") as folder:
            for name in ("edited.ys", "plain.ys"):
                (folder / name).write_text("synth")
        return folder

    (synthesise() / "edited.ys").write_text("mine")
    synthesise()
    assert [file.read_text() for file in synthesise().glob("set-aside/*/*")] == ["mine"]
