"""The active half of the valid/ready agent: a source that idles, and a sink that pushes back."""

import random
from collections import deque
from collections.abc import Iterable

from cocotb.triggers import Event
from pyuvm import ConfigDB, uvm_driver, uvm_sequence_item

from dovela_verif.uvm.context import CheckFailure, context_of
from dovela_verif.uvm.signals import bits_of
from dovela_verif.uvm.stream_port import Beat, StreamPort


class StreamItem(uvm_sequence_item):
    """Beats to send in order."""

    def __init__(self, name: str = "item", beats: Iterable[Beat] = ()) -> None:
        super().__init__(name)
        self.beats = list(beats)


class PacedDriver(uvm_driver):
    """Decides in which cycles to pause.

    `stall` is the chance of a pause. At None it wanders between never and mostly, so that one
    run sees full rate, full buffers and empty ones.
    """

    CHANCES = (0.0, 0.0, 0.1, 0.3, 0.5, 0.85)

    def build_phase(self) -> None:
        self.context = context_of(self)
        self.port: StreamPort = ConfigDB().get(self, "", "port")
        self.stall: float | None = None if self.context.stalls else 0.0
        self._random = random.Random(self.context.seed_for(self.get_full_name()))
        self._chance = 0.0
        self._spell = 0

    def pauses(self) -> bool:
        """Whether to pause in this clock. Override it for a pattern of your own."""
        if self.stall is not None:
            return self._random.random() < self.stall
        if not self._spell:
            self._chance = self._random.choice(self.CHANCES)
            self._spell = self._random.randint(4, 48)
        self._spell -= 1
        return self._random.random() < self._chance


class SourceDriver(PacedDriver):
    """Offers the beats of each item. Between beats the payload is noise, or held if quiet."""

    def build_phase(self) -> None:
        super().build_phase()
        self._beats: deque[Beat] = deque()
        self._offering = False
        self._sent = Event()

    def start_of_simulation_phase(self) -> None:
        self.context.each_cycle(self._step)

    @property
    def pending(self) -> int:
        """Beats of the current item that have not been taken."""
        return len(self._beats)

    def on_reset(self) -> None:
        """Drop what is left of the current item."""
        self._beats.clear()
        self._rest()
        self._sent.set()

    async def run_phase(self) -> None:
        while True:
            item = await self.seq_item_port.get_next_item()
            if item.beats:
                self._beats.extend(item.beats)
                self._sent.clear()
                if not self.context.in_reset:
                    self._offer()
                await self._sent.wait()
            self.seq_item_port.item_done()

    def _step(self) -> None:
        port = self.port
        if not self._offering:
            if self._beats:
                self._offer()
        elif bits_of(port.valid) == "1" and (port.ready is None or bits_of(port.ready) == "1"):
            self._beats.popleft()
            if self._beats:
                self._offer()
            else:
                self._rest()
                self._sent.set()

    def _offer(self) -> None:
        if self.pauses():
            if self._offering:
                self._rest()
            return
        beat, payload = self._beats[0], self.port.payload
        if beat.keys() != payload.keys():
            raise CheckFailure(
                f"interface '{self.port.config.prefix}' has the fields {sorted(payload)}, "
                f"but a beat has {sorted(beat)}"
            )
        for name, signal in payload.items():
            signal.drive(beat[name])
        if not self._offering:
            self.port.valid.value = 1
            self._offering = True

    def _rest(self) -> None:
        self._offering = False
        self.port.valid.value = 0
        for signal in self.port.payload.values():
            noise = self._random.getrandbits(signal.width)  # drawn anyway, so the pauses are alike
            if not self.context.run.quiet:
                signal.drive(noise)


class SinkDriver(PacedDriver):
    """Drives ready, whether or not a beat is on offer."""

    def start_of_simulation_phase(self) -> None:
        if self.port.ready is not None:
            self.context.each_cycle(lambda: self._drive(not self.pauses()))

    def on_reset(self) -> None:
        """Come out of reset ready, if this sink never stalls."""
        self._ready: bool | None = None
        self._drive(self.stall == 0)

    def _drive(self, ready: bool) -> None:
        if ready != self._ready and self.port.ready is not None:
            self.port.ready.value = self._ready = ready
