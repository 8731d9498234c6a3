"""In scan mode no register has a say in any module's reset."""

import subprocess

from dovela_verif import toolchain
from dovela_verif.formal.elaboration import Elaboration, instances_in
from dovela_verif.sim import sources

# The clock never ticks, so every register is unknown, and so is a reset that depends on one.
BENCH = """
module bench;
  logic rst_n, scan_mode;
  dovela dovela (.clk_i(1'b0), .rst_ni(rst_n), .scan_mode_i(scan_mode));
  initial for (int pins = 0; pins < 4; pins++) begin
    {scan_mode, rst_n} = 2'(pins);
    #1 $display("%b", {RESETS});
  end
endmodule
"""


def resets_in(scope):
    for instance in instances_in(scope):
        if any(port.name == "rst_ni" for port in instance.body.portList):
            yield f"{instance.hierarchicalPath}.rst_ni"
        yield from resets_in(instance.body)


def test_every_reset_follows_the_pin_whatever_the_registers_hold(tmp_path):
    hdl = sources.gather("dovela", "small")
    design = Elaboration(hdl, "dovela", {})
    resets = list(resets_in(design.root))
    hdl["bench.sv"] = BENCH.replace("RESETS", ", ".join(resets)).encode()
    sources.write(hdl, tmp_path)
    for command in (["iverilog", "-g2012", "-osim", *sources.arguments(hdl)], ["vvp", "-n", "sim"]):
        printed = subprocess.check_output(command, cwd=tmp_path, env=toolchain.environment())
    _, at_work, held, released = printed.decode().split()
    assert "x" in at_work
    assert dict(zip(resets, held, strict=True)) == dict.fromkeys(resets, "0")
    assert dict(zip(resets, released, strict=True)) == dict.fromkeys(resets, "1")
