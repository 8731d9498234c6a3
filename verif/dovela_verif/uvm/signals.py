"""Signals as Python integers. An unpacked array counts as one word, element 0 lowest."""

from collections.abc import Iterable
from typing import Any, SupportsInt

import numpy as np
import numpy.typing as npt
from cocotb.handle import ArrayObject

from dovela_verif.uvm.context import CheckFailure

_KNOWN_ONES = str.maketrans("XZxz", "0000")
_UNKNOWN = str.maketrans("1XZxz", "01111")


class Signal:
    """A port of the design, packed or unpacked."""

    def __init__(self, handle: Any) -> None:
        self.name: str = handle._name
        self.parts = [handle]
        if isinstance(handle, ArrayObject):
            self.parts = [handle[index] for index in sorted(handle.range, reverse=True)]
        self._part_width = len(self.parts[0])
        self.width = self._part_width * len(self.parts)

    def sample(self) -> tuple[int, int]:
        """The value with X and Z as 0, and a mask of the bits that are X or Z."""
        bits = "".join(map(bits_of, self.parts))
        try:
            return int(bits, 2), 0
        except ValueError:
            return int(bits.translate(_KNOWN_ONES), 2), int(bits.translate(_UNKNOWN), 2)

    def drive(self, value: SupportsInt) -> None:
        """Drive a value, in two's complement if negative. One that does not fit is an error."""
        word = int(value)
        if not -(1 << self.width - 1) <= word < 1 << self.width:
            raise CheckFailure(f"{word} does not fit the {self.width} bits of {self.name}")
        for part in reversed(self.parts):
            part.value = word & (1 << self._part_width) - 1
            word >>= self._part_width


def bits_of(handle: Any) -> str:
    """A packed signal's bits, highest first. `str(handle.value)` takes several times as long."""
    bits: str = handle._handle.get_signal_val_binstr()
    return bits


def read(handle: Any) -> int:
    """A packed signal's unsigned value. X or Z fails the run and names the signal."""
    bits = bits_of(handle)
    try:
        return int(bits, 2)
    except ValueError:
        raise CheckFailure(f"{handle._name} is X or Z\nbits: {bits.upper()}") from None


def pack_lanes(lanes: Iterable[SupportsInt], width: int) -> int:
    """Lanes of `width` bits as one word, lane 0 lowest, in two's complement."""
    mask = (1 << width) - 1
    return sum((int(lane) & mask) << index * width for index, lane in enumerate(lanes))


def unpack_lanes(word: int, width: int, count: int, signed: bool = False) -> npt.NDArray[np.int64]:
    """The reverse of `pack_lanes`, for lanes that fit int64."""
    mask, sign = (1 << width) - 1, signed << width - 1
    return np.array([(word >> i * width & mask ^ sign) - sign for i in range(count)], np.int64)
