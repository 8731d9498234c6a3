"""Every fault that the RTL could have, and a fair sample of them."""

import itertools
import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from dovela.errors import Refusal
from dovela_verif.mutate.designs import Design, Shapes, Span
from dovela_verif.mutate.faults import PlantedFault
from dovela_verif.mutate.kinds.arithmetic import carries, comparisons, signs
from dovela_verif.mutate.kinds.registers import missed_resets, narrowings
from dovela_verif.mutate.kinds.slips import slips
from dovela_verif.mutate.kinds.source import Source
from dovela_verif.mutate.kinds.written import read_written
from dovela_verif.mutate.results import kind_in
from dovela_verif.sim.sources import Sources

_FINDERS = (slips, narrowings, missed_resets, carries, comparisons, signs)


def find_faults(file: str, text: bytes, designs: Collection[Design] = ()) -> list[PlantedFault]:
    """The faults of one file. With no design to give widths, only the slips.

    Widths are those in the chip's configurations, and in the block benches for what only they have.
    """
    chips = [design for design in designs if design.configuration]
    faults = _found(file, text, _shapes(file, designs) | _shapes(file, chips))
    return faults + list(_in_one_configuration(file, text, chips))


def draw(
    files: Sources, designs: Collection[Design], seed: int, count: int, only: str = "*"
) -> list[PlantedFault]:
    """Equal shares of each kind, among the faults whose file or name fits `only`.

    Within a kind every site is as likely as any other, and within a site every variant.
    """
    patterns = [pattern.strip() for pattern in only.split(",")]
    faults = [f for file, text in sorted(files.items()) for f in find_faults(file, text, designs)]
    kinds: dict[str, dict[str, list[PlantedFault]]] = defaultdict(lambda: defaultdict(list))
    for pattern in patterns:
        found = [f for f in faults if fnmatchcase(f.file, pattern) or fnmatchcase(f.name, pattern)]
        if not found:
            raise Refusal(f"--only {pattern} fits no file, as rtl/nnu/*, or mutant, as ram:34:*")
        for fault in found:
            site = fault.name if fault.name == pattern else fault.site
            kinds[kind_in(fault.name)][site].append(fault)
    rng = random.Random(seed)
    shares = [
        [rng.choice(variants) for variants in rng.sample(list(sites.values()), len(sites))]
        for _, sites in sorted(kinds.items())
    ]
    in_turn = (fault for row in itertools.zip_longest(*shares) for fault in row if fault)
    return list(dict.fromkeys(in_turn))[:count]


def written(path: Path, files: Sources, designs: Collection[Design]) -> list[PlantedFault]:
    """The faults that a TOML file lists."""

    def source_of(file: str) -> Source | None:
        return Source(file, files[file], _shapes(file, designs)) if file in files else None

    return read_written(path, source_of)


def _found(file: str, text: bytes, shapes: Shapes) -> list[PlantedFault]:
    source = Source(file, text, shapes)
    return [fault for finder in _FINDERS for fault in finder(source)]


def _shapes(file: str, designs: Iterable[Design]) -> Shapes:
    shapes: Shapes = defaultdict(set)
    for design in designs:
        for span, found in design.shapes.get(file, {}).items():
            shapes[span] |= found
    return dict(shapes)


def _in_one_configuration(file: str, text: bytes, chips: list[Design]) -> Iterator[PlantedFault]:
    """Faults of the other kinds, in statements that the configurations elaborate differently."""
    shapes = {
        name: _shapes(file, (chip for chip in chips if chip.configuration == name))
        for name in sorted({chip.configuration for chip in chips})
    }
    for name, own in shapes.items():
        differing: list[Span] = [
            span for span in own if any(own[span] != other.get(span) for other in shapes.values())
        ]
        for fault in _found(file, text, own) if differing else ():
            if any(e.start <= a and b <= e.end for e in fault.edits for a, b in differing):
                yield replace(fault, change=f"on {name} only, {fault.change}", configuration=name)
