"""Cut the stages into the groups that take the fewest clocks and fit the row buffer."""

from itertools import groupby

from dovela.commands import ENGINES, Opcode
from dovela.compiler.group import Grain, Group, form_group, grains_of
from dovela.compiler.storage import Storage
from dovela.compiler.work import Work
from dovela.errors import Refusal
from dovela.nnu.isa import PARAMETER_PLANES
from dovela.operators import cost
from dovela.operators.progress import shown

MOST_FUSED = 12
"""Layers in a group. A layer may be a chain of passes, so their buffers have a limit too."""
_MOST_BUFFERS = 24
# Penalties, in clocks, by which groupings of like speed are ranked. They are tuned, not measured.
_WEIGHT_BEAT_PENALTY = 0.05  # Traffic may delay other groups, even if it is hidden in its own.
_MOVED_BEAT_PENALTY = 0.5
_JOB_PENALTY = 4  # For fetching its command.
_GROUP_PENALTY = 200  # For filling and draining its rings.


class Candidates:
    """The groups that the stages can form. Each is tried once, whatever the room for it."""

    def __init__(self, works: list[Work], storage: Storage) -> None:
        self.works, self.storage = works, storage
        self._tried: dict[tuple[range, Grain], tuple[int, float]] = {}

    def bytes_and_score(self, span: range, grain: Grain) -> tuple[int, float]:
        if (span, grain) not in self._tried:
            group = form_group(self.works, span, self.storage, grain)
            self._tried[span, grain] = group.bytes, _score(group)
        return self._tried[span, grain]


def fuse(candidates: Candidates, capacity: int, most_fused: int) -> list[Group]:
    """Groups of at most `most_fused` layers, in `capacity` bytes of the row buffer."""
    works, storage = candidates.works, candidates.storage
    # The stages that write one buffer stay together, so groups start only at these.
    cuts = [0]
    for _, run in groupby(works, key=lambda work: work.write.buffer):
        cuts.append(cuts[-1] + len(list(run)))
    every_grain = grains_of(storage.config)
    best: dict[int, tuple[float, int, Grain]] = {0: (0.0, 0, every_grain[0])}
    for at, start in enumerate(shown(cuts[:-1], "fuse", "buffers")):
        grains = list(every_grain)
        for last, stop in zip(cuts[at:], cuts[at + 1 : at + 1 + _MOST_BUFFERS], strict=False):
            if len({work.stage.layer for work in works[start:stop]}) > most_fused:
                break
            if last > start and not _gains(works, range(start, last), stop, storage):
                break
            room = capacity - max(storage.resident_bytes[start:stop])
            size, score = candidates.bytes_and_score(range(start, stop), grains[0])
            while size > room and len(grains) > 1:
                grains.pop(0)
                size, score = candidates.bytes_and_score(range(start, stop), grains[0])
            if size > room:
                if last == start:
                    raise Refusal(
                        f"layer {works[start].stage.layer} needs {size} bytes of rows on "
                        f"the chip at once, and {storage.config.name} has room for {room}"
                    )
                break
            grain = grains[0]
            if last == start and grain.pixels == 1:
                # Longer bands reuse each tile more, which may pay for giving up the spare one.
                for other in (Grain(each.pixels, spare=0) for each in every_grain[1:-2]):
                    size, rival = candidates.bytes_and_score(range(start, stop), other)
                    if size <= room and rival < score:
                        grain, score = other, rival
            score += best[start][0]
            if stop not in best or score < best[stop][0]:
                best[stop] = (score, start, grain)

    groups: list[Group] = []
    stop = len(works)
    while stop:
        _, start, grain = best[stop]
        groups.append(form_group(works, range(start, stop), storage, grain))
        stop = start
    return groups[::-1]


def _gains(works: list[Work], span: range, stop: int, storage: Storage) -> bool:
    """Whether the stages up to `stop` may join those of `span`, and their layer shares a ring."""
    group, more = works[span.start : span.stop], works[span.stop : stop]
    written = {work.write.buffer for work in group}
    if any(work.computed_weights in written for work in more):
        return False
    touched = written | {reach.buffer for work in group for reach in work.reads}
    # A variable's old value must have left its home before the new one needs to go there.
    if not touched.isdisjoint(
        {storage.replaces.get(work.write.buffer) for work in more} - storage.residents
    ):
        return False
    moving, layer = touched - storage.residents, more[0].stage.layer
    last_uses = (storage.last_use[buffer] for buffer in moving)
    if any(last >= stop and works[last].stage.layer == layer for last in last_uses):
        return True
    return bool(moving & {reach.buffer for work in more for reach in work.reads})


def _score(group: Group) -> float:
    """The group's clocks if its engines overlap as far as its rings allow, plus penalties."""
    busy = dict.fromkeys(ENGINES, 0.0)
    # An engine's first band of each task may have nothing to hide behind.
    exposed = dict.fromkeys(ENGINES, 0.0)
    beats = moved = jobs = 0.0
    stages = [(task, task.what) for task in group.tasks if isinstance(task.what, Work)]
    works = [work for _, work in stages]
    config = works[0].config
    # Constants that do not fit their memories together come again for every band.
    reloads = sum(work.chunks * work.chunk_entries for work in works) > config.parameter_entries
    refills = sum(work.chunks * work.chunk_weight_rows for work in works) > config.nnu_weight_rows
    swaps_tables = len({work.table for work in works} - {None}) > 1
    for task, work in stages:
        bands = -(-task.rows // task.band)
        refill = cost.weight_row_clocks(config, refills * work.chunks * work.chunk_weight_rows)
        band = work.clocks(task.band) + refill + swaps_tables * work.table_clocks
        busy[task.engine] += band * task.rows / task.band
        exposed[task.engine] += band if group.grain.spare else band * bands
        beats += bands * len(work.column_parts) * work.cost.tiles * cost.tile_beats(config)
        moved += reloads * bands * work.chunks * work.chunk_entries * PARAMETER_PLANES
        jobs += bands
    for task in group.tasks:
        if task.engine == Opcode.DMA:
            moved += cost.beats(config, (task.reads + task.writes)[0][0].buffer.size)
    busy[Opcode.DMA] = moved
    busiest = max(busy, key=busy.__getitem__)
    unhidden = (sum(exposed.values()) - exposed[busiest]) / 2
    traffic = _WEIGHT_BEAT_PENALTY * beats + _MOVED_BEAT_PENALTY * moved
    penalties = traffic + _JOB_PENALTY * jobs + _GROUP_PENALTY
    return max(busy[busiest], beats + moved) + unhidden + penalties
