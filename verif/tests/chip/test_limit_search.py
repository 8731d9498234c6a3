"""The search covers a field from its definition alone, and refuses one that changes nothing."""

import numpy as np
import pytest

from dovela.chip import GoldenChip
from dovela.commands import Block, decode_program
from dovela.config import CONFIGS, KIB, Config
from dovela_verif.benches.chip.bench import drawn_config
from dovela_verif.benches.chip.limits import search
from dovela_verif.benches.chip.limits.blocks import PROGRAM_BEATS
from dovela_verif.benches.chip.limits.coverpoints import ValueLimits, coverpoints
from dovela_verif.benches.chip.limits.fields import leaves
from dovela_verif.benches.chip.random_parts import RandomParts
from dovela_verif.benches.chip.random_script import RandomScript
from dovela_verif.uvm import CheckFailure

SMALL = CONFIGS["small"]


def bodies_for(name, config=SMALL):
    point = ValueLimits(name, leaves(config)[name])
    parts = RandomParts(config, np.random.default_rng(1), PROGRAM_BEATS)
    finder = search.Search(parts, [(point, key) for key in point.bins])
    while finder.pending:
        image = finder.next_image(GoldenChip(config))
        yield from (command.body for command in decode_program(image.tobytes(), config))


def test_each_bit_of_a_field_is_set_alone_in_some_command():
    addresses = {body.address for body in bodies_for("load.address")}
    assert addresses >= {0, 2**20 - 1, *(1 << bit for bit in range(20))}


@pytest.mark.parametrize(("units", "spare_bursts"), [(32, 1), (64, 2), (128, 3)])
def test_the_highest_place_of_the_nnus_weights_holds_a_row(units, spare_bursts):
    config = Config("wide", 8, units, 16 * KIB, KIB)
    bodies = bodies_for("nnu_weights.span.place.external", config)
    highest = max(body.span.place.external for body in bodies if isinstance(body, Block))
    assert highest == 2**26 - spare_bursts


def test_a_field_that_changes_no_result_is_named(monkeypatch):
    monkeypatch.setattr(search, "_TRIES", 5)
    with pytest.raises(CheckFailure, match=r"no command's results depend on load\.target"):
        list(bodies_for("load.target"))


def test_every_field_of_the_engines_jobs_has_bins():
    jobs = {name for name in leaves(SMALL) if name.startswith(("array", "nnu"))}
    assert jobs <= {point.name for point in coverpoints(SMALL)}


@pytest.mark.parametrize("sizes", [(8, 128), (32, 32), (32, 128)])
def test_random_scripts_fit_the_smallest_buffers(sizes):
    config = Config("tiny", *sizes, 16 * KIB, KIB)
    script = RandomScript(config, np.random.default_rng(1), program_beats=4096)
    script.prime()
    for operation in 8 * list(script.operations.values()):
        operation()
    effects = []
    GoldenChip(config).run(script.memory(), effects.append)
    assert all(len(np.unique(each.addresses)) == each.addresses.size for each in effects)


def test_a_seed_decides_its_configuration():
    assert drawn_config(7) == drawn_config(7)
    assert len({drawn_config(seed) for seed in range(20)}) > 15
