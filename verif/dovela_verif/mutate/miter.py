"""One attempt to prove that a fault changes no output of one module, with one set of parameters.

Both versions start in the same arbitrary state, and are reset for the first clock. Any inner module
may be cut out: both must give it the same inputs, and it may answer anything. The proof is
unbounded. It holds for as long as the right RTL keeps its own assertions.
"""

import json
import re
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import Any

from dovela_verif import toolchain
from dovela_verif.bench import Target
from dovela_verif.formal.yosys import ToolFailure, read_command, run_tool
from dovela_verif.mutate.designs import Use
from dovela_verif.mutate.faults import PlantedFault, plant
from dovela_verif.sim import sources
from dovela_verif.sim.sources import Sources

SECONDS = 4
"""Of processor time, for each tool. Nearly all proofs that end at all do so in one or two."""

# The last output is high when a rule is broken. Merging the registers that the fault cannot reach
# leaves little to prove, often no state at all.
_ABC_SCRIPT = "miter -m -n off.aig on.aig; lcorr; constr -N 1; scorr -c; fold; orpos; scorr; dprove"
_PROVED = re.compile("^(?:Networks are equivalent|UNSATISFIABLE)", re.MULTILINE)

# The switch and the rules are instances that are cut out, so that they become ports from any depth.
_STUBS = {
    "mutant_switch": b"module mutant_switch (output wire on_o); endmodule\n",
    "mutant_rule": b"module mutant_rule (input wire broken_i); endmodule\n",
}
_SWITCH_INSTANCE = b" wire mutant_on; mutant_switch u_mutant_switch (.on_o(mutant_on));"

_ASSUMPTIONS = Path(__file__).with_name("assumptions.svh")
_MACROS = "dovela_assertions.svh"
_RULES = re.compile(rb'`ifndef SYNTHESIS(?=\s*`include "%b")' % _MACROS.encode())
_RULE_ON_AN_INSTANCE = re.compile(rb"`DOVELA_(?:ASSERT|NEXT|STABLE|STREAM)(?=\([^`]*\bu_\w+\.)")

_WRAPPER = """\
module wrapper (input clk_i, mutant_on, input [{inputs}:0] inputs, output [{outputs}:0] outputs);
  reg started = 0;
  wire [{outputs}:0] raw;
  wire [{rules}:0] broken;
  always @(posedge clk_i) started <= 1;
  assign broken[{rules}] = 0;
  assign raw[{outputs}] = broken != 0 && !mutant_on;
  assign outputs = started ? raw : 0;
  {top} u ({connections});
endmodule
"""

_MODEL = (
    "read_rtlil module.il; read_verilog wrapper.v; hierarchy -top wrapper; proc -noopt",
    "flatten; memory_collect; memory_map; opt_clean; async2sync; techmap; opt_clean",
    # ABC steps all registers at once, which is true only of those on the one clock.
    "dffunmap; select -assert-none t:$_DFF_N_ t:$_FF_",
    "select -assert-none t:$_DFF_P_ w:clk_i %co1:+[C] %d",
    "setundef -undriven -anyseq; aigmap; delete -input w:mutant_on; design -save both",
    # -zinit turns each register's initial value into an input, which the miter shares.
    "design -load both; setundef -undriven -zero; write_aiger -zinit off.aig",
    "design -load both; setundef -undriven -one; write_aiger -zinit on.aig",
)


def is_equivalent(
    fault: PlantedFault, hdl: Sources, top: Use, cut: Collection[str], target: Target
) -> bool:
    """Whether no output of `top` can differ, nor any input of the modules that are cut out."""
    planted = plant(hdl[fault.file], [fault], lambda *_: "mutant_on")
    header = rb"(?ms)^\s*module\s+%b\b.*?\)\s*;" % fault.module.encode()
    planted = re.sub(header, rb"\g<0>" + _SWITCH_INSTANCE, planted, count=1)
    hdl = _assuming(hdl | {fault.file: planted}) | {f"{n}.sv": text for n, text in _STUBS.items()}
    read = read_command(hdl, top.module, dict(top.parameters)) + " --relax-enum-conversions"
    read += "".join(f" --blackboxed-module {name}" for name in sorted({*cut, *_STUBS}))
    expose = "expose -evert t:* t:$* %d; write_rtlil module.il; blackbox *; write_json ports.json"
    with tempfile.TemporaryDirectory(prefix="dovela-proof-") as scratch:
        folder = Path(scratch)
        sources.write(hdl, folder)
        try:
            _run(folder, "yosys", read, expose)
            ports = json.loads((folder / "ports.json").read_bytes())["modules"][top.module]["ports"]
            (folder / "wrapper.v").write_text(_wrapper(top.module, ports, target))
            _run(folder, "yosys", *_MODEL)
            log = _run(folder, "yosys-abc", _ABC_SCRIPT)
        except ToolFailure:
            return False
    return any("u_mutant_switch" in name for name in ports) and bool(_PROVED.search(log))


def _assuming(hdl: Sources) -> Sources:
    """With the assertions as rules, but for those that look into an instance, which may be cut."""
    return {
        name: _ASSUMPTIONS.read_bytes()
        if Path(name).name == _MACROS
        else _RULE_ON_AN_INSTANCE.sub(b"`DOVELA_LEFT_OUT", _RULES.sub(b"`ifdef SYNTHESIS", text))
        for name, text in hdl.items()
    }


def _run(folder: Path, tool: str, *commands: str) -> str:
    """The limit is not on the wall clock, so a busy machine proves as much as an idle one."""
    (folder / "script").write_text("\n".join([*commands, ""]))
    limited = ["/bin/sh", "-c", f'ulimit -c 0; ulimit -t {SECONDS}; exec "$@"', "sh"]
    option = "-s" if tool == "yosys" else "-f"
    run_tool([*limited, str(toolchain.tool(tool)), option, "script"], folder / "log")
    return (folder / "log").read_text(errors="replace")


def _wrapper(top: str, ports: dict[str, Any], target: Target) -> str:
    widths = {"inputs": 0, "raw": 0, "broken": 0}
    connections = []
    for name, port in ports.items():
        outward = "broken" if "u_mutant_rule" in name else "raw"
        bus, width = "inputs" if port["direction"] == "input" else outward, len(port["bits"])
        signal = f"{bus}[{widths[bus]}+:{width}]"
        if name == target.reset:
            signal += " | !started" if target.reset_level else " & started"
        elif name == target.clock:
            signal = "clk_i"
        elif "u_mutant_switch" in name:
            signal = "mutant_on"
        connections.append(f".\\{name} ({signal})")
        widths[bus] += width
    return _WRAPPER.format(
        top=top,
        inputs=widths["inputs"],
        outputs=widths["raw"],
        rules=widths["broken"],
        connections=", ".join(connections),
    )
