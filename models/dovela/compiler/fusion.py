"""Cut the stages into the groups that take the fewest clocks and fit the row buffer."""

from itertools import groupby

from dovela.commands import Opcode
from dovela.compiler.group import GRAINS, Group, form_group
from dovela.compiler.storage import Storage
from dovela.compiler.work import Work
from dovela.config import NNU_WEIGHT_ROWS, PARAMETER_ENTRIES
from dovela.errors import Refusal
from dovela.nnu.isa import PARAMETER_PLANES

MOST_FUSED = 10
# Clocks that a beat on the bus is worth even where it delays nothing, and clocks for a job's
# command and for a group's filling and draining.
_BEAT_COST = 0.05
_JOB_COST = 4
_GROUP_COST = 200


def fuse(works: list[Work], storage: Storage, capacity: int, most_fused: int) -> list[Group]:
    """Groups of at most `most_fused` buffers' stages, in `capacity` bytes of the row buffer."""
    # The stages that write one buffer stay together, so groups start only at these.
    cuts = [0]
    for _, run in groupby(works, key=lambda work: work.write.buffer):
        cuts.append(cuts[-1] + len(list(run)))
    best: dict[int, tuple[float, int, Group | None]] = {0: (0.0, 0, None)}
    for at, start in enumerate(cuts[:-1]):
        grains = list(GRAINS)
        for last, stop in zip(cuts[at:], cuts[at + 1 : at + 1 + most_fused], strict=False):
            if last > start and not _gains(works[start:last], works[last:stop], storage):
                break
            room = capacity - max(storage.resident_bytes[start:stop])
            group = form_group(works, range(start, stop), storage, grains[0])
            while group.bytes > room and len(grains) > 1:
                grains.pop(0)
                group = form_group(works, range(start, stop), storage, grains[0])
            if group.bytes > room:
                if last == start:
                    raise Refusal(
                        f"layer {works[start].stage.layer} needs {group.bytes} bytes of rows on "
                        f"the chip at once, and {storage.config.name} has room for {room}"
                    )
                break
            cost = best[start][0] + _clocks(group)
            if stop not in best or cost < best[stop][0]:
                best[stop] = (cost, start, group)

    groups: list[Group] = []
    _, start, chosen = best[len(works)]
    while chosen:
        groups.append(chosen)
        _, start, chosen = best[start]
    return groups[::-1]


def _gains(group: list[Work], more: list[Work], storage: Storage) -> bool:
    """Whether `more` may join `group`, and would then share a ring with it."""
    written = {work.write.buffer for work in group}
    if any(work.computed_weights in written for work in more):
        return False
    touched = written | {reach.buffer for work in group for reach in work.reads}
    return bool((touched - storage.residents) & {r.buffer for work in more for r in work.reads})


def _clocks(group: Group) -> float:
    """A rough figure, which only has to rank groupings."""
    busy = dict.fromkeys((Opcode.ARRAY, Opcode.NNU, Opcode.DMA), 0.0)
    beats = jobs = entries = weight_rows = 0.0
    bands = 1
    works = [task.what for task in group.tasks if isinstance(task.what, Work)]
    for task in group.tasks:
        count = -(-task.rows // task.band)
        jobs += count
        if isinstance(work := task.what, Work):
            bands = max(bands, count) if work is works[-1] else bands
            busy[task.engine] += count * work.clocks(task.band) * task.rows / (count * task.band)
            beats += count * len(work.column_parts) * work.tiles * work.config.array_size
            entries += work.chunks * work.chunk_entries
            weight_rows += work.chunks * work.chunk_weight_rows
        else:
            moved = (task.reads + task.writes)[0][0].buffer.size / works[0].config.beat_bytes
            busy[Opcode.DMA] += moved
            beats += moved
    # Constants that do not fit their memories together come again for every band.
    if entries > PARAMETER_ENTRIES:
        busy[Opcode.DMA] += bands * entries * PARAMETER_PLANES
        beats += bands * entries * PARAMETER_PLANES
    if weight_rows > NNU_WEIGHT_ROWS:
        busy[Opcode.NNU] += bands * weight_rows * 4
    longest = max(*busy.values(), beats)
    exposed = (sum(busy.values()) - max(busy.values())) / (bands if group.grain.overlapped else 1)
    return longest + exposed + _BEAT_COST * beats + _JOB_COST * jobs + _GROUP_COST
