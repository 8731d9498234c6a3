"""When each command of a program will start and end on the RTL, by the cost model.

Each engine takes its commands in order, after their waits. A job can also be no faster than its
weights cross the bus, and an array job no faster than its results enter the row buffer and its
windows leave it. Other commands have priority at all three, and a store also goes before the NNU's
reads. How much they take during a job comes from an earlier pass.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from dovela.commands import (
    ENGINES,
    ArrayJob,
    ArrayWeights,
    Block,
    Chain,
    Command,
    DmaJob,
    Opcode,
    Route,
    command_bytes,
)
from dovela.compiler.steps import Step
from dovela.compiler.windows import ROW_BUFFER
from dovela.config import BURST_BEATS, Config
from dovela.nnu.isa import NnuJob
from dovela.operators import cost

_PASSES = 3

_Times = NDArray[np.float64]


@dataclass(frozen=True)
class _Demand:
    """What a command needs, apart from its waits and its rivals."""

    busy: int
    """Clocks until its engine can start the next."""
    latency: int = 0
    """Further clocks until its results have landed."""
    beats: int = 0
    """Read from external memory."""
    writes: int = 0
    """Clocks of the row buffer's write port."""
    lead: int = 0
    """Clocks from the start of its weights' fetch until it can use them; 0 without a fetch."""
    crowded: float = 0
    """Clocks that a transfer loses to the first fill of the weight queues."""


@dataclass(frozen=True)
class PredictedClocks:
    clocks: list[range]
    """In which each command runs."""
    cycles: int
    """From the start to the interrupt."""
    blocked: int = 0
    """Clocks in which the NNU reads the region of the row buffer that the array wants."""


def predict(program: list[tuple[Step, Command]], config: Config) -> PredictedClocks:
    if not program:
        return PredictedClocks([], cost.START_CLOCKS + cost.END_CLOCKS)
    commands = [command for _, command in program]
    demands = _with_first_fill(commands, _demands(program, config), config)
    # What each command takes of the bus with priority, of the write port with priority, and of
    # the write port in all.
    loads = np.array(
        [
            (
                command_bytes(command.opcode, config) // config.beat_bytes
                + demand.beats * (command.opcode == Opcode.DMA),
                demand.writes * (command.opcode != Opcode.ARRAY),
                demand.writes,
            )
            for command, demand in zip(commands, demands, strict=True)
        ],
        np.float64,
    )
    shares = np.array([_region_shares(step, config) for step, _ in program])
    nnu_reads = shares * [[step.row_reads * (c.body is step.body)] for step, c in program]
    array_shares = shares * [[command.opcode == Opcode.ARRAY] for command in commands]
    store_reads = shares * [[_stored_groups(command)] for command in commands]
    nnu_regions = nnu_reads > 0
    rivals = np.zeros_like(loads)
    blocked = delays = np.zeros(len(program))
    for _ in range(_PASSES):
        times = _times(commands, demands, np.column_stack((rivals, delays)), config)
        rivals = _during(times, loads)
        blocked = (array_shares * _during(times, nnu_reads)).sum(axis=1)
        delays = blocked + (nnu_regions * _during(times, store_reads)).sum(axis=1)
    clocks = [range(int(start), int(end)) for start, _, end in times]
    return PredictedClocks(clocks, int(times.max()) + cost.END_CLOCKS, int(blocked.sum()))


def _stored_groups(command: Command) -> int:
    body = command.body
    return body.block.groups if isinstance(body, DmaJob) and body.route == Route.STORE else 0


def _region_shares(step: Step, config: Config) -> list[float]:
    """How a step's reads of the row buffer divide among its regions."""
    size = config.row_buffer_bytes // config.row_buffer_regions
    held = [0] * config.row_buffer_regions
    for use in step.reads:
        if use.memory == ROW_BUFFER:
            start, stop = use.start, use.stop
            for region in range(start // size, -(-stop // size)):
                held[region] += min(stop, (region + 1) * size) - max(start, region * size)
    total = max(1, sum(held))
    return [part / total for part in held]


def _during(times: _Times, loads: _Times) -> _Times:
    """How much of each load falls within each command's busy time, if all are spread evenly."""
    start, stop = times[:, 0], np.maximum(times[:, 1], times[:, 0] + 1)
    edges = np.concatenate((start, stop))
    order = np.argsort(edges, kind="stable")
    edges, within = edges[order], []
    for rate in loads.T / (stop - start):
        rates = np.cumsum(np.concatenate((rate, -rate))[order])
        total = np.concatenate(([0], np.cumsum(rates[:-1] * np.diff(edges))))
        within.append(np.interp(stop, edges, total) - np.interp(start, edges, total))
    return np.column_stack(within)


def _times(
    commands: list[Command], demands: list[_Demand], rivals: _Times, config: Config
) -> _Times:
    """For each command: its start, when its engine is free again, and its end."""
    ends: dict[Opcode, list[float]] = {engine: [0.0] for engine in ENGINES}
    free = dict.fromkeys(ENGINES, 0.0)
    dealt, bus, fetched = float(cost.START_CLOCKS), 0.0, 0.0
    read_ahead, times = cost.read_ahead_beats(config), []
    for command, demand, rival in zip(commands, demands, rivals.tolist(), strict=True):
        engine, (beats, writes, all_writes, blocked) = command.opcode, rival
        dealt += command_bytes(engine, config) // config.beat_bytes * cost.COMMAND_BEAT_CLOCKS
        waited = max(ends[e][count] for e, count in zip(ENGINES, command.waits, strict=True))
        start = max(dealt, waited + cost.WAIT_CLOCKS, free.get(engine, 0))
        if engine not in ENGINES:
            fetched = start
            times.append((start, start, start))
            continue
        finish = start + demand.busy + blocked
        if demand.lead:
            finish = max(finish, fetched + demand.lead + demand.busy)
        if demand.lead and demand.beats:
            arrival = fetched + cost.fetch_latency(external=True)
            begin = max(bus, arrival, start - read_ahead[engine])
            bus = begin + demand.beats + beats
            finish = max(finish, bus + cost.LAST_BEAT_CLOCKS)
        finish += demand.crowded
        if engine == Opcode.ARRAY:
            finish = max(finish, start + demand.writes + writes)
        elif engine == Opcode.DMA and demand.writes:
            # A load yields the port to results on their way, and counts in `all_writes` itself.
            finish += max(0.0, all_writes - demand.writes) * demand.writes / demand.busy
        free[engine] = finish
        ends[engine].append(finish + demand.latency)
        times.append((start, finish, finish + demand.latency))
    return np.array(times)


def _demands(program: list[tuple[Step, Command]], config: Config) -> list[_Demand]:
    demands = []
    offsets: dict[int, int] = {}
    for step, command in program:
        match body := command.body:
            case DmaJob(block=block):
                start = offsets[body.pointer - 1] if body.chain == Chain.NEXT else block.span.start
                if body.chain:
                    offsets[body.pointer] = start + block.groups
                beats = _external_beats(block, start)
                busy = cost.transfer_clocks(block.groups, external=beats > 0)
                writes = block.groups * (body.route == Route.LOAD)
                demands.append(_Demand(busy, 0, beats * (body.route != Route.STORE), writes))
            case ArrayJob() | NnuJob():
                demands.append(_job_demand(step, body, config))
            case _:
                demands.append(_Demand(0))
    return demands


def _job_demand(step: Step, job: ArrayJob | NnuJob, config: Config) -> _Demand:
    points, beats, lead = job.points.rows * job.points.columns, 0, 0
    if step.fetch:
        block = step.fetch.block if isinstance(step.fetch, ArrayWeights) else step.fetch
        beats = _external_beats(block, block.span.start)
        lead = cost.fetch_latency(external=beats > 0)
    if isinstance(job, NnuJob):
        writes = points * -(-job.total_lanes // config.activation_lanes) * bool(step.writes)
        return _Demand(step.clocks, cost.result_latency(config, Opcode.NNU), beats, writes, lead)
    tiles = job.points.chunks * job.taps.y.count * job.taps.x.count * job.tiles
    return _Demand(
        busy=cost.array_clocks(config, tiles, points, job.wide),
        latency=cost.result_latency(config, Opcode.ARRAY),
        beats=beats,
        writes=points * job.points.chunks,
        lead=lead + cost.array_lead(config),
    )


def _with_first_fill(
    commands: list[Command], demands: list[_Demand], config: Config
) -> list[_Demand]:
    """The transfers before the first job share the bus with the weight queues, which are empty."""
    pairs = list(zip(commands, demands, strict=True))
    read_ahead = cost.read_ahead_beats(config)
    unfilled: float = sum(
        min(room, sum(demand.beats for command, demand in pairs if command.opcode == engine))
        for engine, room in read_ahead.items()
    )
    filled = list(demands)
    for index, (command, demand) in enumerate(pairs):
        if command.opcode in read_ahead:
            break
        crowded = min(unfilled, cost.FILL_SHARE * demand.beats)
        filled[index] = replace(demand, crowded=crowded)
        unfilled -= crowded
    return filled


def _external_beats(block: Block, start: int) -> int:
    """How much of a block lies past its room in the unified buffer."""
    room = block.span.place.room * BURST_BEATS
    return min(block.span.beats, max(0, start + block.span.beats - room))
