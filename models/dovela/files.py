"""Output files that appear whole or not at all."""

import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from dovela.errors import Refusal


def check_writable(path: Path, *sources: Path) -> None:
    """Refuse, before any long work, an output that cannot be written or would replace a source."""
    folder = path.resolve().parent
    if path.exists() and not path.is_file():
        raise Refusal(f"cannot write {path}: it exists and is not a file")
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise Refusal(f"cannot write {path}: {folder} is not a folder that you can write to")
    if path.exists() and any(source.exists() and path.samefile(source) for source in sources):
        raise Refusal(f"cannot write {path}: it is also an input")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary file that takes the place of `path` if the block ends without an error."""
    check_writable(path)
    path = path.resolve()
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".dovela-") as scratch:
        draft = Path(scratch) / path.name
        yield draft
        draft.replace(path)


def write_folder(folder: Path, files: Mapping[str, bytes], *sources: Path) -> None:
    """Write files, named by relative paths, and leave the folder's other contents alone."""
    if folder.exists() and not folder.is_dir():
        raise Refusal(f"cannot write to {folder}: it exists and is not a folder")
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        check_writable(folder / name, *sources)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".dovela-") as scratch:
        drafts = {name: Path(scratch) / str(index) for index, name in enumerate(files)}
        for name, draft in drafts.items():
            draft.write_bytes(files[name])
        for name, draft in drafts.items():
            draft.replace(folder / name)
