"""The chip's environment: a host, external memory, and what checks and counts each run."""

from collections.abc import Callable
from functools import partial
from typing import Any

from cocotb.triggers import First, Timer
from pyuvm import uvm_analysis_port, uvm_subscriber

from dovela.chip import GoldenChip
from dovela.commands import Status
from dovela.config import Config, load_config
from dovela.generate.registers import ABORT_BIT, CODE_BIT, EVENT_NAMES, START_BIT, Register
from dovela_verif.benches.chip.coverage import ChipCoverage
from dovela_verif.benches.chip.deposits import Deposits
from dovela_verif.benches.chip.fault_coverage import FaultCoverage
from dovela_verif.benches.chip.host import HostAgent
from dovela_verif.benches.chip.host_monitor import HostAccess
from dovela_verif.benches.chip.memory import Memory
from dovela_verif.benches.chip.monitor import RunMonitor
from dovela_verif.benches.chip.predictor import ChipPredictor
from dovela_verif.benches.chip.recording import Recording
from dovela_verif.benches.chip.register_model import RegisterPredictor
from dovela_verif.benches.chip.run_files import RunKeeper
from dovela_verif.benches.chip.scoreboard import ChipScoreboard
from dovela_verif.benches.chip.transaction import Completion, Request
from dovela_verif.uvm import CheckFailure, Env
from dovela_verif.uvm.context import PERIOD_NS

_NAP_CYCLES = 50_000
_STOP_CYCLES = 1_000


class ChipEnv(Env):
    """`start` and `finish` make one run, which then goes to everything connected to `ap`."""

    linger_cycles = 1

    def build_phase(self) -> None:
        config = self.target.config or "small"
        self.config = config if isinstance(config, Config) else load_config(config)
        self.dut.scan_mode_i.value = 0
        self.host: HostAgent = HostAgent.create("host", self)
        self.memory: Memory = Memory.create("memory", self)
        self.monitor: RunMonitor = RunMonitor.create("monitor", self)
        self.scoreboard: ChipScoreboard = ChipScoreboard.create("chip", self)
        self.predictor = self.add_predictor(ChipPredictor)
        self.predictor.golden = GoldenChip(self.config)
        self.register_predictor: RegisterPredictor = RegisterPredictor.create("registers", self)
        self.register_predictor.config = self.config
        self.coverage = ChipCoverage(self, self.config)
        self.fault_coverage = FaultCoverage(self)
        self._listeners: list[Callable[[Completion], object]] = []
        self._host_listeners: list[Callable[[HostAccess], object]] = []
        self._keeper = RunKeeper(self)
        self.listen_to_host(self._keeper.note_access)
        self.ap = uvm_analysis_port("ap", self)
        self.on_nap: Callable[[int], None] = lambda cycles: None
        """Called now and then during a long run, with its cycles so far."""

    def connect_phase(self) -> None:
        self.register_predictor.sequencer = self.host.sequencer
        self.host.monitor.ap.connect(self.register_predictor.exports["access"])
        self.ap.connect(self.predictor.exports["run"])
        for name, port, write in (
            ("began", self.predictor.ports["began"], self.scoreboard.begin_run),
            ("effect", self.predictor.ports["effect"], self.scoreboard.check_effect),
            ("ended", self.predictor.ports["ended"], self.scoreboard.end_run),
            ("runs", self.ap, self.coverage.sample_run),
            ("faults", self.ap, self.fault_coverage.sample_run),
            ("listeners", self.ap, partial(_tell, self._listeners)),
            ("host_listeners", self.host.monitor.ap, partial(_tell, self._host_listeners)),
            ("resets", self.monitor.resets, self.fault_coverage.sample_reset),
            ("accesses", self.host.monitor.ap, self.coverage.sample_access),
        ):
            port.connect(uvm_subscriber.uvm_AnalysisImp(name, self, write))

    @property
    def registers(self) -> Any:
        """The pyuvm register model. Its mirror follows every access, through it or not."""
        return self.register_predictor.model

    def listen(self, listener: Callable[[Completion], object]) -> None:
        """Also give each run from now on to `listener`, once it has passed its checks."""
        self._listeners.append(listener)

    def listen_to_host(self, listener: Callable[[HostAccess], object]) -> None:
        """Likewise each access of the host, once it has its answer."""
        self._host_listeners.append(listener)

    async def start(self, request: Request) -> None:
        """Prepare memory and registers as a driver would, and write start."""
        self._keeper.begin(request)
        window_base, window_size = request.window
        self.dut.window_base_i.value, self.dut.window_size_i.value = window_base, window_size
        await self.host.write(Register.IMAGE, request.base)
        await self.host.write(Register.WINDOW_BASE, window_base)
        await self.host.write(Register.WINDOW_SIZE, window_size)
        await self.memory.load(request.memory, request.base, request.bus)
        await self.host.write(Register.CONTROL, 1 << START_BIT)
        if request.deposits:
            await request.deposits.make(self.context)

    async def abort(self) -> None:
        """Write abort."""
        await self.host.write(Register.CONTROL, 1 << ABORT_BIT)

    async def finish(self, request: Request, patience: int | None = None) -> Completion:
        """Sleep until the interrupt, or abort after `patience` cycles, and publish the run."""
        if patience is None:
            patience = request.patience
        hung = not await self._interrupt(patience)
        if hung:
            await self.abort()
            if not await self._interrupt(int(_STOP_CYCLES * request.bus.slowdown)):
                raise CheckFailure("the chip hung, and an abort did not stop it")
        state = await self.host.read(Register.STATUS)
        self.scoreboard.compare(0, state % (1 << CODE_BIT), "busy after the interrupt")
        addresses = (Register.CYCLES, *(Register.EVENTS + 4 * i for i in range(len(EVENT_NAMES))))
        readings = await self.host.read_all(addresses)
        cycles, *events = (request.deposits or Deposits()).gains(readings)
        counters = dict(zip(EVENT_NAMES, events, strict=True))
        memory = await self.memory.dump()
        recording = Recording(self.config, request.base)
        measurement = recording.measurement(request.opcodes, cycles, counters)
        status, observation = Status(state >> CODE_BIT), self.monitor.observe()
        completion = Completion(request, status, hung, memory, measurement, recording, observation)
        self.ap.write(completion)
        return completion

    async def _interrupt(self, cycles: int) -> bool:
        irq, start = self.dut.irq_o, self.cycle
        await self.cycles(1)
        while irq.value != 1 and (left := start + cycles - self.cycle) > 0:
            await First(irq.rising_edge, Timer(min(left, _NAP_CYCLES) * PERIOD_NS, "ns"))
            self.on_nap(self.cycle - start)
        return bool(irq.value == 1)


def _tell(listeners: list[Callable[[Any], object]], item: Any) -> None:
    for listener in listeners:
        listener(item)
