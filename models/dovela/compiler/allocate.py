"""Join the groups into one network of tasks, and give every ring and home its memory."""

from dataclasses import dataclass
from functools import partial

from dovela.boveda import RAW, activation_format, packs_activations, worst_case_bytes
from dovela.commands import Opcode, Place, Route
from dovela.compiler.arena import Arena
from dovela.compiler.constants import Constants
from dovela.compiler.group import Group
from dovela.compiler.storage import Storage
from dovela.compiler.tasks import Channel, Home, Ring, Task
from dovela.compiler.work import Reach, Work
from dovela.config import BURST_BEATS, POINTER_ENTRIES, Config
from dovela.operators.progress import shown
from dovela.operators.stages import ArrayStage, Buffer

# The room planned in the unified buffer for a packed tensor, as a share of its raw size.
_EXPECTED = 0.75


class Fragmented(Exception):
    """The rings fit the row buffer by size, but not between the residents."""


@dataclass(frozen=True)
class TaskGraph:
    tasks: list[Task]
    rings: list[Ring]
    homes: dict[Buffer, Home]


def connect(groups: list[Group], storage: Storage) -> TaskGraph:
    residents: dict[Buffer, Ring] = {}
    homes: dict[Buffer, Home] = {}
    rings, tasks = [], []

    def home(buffer: Buffer) -> Home:
        return homes.setdefault(
            buffer, Home(buffer, buffer.size, block=storage.blocks.get(buffer, 0))
        )

    for number, group in enumerate(groups):
        for buffer, ring in group.rings.items():
            if buffer in residents:
                for task, reach in ring.readers:
                    task.reads[task.reads.index((ring, reach))] = (residents[buffer], reach)
                residents[buffer].readers += ring.readers
                continue
            rings.append(ring)
            if buffer in storage.residents:
                residents[buffer] = ring
        for task in group.tasks:
            task.group = number
            if task.what is Route.LOAD:
                task.read(home(task.writes[0][0].buffer), task.writes[0][1])
            elif task.what is Route.STORE:
                task.write(home(task.reads[0][0].buffer), task.reads[0][1])
            elif isinstance(task.what, Work) and (weights := task.what.computed_weights):
                task.read(home(weights), Reach.whole(weights, task.rows))
        tasks += group.tasks
    for after, before in storage.replaces.items():
        if before in homes:
            homes[after].evicts.add(homes[before])
    return TaskGraph(tasks, rings, homes)


def place_rings(network: TaskGraph, config: Config, tidy: bool) -> None:
    """`tidy` packs the rings from the bottom, which wastes no room but makes engines collide."""
    arena = Arena(config.row_buffer_bytes)
    region = config.row_buffer_bytes // config.row_buffer_regions
    lives = {ring: ring.life for ring in network.rings}
    feeds_array: dict[Channel, bool] = {
        ring: any(task.engine == Opcode.ARRAY for task, _ in ring.readers) for ring in network.rings
    }

    def cost(ring: Ring, start: int) -> float:
        """The array reads from the bottom and the NNU from the top, in regions of their own."""
        low, high = start - start % region, start + ring.size + -(start + ring.size) % region
        by_array = feeds_array[ring]
        collides = any(
            plot.overlaps(low, high) and feeds_array[plot.channel] != by_array
            for plot in arena.during(range(lives[ring].start - 1, lives[ring].stop))
        )
        distance = (start if by_array else arena.size - start - ring.size) / arena.size
        return 0.6 * collides + 0.5 * distance

    in_turn = sorted(network.rings, key=lambda ring: (lives[ring].start, -ring.size))
    for ring in shown(in_turn, "allocate", "rings"):
        life = lives[ring]
        if tidy:
            start = next((gap.start for gap in arena.gaps(life) if len(gap) >= ring.size), None)
        else:
            start = arena.find(ring.size, life, partial(cost, ring))
        if start is None:
            raise Fragmented
        ring.base = start
        arena.take(ring, start, ring.size, life)
    arena.order_reuse()


def place_homes(network: TaskGraph, storage: Storage, constants: Constants) -> None:
    """Homes that are not yet in external memory get what the unified buffer has, and a spill."""
    config, burst = storage.config, constants.burst
    unified, pointers = Arena(config.unified_buffer_bytes // burst), Arena(POINTER_ENTRIES)
    packs = packs_activations(constants.packing)
    for buffer, home in network.homes.items():
        if not home.writers or buffer in storage.outputs or buffer in storage.replaces:
            home.place = constants.home(buffer)
            continue
        life, expected, worst = home.life, buffer.size, buffer.size
        blocks = -(-buffer.size // home.block) if home.block and packs else 0
        if blocks and buffer.tensor and (pointer := pointers.find(blocks, life)) is not None:
            tensor, lanes = buffer.tensor, config.beat_bytes
            home.format = activation_format(
                tensor.shape, tensor.dtype, tensor.zero_point, lanes, constants.packing
            )
            home.pointer = pointer
            pointers.take(home, pointer, blocks, life)
            expected = int(buffer.size * _EXPECTED)
            worst = blocks * worst_case_bytes(-(-home.block // lanes), home.format, lanes, lanes)
        room = min(-(-expected // burst), max(map(len, unified.gaps(life)), default=0))
        start = unified.find(room, life) or 0
        if room:
            unified.take(home, start, room, life)
        home.place = Place(start, room, constants.reserve(worst).external)
    _cache_weights(network, unified, constants)
    unified.order_reuse()
    pointers.order_reuse()


def _cache_weights(network: TaskGraph, unified: Arena, constants: Constants) -> None:
    """Copy into what is left of the unified buffer the weights that most bands would fetch."""
    repeated = [
        (task, work)
        for task in network.tasks
        if isinstance(work := task.what, Work)
        and isinstance(work.stage, ArrayStage)
        and not work.computed_weights
        and (task.rows > task.band or len(work.column_parts) > 1)
        and len(work.pieces) == 1
    ]
    fills = {}
    for task, work in sorted(repeated, key=lambda pair: -pair[0].rows / pair[0].band):
        span = constants.array_weights(work, work.pieces[0]).block.span
        room, life = -(-span.beats // BURST_BEATS), range(task.group, task.group + 1)
        if (start := unified.find(room, life)) is not None:
            buffer = Buffer(work.stage.layer, span.beats * constants.config.beat_bytes)
            cache = Home(buffer, room * constants.burst, place=Place(start, room), format=RAW)
            fills[task] = Task(Route.CACHE, task.group, 1)
            fills[task].read(Home(buffer, buffer.size, place=span.place), Reach.whole(buffer, 1))
            fills[task].write(cache, Reach.whole(buffer, 1))
            task.read(cache, Reach.whole(buffer, task.rows))
            unified.take(cache, start, room, life)
    network.tasks[:] = [each for task in network.tasks for each in (fills.get(task), task) if each]
