"""The array type and the error that all of the codec's modules share."""

from typing import Any

from numpy.typing import NDArray

from dovela.errors import Refusal

Words = NDArray[Any]


class CorruptStream(Refusal):
    """Packed data is shorter or longer than its widths say."""
