"""The compiler's back half, which turns a graph into an image. Its passes, in order:

lower      `dovela.operators` gives the stages, and `work` the bytes that each touches
keep       `state` lets each variable's new value take the place of its old one
store      `storage` chooses the buffers that stay on the chip
fuse       `fusion` cuts the stages into groups; `group` gives each its `tasks` and rings
allocate   `allocate` finds memory for rings and homes, in an `arena`
schedule   `schedule` orders the bands of all tasks, following each ring's `frontier`
emit       `emit` makes `steps` and their waits, with `windows`, `caches` and `constants`
predict    `timing` works out when each command will run
link       `link` lays out the `image`
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from dovela.boveda import Packing
from dovela.commands import Command
from dovela.compiler.allocate import Fragmented, TaskGraph, connect, place_homes, place_rings
from dovela.compiler.constants import Constants
from dovela.compiler.emit import emit
from dovela.compiler.fusion import MOST_FUSED, Candidates, fuse
from dovela.compiler.group import Group
from dovela.compiler.image import Image
from dovela.compiler.link import link
from dovela.compiler.schedule import schedule
from dovela.compiler.state import StateMode, keep_state, state_mode
from dovela.compiler.steps import Step, synchronise
from dovela.compiler.storage import Residency, Storage, plan_storage
from dovela.compiler.timing import PredictedClocks, predict
from dovela.compiler.work import Work
from dovela.config import Config
from dovela.errors import Refusal
from dovela.graph import Graph
from dovela.operators import cost, lower

# Sixteenths of the row buffer to fill, and whether to pack its rings tightly. A plan that fills
# less fuses less, but finds it easier to keep the array and the NNU in regions of their own.
_TRIES = (*((sixteenths, False) for sixteenths in range(16, 11, -1)), (16, True), (12, True))
# The share of its cycles that a plan may lose before more are tried: by keeping the array from its
# windows, or by moving buffers that could have stayed.
_TOLERATED = 0.02

_Plan = tuple[list[tuple[Step, Command]], PredictedClocks, Constants]


def compile_graph(
    graph: Graph,
    config: Config,
    packing: Packing = True,
    fusion: int | None = None,
    state: StateMode | None = None,
) -> Image:
    """Compile `graph`. `fusion` limits how many layers share their rows in the row buffer."""
    if packing not in (True, False, "patent", "weights"):
        raise Refusal(f'packing is {packing!r}, but must be True, False, "patent" or "weights"')
    stages, buffers = lower(graph, config)
    state = state_mode(graph, state)
    kept = keep_state(graph, config, stages, buffers, carry=state == "carry")
    works = [Work(stage, config) for stage in stages]
    if not works:
        return link(
            graph, buffers, state, [], predict([], config), Constants(config, packing, kept)
        )
    outputs = [buffers[edge.tensor] for edge in graph.outputs]
    replaces = {each.after: each.before for each in kept if each.after}
    most_fused = fusion or MOST_FUSED

    def stored(residency: Residency) -> Storage:
        return plan_storage(works, outputs, replaces, residency)

    def planned(fits: Iterable[TaskGraph], storage: Storage) -> Iterator[_Plan]:
        for network in fits:
            constants = Constants(config, packing, kept)
            place_homes(network, storage, constants)
            program = list(synchronise(emit(schedule(network.tasks, config), constants)))
            prediction = predict(program, config)
            yield program, prediction, constants
            if prediction.blocked <= _TOLERATED * prediction.cycles:
                break

    usual, generous = stored(Residency.usual(config)), stored(Residency.generous(config))
    plans = list(planned(_fits(works, usual, most_fused), usual))
    if not plans:
        # With no residents, a group that fits by size always finds its place.
        bare = stored(Residency())
        try:
            groups = fuse(Candidates(works, bare), config.row_buffer_bytes, most_fused)
        except Refusal:
            bare = bare.row_by_row()
            groups = fuse(Candidates(works, bare), config.row_buffer_bytes, most_fused)
        plans += planned([_placed(groups, bare, tidy=True)], bare)
    else:
        spared = sum(buffer.size for buffer in generous.residents - usual.residents)
        if 2 * cost.beats(config, spared) > _TOLERATED * plans[0][1].cycles:
            plans += planned(_fits(works, generous, most_fused), generous)
    return link(graph, buffers, state, *min(plans, key=lambda plan: plan[1].cycles))


def _fits(works: list[Work], storage: Storage, most_fused: int) -> Iterator[TaskGraph]:
    """The groups and rings that fit the row buffer beside the residents, the fullest first."""
    candidates, tried, found = Candidates(works, storage), set(), False
    for sixteenths, tidy in _TRIES:
        if found and tidy:
            return
        with suppress(Fragmented, Refusal):
            room = storage.config.row_buffer_bytes * sixteenths // 16
            groups = fuse(candidates, room, most_fused)
            # The same stages at the same grains would give the same plan again.
            plan = (tidy, *((each.grain, *(task.what for task in each.tasks)) for each in groups))
            if plan not in tried:
                tried.add(plan)
                yield _placed(groups, storage, tidy)
                found = True


def _placed(groups: list[Group], storage: Storage, tidy: bool) -> TaskGraph:
    network = connect(groups, storage)
    place_rings(network, storage.config, tidy)
    return network
