"""Depthwise convolution: on the NNU, a channel a lane, or else as a grouped convolution.

With a stride of 1 the lanes run on into the next pixels, so any number of channels fills them.
"""

from collections.abc import Iterator
from dataclasses import fields, replace

import numpy as np

from dovela.config import NNU_WEIGHT_ROWS
from dovela.graph import Convolution, DepthwiseConvolution
from dovela.nnu import programs
from dovela.nnu.isa import Geometry
from dovela.operators.convolution import convolution
from dovela.operators.copying import copied
from dovela.operators.lowering import Lowering, stages_of
from dovela.operators.view import View
from dovela.operators.weighted import Slide, rescaling
from dovela.stages import Kernel, Stage, VectorStage


@stages_of.register
def depthwise(op: DepthwiseConvolution, lowering: Lowering) -> Iterator[Stage]:
    assert op.weights.data is not None
    _, rows, columns, channels = op.weights.shape
    taps = rows * columns
    if op.depth_multiplier > 1 or taps > NNU_WEIGHT_ROWS or len(set(op.weights.zero_points)) > 1:
        data = op.weights.data.transpose(3, 1, 2, 0)
        shared = {field.name: getattr(op, field.name) for field in fields(op)}
        shared["weights"] = replace(op.weights, shape=data.shape, data=data)
        yield from convolution(Convolution(**shared), lowering)
        return

    wide = op.input.dtype.itemsize > 1
    width = Geometry.of(lowering.config).width(wide)
    slide = Slide.of(op, (rows, columns), lowering, turns=2 * (-channels % width) < width)
    if not slide.turned and op.stride[1] > 1 and 2 * op.stride[1] * channels <= width:
        yield from _every_column(op, lowering)
        return
    if slide.turned:
        rows, columns = columns, rows
    fold = _best_fold(slide, channels, taps, width) if slide.stride[1] == 1 else 1
    lanes = fold * channels
    weight = programs.Operand(np.int16 if wide else op.weights.dtype, op.weights.zero_points[0])
    by_tap = np.tile(op.weights.data.reshape(taps, channels), fold).astype(weight.dtype)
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
            kernel=Kernel(rows, slide.dilation[0], columns, slide.dilation[1] * slide.pixel),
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
    yield from depthwise(replace(op, stride=(op.stride[0], 1), output=dense), lowering)
    kept = View.of(dense, lowering).cut(2, range(0, shape[2], stride))
    yield from copied(lowering, View.of(op.output, lowering), kept)


def _best_fold(slide: Slide, channels: int, taps: int, width: int) -> int:
    """How many pixels one point should cover. More pixels repeat the weights."""

    def chunks(fold: int) -> int:
        return -(-fold * channels // width)

    def clocks(fold: int) -> int:
        points = slide.out_size[0] * -(-slide.out_size[1] // fold)
        return chunks(fold) * (points + 8)

    folds = range(2, min(width, slide.out_size[1]) + 1)
    return min([1, *(f for f in folds if chunks(f) * taps <= NNU_WEIGHT_ROWS * 2 // 3)], key=clocks)
