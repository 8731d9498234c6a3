"""Simulators that have started up, and make each simulation in a fork of themselves.

Starting Python and importing a bench takes longer than most simulations do. A warm simulator waits
just before time zero. It serves only runs with the very same command line and environment, so each
fork begins as a new process would, and no run can leave anything behind for the next.
"""

import shutil
import subprocess
import tempfile
from collections.abc import Hashable, Mapping, Sequence
from contextlib import ExitStack, closing
from multiprocessing import Pipe
from pathlib import Path

from dovela_verif.run import PowerUp
from dovela_verif.sim import processes
from dovela_verif.sim.results import LOG

_KEPT = len(PowerUp)
"""Runs come in the order of their builds, and one run takes up to this many command lines."""


class WarmSimulators:
    """The simulators that were used last. One thread may use them, and must `close` them."""

    def __init__(self, kept: int = _KEPT) -> None:
        self._kept = kept
        self._simulators: dict[Hashable, _Simulator] = {}

    def run(
        self,
        bench: str,
        command: Sequence[str],
        log: Path,
        variables: Mapping[str, str],
        seconds: float | None = None,
    ) -> int:
        """As `processes.run`, for a simulator that starts with `forking.serve`."""
        key = (bench, *command, *variables.items())
        with ExitStack() as unless_kept:
            simulator = self._simulators.pop(key, None) or _Simulator(command, variables)
            unless_kept.enter_context(closing(simulator))
            try:
                status = simulator.fork(log, seconds)
            except (EOFError, ConnectionError):
                return simulator.last_words(log)
            unless_kept.pop_all()
        self._simulators[key] = simulator
        if len(self._simulators) > self._kept:
            self._simulators.pop(next(iter(self._simulators))).close()
        return status

    def close(self) -> None:
        """End them all."""
        while self._simulators:
            self._simulators.popitem()[1].close()


class _Simulator:
    def __init__(self, command: Sequence[str], variables: Mapping[str, str]) -> None:
        self._runner, theirs = Pipe()
        with theirs, ExitStack() as stack:
            stack.enter_context(self._runner)
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="dovela-warm-"))
            self._log = Path(folder, LOG)
            self._process = stack.enter_context(
                processes.started(command, self._log, variables, theirs.fileno())
            )
            self.close = stack.pop_all().close

    def fork(self, log: Path, seconds: float | None) -> int:
        log.write_bytes(b"")
        self._runner.send(log.absolute())
        if not self._runner.poll(seconds):
            raise subprocess.TimeoutExpired(self._process.args, seconds or 0)
        status: int = self._runner.recv()
        return status

    def last_words(self, log: Path) -> int:
        """The simulator itself has ended, so its output and its status are the run's."""
        status = self._process.wait()
        shutil.copyfile(self._log, log)
        return status
