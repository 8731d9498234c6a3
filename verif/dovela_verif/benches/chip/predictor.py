"""The chip's predictor: it runs the golden chip on the memory that each run began with."""

from dataclasses import dataclass

import numpy as np

from dovela.chip import GoldenChip
from dovela.commands import Fault
from dovela.nnu.activation import Bytes
from dovela.nnu.isa import NnuJob
from dovela.nnu.model import Nnu
from dovela.nnu.trace import JobTrace
from dovela_verif.benches.chip.recording import Numbers
from dovela_verif.benches.chip.transaction import Completion, Request
from dovela_verif.benches.nnu.explanation import explain_bytes
from dovela_verif.uvm import Predictor
from dovela_verif.uvm.record_fields import describe


@dataclass
class PredictedRun:
    """A run of the RTL, and what the golden chip made of the same request."""

    completion: Completion
    before: GoldenChip
    """The golden chip as the run found it."""
    memory: Bytes
    """External memory, as the golden chip leaves it."""
    fault: Fault | None = None

    def explain(self, index: int, wrong: Numbers) -> str:
        """Command `index` decoded and, of an NNU job, the lanes behind the addresses `wrong`."""
        request = self.completion.request
        body = request.commands[index].body
        if not isinstance(body, NnuJob):
            return describe(body, "command")
        chip = self.before.copy()
        chip.nnu = nnu = _TracingNnu(chip.nnu)
        chip.execute(request.commands[: index + 1], request.memory.copy(), None, _window(request))
        return explain_bytes(nnu.trace, np.asarray(wrong, np.int64))


class _TracingNnu(Nnu):
    """Takes over another's memories, and keeps the trace of its last job."""

    def __init__(self, other: Nnu) -> None:
        vars(self).update(vars(other))

    def run(self, job: NnuJob, stream: bytes = b"") -> None:
        self.trace = JobTrace(self, job, stream)
        super().run(job, stream)


def _window(request: Request) -> int:
    return min(sum(request.window), 1 << 32) - request.base


class ChipPredictor(Predictor):
    """The golden chip keeps its memories from run to run, as the RTL does.

    It publishes a `PredictedRun` on `began`, each command's stores on `effect`, and the same
    run on `ended`. A run that is meant to go wrong has no effects.
    """

    inputs = ("run",)
    outputs = ("began", "effect", "ended")
    golden: GoldenChip

    def write_run(self, completion: Completion) -> None:
        request = completion.request
        run = PredictedRun(completion, self.golden.copy(), request.memory.copy())
        self.ports["began"].write(run)
        if not request.faults:
            setting = (run.memory, self.ports["effect"].write, _window(request))
            try:
                if request.deposits and request.deposits.shortened:
                    self.golden.execute(request.commands, *setting)
                else:
                    self.golden.run(*setting)
            except Fault as fault:
                run.fault = fault
        self.ports["ended"].write(run)
