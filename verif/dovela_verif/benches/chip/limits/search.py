"""Finds commands that hit bins, and in which the golden chip shows that the hit matters."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import partial

import numpy as np

from dovela.chip import Effect, GoldenChip
from dovela.commands import Body, Command, Fault, command_bytes
from dovela.errors import Refusal
from dovela_verif.benches.chip.limits import jobs
from dovela_verif.benches.chip.limits.blocks import PROGRAM_BEATS, Ground
from dovela_verif.benches.chip.limits.coverpoints import Change, Coverpoint, ValueLimits
from dovela_verif.benches.chip.limits.draft import CommandDraft, Unfit
from dovela_verif.benches.chip.limits.fields import ADDRESS_SPACE, changed, flatten, kind_of
from dovela_verif.benches.chip.memory import Bytes
from dovela_verif.benches.chip.random_parts import RandomParts
from dovela_verif.uvm import CheckFailure

Goal = tuple[Coverpoint, int]
"""One bin."""

WINDOW = (0, ADDRESS_SPACE - 1)
"""The window that these commands need, with their image at its start."""

_TRIES = 300
_ROUNDS = 12
_WISH_SHARE = 0.2
_WISH_DECAY = 0.5
"""Extreme values in other fields often hide the goal's effect, so each try makes fewer wishes."""
_SHORT_CLOCKS = 512


class Search:
    """Gives image after image until every goal is met, and fails on one that no command meets."""

    def __init__(self, parts: RandomParts, goals: Iterable[Goal]) -> None:
        self._parts = parts
        self.pending: dict[Coverpoint, list[int]] = defaultdict(list)
        for point, key in goals:
            self.pending[point].append(key)
        self._values = {
            point.name: point for point in self.pending if isinstance(point, ValueLimits)
        }
        self._misses: Counter[Goal] = Counter()
        self.clocks = 0
        """About how long the counts of the last image take."""

    def next_image(self, golden: GoldenChip) -> Bytes:
        """Commands, each after the last, for a chip whose memories hold what `golden`'s do."""
        parts, config = self._parts, self._parts.config
        self._golden, self._ground = golden, Ground(config, parts.rng)
        parts.commands.clear()
        self.clocks = beats = 0
        for point in list(self.pending):
            for key in list(self.pending.get(point, ())):
                long = point.clocks(key) > _SHORT_CLOCKS
                if key not in self.pending.get(point, ()) or (long and parts.commands):
                    continue
                first = len(parts.commands)
                parts.add(*self._meet(point, key))
                added = (command.opcode for command in parts.commands[first:])
                beats += sum(command_bytes(op, config) for op in added) // config.beat_bytes
                self.clocks += point.clocks(key)
                if long or beats > PROGRAM_BEATS - 64:
                    return image_of(parts, self._ground)
        return image_of(parts, self._ground)

    def _meet(self, point: Coverpoint, key: int) -> list[Body]:
        for attempt in range(_TRIES):
            wish = partial(self._wish, _WISH_SHARE * _WISH_DECAY**attempt)
            ground = self._ground.copy()
            with suppress(Unfit, Fault):
                draft = CommandDraft(self._parts, point.aim(key, self._parts.rng), wish)
                bodies = jobs.draw(draft, ground, point.kind)
                self._rehearse(bodies, ground, (point, key))
                return bodies
        self._misses[point, key] += 1
        if self._misses[point, key] == _ROUNDS:
            raise CheckFailure(
                f"no command's results depend on {point.name} at its bin '{point.bins[key]}'\n"
                "give the field its rule in benches/chip/limits/, or its effect in the golden chip"
            )
        return []

    def _wish(self, share: float, name: str) -> int | None:
        keys, rng = self.pending.get(self._values.get(name)), self._parts.rng  # type: ignore[arg-type]
        return keys[int(rng.random() * len(keys))] if keys and rng.random() < share else None

    def _rehearse(self, bodies: list[Body], ground: Ground, goal: Goal) -> None:
        """Keep these commands if they meet `goal`, and strike off every goal that they meet."""
        kinds = [kind_of(body) for body in bodies]
        values = [flatten(body, kind) for body, kind in zip(bodies, kinds, strict=True)]

        def hitting(point: Coverpoint) -> dict[int, int]:
            own = (index for index, kind in enumerate(kinds) if kind == point.kind)
            return {key: index for index in own for key in point.hits(values[index])}

        def tells(point: Coverpoint, key: int, index: int) -> bool:
            faults = point.faults(key, values[index])
            return not faults or any(self._differs(bodies, ground, index, f, good) for f in faults)

        if (index := hitting(goal[0]).get(goal[1])) is None:
            raise Unfit
        # A long count matters by the time that it takes, and its image ends with it.
        long = goal[0].clocks(goal[1]) > _SHORT_CLOCKS
        after, good = (self._golden, []) if long else self._outcome(bodies, ground)
        if not long and (after.has_spare_weights or not tells(*goal, index)):
            raise Unfit
        for point, keys in list(self.pending.items()):
            for key, index in hitting(point).items():
                if key not in keys:
                    continue
                if long:
                    shown = point.clocks(key) > _SHORT_CLOCKS
                else:
                    shown = (point, key) == goal or tells(point, key, index)
                if shown:
                    keys.remove(key)
                elif not long and point is not goal[0]:
                    break  # the field has little effect here, so its other bins would fail too
            if not keys:
                del self.pending[point]
        self._golden, self._ground = after, ground

    def _outcome(self, bodies: list[Body], ground: Ground) -> tuple[GoldenChip, list[bytes]]:
        golden = self._golden.copy()
        effects: list[Effect] = []
        golden.execute(map(Command, bodies), ground.memory.copy(), effects.append, WINDOW[1])
        stores = [np.sort(each.addresses << 8 | each.values, axis=None) for each in effects]
        spaces = " ".join(each.space.name for each in effects).encode()
        return golden, [spaces, *(each.tobytes() for each in stores)]

    def _differs(
        self, bodies: list[Body], ground: Ground, index: int, fault: Change, good: list[bytes]
    ) -> bool:
        name, value = fault
        faulty = changed(bodies[index], name.partition(".")[2], value)
        try:
            after, stores = self._outcome([*bodies[:index], faulty, *bodies[index + 1 :]], ground)
        except (Fault, Refusal, IndexError, ValueError):  # a job and its weights no longer match
            return True
        return after.has_spare_weights or stores != good


def image_of(parts: RandomParts, ground: Ground) -> Bytes:
    """The script's commands, in the memory that they were drawn for."""
    memory, program = ground.memory.copy(), parts.memory()
    memory[: len(program)] = program
    return memory
