"""The folder that `dovela rtl` writes works with nothing else beside it."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from dovela.commands import signature
from dovela.config import load_config
from dovela_tools.cli import main
from dovela_verif import toolchain

CHECKS = {
    "verilator": ["verilator", "--lint-only", "-Wall", "--top-module", "dovela", "-f", "dovela.f"],
    "icarus": ["iverilog", "-g2012", "-s", "dovela", "-o", "sim", "-f", "dovela.f"],
    "yosys": ["yosys", "-q", "-p", "read_slang -f dovela.f --top dovela; hierarchy -check"],
    "fusesoc": [Path(sys.executable).with_name("fusesoc"), "--cores-root=.", "run"]
    + ["--target=lint", "dovela"],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Of a configuration that the project does not name."""
    folder = tmp_path_factory.mktemp("takeaway")
    own = folder / "own.toml"
    own.write_text("array_size = 8\nnnu_units = 16\nrow_buffer_bytes = 65536\n")
    assert main(["rtl", "--config", str(own), "-o", str(folder / "ip")]) == 0
    return folder / "ip"


@pytest.mark.parametrize("tool", CHECKS)
def test_a_tool_accepts_the_folder(folder, tool):
    variables = toolchain.environment() | {"XDG_CACHE_HOME": str(folder.parent)}
    done = subprocess.run(CHECKS[tool], cwd=folder, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(("target", "infers"), [("axi", True), ("default", False)])
def test_only_the_core_for_an_fpga_leaves_products_to_dsp_blocks(folder, target, infers, tmp_path):
    options = ["--setup", f"--target={target}", "--tool=icarus", f"--build-root={tmp_path}"]
    variables = toolchain.environment() | {"XDG_CACHE_HOME": str(tmp_path)}
    subprocess.run(
        [*CHECKS["fusesoc"][:3], *options, "dovela"], cwd=folder, env=variables, check=True
    )
    (script,) = tmp_path.rglob("*.scr")
    assert ("+define+DOVELA_INFER_MULTIPLIERS" in script.read_text()) == infers


def test_an_instance_without_a_scan_signal_compiles_as_the_manual_says(folder, blocks, tmp_path):
    header = (folder / "rtl/dovela.sv").read_text().partition("\n);")[0]
    ports = re.findall(r"^ +(?:in|out)put (logic.* (\w+)),$", header, re.M)
    signals = "".join(f"{declaration};\n" for declaration, _ in ports)
    by_name = ", ".join(f".{name}" for _, name in ports)
    (example,) = blocks("integration.md", "systemverilog")
    sizes = "localparam int BeatBits = 64, ChipBeatBytes = 8;"
    for instance in (example, f"dovela u_dovela ({by_name});"):
        (top := tmp_path / "top.sv").write_text(
            f"module top; {sizes} {signals} {instance} endmodule"
        )
        command = ["verilator", "--lint-only", "--top-module", "top", "-f", "dovela.f", top]
        subprocess.run(command, cwd=folder, env=toolchain.environment(), check=True)


def test_the_folder_records_the_configuration_to_compile_models_for(folder):
    recorded, given = load_config(folder / "config.toml"), load_config(folder.parent / "own.toml")
    assert signature(recorded) == signature(given) != signature(load_config("base"))
    assert str(signature(given)) in (folder / "rtl" / "dovela_pkg.sv").read_text()
    assert "`window_base`" in (folder / "registers.md").read_text()


@pytest.mark.parametrize("language", [["-xc", "-std=c99"], ["-xc++", "-std=c++11"]])
def test_the_driver_needs_no_library(folder, language, clang):
    clang(folder, *language, "-O1", "-S", "driver/dovela.c", "-o", "driver.s")
    calls = [line.split() for line in (folder / "driver.s").read_text().splitlines()]
    called = {words[1] for words in calls if words[:1] in (["call"], ["tail"])}
    assert called <= {words[0].rstrip(":") for words in calls if words}


def test_an_impossible_configuration_is_refused_and_writes_nothing(tmp_path, capsys):
    (tmp_path / "odd.toml").write_text("array_size = 12\n")
    assert main(["rtl", "--config", str(tmp_path / "odd.toml"), "-o", str(tmp_path / "ip")]) == 2
    assert "array_size is 12, but must be a power of two" in capsys.readouterr().err
    assert not (tmp_path / "ip").exists()
