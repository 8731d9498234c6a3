"""The one exception that stands for bad input rather than a fault in Dovela."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class Refusal(Exception):
    """Dovela will not go on. The message names the cause and, where there is one, the fix."""


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Put a file's name before any refusal in the block, and refuse a file that cannot be read."""
    try:
        yield
    except OSError as error:
        raise Refusal(f"{path}: {error.strerror or error}") from error
    except Refusal as refusal:
        raise Refusal(f"{path}: {refusal}") from refusal
