"""One build of a design that holds many mutants. A file in a run's folder turns any of them on.

Another has it watch mutants, and note which of them would have changed a value. Such a mutant is
said to infect the run. A mutant that does not infect a run cannot make it fail.
"""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from dovela.errors import Refusal
from dovela_verif.bench import CodeCoverage, Target
from dovela_verif.mutate.designs import Design
from dovela_verif.mutate.faults import Edit, PlantedFault, plant
from dovela_verif.sim import simulators
from dovela_verif.sim.build import BuildError, build_recipe
from dovela_verif.sim.sources import Sources

_PROBES = Path(__file__).with_name("probes.h")
_INFECTIONS = "infections.txt"
_PACKAGE = b"""\
package mutant_pkg;
  function automatic bit [LAST:0] mask(string name);
    int file = $fopen(name, "r");
    if ($fscanf(file, "%h", mask) != 1) $fatal(1, "cannot read %s", name);
    $fclose(file);
  endfunction
  bit [LAST:0] chosen = mask("chosen.hex"), watched = mask("watched.hex");
endpackage
"""
# A fault may put a plain number into an enum.
_ARGUMENTS = ("-Wno-ENUMVALUE", "-CFLAGS", f"-include {_PROBES.name}")
_ERROR = re.compile(r"^%Error[-\w]*: (\S+?):(\d+):\d+: (.*)", re.MULTILINE)


class Schema:
    """Numbers a sample's faults, and builds designs with them."""

    def __init__(self, sample: Sequence[PlantedFault]) -> None:
        self._sample = sample
        self._numbers = {fault.name: number for number, fault in enumerate(sample, 1)}
        self.rejected: dict[tuple[Design, str], str] = {}
        """Verilator's error, by design and mutant, for those that a build had to leave out."""

    def set_up(self, folder: Path, chosen: Iterable[str], watched: Iterable[str]) -> None:
        """Turn faults and probes on for a run. A plusarg would need a warm simulator of its own."""
        for file, names in (("chosen.hex", chosen), ("watched.hex", watched)):
            (folder / file).write_text(f"{sum(1 << self._numbers[name] for name in names):x}\n")

    def infections(self, folder: Path) -> dict[str, int]:
        """After a watching run: about how many values each mutant would have changed."""
        rows = map(str.split, (folder / _INFECTIONS).read_text().splitlines())
        return {self._sample[int(number) - 1].name: int(count) for number, count in rows}

    def build(self, design: Design, names: Collection[str]) -> Path:
        """Under Verilator. Faults on lines that it rejects are left out, and it tries again."""
        faults = [fault for fault in self._sample if fault.name in names]
        package = _PACKAGE.replace(b"LAST", b"%d" % len(self._sample))
        while True:
            hdl = {"mutant_pkg.sv": package} | _planted(design, faults, self._switch)
            try:
                return _build(for_mutants(design.target), "verilator", hdl)
            except BuildError as error:
                blamed = {
                    (design, fault.name): message
                    for file, line, message in _ERROR.findall(error.log)
                    for fault in faults
                    if fault.file == file and _has_line(fault, design.hdl[file], int(line))
                }
                if not blamed:
                    raise Refusal(f"{design.target.name}: {error}") from error
                self.rejected |= blamed
                faults = [fault for fault in faults if (design, fault.name) not in blamed]

    def _switch(self, fault: PlantedFault, edit: Edit) -> str:
        number, arguments = self._numbers[fault.name], ', ",", '.join(edit.probe)
        probe = f'$cpure1("dovela_probe({number},", {arguments}, ")")'
        return f"(mutant_pkg::watched[{number}] ? {probe} : mutant_pkg::chosen[{number}])"


def holds(design: Design, fault: PlantedFault) -> bool:
    """Whether a design has the fault's file, in a configuration that has the fault."""
    return fault.file in design.hdl and fault.configuration in ("", design.configuration)


def build_with(design: Design, faults: Sequence[PlantedFault], simulator: str) -> Path:
    """With these faults always on. Icarus is too strict to take a sample, and builds quickly."""
    return _build(design.target, simulator, _planted(design, faults, lambda *_: "1'b1"))


def for_mutants(target: Target) -> Target:
    """A target as the schema builds it: fast, with no coverage."""
    arguments = (*target.verilator_arguments, *_ARGUMENTS)
    return replace(target, coverage=CodeCoverage.NONE, verilator_arguments=arguments)


def _planted(
    design: Design, faults: Iterable[PlantedFault], switch: Callable[[PlantedFault, Edit], str]
) -> Sources:
    return {
        file: plant(text, [fault for fault in faults if fault.file == file], switch)
        for file, text in design.hdl.items()
    }


def _build(target: Target, simulator: str, hdl: Sources) -> Path:
    recipe = simulators.BY_NAME[simulator].recipe(target, hdl, False)
    recipe = replace(recipe, files=recipe.files | {_PROBES.name: _PROBES.read_bytes()})
    return build_recipe(recipe, f"{target.top}-{simulator}")


def _has_line(fault: PlantedFault, text: bytes, line: int) -> bool:
    ends = (offset for edit in fault.edits for offset in (edit.start, edit.end))
    return any(text.count(b"\n", 0, offset) + 1 == line for offset in ends)
