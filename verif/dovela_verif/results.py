"""What a regression leaves on disk: `regression.json`, and a folder with `result.json` a run."""

from pathlib import Path
from typing import Any, Literal

import msgspec

from dovela.errors import Refusal
from dovela_verif.testplan import PlanPoint

Bins = dict[str, dict[str, int]]
"""Hits by item, then by bin. An item is `group.point`, or `group.a,b` for a cross."""

LOG = "sim.log"
CODE_COVERAGE = "coverage.dat.gz"
WAVES = "waves.fst"
SOURCES = "sources"
"""The folder, in a regression's, with the RTL as it was simulated."""


class Outcome(msgspec.Struct, kw_only=True):
    """What the environment knows when a simulation ends."""

    finished: bool = False
    cycles: int = 0
    comparisons: int = 0
    transactions: dict[str, str] = {}
    """For each monitored interface, the count and a digest of its transfers and their cycles."""
    functional: Bins = {}
    metrics: dict[str, Any] = {}


class RunResult(Outcome, kw_only=True):
    """One sequence on one target under one simulator with one seed."""

    id: str
    """The run's folder inside its regression's, and its name in reports."""
    bench: str
    target: str
    sequence: str
    case: str
    simulator: str
    seed: int
    status: Literal["passed", "failed", "skipped"]
    message: str = ""
    """Why it failed or was skipped."""
    signature: str = ""
    """The failure without its numbers: runs that fail alike share one."""
    replay: str = ""
    seconds: float = 0.0


class Regression(msgspec.Struct, kw_only=True):
    """What a regression, or one shard of it, set out to do."""

    seed: int
    tier: str
    complete: bool
    """Nothing but SHARD narrowed it, so coverage must close once all shards are merged."""
    shard: tuple[int, int] = (1, 1)
    runs: list[str]
    plans: dict[str, list[PlanPoint]]
    """The test plan of each selected bench."""
    bench_folders: dict[str, str]
    rtl: str
    fingerprint: str = ""
    """Equal for regressions of the same RTL, models and benches."""
    seconds: float = 0.0


def save(record: msgspec.Struct, path: Path) -> None:
    """Write a record as JSON, whole or not at all."""
    partial = path.with_suffix(".partial")
    partial.write_bytes(msgspec.json.encode(record, enc_hook=lambda array: array.tolist()))
    partial.replace(path)


def load_result(folder: Path) -> RunResult | None:
    """The result in a run's folder, or None if the run never ended."""
    path = folder / "result.json"
    return msgspec.json.decode(path.read_bytes(), type=RunResult) if path.exists() else None


def load_regression(folder: Path) -> tuple[Regression, list[RunResult]]:
    """A regression and the results of those of its runs that ended."""
    path = folder / "regression.json"
    try:
        regression = msgspec.json.decode(path.read_bytes(), type=Regression)
        results = [load_result(folder / run) for run in regression.runs]
    except (OSError, msgspec.DecodeError) as error:
        raise Refusal(f"{folder} does not hold a regression's results: {error}") from error
    return regression, [result for result in results if result]
