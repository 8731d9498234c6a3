"""The simulator's side of `warm.py`: a step of cocotb's start-up that returns once for each run."""

import gc
import inspect
import os
import sys
from multiprocessing.connection import Connection
from pathlib import Path

from dovela_verif import discovery
from dovela_verif.paths import PACKAGE
from dovela_verif.sim.entry import read_run
from dovela_verif.sim.results import LOG


def serve() -> None:
    """Fork for each log that standard input names, and answer with that fork's exit status."""
    runner = Connection(os.dup(0))
    _redirect(os.devnull, os.O_RDONLY, 0)
    while True:
        try:
            log: Path = runner.recv()
        except EOFError:
            os._exit(0)
        _import_for(log.parent)
        if fork := os.fork():
            runner.send(os.waitstatus_to_exitcode(os.waitpid(fork, 0)[1]))
        else:
            runner.close()
            log.write_bytes(Path(LOG).read_bytes())  # what the simulator said as it started
            _redirect(log, os.O_WRONLY | os.O_APPEND, 1, 2)
            os.chdir(log.parent)
            return


def _import_for(folder: Path) -> None:
    """A user's sequence is left to the fork, since importing it may change what others import."""
    known = len(sys.modules)
    run = read_run(folder)
    if run.sequence_file.is_relative_to(PACKAGE):
        discovery.load_sequence(run.sequence_file)
    if len(sys.modules) > known:
        inspect.stack()  # as pyuvm does for an objection: the first call finds each module's file
        gc.freeze()


def _redirect(path: str | Path, flags: int, *descriptors: int) -> None:
    file = os.open(path, flags)
    for descriptor in descriptors:
        os.dup2(file, descriptor)
    os.close(file)
