"""Running a tool so that it, and all that it starts, ends when Dovela does, even if killed."""

import os
import signal
import subprocess
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

# A guard leads the tool's process group and reads a pipe that only this process holds open.
# SIGTERM comes first, so that a tool can stop children that it keeps in groups of their own.
_GUARD = ("/bin/sh", "-c", "trap '' TERM; read line; kill -TERM 0; sleep 1; kill -KILL 0")

_guards: set[subprocess.Popen[bytes]] = set()
_stopping = threading.Event()


def run(
    command: Sequence[str], log: Path, variables: Mapping[str, str], seconds: float | None = None
) -> int:
    """Run a tool in its log's folder, and return its exit status or raise TimeoutExpired."""
    with started(command, log, variables) as tool:
        return tool.wait(seconds)


@contextmanager
def started(
    command: Sequence[str], log: Path, variables: Mapping[str, str], stdin: int = subprocess.DEVNULL
) -> Iterator[subprocess.Popen[bytes]]:
    """A tool that runs in its log's folder until the block ends."""
    quiet = subprocess.DEVNULL
    guard = subprocess.Popen(
        _GUARD, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0
    )
    _guards.add(guard)
    tool = None
    try:
        if _stopping.is_set():
            raise CancelledError
        with log.open("wb") as file:
            tool = subprocess.Popen(
                command,
                cwd=log.parent,
                env=variables,
                stdin=stdin,
                stdout=file,
                stderr=subprocess.STDOUT,
                process_group=guard.pid,
            )
        yield tool
    finally:
        _guards.discard(guard)
        os.killpg(guard.pid, signal.SIGKILL)
        _release(guard)
        guard.wait()
        if tool:
            tool.wait()


def stop_all() -> None:
    """End the tools that any thread is running."""
    for guard in _guards.copy():
        _release(guard)


@contextmanager
def pool(jobs: int) -> Iterator[ThreadPoolExecutor]:
    """Threads that run tools. An error or Ctrl-C ends those tools instead of waiting for them."""
    threads = ThreadPoolExecutor(jobs)
    try:
        yield threads
    except BaseException:
        _stopping.set()
        stop_all()
        raise
    finally:
        threads.shutdown(cancel_futures=True)
        _stopping.clear()


def _release(guard: subprocess.Popen[bytes]) -> None:
    assert guard.stdin
    guard.stdin.close()
