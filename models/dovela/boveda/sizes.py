"""What packed data costs."""

from dataclasses import astuple, dataclass

POINTER_BITS = 32


@dataclass(frozen=True)
class Footprint:
    """Stored bits by kind. `widths` counts width fields, masks and prefixes."""

    payload: int = 0
    widths: int = 0
    padding: int = 0
    pointers: int = 0

    @property
    def total_bits(self) -> int:
        return self.payload + self.widths + self.padding + self.pointers

    @property
    def total_bytes(self) -> int:
        return -(-self.total_bits // 8)

    def __add__(self, other: "Footprint") -> "Footprint":
        return Footprint(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))
