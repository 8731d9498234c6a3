"""The AXI wrapper and the constraints name each port, and name it rightly."""

import re
import subprocess
from pathlib import Path

import pytest

from dovela_tools.cli import main
from dovela_verif import toolchain
from dovela_verif.formal.elaboration import Elaboration, instances_in

ADDRESS = "valid ready addr prot"
BURST = f"{ADDRESS} id len size burst lock cache"
CHANNELS = {
    "s_axi": {"aw": ADDRESS, "ar": ADDRESS, "w": "valid ready data strb"}
    | {"b": "valid ready resp", "r": "valid ready data resp"},
    "m_axi": {"aw": BURST, "ar": BURST, "w": "valid ready data strb last"}
    | {"b": "valid ready resp id", "r": "valid ready data resp id last"},
}
AXI_PORTS = {
    f"{bus}_{channel}{signal}"
    for bus, channels in CHANNELS.items()
    for channel, signals in channels.items()
    for signal in signals.split()
}

# Each constraint prints a line for each of its ports.
READER = """
proc get_ports {names} {return $names}
proc get_clocks {name} {}
proc show {command args} {
  foreach port [lindex $args end] {puts "$port $command[lsearch -inline $args -m??]"}
}
foreach command {create_clock set_clock_uncertainty set_case_analysis
    set_input_delay set_output_delay} {interp alias {} $command {} show $command}
source [lindex $argv 0]
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pins")
    assert main(["rtl", "--config=small", "--prefix=npu_", "-o", str(folder)]) == 0
    return folder


@pytest.fixture(scope="module")
def wrapper(folder):
    names = [*(folder / "npu_dovela.f").read_text().split()[1:], "rtl/npu_dovela_axi.v"]
    design = Elaboration(
        {name: (folder / name).read_bytes() for name in names}, "npu_dovela_axi", {}
    )
    yield next(instances_in(design.root))


def run(folder, *command):
    return subprocess.check_output(command, cwd=folder, env=toolchain.environment(), text=True)


def test_the_wrapper_is_plain_verilog_without_warnings(folder):
    file = "rtl/npu_dovela_axi.v"
    run(folder, "iverilog", "-g2001", "-i", "-t", "null", file)
    options = ["--lint-only", "-Wall", "--top-module", "npu_dovela_axi", "-f", "npu_dovela.f"]
    run(folder, "verilator", *options, "+1364-2001ext+v", file)


def test_each_port_of_the_wrapper_is_wired_to_its_namesake(folder, wrapper):
    outer = {port.name: port for port in wrapper.body.portList}
    assert outer.keys() == AXI_PORTS | {"aclk", "aresetn", "irq"}
    wires = dict(re.findall(r"\.(\w+)\((.*)\)", (folder / "rtl/npu_dovela_axi.v").read_text()))
    expected = {"clk_i": "aclk", "rst_ni": "aresetn", "irq_o": "irq", "scan_mode_i": "1'b0"}
    expected |= {name: name for name in ("ArCache", "AwCache", "AxProt")}
    for name in AXI_PORTS - {"s_axi_awprot", "s_axi_arprot"}:
        from_master = (name[6] in "aw") != name.endswith("ready")
        suffix = "_o" if from_master == name.startswith("m_") else "_i"
        expected[name.replace("s_axi", "s_axil") + suffix] = name
    assert wires == expected
    for port in next(instances_in(wrapper.body)).body.portList:
        if pin := outer.get(wires[port.name]):
            assert (pin.direction, pin.type.bitWidth) == (port.direction, port.type.bitWidth)


def test_each_port_of_the_wrapper_says_which_interface_it_belongs_to(folder):
    pattern = r'INFO = "xilinx.com:(.*)" \*\)\n(?:.*_PARAMETER.*\n)?.* (\w+),?\n'
    found = re.findall(pattern, (folder / "rtl/npu_dovela_axi.v").read_text())
    expected = {name: f"interface:aximm:1.0 {name[:5]} {name[6:].upper()}" for name in AXI_PORTS}
    assert {name: interface for interface, name in found} == expected | {
        "aclk": "signal:clock:1.0 aclk CLK",
        "aresetn": "signal:reset:1.0 aresetn RST",
        "irq": "signal:interrupt:1.0 irq INTERRUPT",
    }


@pytest.mark.parametrize("file", ["npu_dovela.sdc", "npu_dovela_axi.xdc"])
def test_each_port_has_the_constraints_that_suit_it(folder, wrapper, file):
    (folder / "reader.tcl").write_text(READER)
    found = run(folder, "tclsh", "reader.tcl", f"constraints/{file}").splitlines()
    if file.endswith(".xdc"):
        top, expected = wrapper, ["aclk create_clock"]
    else:
        top = next(instances_in(wrapper.body))
        expected = ["clk_i create_clock", "scan_mode_i set_case_analysis"]
    for port in top.body.portList:
        if "clk" not in port.name:
            name, way = port.name + "[*]" * (port.type.bitWidth > 1), port.direction.name.lower()
            expected += [f"{name} set_{way}put_delay{bound}" for bound in ("-max", "-min")]
    assert sorted(found) == sorted(expected)


def test_edited_constraints_are_kept(tmp_path):
    export = ["rtl", "--config=small", "-o", str(tmp_path)]
    assert main(export) == 0
    files = list(Path(tmp_path, "constraints").iterdir())
    for file in files:
        file.write_text("# mine")
    assert main(export) == 0
    assert [file.read_text() for file in files] == ["# mine"] * 2
