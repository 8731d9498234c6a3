"""Model files into the quantised graph."""

from os import PathLike
from pathlib import Path

from dovela.errors import Refusal
from dovela.graph import Graph
from dovela.importers import tflite
from dovela.importers.checks import MAX_FILE_BYTES, check


def load(path: str | PathLike[str]) -> Graph:
    """Read a quantised model, or refuse it with every cause at once."""
    path = Path(path)
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise Refusal(f"the file is over the limit of {MAX_FILE_BYTES:,} bytes")
        graph = _load_onnx(path) if is_onnx(path) else tflite.parse(path.read_bytes())
        check(graph)
    except OSError as error:
        raise Refusal(f"{path}: {error.strerror}") from error
    except Refusal as refusal:
        raise Refusal(f"{path}: {refusal}") from refusal
    return graph


def is_onnx(path: Path) -> bool:
    """An ONNX file has no signature, so its name decides."""
    return path.suffix.lower() == ".onnx"


def _load_onnx(path: Path) -> Graph:
    from dovela.importers import onnx  # Slow to import, and TFLite models do not need it.

    return onnx.load(path)
