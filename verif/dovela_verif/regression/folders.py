"""A folder of its own for each regression, so that two at once cannot disturb each other."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from dovela.errors import Refusal

KEPT = 10
"""How many finished regressions stay under `build/runs/`."""


@contextmanager
def regression_folder(build: Path, chosen: Path | None = None) -> Iterator[Path]:
    """Hold `chosen`, or a new folder under `build/runs/`, which `latest` there then points to."""
    if chosen and not (chosen / "regression.json").exists():
        for other in set(chosen.glob("*")) - {chosen / "lock"}:
            raise Refusal(f"RESULTS={chosen} holds {other.name}: name a new or an empty folder")
    runs = build / "runs"
    runs.mkdir(parents=True, exist_ok=True)
    with FileLock(runs / "lock"):
        _delete_old(runs)
        stamp = time.strftime("%Y%m%d-%H%M%S-")
        folder = chosen or Path(tempfile.mkdtemp(prefix=stamp, dir=runs))
        folder.mkdir(parents=True, exist_ok=True)
        try:
            in_use = FileLock(folder / "lock").acquire(blocking=False)
        except Timeout:
            raise Refusal(f"another regression is writing to {folder}") from None
    with in_use:
        yield folder
        with FileLock(runs / "lock"):
            (runs / "latest").unlink(missing_ok=True)
            (runs / "latest").symlink_to(folder if chosen else folder.name)


def _delete_old(runs: Path) -> None:
    for folder in sorted(runs.glob("[0-9]*-[0-9]*-*"))[:-KEPT]:
        with suppress(Timeout), FileLock(folder / "lock", blocking=False):
            shutil.rmtree(folder)
