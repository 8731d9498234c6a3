"""One copy of the RTL that holds every mutant of a sample. A plusarg turns one of them on."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from dovela.errors import Refusal
from dovela_verif import discovery, toolchain
from dovela_verif.bench import CodeCoverage, Target
from dovela_verif.mutate.faults import Fault, plant
from dovela_verif.run import Run
from dovela_verif.sim import sources
from dovela_verif.sim.sources import Sources

# Its folder sorts first, because other packages use it.
_PACKAGE_FILE = "rtl/_mutants/mutant_pkg.sv"
_PACKAGE = b"""\
package mutant_pkg;
  function automatic int from_plusarg();
    if ($value$plusargs("mutant=%d", from_plusarg) == 0) from_plusarg = 0;
  endfunction
  int chosen = from_plusarg();
endpackage
"""

# Inverting a bit of an enum needs no cast.
_LENIENT = "-Wno-ENUMVALUE"
_ERROR = re.compile(r"^%Error[-\w]*: (rtl/\S+?):(\d+):\d+: (.*)", re.MULTILINE)


class Schema:
    """The copy, under `folder`, without any faults that Verilator rejects."""

    def __init__(
        self, design: Sources, faults: Sequence[Fault], runs: Iterable[Run], folder: Path
    ) -> None:
        self.rtl = folder / "rtl"
        self.rejected: dict[Fault, str] = {}
        self._design, self._folder = design, folder
        self._numbers = {fault: number for number, fault in enumerate(faults, 1)}
        self._write()
        for run in {(run.bench, run.target.top): run for run in runs}.values():
            while self._reject(run):
                self._write()

    def plusargs(self, fault: Fault) -> tuple[str, ...]:
        """What turns a fault on."""
        return (f"+mutant={self._numbers[fault]}",)

    @contextmanager
    def with_only(self, fault: Fault) -> Iterator[Path]:
        """A temporary copy of `rtl/` that has this one fault, always on."""
        faulty = {fault.file: plant(self._design[fault.file], {fault: "1'b1"})}
        with tempfile.TemporaryDirectory(dir=self._folder) as folder:
            sources.write(self._design | faulty, Path(folder))
            yield Path(folder) / "rtl"

    def _write(self) -> None:
        files = {_PACKAGE_FILE: _PACKAGE}
        for name, text in self._design.items():
            switches = {
                fault: f"(mutant_pkg::chosen == {number})"
                for fault, number in self._numbers.items()
                if fault.file == name and fault not in self.rejected
            }
            if name.startswith("rtl/"):
                files[name] = plant(text, switches)
        shutil.rmtree(self.rtl, ignore_errors=True)
        sources.write(files, self._folder)

    def _reject(self, run: Run) -> bool:
        """Lint a target, and drop the faults on lines with errors. True if there were any."""
        target, scratch = run.target, self._folder / "lint"
        hdl = sources.gather(target.top, target.config, discovery.hdl_folders(run.bench), self.rtl)
        sources.write(hdl, scratch)
        command = [str(toolchain.tool("verilator")), "--lint-only", "--timing", "-Wno-fatal"]
        command += [_LENIENT, "--top-module", target.top, *sources.arguments(hdl)]
        command += [f"-G{name}={int(value)}" for name, value in target.parameters.items()]
        command += [f"-D{name}={value}" for name, value in target.defines.items()]
        done = subprocess.run(
            command, cwd=scratch, env=toolchain.environment(), capture_output=True, text=True
        )
        blamed = {
            fault: message
            for file, line, message in _ERROR.findall(done.stderr)
            for fault in self._numbers
            if (fault.file, fault.line) == (file, int(line)) and fault not in self.rejected
        }
        if done.returncode and not blamed:
            cause = done.stderr[done.stderr.find("%Error") :].partition("\n")[0]
            raise Refusal(f"{run.bench}/{target.name} does not build: {cause}")
        self.rejected |= blamed
        return bool(blamed)


def for_mutants(target: Target) -> Target:
    """A target as it is built from the copy: fast, with no coverage."""
    arguments = (*target.verilator_arguments, _LENIENT)
    return replace(target, coverage=CodeCoverage.NONE, verilator_arguments=arguments)
