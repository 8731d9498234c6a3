"""Reading the TOML files that people edit: test plans and waivers."""

from pathlib import Path
from typing import TypeVar

import msgspec

from dovela.errors import Refusal

T = TypeVar("T")


def read_toml(path: Path, shape: type[T]) -> T:
    """The file checked against `shape`. A mistake is refused with the file's name and the cause."""
    try:
        return msgspec.toml.decode(path.read_text(encoding="utf-8-sig"), type=shape)
    except UnicodeDecodeError as error:
        raise Refusal(f"{path}: save it as UTF-8 ({error.reason})") from error
    except OSError as error:
        raise Refusal(f"{path}: {error.strerror}") from error
    except msgspec.DecodeError as error:
        raise Refusal(f"{path}: {error}") from error
