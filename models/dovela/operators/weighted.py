"""What convolutions and matrix products share: their rescaling, and their geometry as rows."""

from dataclasses import dataclass

import numpy as np

from dovela.graph import Pair, Weighted, Windowed
from dovela.nnu.isa import ActivationStep
from dovela.nnu.programs import output_step
from dovela.operators.lowering import Lowering
from dovela.operators.rescale import weighted_rescales
from dovela.stages import Access, Parameters


def rescaling(op: Weighted) -> tuple[ActivationStep, Parameters]:
    """The layer's last step, and its parameters for each output channel."""
    rescales = weighted_rescales(op)
    step = output_step(
        op.output.dtype,
        op.clamp,
        per_channel=True,
        rounding=rescales[0].rounding,
        zero_point=op.output.zero_point,
    )
    factors = np.array([(each.multiplier, each.shift) for each in rescales], np.int64)
    return step, np.column_stack((op.bias, factors))


def weight_zeros(op: Weighted) -> np.ndarray[tuple[int], np.dtype[np.int64]]:
    """One for each output channel."""
    return np.resize(np.array(op.weights.zero_points, np.int64), len(op.bias))


@dataclass(frozen=True)
class Slide:
    """A kernel's slide over a batch of images. Pairs are (y, x)."""

    op: Windowed
    lowering: Lowering
    size: Pair
    out_size: Pair
    stride: Pair
    dilation: Pair
    before: Pair
    turned: bool
    """Whether the image's one row is taken as a column, so that it can be cut into bands."""

    @classmethod
    def of(cls, op: Windowed, kernel: Pair, lowering: Lowering, turns: bool) -> "Slide":
        """`turns` says that one pixel's channels keep the engine busy without its neighbours'."""
        (_, height, width, _), (_, out_height, out_width, _) = (
            op.input.shape,
            op.output.shape,
        )
        longest = max(each.size * each.dtype.itemsize for each in (op.input, op.output))
        is_long = longest > op.input.shape[0] * lowering.config.row_buffer_bytes // 4
        is_line = height == out_height == kernel[0] == 1 and op.padding[0][0] == 0
        turned = is_line and (turns or is_long)
        pairs = (
            (height, width),
            (out_height, out_width),
            op.stride,
            op.dilation,
            (op.padding[0][0], op.padding[1][0]),
        )
        size, out_size, stride, dilation, before = ((x, y) if turned else (y, x) for y, x in pairs)
        return cls(op, lowering, size, out_size, stride, dilation, before, turned)

    @property
    def pixel(self) -> int:
        """Bytes of an input pixel."""
        return self.op.input.shape[3] * self.op.input.dtype.itemsize

    def source(self, image: int, fold: int, channel: int, c_stride: int) -> Access:
        """From `channel` on, `fold` output pixels a point. `c_stride` counts channels."""
        item, pitch = self.op.input.dtype.itemsize, self.size[1] * self.pixel
        return Access(
            self.lowering.buffer(self.op.input),
            pitch,
            self.size[0],
            pitch,
            offset=image * self.size[0] * pitch,
            top=-self.before[0],
            y_step=self.stride[0],
            left=channel * item - self.before[1] * self.pixel,
            c_stride=c_stride * item,
            x_stride=fold * self.stride[1] * self.pixel,
        )

    def result(self, image: int, fold: int, channel: int, c_stride: int) -> Access:
        item = self.op.output.dtype.itemsize
        pixel = self.op.output.shape[3] * item
        pitch = self.out_size[1] * pixel
        return Access(
            self.lowering.buffer(self.op.output),
            pitch,
            self.out_size[0],
            pitch,
            offset=image * self.out_size[0] * pitch,
            left=channel * item,
            c_stride=c_stride * item,
            x_stride=fold * pixel,
        )
