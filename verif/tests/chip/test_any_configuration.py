"""The sequences that claim to suit any configuration, rehearsed on the golden chip at the extremes.

The nightly run draws only two configurations, so it could take months to meet one of these.
"""

import asyncio
from unittest.mock import AsyncMock, MagicMock

import numpy as np
import pytest

from dovela.chip import GoldenChip
from dovela.commands import ArrayJob
from dovela.config import KIB, Config
from dovela_verif import discovery
from dovela_verif.benches.chip.limits.sequence import LimitSequence
from dovela_verif.benches.chip.model_sequence import ModelSequence
from dovela_verif.benches.chip.random_script import RandomScript
from dovela_verif.regression.selection import Selection, select

EXTREMES = [
    Config(f"{array}x{units}", array, units, 16 * KIB, KIB, 32, entries, 32, 16, 64)
    for array, units, entries in ((8, 64, 32), (8, 128, 64), (32, 32, 32))
]
NEED_THE_RTLS_ANSWERS = {
    *("abort_anywhere", "reset_anywhere", "bus_errors", "buffer_regions"),
    *("host_addresses", "nnu_window", "register_access"),
}
RUNS = {
    run.test: run
    for run in select(Selection(seed=1, bench="chip", target="drawn")).runs
    if run.test not in NEED_THE_RTLS_ANSWERS
    and not issubclass(discovery.load_sequence(run.sequence_file), LimitSequence | ModelSequence)
}


class Rehearsal:
    """Stands in for the environment. Of its two golden chips, one powers up full of noise."""

    def __init__(self, config):
        self.config, self.runs = config, 0
        self.chips = GoldenChip(config), GoldenChip(config)
        self.cycles = self.abort = AsyncMock()
        for memory in self.chips[1].memories():
            memory[:] = np.random.default_rng(0).integers(0, 256, memory.shape)

    def __getattr__(self, name):
        return MagicMock()

    async def start(self, request):
        self.runs += 1
        for job in (each.body for each in request.commands if isinstance(each.body, ArrayJob)):
            assert job.points.rows * job.points.columns <= self.config.accumulator_depth
        if not request.faults:
            quiet, noisy = (stores(chip, request) for chip in self.chips)
            assert quiet == noisy, "a command reads what nothing wrote"

    async def finish(self, request, patience=None):
        return MagicMock()


def stores(chip, request):
    effects, window = [], min(sum(request.window), 1 << 32) - request.base
    chip.execute(request.commands, request.memory.copy(), effects.append, window)
    return [effect.values.tobytes() for effect in effects]


@pytest.mark.parametrize("config", EXTREMES, ids=lambda config: config.name)
@pytest.mark.parametrize("test", RUNS)
def test_a_sequence_makes_only_legal_runs(test, config):
    sequence = discovery.load_sequence(RUNS[test].sequence_file)()
    sequence.env, sequence.rng = Rehearsal(config), np.random.default_rng(1)
    sequence.case = RUNS[test].case
    asyncio.run(sequence.body())
    assert sequence.env.runs


@pytest.mark.parametrize("config", EXTREMES, ids=lambda config: config.name)
def test_no_random_job_reads_the_spare_constants(config):
    results = []
    for spares in (0, 40):
        script = RandomScript(config, np.random.default_rng(1), program_beats=4096)
        script.prime()
        rng, script.rng = script.rng, np.random.default_rng(2)
        for _ in range(spares):
            script.spare_constants()
        script.rng, effects = rng, []
        for _ in range(40):
            script.nnu(wide=False, chunk_lanes=script.geometry.row_bytes)
        GoldenChip(config).run(script.memory(), effects.append)
        results.append([effect.values.tobytes() for effect in effects])
    assert results[0] == results[1]
