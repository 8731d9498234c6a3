"""The chip's configurations: the named ones, and users' own from a TOML file."""

import dataclasses
import tomllib
from dataclasses import dataclass
from pathlib import Path

from dovela.errors import Refusal

KIB = 1024

# Sizes that every configuration shares.
POINTER_ENTRIES = 256
BURST_BEATS = 8
OUTSTANDING_BURSTS = 8


def _powers_of_two(low: int, high: int) -> tuple[int, ...]:
    return tuple(low << shift for shift in range((high // low).bit_length()))


SIZES = {
    "array_size": _powers_of_two(8, 32),
    "nnu_units": _powers_of_two(8, 128),
    "row_buffer_bytes": _powers_of_two(16 * KIB, 512 * KIB),
    "unified_buffer_bytes": _powers_of_two(KIB, 1024 * KIB),
    "accumulator_depth": _powers_of_two(32, 128),
    "parameter_entries": _powers_of_two(32, 128),
    "nnu_weight_rows": _powers_of_two(32, 128),
    "queue_beats": _powers_of_two(16, 64),
    "read_ahead_beats": _powers_of_two(64, 256),
}
"""The values that each size of a configuration may take."""


@dataclass(frozen=True)
class Config:
    """One build of the chip. Every size is a power of two."""

    name: str
    array_size: int
    """Rows and columns of the array, rescaling lanes, and bytes of an AXI beat."""
    nnu_units: int
    """N: the NNU has N wide or 2N narrow lanes."""
    row_buffer_bytes: int
    unified_buffer_bytes: int
    accumulator_depth: int = 128
    """The most points of an array job. As many rows of finished sums can wait to be rescaled."""
    parameter_entries: int = 128
    """An entry holds a bias, a multiplier and a shift for each rescaling lane."""
    nnu_weight_rows: int = 128
    queue_beats: int = 64
    """Of each of the five command queues."""
    read_ahead_beats: int = 256
    """Beats of the NNU's weights that can be fetched before their job starts."""

    def __post_init__(self) -> None:
        for field, choices in SIZES.items():
            value, low = getattr(self, field), max(choices[0], self._least(field))
            if type(value) is not int or value not in choices or value < low:
                raise Refusal(
                    f"configuration {self.name}: {field} is {value!r}, "
                    f"but must be a power of two from {low} to {choices[-1]}"
                )

    def _least(self, field: str) -> int:
        """What the sizes before `field` ask of it."""
        if field == "parameter_entries":
            # Those of one NNU row, and room for the next row's to load meanwhile.
            return 2 * (2 * self.nnu_units // self.activation_lanes)
        return self.array_size if field == "nnu_units" else 0

    @property
    def beat_bytes(self) -> int:
        return self.array_size

    @property
    def activation_lanes(self) -> int:
        return self.array_size

    @property
    def port_bytes(self) -> int:
        """Width of the row buffer's ports: an NNU row, or a slice of 32-bit results."""
        return max(2 * self.nnu_units, 4 * self.activation_lanes)

    @property
    def row_buffer_regions(self) -> int:
        """Readers in different regions of the row buffer do not delay each other."""
        return 2 if self.array_size == 8 else 8

    @property
    def array_read_ahead_beats(self) -> int:
        """The array uses each weight many times, so it gains nothing from more than this."""
        return min(self.read_ahead_beats, 128)

    def ordinal(self) -> int:
        """The place of these sizes among all combinations of `SIZES`. No other sizes have it."""
        place = 0
        for field, choices in SIZES.items():
            place = place * len(choices) + choices.index(getattr(self, field))
        return place


CONFIGS = {
    config.name: config
    for config in (
        Config("small", 8, 8, 32 * KIB, 16 * KIB),
        Config("compact", 16, 32, 32 * KIB, 8 * KIB, 64, 32, 64, 32, 128),
        Config("base", 16, 32, 128 * KIB, 32 * KIB),
        Config("large", 32, 128, 512 * KIB, 256 * KIB),
    )
}


def burst_bytes(config: Config) -> int:
    """The unit in which commands address the unified buffer and the image."""
    return BURST_BEATS * config.beat_bytes


def load_config(name: str | Path = "base") -> Config:
    """A named configuration, or the one in a TOML file, where missing sizes are those of base."""
    if name in CONFIGS:
        return CONFIGS[str(name)]
    path = Path(name)
    if path.suffix.lower() != ".toml":
        raise Refusal(f"no configuration {name}: choose {', '.join(CONFIGS)} or a .toml file")
    try:
        sizes = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise Refusal(f"cannot read configuration {path}: {error}") from error
    if unknown := sorted(sizes.keys() - SIZES.keys()):
        raise Refusal(f"{path}: unknown key {unknown[0]}; the keys are {', '.join(SIZES)}")
    return dataclasses.replace(CONFIGS["base"], name=path.stem, **sizes)
