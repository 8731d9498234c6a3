"""The cost model: when each command will start and end on the RTL.

Each engine takes its commands in order, after their waits. The bus and the activation unit are
shared, so each is a further queue of work that a command cannot finish ahead of. External memory
answers after 32 clocks, and packed activations are taken to have their raw size.
"""

from collections.abc import Iterator

from dovela.commands import (
    ENGINES,
    ArrayJob,
    ArrayWeights,
    Block,
    Chain,
    Command,
    Opcode,
    Route,
    Transfer,
    command_bytes,
)
from dovela.compiler.steps import Step
from dovela.config import BURST_BEATS, Config
from dovela.nnu.control import WRITE_LATENCY
from dovela.nnu.isa import NnuJob

_MEMORY_LATENCY = 42
_UNIFIED_LATENCY = 10
_TRANSFER_OVERHEAD = 8
_FIRST_COMMAND = 48
_CLOCKS_A_PROGRAM_BEAT = 1.6
_ENDING = 6
# Beats that each weight stream can fetch ahead of its job.
_READ_AHEAD = {Opcode.ARRAY_WEIGHTS: 160, Opcode.NNU_WEIGHTS: 256}


def predict(program: list[tuple[Step, Command]], config: Config) -> tuple[list[range], int]:
    """The clocks in which each command runs, and those from the start to the interrupt."""
    clocks = [range(int(start), int(end)) for start, end in _times(program, config)]
    return clocks, max((each.stop for each in clocks), default=_FIRST_COMMAND) + _ENDING


def _external_beats(block: Block, start: int) -> int:
    """How much of a block lies past its room in the unified buffer."""
    room = block.span.place.room * BURST_BEATS
    return min(block.span.beats, max(0, start + block.span.beats - room))


def _times(program: list[tuple[Step, Command]], config: Config) -> Iterator[tuple[float, float]]:
    size = config.array_size
    ends: list[list[float]] = [[0.0] for _ in ENGINES]
    free = dict.fromkeys(ENGINES, 0.0)
    dealt, bus, activation = float(_FIRST_COMMAND), 0.0, 0.0
    fetched = 0.0
    packed_start = 0
    for step, command in program:
        body, opcode = command.body, command.opcode
        beats = command_bytes(opcode, config) // config.beat_bytes
        dealt += beats * _CLOCKS_A_PROGRAM_BEAT
        bus += beats
        ready = max(
            dealt, *(end[count] + 2 for end, count in zip(ends, command.waits, strict=True))
        )
        if isinstance(body, ArrayWeights | Block):
            fetched = ready
            yield ready, ready
            continue

        start = max(ready, free[opcode])
        if isinstance(body, Transfer):
            block = body.block
            packed_start = (
                body.pointer and packed_start + block.groups if body.chain == Chain.NEXT else 0
            )
            external = _external_beats(block, packed_start if body.chain else block.span.start)
            latency = _MEMORY_LATENCY if external else _UNIFIED_LATENCY
            end = free[opcode] = start + _TRANSFER_OVERHEAD + latency + block.groups
            bus += external * (body.route != Route.STORE)
        else:
            points = body.points.chunks * body.points.rows * body.points.columns
            if isinstance(body, ArrayJob):
                tiles = body.points.chunks * body.taps.y.count * body.taps.x.count * body.tiles
                vectors = points // body.points.chunks << body.wide
                busy, results, latency = tiles * max(vectors, size) + 2, points, 2 * size + 26
                lead = _MEMORY_LATENCY + 2 * size + 12
            else:
                assert isinstance(body, NnuJob)
                slices = -(-body.total_lanes // size) * points // body.points.chunks
                busy, results, latency = step.clocks, slices * bool(step.writes), WRITE_LATENCY
                lead = _MEMORY_LATENCY + 8
            finish = start + busy
            if fetch := step.fetch:
                block = fetch.block if isinstance(fetch, ArrayWeights) else fetch
                external = _external_beats(block, block.span.start)
                ahead = _READ_AHEAD[Command(fetch).opcode]
                finish = max(finish, fetched + lead * (1 if external else 0.6) + busy)
                bus = max(bus, fetched + _MEMORY_LATENCY, start - ahead) + external
                finish = max(finish, bus + 8) if external else finish
            activation = max(activation, start) + results
            free[opcode] = max(finish, activation) if opcode == Opcode.ARRAY else finish
            end = free[opcode] + latency
        ends[ENGINES.index(opcode)].append(end)
        yield start, end
