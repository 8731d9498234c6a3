"""A group of stages that run interleaved, band by band, and the rings that this needs."""

from bisect import bisect_left
from dataclasses import dataclass
from math import lcm

from dovela.commands import Opcode, Route
from dovela.compiler.frontier import Frontier
from dovela.compiler.storage import Storage
from dovela.compiler.tasks import Channel, Ring, Task
from dovela.compiler.work import NEVER, Reach, Work
from dovela.config import Config
from dovela.operators import cost
from dovela.operators.stages import Buffer

_FEWEST_PIXELS = 16


@dataclass(frozen=True)
class Grain:
    """How finely a group is cut."""

    pixels: int
    """The most that a band holds, unless one row has more."""
    spare: int = 1
    """Bands that a ring has room for beyond its need. Without one, engines take turns."""


def grains_of(config: Config) -> tuple[Grain, ...]:
    """From the one that needs the most room to the one that needs the least."""
    most = config.accumulator_depth
    halved = (Grain(most >> shift) for shift in range((most // _FEWEST_PIXELS).bit_length()))
    return Grain(most, spare=2), *halved, Grain(1), Grain(1, spare=0)


@dataclass(frozen=True)
class Group:
    """Loads and stores have only their ring's end: `connect` gives them the home's."""

    tasks: list[Task]
    rings: dict[Buffer, Ring]
    grain: Grain
    bytes: int
    """What its rings take of the row buffer, besides the residents."""


def form_group(works: list[Work], span: range, storage: Storage, grain: Grain) -> Group:
    """The tasks and rings of stages `span`."""
    rings: dict[Buffer, Ring] = {}
    stages = []
    for index in span:
        task = _banded(works, index, grain)
        for reach in works[index].reads:
            task.read(rings.setdefault(reach.buffer, Ring(reach.buffer, 0)), reach)
        reach = works[index].write
        task.write(rings.setdefault(reach.buffer, Ring(reach.buffer, 0)), reach)
        stages.append(task)

    loads, stores = [], []
    for buffer, ring in rings.items():
        stays = buffer in storage.residents
        reaches = [reach for _, reach in ring.writers + ring.readers]
        unit = min(lcm(*(reach.unit for reach in reaches)), buffer.size)
        if unit == buffer.size and any(reach.is_line for reach in reaches):
            unit = storage.config.beat_bytes  # The ring is whole, so a transfer may end anywhere.
        block = storage.block(buffer, unit)
        if ring.writers:
            if buffer in storage.exported or (storage.last_use[buffer] >= span.stop and not stays):
                stores.append(
                    _transfer(Route.STORE, ring, Reach.blocks(buffer, block, 0, buffer.size))
                )
        elif not stays or storage.first_use[buffer] >= span.start:
            first = 0 if stays else min(reach.low[0] for reach in reaches)
            end = buffer.size if stays else max(reach.high[-1] for reach in reaches)
            loads.append(_transfer(Route.LOAD, ring, Reach.blocks(buffer, block, first, end)))

    tasks = loads + stages + stores
    moving = [ring for buffer, ring in rings.items() if buffer not in storage.residents]
    peaks = _dry_run(tasks) if moving else {}
    for buffer, ring in rings.items():
        ring.size = buffer.size
    for ring in moving:
        unit = lcm(*(reach.unit for _, reach in ring.writers + ring.readers))
        size = max(1, peaks.get(ring, 0) + grain.spare * _lead(ring))
        ring.size = min(ring.size, size + -size % unit)
    return Group(tasks, rings, grain, sum(ring.size for ring in moving))


def _transfer(route: Route, ring: Ring, reach: Reach) -> Task:
    task = Task(route, 0, len(reach.low) - 1)
    (task.write if route == Route.LOAD else task.read)(ring, reach)
    return task


def _banded(works: list[Work], index: int, grain: Grain) -> Task:
    work = works[index]
    rows = work.rows
    most = max(1, grain.pixels // work.pixels)
    # A tile should serve as many points as it takes clocks to shift in. Weights too large for the
    # unified buffer cross the bus for every band, so they should serve twice as many.
    config, tile = work.config, cost.tile_beats(work.config)
    is_cached = 2 * work.cost.tiles * tile <= cost.beats(config, config.unified_buffer_bytes)
    vectors = tile if is_cached else 2 * tile
    enough = min(most, -(-vectors // work.pixels))
    bands = -(-rows // most)
    if any(other.engine != work.engine for other in works[max(0, index - 1) : index + 2]):
        # In three bands, one engine's layer hides behind the other's.
        bands = max(bands, min(3, rows // enough))
    band = -(-rows // bands)
    least = min(band, max(enough, band // 2)) if work.engine == Opcode.ARRAY else 1
    return Task(work, 0, rows, band, least, most)


def _lead(ring: Ring) -> int:
    """The bytes of its users' largest band, if they are on different engines."""
    users = ring.writers + ring.readers
    leads = [0]
    for task, reach in users if len({task.engine for task, _ in users}) > 1 else ():
        if task.rows > task.band:
            first = (task.rows - task.band - 1) // 2
            leads.append(reach.low[first + task.band] - reach.low[first])
    return max(leads)


def _dry_run(tasks: list[Task]) -> dict[Channel, int]:
    """The most that each ring holds if every band is made just when it is needed.

    Tasks that block on bounded rings reach the same end in any order, so rings of this size
    cannot deadlock, however the scheduler orders the bands.
    """
    done = dict.fromkeys(tasks, 0)
    peaks: dict[Channel, int] = {}
    rings = dict.fromkeys(ring for task in tasks for ring, _ in task.writes + task.reads)
    made = {ring: Frontier(ring.writers, done) for ring in rings}
    stores = {ring: [use for use in ring.readers if use[0].what is Route.STORE] for ring in rings}
    taken = {
        ring: Frontier([use for use in ring.readers if use[0].what is not Route.STORE], done)
        for ring in rings
    }

    def advance(task: Task) -> None:
        end = min(done[task] + task.band, task.rows)
        for ring, reach in task.reads:
            while made[ring].byte < reach.high[end]:
                advance(made[ring].hindmost()[1])
        ((ring, reach),) = task.writes
        unstored = (its.low[done[store]] for store, its in stores[ring])
        oldest = min(made[ring].byte, taken[ring].byte, *unstored)
        peaks[ring] = max(peaks.get(ring, 0), reach.high[end] - oldest)
        done[task] = end
        # A store takes each block as soon as it is whole.
        for store, its in stores[ring]:
            done[store] = bisect_left(its.high, min(made[ring].byte, NEVER - 1) + 1) - 1

    unmade = list(dict.fromkeys(ring for task in tasks for ring, _ in task.writes))
    while unmade := [ring for ring in unmade if made[ring].byte < NEVER]:
        sinks = (ring for ring in unmade if taken[ring].byte == NEVER)
        ring = min(sinks, key=lambda ring: made[ring].byte / ring.buffer.size)
        advance(made[ring].hindmost()[1])
    return peaks
