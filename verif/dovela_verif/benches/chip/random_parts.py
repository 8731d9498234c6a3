"""The random parts that commands are made of: bytes, formats, regions, windows and steps."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from dovela.boveda import RAW, Format, ValueCode
from dovela.config import Config, burst_bytes
from dovela.nnu import images, programs
from dovela.nnu.isa import (
    ActivationStep,
    Geometry,
    Rounding,
)
from dovela.window import MAX_COUNT, Points, Tap, Taps, Window
from dovela_verif.benches.chip.script import Script

_T = TypeVar("_T")

SOURCE_GROUPS = 128
_SHIFT, _WORD_SHIFT = 38, 34


class RandomParts(Script):
    """Sources lie in the SOURCE_GROUPS groups from `sources` on."""

    def __init__(self, config: Config, rng: np.random.Generator, program_beats: int) -> None:
        super().__init__(config, program_beats)
        self.rng, self.geometry, self.beat = rng, Geometry.of(config), config.beat_bytes
        self.sources = config.row_buffer_bytes - SOURCE_GROUPS // 2 * self.beat
        self._free = SOURCE_GROUPS * self.beat
        self._free_burst = 0
        self.most_region = config.row_buffer_bytes - (2 * SOURCE_GROUPS + 5) * self.beat
        self.most_bursts = config.unified_buffer_bytes // burst_bytes(config)

    def between(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high + 1))

    def pick(self, *choices: _T) -> _T:
        return choices[self.between(0, len(choices) - 1)]

    def values(self, size: int) -> bytes:
        """Bytes that mostly pack well, with a stretch that does not."""
        small = self.rng.normal(0, self.pick(1, 6, 40), size).astype(np.int64).astype(np.uint8)
        noisy = self.between(0, size // 2)
        return self.rng.bytes(noisy) + small[noisy:].tobytes()

    def format(self, packed: bool | None = None) -> Format:
        if packed is False or (packed is None and self.pick(True, False, False)):
            return RAW
        return Format(
            self.pick(*ValueCode),
            widths=True,
            centred=self.pick(True, False),
            zero_point=self.pick(0, self.between(0, 255)),
            period=self.pick(0, self.between(1, 4)),
        )

    def trim(self, groups: int = 2) -> dict[str, int]:
        """A transfer's head and tail, which leave at least a byte."""
        most = self.beat - 1 if groups > 1 else self.beat // 2 - 1
        return {end: self.pick(0, self.between(1, most)) for end in ("head", "tail")}

    def region(self, size: int) -> int:
        """The address of `size` bytes of the row buffer that no command under way uses.

        When the buffer is full, later commands wait for all before them and use it again.
        """
        if size > self.most_region:
            raise ValueError(f"the row buffer has no region of {size} bytes")
        if self._free + size > SOURCE_GROUPS * self.beat + self.most_region:
            self._free = SOURCE_GROUPS * self.beat
            self.barrier()
        address = self._free + self.between(0, self.beat)
        self._free = address + size + 4 * self.beat
        return address

    def bursts(self, count: int) -> int:
        """Likewise the first of `count` bursts of the unified buffer."""
        if count > self.most_bursts:
            raise ValueError(f"the unified buffer has no {count} bursts")
        if self._free_burst + count > self.most_bursts:
            self._free_burst = 0
            self.barrier()
        self._free_burst += count
        return self._free_burst - count

    def source_address(self) -> int:
        """Near the end of the row buffer, with primed bytes on both sides."""
        return self.sources + self.between(48 * self.beat, 80 * self.beat)

    def _points(self) -> Points:
        return Points(self.between(1, 2), self.between(1, 3), self.between(1, 4))

    def fitting(self, points: Points, lanes: int, most: int = MAX_COUNT**2) -> Points:
        """These points, up to `most` and to what a region holds if each gives `lanes` results."""
        most = min(most, self.most_region // (4 * (lanes + 2)))
        columns = min(points.columns, most)
        return Points(points.chunks, min(points.rows, most // columns), columns)

    def _source(self, item: int) -> tuple[Window, Taps]:
        """Up to 4 rows of up to 12 groups, in a ring or not, padded on any side."""
        pitch, height = item * self.between(self.beat, 6 * self.beat), self.between(2, 4)
        window = Window(
            base=self.source_address(),
            top=pitch * self.between(-1, 1),
            bottom=pitch * height,
            wrap=pitch * self.between(1, height),
            ring=pitch * self.pick(0, height),
            left=item * self.between(-self.beat, self.beat // 2),
            width=pitch,
            c_stride=item * self.pick(0, self.between(1, self.beat)),
            y_stride=pitch * self.between(1, 2),
            x_stride=item * self.between(-2, self.beat),
        )
        across = Tap(self.between(1, 2), item * self.between(1, self.beat))
        return window, Taps(Tap(self.between(1, 2), pitch), across)

    def _out(self, points: Points, chunk_lanes: int, lanes: int, step: ActivationStep) -> Window:
        """A ring of rows with gaps between points; the last row or column may be cut off."""
        item = 1 << step.size
        pixel = item * (lanes + self.between(0, 2))
        pitch = pixel * points.columns
        size = pitch * points.rows
        turn = pitch * self.between(0, points.rows - 1)
        return Window(
            base=self.region(size) + turn,
            bottom=size - self.pick(0, 0, pitch * (points.rows > 1)),
            wrap=size - turn,
            ring=size,
            width=pitch - self.pick(0, 0, item * (lanes // 2)),
            c_stride=item * chunk_lanes,
            y_stride=pitch,
            x_stride=pixel,
        )

    def step(self, wide: bool, per_channel: bool | None = None) -> ActivationStep:
        dtypes: Sequence[Any] = (np.int16, np.int32) if wide else (np.int8, np.int8, np.int32)
        dtype = self.pick(*dtypes)
        return programs.output_step(
            dtype,
            self.pick(None, (self.between(-128, -60), self.between(60, 127))) if not wide else None,
            per_channel=self.pick(True, False) if per_channel is None else per_channel,
            bias=self.between(-4000, 4000),
            multiplier=self.between(1 << 30, 1 << 31),
            shift=(_WORD_SHIFT if dtype == np.int32 else _SHIFT) + self.between(-2, 2),
            rounding=self.pick(*Rounding),
            zero_point=self.between(-20, 20),
            lookup=dtype == np.int8 and self.pick(True, False),
        )

    def _parameters(self, lanes: int) -> bytes:
        bounds = ((-4000, 4000), (1 << 30, 1 << 31), (_SHIFT - 2, _SHIFT + 3))
        bias, multiplier, shift = (self.rng.integers(low, high, lanes) for low, high in bounds)
        return images.parameter_image(self.geometry.lanes, bias, multiplier, shift)
