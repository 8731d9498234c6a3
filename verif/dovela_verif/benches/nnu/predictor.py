"""The NNU's predictor: it runs the golden NNU on what the monitors see go in."""

from collections import deque
from functools import partial
from typing import NamedTuple

import numpy as np

from dovela.nnu import control, isa
from dovela.nnu.activation import Bytes, Words, wrap
from dovela.nnu.isa import ActivationStep, Geometry, LoadTarget, NnuJob
from dovela.nnu.model import Nnu
from dovela.nnu.trace import JobTrace
from dovela_verif.benches.nnu.coverage import NnuCoverage
from dovela_verif.benches.nnu.explanation import describe_job
from dovela_verif.uvm import Beat, Predictor, Transfer
from dovela_verif.uvm.record_fields import describe
from dovela_verif.uvm.scoreboard import Cause

SUMS_LATENCY = 11
JOB_BYTES = -(-NnuJob.bits() // 8)


class Results(NamedTuple):
    """What one beat of the array's sums must store, and in which clock."""

    cycle: int
    address: int
    data: Bytes
    last: bool
    cause: Cause


def _to_bytes(word: int, count: int) -> Bytes:
    return np.frombuffer(word.to_bytes(count, "little"), np.uint8)


def written(beat: Beat) -> tuple[int, Bytes]:
    """The address and the bytes of a write: those from `low` to `high`, or the first `count`."""
    low, high = (0, beat["count"]) if "count" in beat else (beat["low"], beat["high"])
    return beat["addr"] + low, _to_bytes(beat["data"] >> 8 * low, max(0, high - low))


def store(memory: Bytes, address: int, data: Bytes) -> None:
    """Write bytes, which wrap at the memory's end."""
    memory[(address + np.arange(len(data))) % len(memory)] = data


def _describe_sums(sums: Words, step: ActivationStep, entry: int) -> str:
    lanes = wrap(sums, 40).tolist()
    return f"sums, lane 0 first: {lanes}\nparameter entry {entry}\n{describe(step, 'step')}"


class NnuPredictor(Predictor):
    """A job runs in the clock in which the design ends it, and `finished` publishes its trace."""

    inputs = ("job_done", "job", "weights", "sums", "load", "host", "fill", "noise")
    outputs = ("finished", "results", "answers")
    coverage: NnuCoverage

    def build_phase(self) -> None:
        self.geometry = Geometry(self.parameters["Units"], self.parameters["Lanes"])
        self.model = Nnu(self.geometry, np.zeros(self.parameters["Bytes"], np.uint8))

    def on_reset(self) -> None:
        self.jobs: deque[NnuJob] = deque()
        self.stream = bytearray()
        self._results: deque[Results] = deque()
        self._host_job = np.zeros(isa.HOST_CONTROL, np.uint8)
        self._host_running = False
        self.model.program_memory[:] = 0

    def predicted_cycles(self) -> int:
        """How long the jobs under way should take if nothing stalls them."""
        return sum(control.cycles(self.geometry, job, self.model.program(job)) for job in self.jobs)

    def describe_oldest(self) -> str:
        """The oldest job under way, for a message."""
        return describe_job(self.jobs[0], self.model.program(self.jobs[0])) if self.jobs else ""

    def clock(self) -> None:
        super().clock()
        if self._results and self._results[0].cycle == self.context.cycle:
            _, address, data, _, _ = self._results.popleft()
            store(self.model.data, address, data)

    def write_job(self, transfer: Transfer) -> None:
        self.jobs.append(NnuJob.from_int(transfer.beat["record"]))
        self._host_job[:JOB_BYTES] = _to_bytes(transfer.beat["record"], JOB_BYTES)

    def write_job_done(self, transfer: Transfer) -> None:
        if not self.jobs:
            raise self.failure("job_done_o pulsed with no job under way")
        self._finish(self.jobs.popleft())

    def write_weights(self, transfer: Transfer) -> None:
        self.stream += transfer.beat["data"].to_bytes(self.geometry.units, "little")

    def write_load(self, transfer: Transfer) -> None:
        beat = transfer.beat
        target = LoadTarget(beat["target"])
        self.model.load(target, beat["index"], beat["data"].to_bytes(self.geometry.lanes, "little"))
        self.coverage.load.sample(target=target, busy=bool(self.jobs))

    def write_fill(self, transfer: Transfer) -> None:
        """Another writer of the data memory."""
        store(self.model.data, *written(transfer.beat))

    def write_noise(self, contents: Bytes) -> None:
        self.model.data[:] = contents

    def write_sums(self, transfer: Transfer) -> None:
        beat, step = transfer.beat, ActivationStep.from_int(transfer.beat["step"])
        sums = np.array([beat["data"] >> 40 * i & (1 << 40) - 1 for i in range(beat["count"])], int)
        data = self.model.activation.activate(sums, step, beat["parameter"])
        cause = partial(_describe_sums, sums, step, beat["parameter"])
        due = transfer.cycle + SUMS_LATENCY
        self._results.append(Results(due, beat["addr"], data, bool(beat["last"]), cause))
        self.ports["results"].write(self._results[-1])
        self.coverage.sample_sums(sums, step, transfer.waited > 0, self.geometry.lanes)

    def write_host(self, transfer: Transfer) -> None:
        """An access with its `rdata`, which alone shows when the host's job ends."""
        beat = transfer.beat
        address, writes = beat["addr"] & ~3, bool(beat["write"])
        regions = (
            ("data", isa.HOST_DATA, self.model.data),
            ("weights", isa.HOST_WEIGHTS, self.model.weights.reshape(-1)),
            ("program", isa.HOST_PROGRAM, self.model.program_memory.reshape(-1)),
            ("control", isa.HOST_CONTROL, self._host_job),
            ("job", isa.HOST_JOB, self._host_job),
        )
        name, _, memory = next(region for region in regions if address & region[1] == region[1])
        self.coverage.host.sample(region=name, writes=writes, running=self._host_running)
        where = address % len(memory) + np.arange(4)
        if name == "control":
            self._control(beat)
        elif not writes:
            expected = 0 if self._host_running else int(memory[where].view("<u4")[0])
            self.predict("answers", expected, f"the host's read of {address:#x}, in the {name}")
        elif not self._host_running:
            chosen = beat["strobe"] >> np.arange(4) & 1 == 1
            memory[where[chosen]] = _to_bytes(beat["wdata"], 4)[chosen]
            self._host_job[JOB_BYTES:] = 0

    def _control(self, beat: Beat) -> None:
        if beat["write"]:
            self._host_running |= bool(beat["strobe"] & beat["wdata"] & 1)
            return
        if self._host_running and not beat["rdata"]:
            self._host_running = False
            self._finish(NnuJob.from_int(int.from_bytes(self._host_job.tobytes(), "little")))
        self.predict("answers", int(self._host_running), "the status of the host's job")

    def _finish(self, job: NnuJob) -> None:
        taken = self.model.stream_bytes(job)
        if taken > len(self.stream):
            raise self.failure("a job ended before its weights came")
        stream = bytes(self.stream[:taken])
        del self.stream[:taken]
        trace = JobTrace(self.model, job, stream)
        self.model.run(job, stream)
        self.ports["finished"].write(trace)
        self.coverage.sample_job(self.model, job)
