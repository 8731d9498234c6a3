"""Each field of each command, changed alone, changes what the golden chip stores and the RTL too.

The golden chip looks for a command and a change that matter. The RTL then runs both versions.
"""

from copy import deepcopy

import numpy as np

from dovela.chip import Effect
from dovela.commands import Fault, Status
from dovela.errors import Refusal
from dovela_verif.benches.chip.fields import DATA_FIELDS, variants
from dovela_verif.benches.chip.memory import Bytes
from dovela_verif.benches.chip.random_script import RandomScript
from dovela_verif.benches.chip.sequence import ChipSequence
from dovela_verif.benches.chip.transaction import Request

MOST_SCRIPTS = 500
# No legal block differs from another in its length alone.
LENGTHS = ("span.beats", "weights.groups", "weights.block.groups")

Stored = list[list[int]] | Status | None


class EveryField(ChipSequence):
    simulators = ("verilator",)
    nightly_seeds = 3
    cost = 20

    async def body(self) -> None:
        await self.prime()
        pending = list(DATA_FIELDS)
        for _ in range(MOST_SCRIPTS):
            script = self.all_kinds()
            if any(self.telling_change(script, field) for field in pending):
                await self.run(self.request(script))
                pending = [field for field in pending if not await self.run_changed(script, field)]
            if not pending:
                return
        self.env.scoreboard.require(False, f"no change to {', '.join(pending)} has any effect")

    async def prime(self) -> None:
        script = RandomScript(self.env.config, self.rng, program_beats=2048)
        script.prime(everything=True)
        await self.run(self.request(script))

    def all_kinds(self) -> RandomScript:
        """With one job for each engine, so that weights left over disturb no other."""
        script = RandomScript(self.env.config, self.rng, program_beats=256)
        script.weights_room, script.surplus = script.pick(0, 2), script.pick(0, 512)
        script.load_parameters()
        script.load_programs()
        script.pieces(2, 6, script.pick(True, False), 1, script.source_address())
        script.load()
        script.array(wide=script.pick(True, False))
        script.nnu(wide=script.pick(True, False))
        script.reserve(1024)
        return script

    async def run_changed(self, script: RandomScript, field: str) -> bool:
        if request := self.telling_change(script, field):
            self.env.logger.info(f"changing {field}")
            await self.run(request)
            self.env.coverage.field.sample(changed=field)
            if request.faults:
                await self.prime()
        return bool(request)

    def telling_change(self, script: RandomScript, field: str) -> Request | None:
        before, commands = self.stored(script.memory()), script.commands
        for index in reversed(range(len(commands))):
            for variant in variants(commands[index], field, self.env.config):
                memory = script.memory([*commands[:index], variant, *commands[index + 1 :]])
                after = self.stored(memory)
                if isinstance(after, list) and after != before:
                    return self.request(memory)
                if (
                    after == Status.CORRUPT_STREAM
                    and field.endswith(LENGTHS)
                    and not script.surplus
                ):
                    return self.request(memory, faults=[Status.CORRUPT_STREAM])
        return None

    def stored(self, memory: Bytes) -> Stored:
        """What the golden chip would store, or its fault; None if the result is undefined."""
        effects: list[Effect] = []
        try:
            deepcopy(self.env.scoreboard.golden).run(memory.copy(), effects.append)
        except Fault as fault:
            return fault.status
        except (Refusal, IndexError, ValueError):  # a job that lacks its weights
            return None
        if any(len(np.unique(each.addresses)) < each.addresses.size for each in effects):
            return None
        return [np.sort(each.addresses << 8 | each.values).tolist() for each in effects]
