"""The base of this bench's sequences."""

from collections.abc import Callable, Collection
from collections.abc import Sequence as Several
from typing import Any, ClassVar

import numpy as np

from dovela.chip import GoldenChip
from dovela.commands import IMAGE_ALIGN_BITS, Fault, Status
from dovela.compiler.image import Image
from dovela.config import CONFIGS
from dovela.graph import Array
from dovela_verif.benches.chip.env import ChipEnv
from dovela_verif.benches.chip.memory import CHANNELS, PROMPT, Bus, Bytes
from dovela_verif.benches.chip.random_script import RandomScript
from dovela_verif.benches.chip.script import Script
from dovela_verif.benches.chip.transaction import Completion, Request
from dovela_verif.uvm import Sequence
from dovela_verif.uvm.coverage import BinSpec

EVERY_SIZE: tuple[str, ...] = ("small", "compact", "base", "large", "drawn")
"""The targets of a sequence that suits any configuration."""
ANY_SIZE: tuple[str, ...] = ("small", "drawn")
"""Those of one that does too, but that need not run on each named one."""

_FILL_CLOCKS = 20_000


class ChipSequence(Sequence):
    """Every run that a sequence makes is checked against the golden chip and counted."""

    env: ChipEnv
    targets: ClassVar[Collection[str]] = ("small",)
    measured: ClassVar[Collection[str]] = ("small", "small_toggles")
    instrumented = False
    timeout_cycles = 1 << 40  # each run has a limit of its own

    def between(self, low: int, high: int) -> int:
        """A random integer, both ends included."""
        return int(self.rng.integers(low, high + 1))

    def repeats(self, count: int) -> range:
        """`count` rounds under Verilator, and a tenth as many under Icarus."""
        return range(count if self.env.context.run.simulator == "verilator" else -(-count // 10))

    def random_bus(self) -> Bus:
        """A memory with random latency that stalls on some of its channels."""
        stalls = self.rng.choice([0.0, 0.25, 0.75], len(CHANNELS)).tolist()
        return Bus(self.between(1, 48), self.between(0, 32), tuple(stalls))

    def request(self, contents: Script | Bytes, **options: Any) -> Request:
        """A run of a script or of any bytes, by default at a random address."""
        memory = contents.memory() if isinstance(contents, Script) else contents
        last = ((1 << 32) - len(memory)) >> IMAGE_ALIGN_BITS
        options.setdefault("base", self.between(0, last) << IMAGE_ALIGN_BITS)
        return Request(self.env.config, memory, **options)

    async def run(self, request: Request, patience: int | None = None) -> Completion:
        """A whole run. After `patience` clocks, or a default that suits most, it counts as hung."""
        await self.env.start(request)
        return await self.env.finish(request, patience)

    async def check_registers(self, *registers: Any) -> None:
        """Read registers of `env.registers`, and compare each with what its mirror held.

        pyuvm's own `mirror` passes over fields that hardware may change.
        """
        for register in registers:
            expected = register.get_mirrored_value()
            actual = await self.env.host.read(register.get_address())
            self.env.scoreboard.compare(expected, actual, register.get_name())

    def covergroup(self, group: str, point: str, bins: BinSpec) -> Callable[[int], None]:
        """Bins of this configuration's own, and the function with which a listener samples them."""
        config = self.env.config
        name = config.name if config in CONFIGS.values() else f"sizes{config.ordinal()}"
        covergroup = self.env.add_covergroup(f"{group}.{point}", **{name: bins})
        return lambda value: covergroup.sample(**{name: value})

    async def infer(self, image: Image, inputs: Several[Array], **options: Any) -> Completion:
        """One run of a compiled model."""
        return await self.run(self.request(image.memory(inputs), image=image, **options))

    def golden_status(self, memory: Bytes) -> Status:
        """How a golden chip ends the run of an image that relies on no earlier one."""
        try:
            GoldenChip(self.env.config).run(memory.copy())
        except Fault as fault:
            return fault.status
        return Status.OK

    async def fail(self, contents: Script | Bytes, *statuses: Status, **options: Any) -> None:
        """A run that must end with one of `statuses`, and then one that must go well."""
        await self.run(self.request(contents, faults=statuses, **options))
        await self.run_well()

    def script(self, **options: Any) -> RandomScript:
        """A primed script, whose further commands may overlap."""
        script = RandomScript(self.env.config, self.rng, **options)
        script.prime()
        script.serial = False
        return script

    async def prime(self) -> None:
        """A run that only primes the chip. It serves any number of sequels."""
        await self.run(self.request(self.script()))

    def sequel(self, program_beats: int = 1024) -> RandomScript:
        """As `script`, after `prime`. It loads just the NNU's programs, which a start erases."""
        script = RandomScript(self.env.config, self.rng, program_beats)
        script.load_programs()
        script.serial = False
        return script

    async def fill_memories(self) -> None:
        """A run that puts noise into every memory of the chip, so that any command may follow."""
        config = self.env.config
        script = RandomScript(config, self.rng, program_beats=2048)
        script.prime(everything=True)
        beats = (config.row_buffer_bytes + config.unified_buffer_bytes) // config.beat_bytes
        await self.run(self.request(script, bus=PROMPT), patience=8 * (beats + _FILL_CLOCKS))

    def mixture(self, rounds: int = 1) -> RandomScript:
        """A script with `rounds` commands of each kind, which relies on no earlier run."""
        script = self.script()
        for name in self.rng.permutation(np.repeat(list(script.operations), rounds)):
            script.operations[name]()
        script.transfer_out()
        return script

    async def run_well(self) -> Completion:
        """A run that uses every engine, to show that the last one left nothing behind."""
        return await self.run(self.request(self.mixture()))
