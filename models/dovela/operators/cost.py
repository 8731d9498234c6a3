"""The cost model: how many clocks the chip takes for an array job, an NNU job and a transfer.

Every choice between lowerings, groups or orders asks here, and `compiler.timing` adds up the same
figures for a whole program. To choose between two lowerings, price their stages:

    cheapest(config, one, other)

Where stages are slow to build, `array_clocks` and `nnu_clocks` take sizes instead. A figure holds
if nothing makes the engine wait, and packed activations count at their raw size.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial

from dovela.commands import Opcode
from dovela.config import Config
from dovela.nnu import control
from dovela.nnu.isa import INSTRUCTION_BYTES, Geometry, NnuJob, Program
from dovela.operators.stages import ArrayStage, Stage, Table, VectorStage
from dovela.window import Points

START_CLOCKS = 46
"""From the host's start until the first command has arrived."""
END_CLOCKS = 6
"""From the end of the last command to the interrupt."""
COMMAND_BEAT_CLOCKS = 1.6
"""For each beat of the program. Its reader holds too few beats to hide the memory's latency."""
WAIT_CLOCKS = 2
"""From the end of a command to the start of one that waits for it."""
LAST_BEAT_CLOCKS = 8
"""From the arrival of a job's last beat of weights to the job's end."""
FILL_SHARE = 0.4
"""Beats of weights that cross the bus with each beat of a run's first loads, until their queues are
full: a load has priority, but cannot keep the bus busy alone. It is fitted to the RTL's cycles for
ten networks on up to three configurations. From 0.3 to 0.5 the mean error hardly changes."""

# From asking for a block to its first unpacked group, if external memory answers after 32 clocks.
_EXTERNAL_LATENCY = 52
_UNIFIED_LATENCY = 18
# Clocks that an engine loses between two commands. The NNU's is `control.JOB_GAP`.
_ARRAY_GAP = 2
_TRANSFER_GAP = 4
# Clocks from the array's edge through the accumulators and the rescalers into the row buffer.
_ARRAY_DRAIN = 24
# Beats of the array's weights that its unpacker and its next tile hold.
_UNPACKED_AHEAD = 32


def beats(config: Config, size: int) -> int:
    """Of the bus, for `size` bytes."""
    return -(-size // config.beat_bytes)


def read_ahead_beats(config: Config) -> dict[Opcode, int]:
    """For each engine with weights, how many can be fetched before their job starts."""
    array = config.array_read_ahead_beats + _UNPACKED_AHEAD
    return {Opcode.ARRAY: array, Opcode.NNU: config.read_ahead_beats}


def fetch_latency(external: bool) -> int:
    """Until the first group of a block arrives from external memory, or the unified buffer."""
    return _EXTERNAL_LATENCY if external else _UNIFIED_LATENCY


def transfer_clocks(groups: int, external: bool) -> int:
    """For the DMA engine to move a block. A group is one beat of unpacked bytes."""
    return _TRANSFER_GAP + fetch_latency(external) + groups


def tile_count(config: Config, lanes: int, depth: int, taps: int = 1) -> int:
    """Weight tiles for `lanes` sums, which each take `depth` consecutive values at every tap."""
    return -(-lanes // config.array_size) * taps * -(-depth // config.array_size)


def tile_beats(config: Config) -> int:
    """The size of a tile, which shifts into the array at one beat per clock."""
    return config.array_size


def array_clocks(config: Config, tiles: int, points: int, wide: bool = False) -> int:
    """For an array job. The points pass each tile while the next shifts in; 16-bit ones twice."""
    return tiles * max(points << wide, tile_beats(config)) + _ARRAY_GAP


def array_lead(config: Config) -> int:
    """From the arrival of a job's first weights until the array can use them: two tiles' time."""
    return 2 * tile_beats(config)


def nnu_clocks(config: Config, job: NnuJob, program: Program) -> int:
    """For an NNU job, which need not have windows yet. `nnu_job` makes one from sizes."""
    return control.cycles(Geometry.of(config), job, program)


def nnu_job(lanes: int, chunk_lanes: int, points: int = 1, wide: bool = False) -> NnuJob:
    """A job that is only priced: `points` points of `lanes` lanes, in chunks of `chunk_lanes`."""
    walk = Points(chunks=-(-lanes // chunk_lanes), columns=points)
    return NnuJob(points=walk, wide=wide, chunk_lanes=chunk_lanes, total_lanes=lanes)


def weight_row_clocks(config: Config, rows: int) -> int:
    """To bring rows of the NNU's weight memory across the bus."""
    return beats(config, rows * Geometry.of(config).row_bytes)


def result_latency(config: Config, engine: Opcode) -> int:
    """From when an engine is free for its next command until the last one's results have landed."""
    if engine == Opcode.ARRAY:
        return 2 * config.array_size + _ARRAY_DRAIN  # Across the array, and down it.
    return control.WRITE_LATENCY if engine == Opcode.NNU else 0


def table_clocks(config: Config, table: Table) -> int:
    """For which the NNU stands idle between two jobs with different tables."""
    loading = transfer_clocks(beats(config, len(table[1])), external=True)
    return control.WRITE_LATENCY + 2 * WAIT_CLOCKS + loading


def chain_clocks(config: Config, stages: Iterable[Stage]) -> int:
    """For stages that are fused with each other."""
    return sum(StageCost(each, config).chained for each in stages)


def cheapest(config: Config, *ways: list[Stage]) -> list[Stage]:
    """The fastest of several chains of stages that do the same."""
    if len(ways) == 1:
        return ways[0]
    return min(ways, key=partial(chain_clocks, config))


@dataclass(frozen=True, eq=False)
class StageCost:
    """The clocks of a stage on one configuration."""

    stage: Stage
    config: Config

    @cached_property
    def tiles(self) -> int:
        """Of weights. An NNU stage has none."""
        stage = self.stage
        if not isinstance(stage, ArrayStage):
            return 0
        taps = stage.kernel.rows * stage.kernel.columns
        return tile_count(self.config, stage.lanes, stage.depth, taps)

    def clocks(self, points: int) -> int:
        """For which `points` of its points, with all their lanes, keep the engine busy."""
        if isinstance(self.stage, ArrayStage):
            return array_clocks(self.config, self.tiles, points, self.stage.a_type.itemsize > 1)
        return points * self._nnu_point + control.JOB_GAP

    @property
    def alone(self) -> int:
        """For the whole stage, fused with no other: its results leave the chip and come back."""
        stage, tensor = self.stage, self.stage.out.buffer.tensor
        points = stage.rows * stage.columns
        written = points * stage.lanes * (tensor.dtype.itemsize if tensor else 1)
        moved = 2 * beats(self.config, written) + self.tiles * tile_beats(self.config)
        return max(self.clocks(points), moved) + fetch_latency(external=True)

    @property
    def chained(self) -> int:
        """For the whole stage between others that it is fused with, and for its constants."""
        stage, config = self.stage, self.config
        if isinstance(stage, VectorStage):
            size = INSTRUCTION_BYTES * len(stage.program) + len(
                stage.table[1] if stage.table else ()
            )
            start = transfer_clocks(beats(config, size), external=True)
        else:
            start = result_latency(config, Opcode.ARRAY) + array_lead(config)
        return start + self.clocks(stage.rows * stage.columns)

    @cached_property
    def _nnu_point(self) -> int:
        stage = self.stage
        assert isinstance(stage, VectorStage)
        job = nnu_job(stage.lanes, stage.chunk_lanes, wide=stage.wide)
        job = replace(job, count=stage.count, passes=stage.passes)
        return nnu_clocks(self.config, job, stage.program) - control.JOB_GAP
