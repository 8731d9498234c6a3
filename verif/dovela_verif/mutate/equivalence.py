"""Proving that a mutant changes no output of its own module, or of one around it.

The proof is made for every set of parameters that the regression gives the module.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dovela_verif.mutate.designs import Design, Use
from dovela_verif.mutate.faults import PlantedFault
from dovela_verif.mutate.miter import is_equivalent
from dovela_verif.mutate.schema import holds
from dovela_verif.sim import sources

LEVELS = 2
"""How many modules outwards a proof may go."""


class Prover:
    """Knows how the targets instantiate each module, and what it has tried to prove."""

    def __init__(self, designs: Sequence[Design], rtl: Path) -> None:
        self._designs, self._rtl = designs, rtl
        self._answers: dict[str, dict[object, bool]] = {}

    def proof_for(self, fault: PlantedFault, outwards: bool = False) -> str:
        """What was proved, or "" if the mutant differs or time ran out.

        With `outwards`, a module whose outputs can differ is tried inside those that hold it.
        """
        answers = self._answers.setdefault(fault.name, {})
        attempt = _Attempt(fault, self._rtl, answers)
        uses = [
            (design, use)
            for design in self._designs
            for use in design.children
            if use.module == fault.module and holds(design, fault)
        ]
        if uses and all(attempt.clears(*where, LEVELS * outwards) for where in uses):
            return f"ABC proved that no output of {' or '.join(sorted(attempt.tops))} can differ"
        return ""


@dataclass
class _Attempt:
    fault: PlantedFault
    rtl: Path
    answers: dict[object, bool]
    tops: set[str] = field(default_factory=set)

    def clears(self, design: Design, use: Use, levels: int) -> bool:
        if self._is_equivalent(design, use):
            self.tops.add(use.module)
            return True
        holders = [outer for outer, inner in design.children.items() if use in inner]
        # A bench's own harness is no part of the design, and may hide an output.
        own = not any(design.files[outer.module].startswith("bench/") for outer in holders)
        return bool(levels and holders and own) and all(
            self.clears(design, outer, levels - 1) for outer in holders
        )

    def _is_equivalent(self, design: Design, use: Use) -> bool:
        """First with every module cut out that the fault is not in, which is quick; then whole."""
        target, hdl = design.target, design.hdl
        if not target.own_rtl:
            hdl = sources.gather(use.module, target.config, rtl=self.rtl)
        key = use, sources.digest(hdl)
        if key not in self.answers:
            inner = _inside(design, use)
            faulty = {u.module for u in inner if self.fault.module in _modules(design, u)}
            others = {each.module for each in inner} - faulty
            cuts = dict.fromkeys((frozenset(others), frozenset(others & {"ram"})))
            self.answers[key] = any(is_equivalent(self.fault, hdl, use, c, target) for c in cuts)
        return self.answers[key]


def _inside(design: Design, use: Use) -> set[Use]:
    below = set(design.children[use])
    return below.union(*(_inside(design, child) for child in below))


def _modules(design: Design, use: Use) -> set[str]:
    return {each.module for each in (use, *_inside(design, use))}
