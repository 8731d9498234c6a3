"""What a job does whatever its data: its instruction order, its lanes, its stream, its clocks."""

import numpy as np
from numpy.typing import NDArray

from dovela.errors import Refusal
from dovela.nnu.isa import (
    DataSource,
    Destination,
    Geometry,
    NnuInstruction,
    NnuJob,
    Program,
    StepFinish,
    TempRole,
    WeightSource,
)

JOB_GAP = 3
"""Clocks that the sequencer loses between two jobs."""
JUMP_CLOCKS = 3
"""Least clocks that an instruction takes if it closes a loop."""
TEMP_LATENCY = 11
"""Clocks from a step that writes a temporary to a step that may read one."""
WRITE_LATENCY = 20
"""Clocks between the issue of a step's last slice and a load that reads what it stored."""


def repeats(instruction: NnuInstruction, job: NnuJob) -> int:
    return instruction.repeats or job.count


def unroll(program: Program, passes: int) -> Program:
    """The instructions in the order that one point runs them."""
    order: list[NnuInstruction] = []
    straight = 0
    for index, instruction in enumerate(program):
        order.append(instruction)
        straight += 1
        if instruction.loop > straight:
            raise Refusal(f"NNU instruction {index} loops back past another loop or the start")
        if instruction.loop:
            order += order[-instruction.loop :] * (passes - 1)
            straight = 0
    return tuple(order)


def chunk_lanes(geometry: Geometry, job: NnuJob) -> NDArray[np.int64]:
    """The valid lanes of each chunk."""
    most = min(job.chunk_lanes, geometry.width(job.wide))
    lefts = (job.total_lanes - job.chunk_lanes * chunk for chunk in range(job.points.chunks))
    return np.array([max(0, min(left, most)) for left in lefts], np.int64)


def stream_rows(job: NnuJob, program: Program) -> int:
    """Rows that each point takes from the weight stream."""
    order = unroll(program, job.passes)
    return sum(repeats(each, job) for each in order if each.weight >= WeightSource.STREAM)


def stream_beats(geometry: Geometry, job: NnuJob, program: Program) -> int:
    """Beats, of N bytes, that the job takes from the weight stream."""
    if not (rows := stream_rows(job, program)):
        return 0
    beats = sum(geometry.row_beats(lanes, job.wide) for lanes in chunk_lanes(geometry, job))
    return beats * job.points.rows * job.points.columns * rows


def cycles(geometry: Geometry, job: NnuJob, program: Program) -> int:
    """Clocks that a job adds to a run of jobs, if the row buffer and the stream never wait.

    Its last result is written `WRITE_LATENCY` clocks later, which the next job hides unless it
    has a fence. The job before is taken to be like this one.
    """
    order = unroll(program, job.passes)
    total = JOB_GAP
    if job.fence and not job.serial:
        total = WRITE_LATENCY + geometry.slices(job.chunk_lanes) - 1
    for lanes, chunks in zip(
        *np.unique(chunk_lanes(geometry, job), return_counts=True), strict=True
    ):
        points = int(chunks) * job.points.rows * job.points.columns
        total += points * _point_clocks(geometry, job, order, int(lanes))
    return total


def row_reads(job: NnuJob, program: Program) -> int:
    """How often a job reads the row buffer."""
    order = unroll(program, job.passes)
    each = sum(repeats(step, job) for step in order if step.data >= DataSource.A)
    return each * job.points.chunks * job.points.rows * job.points.columns


def _point_clocks(geometry: Geometry, job: NnuJob, order: Program, lanes: int) -> int:
    """Clocks from one point to the next, found by timing a second point behind a first."""
    clock = began = drain_free = temps_ready = 0
    for _ in range(2):
        began = clock
        if job.serial and drain_free:
            clock = max(clock, drain_free + WRITE_LATENCY)
        for instruction in order:
            route = instruction.route
            streams = instruction.weight >= WeightSource.STREAM
            clock += repeats(instruction, job) * (
                geometry.row_beats(lanes, job.wide) if streams else 1
            )
            clock += max(0, JUMP_CLOCKS - repeats(instruction, job)) * (instruction.loop > 0)
            if route.to == Destination.NONE:
                continue
            reads = route.from_temp or route.role != TempRole.NONE
            issue = max(clock - 1, drain_free, temps_ready if reads else 0)
            serial = route.to == Destination.TEMP and route.finish == StepFinish.WORD_TABLE
            clock = issue + 1
            drain_free = issue + max(1, geometry.slices(lanes)) * (geometry.lanes if serial else 1)
            if route.to == Destination.TEMP:
                temps_ready = (drain_free - 1 if serial else issue) + TEMP_LATENCY
    return clock - began
