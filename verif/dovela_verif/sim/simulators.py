"""The command lines of each simulator.

Builds use relative paths only, inside a folder of their own. So they work when the checkout's
path has spaces, the compiler cache serves every checkout, and coverage names files alike.
"""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import cocotb_tools.config

from dovela_verif import toolchain
from dovela_verif.bench import CodeCoverage, Target
from dovela_verif.run import Run
from dovela_verif.sim import sources
from dovela_verif.sim.results import WAVES
from dovela_verif.sim.sources import Sources

PROGRAM = "sim"
EMPTY_COVERAGE = "coverage.dat"
"""Verilator writes this as it ends, but counters.cpp has taken all of its points."""
COCOTB_LIBRARIES = "cocotb_libs"
"""A link, in the build folder, to cocotb's shared libraries."""

_COUNTERS = Path(__file__).with_name("counters.cpp")
_ICARUS_READS = "reads.txt"
_VERILATOR_READS = "Vtop__verFiles.dat"
# Verilator would start an idle thread for each core. A fork lacks them, and waits for them forever.
_ONE_THREAD = b"""#define main cocotb_main
%b
#undef main
int main(int argc, char** argv) {
    Verilated::threadContextp()->threads(1);
    return cocotb_main(argc, argv);
}
"""


@dataclass(frozen=True)
class Recipe:
    """Everything that decides a build: the files to write and the commands to run on them."""

    files: Sources
    commands: list[list[str]]


class Simulator(Protocol):
    """What building and running need to know about a simulator."""

    @property
    def variables(self) -> dict[str, str]:
        """Environment variables for a run."""

    def recipe(self, target: Target, hdl: Sources, waves: bool) -> Recipe:
        """How to make a file named PROGRAM."""

    def command(self, program: Path, run: Run) -> list[str]:
        """How to run it, in the run's own folder."""


@dataclass(frozen=True)
class Verilator:
    """Two states, so registers start from random values that the seed decides, unless quiet."""

    variables: dict[str, str] = field(
        default_factory=lambda: {
            "COCOTB_TRUST_INERTIAL_WRITES": "1",
            "LD_LIBRARY_PATH": os.pathsep.join(
                filter(None, [str(cocotb_tools.config.libs_dir), os.getenv("LD_LIBRARY_PATH")])
            ),
        }
    )

    def recipe(self, target: Target, hdl: Sources, waves: bool) -> Recipe:
        public = [name.split(".") for name in (f"{target.top}.*", *target.public)]
        control = ["`verilator_config", 'coverage_off -file "bench/*"']
        control += [f'public_flat_rw -module "{m}" -var "{signal}"' for m, signal in public]
        main = cocotb_tools.config.share_dir / "lib" / "verilator" / "verilator.cpp"
        files = hdl | {"control.vlt": "\n".join([*control, ""]).encode()}
        files["main.cpp"] = main.read_bytes()
        if not target.has_threads:
            files["main.cpp"] = _ONE_THREAD % files["main.cpp"]

        verilate = [str(toolchain.tool("verilator")), "--cc", "--exe", "--vpi", "--assert"]
        verilate += ["-Mdir", ".", "--prefix", "Vtop", "-o", PROGRAM, "--top-module", target.top]
        verilate += ["--timescale", "1ns/1ps", "-Wno-fatal", "--output-split-cfuncs", "500"]
        verilate += ["-LDFLAGS", f"-L{COCOTB_LIBRARIES} -lcocotbvpi_verilator"]
        if target.hdl_clock:
            verilate += ["--timing"]
        elif target.own_rtl:  # which may have delays, as in `q <= #1 d`
            verilate += ["--no-timing"]
        if target.coverage is not CodeCoverage.NONE:
            files["counters.cpp"] = _COUNTERS.read_bytes()
            files["verilated_cov.h"] = _COUNTERS.with_suffix(".h").read_bytes()
            verilate += [f"--coverage-{kind}" for kind in ("line", "expr", "fsm", "user")]
            verilate += ["counters.cpp", "-LDFLAGS", "-rdynamic"]
        if target.coverage is CodeCoverage.TOGGLE:
            verilate += ["--coverage-toggle"]
        if waves:
            verilate += ["--trace-fst", "--trace-structs"]
        make = [str(toolchain.tool("make")), "-f", "Vtop.mk", "VM_PARALLEL_BUILDS=0"]
        # Each clock edge passes through Verilator's VPI library, and ccache compiles that once.
        library = "s" if target.optimise == "s" else 2
        make += [f"OPT_FAST=-O{target.optimise}", f"OPT_GLOBAL=-O{library}"]
        if tools := toolchain.prefix():
            make += ["OBJCACHE=ccache"]
            verilate += ["-CFLAGS", f"-I{tools}/include"]
            verilate += ["-LDFLAGS", f"-L{tools}/lib -Wl,-rpath,{tools}/lib"]
        verilate += [f"-G{k}={sources.literal(v)}" for k, v in target.parameters.items()]
        verilate += [*_defines(target), *target.verilator_arguments]
        verilate += ["control.vlt", "main.cpp", *sources.arguments(hdl)]
        return Recipe(files, [verilate, make])

    def command(self, program: Path, run: Run) -> list[str]:
        return [
            str(program),
            f"+verilator+rand+reset+{run.power_up:d}",
            f"+verilator+seed+{run.seed % (2**31 - 1) + 1}",
            f"+verilator+coverage+file+{EMPTY_COVERAGE}",
            *(["+dovela_quiet"] if run.quiet else []),
            *(["--trace", "--trace-file", WAVES] if run.waves else []),
        ]


@dataclass(frozen=True)
class Icarus:
    """Four states, so it shows where an X escapes."""

    variables: dict[str, str] = field(default_factory=dict)

    def recipe(self, target: Target, hdl: Sources, waves: bool) -> Recipe:
        files = hdl | {"options.f": b"+timescale+1ns/1ps\n"}
        command = [str(toolchain.tool("iverilog")), "-g2012", "-f", "options.f", "-o", PROGRAM]
        command += [f"-M{_ICARUS_READS}", *["-Wimplicit"] * (not target.own_rtl)]
        command += ["-s", target.top, *_defines(target)]
        command += [
            f"-P{target.top}.{k}={sources.literal(v)}" for k, v in target.parameters.items()
        ]
        dump = []
        if waves:
            files["dump.sv"] = (
                f'module dovela_dump; initial begin $dumpfile("{WAVES}"); '
                f"$dumpvars(0, {target.top}); end endmodule\n"
            ).encode()
            command += ["-s", "dovela_dump"]
            dump = ["dump.sv"]
        return Recipe(files, [command + sources.arguments(hdl) + dump])

    def command(self, program: Path, run: Run) -> list[str]:
        library = cocotb_tools.config.lib_entry("vpi", "icarus")
        vvp = str(toolchain.tool("vvp"))
        return [vvp, "-n", "-m", library, str(program), "-fst" if run.waves else "-none"]


def files_read(folder: Path) -> set[Path]:
    """The sources that the build in `folder` read, by the simulator's own account."""
    names: list[str] = []
    if (icarus := folder / _ICARUS_READS).exists():
        names += icarus.read_text().splitlines()
    if (verilator := folder / _VERILATOR_READS).exists():
        names += re.findall(r'^S .*"(.+)"$', verilator.read_text(), re.MULTILINE)
    return {Path(os.path.normpath(folder / name)) for name in names}


def is_whole(program: Path) -> bool:
    """Icarus reports success on a full disk. Its program is text that ends with a list of files."""
    if not program.exists():
        return False
    with program.open("rb") as file:
        if file.read(4) == b"\x7fELF":
            return True
        _, found, table = file.read().rpartition(b"\n:file_names ")
    count = table.partition(b";")[0]
    return bool(found) and count.isdigit() and table.count(b'";\n') == int(count)


def _defines(target: Target) -> list[str]:
    return [f"-D{name}={value}" for name, value in target.defines.items()]


BY_NAME: dict[str, Simulator] = {"verilator": Verilator(), "icarus": Icarus()}
