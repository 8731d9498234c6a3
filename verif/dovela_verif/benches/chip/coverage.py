"""The chip's coverage model: commands, transfers, bursts, runs, faults and host accesses."""

from collections import Counter
from itertools import pairwise

import numpy as np

from dovela.boveda import RAW
from dovela.commands import (
    BODIES,
    ENGINES,
    ArrayJob,
    ArrayWeights,
    Block,
    Body,
    Chain,
    DmaJob,
    Opcode,
    Route,
    Span,
    Status,
)
from dovela.compiler.image import Image
from dovela.config import BURST_BEATS, Config
from dovela.generate.registers import EVENT_NAMES, Register
from dovela.nnu import isa
from dovela.nnu.isa import LoadTarget, NnuJob, WordSize
from dovela_verif.benches.chip.host_monitor import HostAccess
from dovela_verif.benches.chip.memory import CHANNELS, Response
from dovela_verif.benches.chip.recording import Kind
from dovela_verif.benches.chip.transaction import Completion
from dovela_verif.uvm import FLAG, Env

PAGE_BYTES = 4096
OPERATIONS = ("array", "array_wide", "nnu", "nnu_wide", "load", "store", "cache", "constants")
HOMES = ("unified", "spilling", "external")

_WAYS = {"read": False, "write": True}
_ONE_OR_MORE = {"one": 1, "several": lambda count: count > 1}
_HOST_REGIONS = {
    "registers": range(Register.EVENTS),
    "events": range(Register.EVENTS, Register.EVENTS + 4 * len(EVENT_NAMES)),
    "unmapped": range(Register.EVENTS + 4 * len(EVENT_NAMES), Register.NNU),
} | {
    f"nnu_{name}": range(Register.NNU + first, Register.NNU + end)
    for name, (first, end) in zip(
        ("job", "control", "program", "weights", "data"),
        pairwise(
            (
                isa.HOST_JOB,
                isa.HOST_CONTROL,
                isa.HOST_PROGRAM,
                isa.HOST_WEIGHTS,
                isa.HOST_DATA,
                1 << 20,
            )
        ),
        strict=True,
    )
}


class ChipCoverage:
    """Runs and accesses are sampled as they end."""

    def __init__(self, env: Env, config: Config) -> None:
        self._config, group = config, env.add_covergroup
        size = config.array_size
        fill = {"partial": range(1, size), "full": size}
        self._command = group("command", previous=OPERATIONS, next=OPERATIONS, waits=FLAG)
        self._command.cross("previous", "next", "waits")
        self._array = group(
            "array",
            operand=("int8", "uint8", "int16"),
            result=WordSize,
            last_rows=fill,
            last_cols=fill,
            chunks=_ONE_OR_MORE,
            tiles=_ONE_OR_MORE,
            vectors={
                "few": range(1, size),
                "many": range(size, config.accumulator_depth),
                "most": config.accumulator_depth,
            },
            padded=FLAG,
            ring=FLAG,
        ).cross("last_rows", "last_cols")
        self._nnu = group("nnu", wide=FLAG, order=("free", "fence", "serial"))
        self._weights = group("weights", engine=("array", "nnu"), home=HOMES, packed=FLAG)
        self._weights.cross("engine", "home", "packed")
        self._transfer = group(
            "transfer",
            route=Route,
            packed=FLAG,
            target=LoadTarget,
            way=("load", "store"),
            home=HOMES,
            chain=Chain,
            trimmed=FLAG,
            wraps=FLAG,
        )
        self._transfer.cross("route", "packed").cross("way", "chain").cross(
            "way", "trimmed", "packed"
        )
        self._transfer.cross("way", "home", "wraps")
        self._burst = group(
            "burst",
            way=_WAYS,
            beats={"one": 1, "some": range(2, BURST_BEATS), "full": BURST_BEATS},
            page=("opens", "inside", "closes"),
        ).cross("way", "beats", "page")
        self._run = group(
            "run",
            status=Status,
            follows=Status,
            event=EVENT_NAMES,
            overlap=FLAG,
            full_queue=BODIES.keys(),
            latency={"short": range(32), "nominal": 32, "long": lambda clocks: clocks > 100},
            jitter=FLAG,
            stalled=CHANNELS,
            bad=_WAYS,
            response=Response,
        ).cross("bad", "response")
        self._network = group(
            "network",
            packing=FLAG | {"patent": "patent", "weights": "weights"},
            fan_out=FLAG,
            fan_in=FLAG,
        )
        self._host = group("host", region=_HOST_REGIONS, way=_WAYS, refused=FLAG, partial=FLAG)
        self._host.cross("region", "way").cross("way", "refused")
        self._homes: dict[int, str] = {}
        self._last_status: Status | None = None

    def sample_access(self, item: HostAccess) -> None:
        partial = item.strobe != 0xF
        self._host.sample(
            region=item.address, way=item.is_write, refused=item.refused, partial=partial
        )

    def sample_run(self, completion: Completion) -> None:
        request, seen = completion.request, completion.observation
        self._run.sample(status=completion.status)
        for channel, response in seen.errors:
            self._run.sample(bad=_WAYS[channel], response=response)
        previous, self._last_status = self._last_status, completion.status
        if request.faults:
            return
        soonest, latest = seen.latencies
        self._run.sample(follows=previous, latency=soonest, jitter=latest > soonest)
        for channel in seen.stalled:
            self._run.sample(stalled=channel)
        counters = completion.measurement.counters
        for name, count in counters.items():
            self._run.sample(event=count and name)
        self._run.sample(overlap=_overlaps(completion))
        for queue in seen.full_queues:
            self._run.sample(full_queue=queue)
        self._sample_commands(completion)
        for way, kind in ((False, Kind.READ_BURST), (True, Kind.WRITE_BURST)):
            firsts, beats = completion.recording.bursts(kind)
            closes = (firsts + beats * self._config.beat_bytes) % PAGE_BYTES == 0
            pages = np.where(
                firsts % PAGE_BYTES == 0, "opens", np.where(closes, "closes", "inside")
            )
            for length, page in set(zip(beats.tolist(), pages.tolist(), strict=True)):
                self._burst.sample(way=way, beats=length, page=page)
        if request.image:
            self._sample_network(request.image)

    def _sample_network(self, image: Image) -> None:
        operators = image.graph.operators
        readers = Counter(tensor for op in operators for tensor in set(op.inputs))
        self._network.sample(
            packing=image.packing,
            fan_out=any(count > 1 for count in readers.values()),
            fan_in=any(sum(t.data is None for t in set(op.inputs)) > 1 for op in operators),
        )

    def _sample_commands(self, completion: Completion) -> None:
        dealt: Counter[Opcode] = Counter()
        last = None
        for index, command in enumerate(completion.request.commands):
            match body := command.body:
                case ArrayWeights(block=block) | (Block() as block):
                    engine = "nnu" if block is body else "array"
                    home, packed = _home(block.span), block.format != RAW
                    self._weights.sample(engine=engine, home=home, packed=packed)
                    continue
                case ArrayJob():
                    self._sample_array(body)
                case NnuJob():
                    order = "serial" if body.serial else "fence" if body.fence else "free"
                    self._nnu.sample(wide=body.wide, order=order)
                case DmaJob():
                    self._sample_transfer(body, completion, index)
            if last:
                waits = command.waits[ENGINES.index(last.opcode)] == dealt[last.opcode]
                names = _operation(last.body), _operation(body)
                self._command.sample(previous=names[0], next=names[1], waits=waits)
            dealt[command.opcode] += 1
            last = command

    def _sample_array(self, job: ArrayJob) -> None:
        self._array.sample(
            operand="int16" if job.wide else "uint8" if job.is_unsigned else "int8",
            result=job.step.size,
            last_rows=job.last_rows,
            last_cols=job.last_cols,
            chunks=job.points.chunks,
            tiles=job.tiles,
            vectors=job.points.rows * job.points.columns,
            padded=min(job.source.top, job.source.left) < 0,
            ring=job.source.ring > 0 and job.source.wrap < job.source.bottom,
        )

    def _sample_transfer(self, transfer: DmaJob, completion: Completion, index: int) -> None:
        block, config = transfer.block, self._config
        packed = block.format != RAW
        self._transfer.sample(route=transfer.route, packed=packed)
        if transfer.route == Route.CONSTANTS:
            self._transfer.sample(target=transfer.target)
        if transfer.route not in (Route.LOAD, Route.STORE):
            return
        home = _home(block.span)
        if transfer.route == Route.STORE:
            # Only the run knows how long a packed block turned out.
            span = completion.measurement.starts[index], completion.measurement.ends[index]
            inside, outside = (completion.recording.any_between(k, *span) for k in _PACKED_KINDS)
            home = "spilling" if inside and outside else "unified" if inside else "external"
            if transfer.chain:
                self._homes[transfer.pointer] = home
        elif transfer.chain:
            home = self._homes.get(transfer.pointer, home)
        first = transfer.address % config.row_buffer_bytes
        self._transfer.sample(
            way=transfer.route.name.lower(),
            packed=packed,
            home=home,
            chain=transfer.chain,
            trimmed=transfer.head + transfer.tail > 0,
            wraps=first + block.groups * config.beat_bytes > config.row_buffer_bytes,
        )


_PACKED_KINDS = (Kind.UNIFIED, Kind.EXTERNAL)


def _operation(body: Body) -> str:
    if isinstance(body, DmaJob):
        return body.route.name.lower()
    assert isinstance(body, ArrayJob | NnuJob)
    return ("array" if isinstance(body, ArrayJob) else "nnu") + "_wide" * body.wide


def _home(span: Span) -> str:
    room = span.place.room * BURST_BEATS
    if span.start >= room:
        return "external"
    return "unified" if span.start + span.beats <= room else "spilling"


def _overlaps(completion: Completion) -> bool:
    """Whether an NNU job started during an array job."""
    opcodes, measurement = np.array(completion.request.opcodes), completion.measurement
    array, starts = opcodes == Opcode.ARRAY, measurement.starts[opcodes == Opcode.NNU]
    begun, ended = (
        np.searchsorted(t[array], starts) for t in (measurement.starts, measurement.ends)
    )
    return bool((begun > ended).any())
