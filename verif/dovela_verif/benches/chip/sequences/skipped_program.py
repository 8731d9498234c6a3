"""The address of the program carries into each of its bits, as in the longest program.

Deposits skip the address from just after one carry to just before the next, and the program lies
in pieces at those places. It claims a length from which its opening borrows through every bit.
"""

from dataclasses import replace
from itertools import count, pairwise

import numpy as np

from dovela.commands import BEAT_COUNT_BITS, OPENING_BEATS, Begin, Route, encode_program
from dovela.config import BURST_BEATS
from dovela_verif.benches.chip.deposits import Deposits
from dovela_verif.benches.chip.limits.search import WINDOW
from dovela_verif.benches.chip.script import Script
from dovela_verif.benches.chip.sequence import EVERY_SIZE, ChipSequence
from dovela_verif.benches.chip.skips import Skipper

READER = "u_core.u_memory.g_reader[0].u_reader"
POWERS = [1 << bit for bit in range(5, BEAT_COUNT_BITS)]
JUMPS = [(low + BURST_BEATS, high - BURST_BEATS) for low, high in pairwise(POWERS)]
READ = np.concatenate(
    [np.arange(JUMPS[0][0]), *(to + np.arange(2 * BURST_BEATS) for _, to in JUMPS)]
)
"""The beats that the chip then reads, in order."""


class SkippedProgram(ChipSequence):
    targets = (*EVERY_SIZE, "small_toggles")
    measured = ("small_toggles",)
    simulators = ("verilator",)
    instrumented = True
    nightly_seeds = 1

    async def body(self) -> None:
        config, beat = self.env.config, self.env.config.beat_bytes
        # The bench's memory repeats, so its size must keep the pieces and a burst of data apart.
        size = next(n for n in count(BURST_BEATS, BURST_BEATS) if _keeps_apart(n))
        script = Script(config, size - BURST_BEATS)
        block = script.block(self.rng.bytes(beat))
        script.reserve((BURST_BEATS - 1) * beat)
        program = b""
        while len(program) <= (len(READ) - BURST_BEATS) * beat:
            script.transfer(Route.LOAD, block, len(script.commands))
            program = encode_program(script.commands, config)
        memory = script.memory().reshape(size, beat)
        beats = memory[: len(program) // beat].copy()
        begin = Begin.from_int(int.from_bytes(beats[0].tobytes(), "little"))
        beats[0] = list(replace(begin, beats=POWERS[-1]).to_int().to_bytes(beat, "little"))
        memory[: len(beats)] = 0
        memory[READ[: len(beats)] % size] = beats
        bins = self.covergroup("skipped", "program", {hex(at): at for at, _ in JUMPS})
        claim = (POWERS[-1] - OPENING_BEATS, len(beats) - OPENING_BEATS)
        length = Skipper(f"{READER}.left_q", [claim], bins)
        skippers = [Skipper(f"{READER}.offset_q", JUMPS, bins), length]
        deposits = Deposits(skippers=skippers, shortened=script.commands)
        await self.run(
            self.request(memory.reshape(-1), base=WINDOW[0], granted=WINDOW, deposits=deposits)
        )
        self.env.scoreboard.compare(1, length.made, "times that the claimed length was found")
        await self.run_well()  # its start must clear every bit


def _keeps_apart(size: int) -> bool:
    places = READ % size
    return len(set(places)) == len(READ) and places.max() < size - BURST_BEATS
