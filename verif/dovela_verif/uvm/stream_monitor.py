"""The passive half of the valid/ready agent: it reports transfers and checks the handshake."""

from typing import NamedTuple

from pyuvm import ConfigDB, uvm_analysis_port, uvm_monitor

from dovela.encoding import Record
from dovela_verif.run import Outcome
from dovela_verif.uvm.context import CheckFailure, context_of
from dovela_verif.uvm.journal import Interface, journal_of, member_names, wave_name
from dovela_verif.uvm.signals import bits_of, read
from dovela_verif.uvm.stream_port import Beat, StreamPort


class Transfer(NamedTuple):
    """One handshake."""

    beat: Beat
    cycle: int
    waited: int
    """Cycles for which the beat was offered and not taken."""


class StreamMonitor(uvm_monitor):
    """Fails on X, on a beat withdrawn or changed while it waits, and on one that waits too long."""

    def build_phase(self) -> None:
        self.context = context_of(self)
        self.port: StreamPort = ConfigDB().get(self, "", "port")
        self.ap = uvm_analysis_port("ap", self)
        self.count = 0
        self._digest = 0
        # A bench may watch several blocks whose agents have the same names.
        self._name: str = self.get_parent().get_full_name().removeprefix("uvm_test_top.env.")
        self._journal = journal_of(self)
        self._journal.declare(self._interface())
        self.on_reset()

    def start_of_simulation_phase(self) -> None:
        self.context.each_cycle(self._sample)
        self.context.reporters.append(self._report)

    def on_reset(self) -> None:
        """A reset may withdraw a waiting beat."""
        self.valid = self.ready = False
        self._waiting: Beat | None = None
        self._waited = 0

    def _interface(self) -> Interface:
        port = self.port
        handles = [port.valid, port.ready, *(h for s in port.payload.values() for h in s.parts)]
        signals = [wave_name(handle) for handle in handles if handle is not None]
        for name, kind in port.config.meanings.items():
            # The port may be a struct or plain bits. GTKWave passes over the form that is absent.
            if issubclass(kind, Record) and self.context.run.simulator == "verilator":
                signals += member_names(port.payload[name].parts[0]._path, kind)
        return Interface(self._name, signals, port.config.meanings)

    def _sample(self) -> None:
        port, config = self.port, self.port.config
        self.valid = bool(read(port.valid))
        self.ready = port.ready is None or self._read_ready()
        if not self.valid:
            if self._waiting is not None:
                raise self._failure("valid fell before ready rose")
            self._waiting, self._waited = None, 0
            return
        beat = self._read_beat()
        if self._waiting not in (None, beat):
            raise self._failure("the payload changed while it waited for ready")
        if self.ready:
            transfer = Transfer(beat, self.context.cycle, self._waited)
            self._waiting, self._waited = None, 0
            self.count += 1
            self._digest = hash((self._digest, transfer.cycle, *beat.values()))
            self.context.last_transfer = self.context.last_handshake = transfer.cycle
            self._journal.note(transfer.cycle, self._name, beat, transfer.waited)
            self.ap.write(transfer)
        else:
            self._waiting = beat
            self._waited += 1
            if self._waited > config.stuck_cycles and self._quiet_cycles > config.stuck_cycles:
                raise self._failure(f"time-out: ready stayed low for {config.stuck_cycles} cycles")

    @property
    def _quiet_cycles(self) -> int:
        return self.context.cycle - self.context.last_handshake

    def _read_ready(self) -> bool:
        """Ready may depend on a payload that is still X, so it need be known only under valid."""
        assert self.port.ready is not None
        return bool(read(self.port.ready)) if self.valid else bits_of(self.port.ready) == "1"

    def _read_beat(self) -> Beat:
        samples = {name: signal.sample() for name, signal in self.port.payload.items()}
        beat = {name: value for name, (value, _) in samples.items()}
        masks = self.port.config.care(beat) if self.port.config.care else {}
        for name, (_, unknown) in samples.items():
            mask = masks.get(name, -1)
            if unknown & mask:
                signal = self.port.payload[name].name
                raise self._failure(f"{signal} is X or Z under valid, in bits {unknown & mask:#x}")
            beat[name] &= mask
        return beat

    def _failure(self, problem: str) -> CheckFailure:
        name = self.port.config.prefix or self._name
        return CheckFailure(f"interface '{name}': {problem}, at cycle {self.context.cycle}")

    def _report(self, outcome: Outcome) -> None:
        outcome.transactions[self._name] = f"{self.count}:{self._digest:x}"
