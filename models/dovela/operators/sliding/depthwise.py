"""On the NNU, with one channel per lane, or else as a grouped convolution on the array.

The lanes run on into the next pixels, so any number of channels fills them. With a stride, each
further pixel's window lies further ahead of its lanes, which takes more taps, with weights of zero
for the other pixels.
"""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from math import gcd, prod

import numpy as np

from dovela.graph import Array, Shape, require
from dovela.nnu import programs
from dovela.nnu.isa import ActivationStep, Geometry
from dovela.operators import cost
from dovela.operators.bases import Filter
from dovela.operators.lowering import Lowering, stages_of
from dovela.operators.machinery.copying import copied
from dovela.operators.machinery.view import View
from dovela.operators.sliding.convolution import Convolution, convolution
from dovela.operators.sliding.lines import WORTH_A_LINE, turned
from dovela.operators.sliding.strips import fitted
from dovela.operators.sliding.weighted import Slide, rescaling
from dovela.operators.stages import Kernel, Stage, VectorStage

# A row of weights is priced as this many loads, since it also evicts a row of another layer.
_LOADS = 2
# Clocks that it is worth to avoid copying a pixel out from among others.
_DROP_PENALTY = 2


@dataclass(frozen=True, eq=False, kw_only=True)
class DepthwiseConvolution(Filter):
    """Weights are [1, y, x, output channel]; output channel c reads input c // depth_multiplier."""

    @property
    def depth_multiplier(self) -> int:
        return self.output.shape[3] // self.input.shape[3]

    def implied_shape(self) -> Shape:
        one, *kernel, channels = self.weights.shape
        require(one == 1 and channels % self.input.shape[3] == 0)
        return self.slid_shape(tuple(kernel), channels)

    @property
    def macs(self) -> int:
        return self.output.size * prod(self.weights.shape[1:3])


@stages_of.register
def depthwise(op: DepthwiseConvolution, lowering: Lowering) -> Iterator[Stage]:
    assert op.weights.data is not None
    _, rows, columns, channels = op.weights.shape
    taps = rows * columns
    fits = taps <= lowering.config.nnu_weight_rows
    if op.depth_multiplier > 1 or not fits or len(set(op.weights.zero_points)) > 1:
        data = op.weights.data.transpose(3, 1, 2, 0)
        shared = {field.name: getattr(op, field.name) for field in fields(op)}
        shared["weights"] = replace(op.weights, shape=data.shape, data=data)
        yield from convolution(Convolution(**shared), lowering)
        return

    wide = op.input.dtype.itemsize > 1
    width = Geometry.of(lowering.config).width(wide)
    slide = Slide.of(op, lowering)
    fold = _best_fold(slide, width)
    if slide.is_line and _clocks(slide, fold, width) > WORTH_A_LINE * _clocks(slide, 1, width):
        slide, fold = Slide.of(turned(op, lowering), lowering), 1
    if _every_column_is_faster(slide, fold, width):
        yield from _every_column(op, lowering)
        return
    kernel, lanes = _kernel(slide, fold), fold * channels
    weight = programs.Operand(np.int16 if wide else op.weights.dtype, op.weights.zero_points[0])
    by_tap = _folded(slide, fold, op.weights.data, weight.zero_point).astype(weight.dtype)
    taps = len(by_tap)
    by_chunk = np.pad(by_tap, ((0, 0), (0, -lanes % width))).reshape(taps, -1, width).swapaxes(0, 1)
    step, parameters = rescaling(op)
    source = programs.Operand(op.input.dtype, op.input.zero_point)
    for image in range(op.input.shape[0]):
        yield VectorStage(
            layer=op.name,
            rows=slide.out_size[0],
            columns=-(-slide.out_size[1] // fold),
            a=slide.source(image, fold, 0, width),
            out=slide.result(image, fold, 0, width),
            kernel=kernel,
            lanes=lanes,
            parameters=np.tile(parameters, (fold, 1)),
            program=programs.depthwise(taps, source, weight, step),
            chunk_lanes=width,
            wide=wide,
            pad=op.input.zero_point,
            weights=np.ascontiguousarray(by_chunk).view(np.uint8),
        )


def _every_column(op: DepthwiseConvolution, lowering: Lowering) -> Iterator[Stage]:
    """Compute the columns that a stride skips too, which fills the lanes, and then drop them."""
    (batch, height, width, channels), stride = op.output.shape, op.stride[1]
    shape = (batch, height, (width - 1) * stride + 1, channels)
    dense = replace(op.output, name=f"{op.name}#dense", shape=shape)
    yield from fitted(replace(op, stride=(op.stride[0], 1), output=dense), lowering)
    kept = View.of(dense, lowering).cut(2, range(0, shape[2], stride))
    yield from copied(lowering, View.of(op.output, lowering), kept)


def _every_column_is_faster(slide: Slide, fold: int, width: int) -> bool:
    (height, kept), stride = slide.out_size, slide.stride[1]
    if stride == 1 or 2 * stride * slide.op.input.shape[3] > width:
        return False
    dense = replace(slide, stride=(slide.stride[0], 1), out_size=(height, (kept - 1) * stride + 1))
    clocks = _clocks(dense, _best_fold(dense, width), width) + _DROP_PENALTY * height * kept
    return clocks < _clocks(slide, fold, width)


def _kernel(slide: Slide, fold: int) -> Kernel:
    """The taps at which the lanes of `fold` pixels all pass their windows."""
    step = gcd(slide.dilation[1], (fold > 1) * (slide.stride[1] - 1))
    columns = (slide.run(fold) - fold) // step + 1
    return Kernel(slide.kernel[0], slide.dilation[0], columns, step * slide.pixel)


def _folded(slide: Slide, fold: int, weights: Array, zero: int) -> Array:
    """[tap, pixel x channel]: each pixel's weights, at the taps where its lanes meet its window."""
    kernel, channels = _kernel(slide, fold), weights.shape[3]
    folded = np.full((kernel.rows, kernel.columns, fold, channels), zero, weights.dtype)
    pixel, column = np.ogrid[:fold, : slide.kernel[1]]
    ahead = pixel * (slide.stride[1] - 1) + column * slide.dilation[1]
    folded[:, ahead * slide.pixel // kernel.x_stride, pixel] = weights.reshape(
        kernel.rows, 1, -1, channels
    )
    return folded.reshape(-1, fold * channels)


def _weight_rows(slide: Slide, fold: int, width: int) -> int:
    """Those of all chunks."""
    kernel = _kernel(slide, fold)
    return -(-fold * slide.op.input.shape[3] // width) * kernel.rows * kernel.columns


def _clocks(slide: Slide, fold: int, width: int) -> int:
    """For the layer with `fold` pixels to a point, and for loading its weights."""
    config, kernel, source = slide.lowering.config, _kernel(slide, fold), slide.op.input
    points = slide.out_size[0] * -(-slide.out_size[1] // fold)
    operand = programs.Operand(source.dtype)
    program = programs.depthwise(kernel.rows * kernel.columns, operand, operand, ActivationStep())
    job = cost.nnu_job(fold * source.shape[3], width, points, wide=source.dtype.itemsize > 1)
    loading = cost.weight_row_clocks(config, _LOADS * _weight_rows(slide, fold, width))
    return cost.nnu_clocks(config, job, program) + loading


def _best_fold(slide: Slide, width: int) -> int:
    """How many pixels one point should cover. More pixels repeat the weights."""
    folds = range(2, min(width, slide.out_size[1]) + 1)
    room = slide.lowering.config.nnu_weight_rows * 2 // 3
    fitting = (f for f in folds if _weight_rows(slide, f, width) <= room)
    return min([1, *fitting], key=lambda fold: _clocks(slide, fold, width))
