"""One run of the chip: what the host asks for, and what came of it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from dovela.commands import WAIT_BITS, Command, Fault, Opcode, Status, decode_program
from dovela.compiler.image import Image
from dovela.config import Config
from dovela.measure.measurement import Measurement
from dovela_verif.benches.chip.deposits import Deposits
from dovela_verif.benches.chip.memory import Bus, Bytes
from dovela_verif.benches.chip.monitor import Observation
from dovela_verif.benches.chip.recording import Numbers, Recording

_SCRIPT_CYCLES = 4_000
_PATIENCE = 8


@dataclass(frozen=True, eq=False)
class Request:
    """What `ChipSequence.request` returns. Its options are these fields."""

    config: Config
    memory: Bytes
    """The image's window, as the host prepares it."""
    base: int
    """Its address."""
    image: Image | None = None
    """What the compiler made it from; a failure can then name the layer."""
    bus: Bus = field(default_factory=Bus)
    granted: tuple[int, int] | None = None
    """The window's first address and size, if it is not just `memory`, which then repeats."""
    faults: Sequence[Status] = ()
    """The run is meant to go wrong, and to end with one of these. The golden chip sits it out."""
    may_hang: bool = False
    """It may also need an abort to end."""
    deposits: Deposits | None = None
    """What is added to the chip's counters, as the run begins or during it."""

    @property
    def window(self) -> tuple[int, int]:
        return self.granted or (self.base, len(self.memory))

    @property
    def patience(self) -> int:
        """The clocks after which the run counts as hung, unless its sequence knows better."""
        expected = self.image.predicted_cycles if self.image else _SCRIPT_CYCLES
        return int(_PATIENCE * expected * self.bus.slowdown)

    @cached_property
    def commands(self) -> list[Command]:
        """Those before END, or before the first that is illegal."""
        if self.image:
            return list(self.image.commands)
        if self.deposits and self.deposits.shortened:
            return list(self.deposits.shortened)
        commands: list[Command] = []
        with suppress(Fault):
            commands.extend(decode_program(self.memory.tobytes(), self.config))
        return commands

    @cached_property
    def waits(self) -> Numbers:
        """Each command's three waits, counted from the start of the run whatever is deposited."""
        waits = np.array([command.waits for command in self.commands], np.int64).reshape(-1, 3)
        return (waits - (self.deposits.finished if self.deposits else 0)) % (1 << WAIT_BITS)

    @property
    def opcodes(self) -> list[Opcode]:
        return [command.opcode for command in self.commands]

    def describe(self, index: int) -> str:
        """Command `index`, for a message."""
        layer = f"layer {self.image.origins[index].layer!r}, " if self.image else ""
        return f"{layer}command {index} ({self.commands[index].opcode.name})"


@dataclass(frozen=True, eq=False)
class Completion:
    request: Request
    status: Status
    hung: bool
    """It ran past its time, and the host aborted it."""
    memory: Bytes
    measurement: Measurement
    recording: Recording
    observation: Observation
