"""The report of a regression, and its gate."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from dovela.errors import Refusal
from dovela_verif.report import terminal
from dovela_verif.report.contents import Contents
from dovela_verif.report.files import write_files
from dovela_verif.report.record import Record, read_record

FOLDER = "report"


def publish(
    folders: Sequence[Path], build: Path, baseline: Record | None = None, all_shards: bool = False
) -> bool:
    """Write `build/report/` from these regressions, print the verdict, and say if it is a pass."""
    contents = Contents(folders, build, baseline, all_shards)
    _write(contents, build)
    print(f"\n{terminal.verdict(contents)}\nReport: {build / FOLDER / 'index.html'}", flush=True)
    return contents.verdict.passed


def refresh(build: Path) -> None:
    """Bring new proofs or mutants into the report, if there is one and its runs are still kept."""
    with suppress(Refusal):
        last = read_record(build / FOLDER)
        folders = [Path(folder) for folder in last.regressions]
        _write(Contents(folders, build, None, last.all_shards), build)


def _write(contents: Contents, build: Path) -> None:
    with FileLock(build / "report.lock"):
        write_files(contents, build / FOLDER)
