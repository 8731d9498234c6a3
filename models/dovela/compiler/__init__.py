"""The compiler's back half: lower, fuse, allocate, schedule, emit, synchronise and link."""

from dovela.compiler.allocate import Fragmented, Network, connect, place_homes, place_rings
from dovela.compiler.constants import Constants
from dovela.compiler.emit import emit
from dovela.compiler.fusion import MOST_FUSED, fuse
from dovela.compiler.link import link
from dovela.compiler.schedule import schedule
from dovela.compiler.storage import Storage, plan_storage
from dovela.compiler.work import Work
from dovela.config import Config
from dovela.errors import Refusal
from dovela.graph import Graph
from dovela.image import Image
from dovela.operators import lower
from dovela.stages import Buffer


def compile_graph(
    graph: Graph, config: Config, packing: bool = True, fusion: int | None = None
) -> Image:
    """Compile `graph`. `fusion` limits how many layers share their rows in the row buffer."""
    stages, buffers = lower(graph, config)
    works = [Work(stage, config) for stage in stages]
    constants = Constants(config, packing)
    steps = []
    if works:
        outputs = [buffers[edge.tensor] for edge in graph.outputs]
        network, storage = _fit(works, outputs, fusion or MOST_FUSED)
        place_homes(network, storage, constants)
        steps = emit(schedule(network.tasks, config), constants)
    return link(graph, buffers, steps, constants)


def _fit(works: list[Work], outputs: list[Buffer], most_fused: int) -> tuple[Network, Storage]:
    """Groups and rings that fit the row buffer, by the fastest plan that does."""
    config = works[0].config
    storage = plan_storage(works, outputs, keep_small=True)
    for sixteenths, tidy in ((16, False), (15, False), (14, False), (16, True), (12, True)):
        try:
            capacity = config.row_buffer_bytes * sixteenths // 16
            network = connect(fuse(works, storage, capacity, most_fused), storage)
            place_rings(network, config, tidy)
        except (Fragmented, Refusal):
            continue
        return network, storage
    # With no residents, a group that fits by size always finds its place.
    storage = plan_storage(works, outputs, keep_small=False)
    network = connect(fuse(works, storage, config.row_buffer_bytes, most_fused), storage)
    place_rings(network, config, tidy=True)
    return network, storage
