"""Packed blocks that are cut short, too long or noise, into each of the three unpackers."""

from dataclasses import replace
from itertools import product
from pathlib import Path

from dovela.commands import ArrayWeights, Block, DmaJob, Status
from dovela.window import Points
from dovela_verif.bench import Case
from dovela_verif.benches.chip.fault_coverage import MOST_EXTRA_BEATS
from dovela_verif.benches.chip.monitor import UNPACKERS
from dovela_verif.benches.chip.sequence import ANY_SIZE, ChipSequence

DAMAGES = ("cut", "extended", "noise")


class CorruptStreams(ChipSequence):
    targets = ANY_SIZE
    simulators = ("verilator",)
    cost = 3

    @classmethod
    def cases(cls, zoo: Path | None) -> list[Case]:
        return [Case("every_damage"), Case("cut", targets=("small_toggles",))]

    async def body(self) -> None:
        for unpacker, damage in product(UNPACKERS, ("cut",) if self.case == "cut" else DAMAGES):
            script = self.script()
            script.packed, first = True, len(script.commands)
            if unpacker == "dma":
                block = script.block(script.values(40 * script.beat), script.format(packed=True))
                script.add(DmaJob(block=block, address=script.region(40 * script.beat)))
            else:
                add = script.array if unpacker == "array" else script.nnu
                add(False, Points(4, 3, 4))
            command = script.commands[first]
            body = command.body
            assert isinstance(body, DmaJob | ArrayWeights | Block)
            block = body if isinstance(body, Block) else body.block
            span = block.span
            if damage == "noise":
                span = script.block(self.rng.bytes(span.beats * script.beat)).span
            else:
                script.reserve(MOST_EXTRA_BEATS * script.beat)
                more = (
                    self.between(1, MOST_EXTRA_BEATS)
                    if damage == "extended"
                    else -self.between(1, -(-span.beats // 2))
                )
                span = replace(span, beats=span.beats + more)
            block = replace(block, span=span)
            body = block if isinstance(body, Block) else replace(body, block=block)
            script.commands[first] = replace(command, body=body)
            # Noise of the right length may be a sound block.
            if damage == "noise" and self.golden_status(script.memory()) == Status.OK:
                await self.run(self.request(script))
            else:
                await self.fail(script, Status.CORRUPT_STREAM)
