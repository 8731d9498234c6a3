"""Exported chips run a model in a system of the user's, through their AXI wrappers."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

from dovela.authoring.network import Network
from dovela.chip import GoldenChip
from dovela.compiler import compile_graph
from dovela.config import load_config
from dovela.generate.registers import START_BIT, Register
from dovela.importers.tflite import parse
from dovela_tools.cli import main
from dovela_verif import toolchain

FOREIGN = """
`define DOVELA_ASSERTIONS_SVH
`define DOVELA_ASSERT this is no macro of the chip's
package chip_pkg; localparam int Theirs = 1; endpackage
module ram (output wire theirs); assign theirs = chip_pkg::Theirs; endmodule
module decoder; ram u_ram (.theirs()); endmodule
"""

# As the first release's manual asks: the one module, here of one macro for each lane.
USERS_RAM = """
module ram #(parameter int Width = 8, Depth = 16, Lanes = 1) (
    input clk_i, read_i,
    input [Lanes-1:0] write_i,
    input [$clog2(Depth)-1:0] write_addr_i, read_addr_i,
    input [Width-1:0] write_data_i,
    output logic [Width-1:0] read_data_o
);
  localparam int Bits = Width / Lanes;
  initial $display("macro");
  for (genvar i = 0; i < Lanes; i++) begin : g_macro
    logic [Bits-1:0] cells[Depth];
    wire clash = write_i[i] && write_addr_i == read_addr_i;
    always @(posedge clk_i) begin
      if (write_i[i]) cells[write_addr_i] <= write_data_i[i*Bits+:Bits];
      if (read_i) read_data_o[i*Bits+:Bits] <= clash ? 'x : cells[read_addr_i];
    end
  end
endmodule
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


class System:
    """One exported chip with an image in its memory."""

    def __init__(self, name, config="small", prefix="", parameters=""):
        assert main(["rtl", f"--config={config}", f"--prefix={prefix}", "-o", name]) == 0
        self.name, self.config = name, load_config(config)
        net = Network(1)
        x = net.pool("MAX_POOL_2D", net.convolution(net.input((1, 2, 3, 4)), 8), (1, 1), (1, 1))
        image = compile_graph(parse(net.model(x)), self.config)
        self.expected = image.memory([np.arange(24, dtype=np.int8).reshape(1, 2, 3, 4)])
        beats = self.expected.reshape(-1, self.config.beat_bytes)
        Path(f"{name}.hex").write_text("\n".join(beat[::-1].tobytes().hex() for beat in beats))
        GoldenChip(self.config).run(self.expected)
        text = Path(__file__).with_name("system.sv").read_text()
        values = {"NAME": name, "WRAPPER": f"{prefix}dovela_axi {parameters}"}
        values |= {"BEATS": len(beats), "BEAT_BYTES": self.config.beat_bytes}
        values |= {"START": 1 << START_BIT} | {each.name: each.value for each in Register}
        for key, value in values.items():
            text = text.replace(f"@{key}@", str(value))
        Path(f"{name}.sv").write_text(text)
        listed = Path(name, f"{prefix}dovela.f").read_text().replace("rtl", f"{name}/rtl")
        Path(f"{name}.f").write_text(f"{listed}{name}/rtl/{prefix}dovela_axi.v\n{name}.sv\n")

    def is_right(self):
        lines = Path(f"{self.name}.out").read_text().splitlines()
        beats = [bytes.fromhex(line)[::-1] for line in lines if not line.startswith("//")]
        return b"".join(beats) == self.expected.tobytes()


def simulate(*systems, beside=""):
    """The lines that the simulation printed."""
    done = " && ".join(f"{system.name}_system.done" for system in systems)
    Path("end.sv").write_text(f"module ending; initial wait ({done}) $finish(0); endmodule")
    Path("beside.sv").write_text(beside)
    Path("beside.f").write_text("beside.sv\nend.sv\n")
    lists = ["-fbeside.f", *(f"-f{system.name}.f" for system in systems)]
    for command in (["iverilog", "-g2012", "-osim", *lists], ["vvp", "-n", "sim"]):
        printed = subprocess.check_output(command, env=toolchain.environment(), text=True)
    return printed.splitlines()


def test_two_prefixes_run_in_one_design_beside_modules_of_the_same_names():
    Path("wide.toml").write_text("array_size = 8\nnnu_units = 16\nrow_buffer_bytes = 16384\n")
    left, right = System("left", prefix="left_"), System("right", "wide.toml", prefix="R2")
    printed = simulate(left, right, beside=FOREIGN)
    assert left.is_right() and right.is_right()
    assert set(printed) == {"read 0010 010", "write 0010 010"}


def test_the_parameters_reach_the_pins_and_a_bufferable_write_trails_the_interrupt():
    system = System("chip", parameters="#(.ArCache(4'b1110), .AwCache(4'b0011), .AxProt(3'b001))")
    assert set(simulate(system)) == {"read 1110 001", "write 0011 001"}
    assert not system.is_right()


@pytest.mark.parametrize("channel", ["Ar", "Aw"])
def test_a_reserved_memory_type_is_refused(channel, capfd):
    with pytest.raises(subprocess.CalledProcessError):
        simulate(System("chip", parameters=f"#(.{channel}Cache(4'b0100))"))
    assert f"{channel.lower()}_cache_is_a_memory_type" in "".join(capfd.readouterr())


def test_a_ram_written_for_the_first_release_serves_every_sram():
    Path("chip/rtl").mkdir(parents=True)
    Path("chip/rtl/ram.sv").write_text(USERS_RAM)
    system = System("chip")
    macros = simulate(system).count("macro")
    assert system.is_right()
    rows = [line.split(",") for line in Path("chip/memories.csv").read_text().splitlines()]
    assert macros == sum(int(row[3]) for row in rows if row[1].endswith("ram"))
