"""Jobs for tensors that lie whole in the data memory, channels innermost."""

from dataclasses import replace
from typing import Any

from numpy.typing import NDArray

from dovela.nnu.images import rotated, weight_stream
from dovela.nnu.isa import ActivationStep, Geometry, NnuJob, Program
from dovela.nnu.programs import Operand, broadcast_product, rotating_product
from dovela.window import Points, Tap, Taps, Window


def vector(base: int, size: int, c_stride: int = 0, **fields: int) -> Window:
    """A window onto one row of `size` bytes."""
    return Window(base=base, bottom=1, width=size, c_stride=c_stride, **fields)


def lanes_job(geometry: Geometry, lanes: int, wide: bool = False, chunk_lanes: int = 0) -> NnuJob:
    """A job without windows that covers `lanes` lanes, each with parameters of its own."""
    chunk_lanes = chunk_lanes or geometry.width(wide)
    return NnuJob(
        points=Points(chunks=-(-lanes // chunk_lanes)),
        wide=wide,
        chunk_lanes=chunk_lanes,
        total_lanes=lanes,
        parameter_stride=geometry.slices(chunk_lanes),
    )


def elementwise_job(
    geometry: Geometry, count: int, wide: bool = False, **tensors: tuple[int, int]
) -> NnuJob:
    """A job over `count` elements. `a`, `b` and `out` each give (address, bytes an element)."""
    has_words = any(size == 4 for name, (_, size) in tensors.items() if name != "out")
    job = lanes_job(geometry, count, wide, geometry.lanes if has_words else 0)
    windows: dict[str, Any] = {
        name: vector(base, count * size, job.chunk_lanes * size)
        for name, (base, size) in tensors.items()
    }
    return replace(job, **windows)


def image_job(
    geometry: Geometry,
    shape: tuple[int, int, int],
    kernel: tuple[int, int],
    stride: tuple[int, int],
    padding: tuple[int, int, int, int],
    addresses: tuple[int, int],
    size: int = 1,
) -> NnuJob:
    """A kernel sliding over an image of (rows, columns, channels), with words of `size` bytes.

    `padding` is (top, bottom, left, right), and `addresses` are the image's and the output's.
    """
    top, bottom, left, right = padding
    rows = (shape[0] + top + bottom - kernel[0]) // stride[0] + 1
    columns = (shape[1] + left + right - kernel[1]) // stride[1] + 1
    job = lanes_job(geometry, shape[2], wide=size > 1)
    pixel = shape[2] * size

    def window(base: int, height: int, width: int, steps: tuple[int, int]) -> Window:
        pitch = width * pixel
        return Window(
            base=base,
            bottom=height * pitch,
            width=pitch,
            c_stride=job.chunk_lanes * size,
            y_stride=steps[0] * pitch,
            x_stride=steps[1] * pixel,
        )

    image = window(addresses[0], shape[0], shape[1], stride)
    return replace(
        job,
        a=replace(image, top=-top * image.width, left=-left * pixel),
        out=window(addresses[1], rows, columns, (1, 1)),
        points=Points(job.points.chunks, rows, columns),
        taps=Taps(Tap(kernel[0], image.width), Tap(kernel[1], pixel)),
        weight_stride=kernel[0] * kernel[1],
    )


def fully_connected(
    geometry: Geometry,
    matrix: NDArray[Any],
    operands: tuple[Operand, Operand],
    step: ActivationStep,
    addresses: tuple[int, int],
) -> tuple[NnuJob, Program, bytes]:
    """Job, program and weight stream for matrix[outputs, inputs] times one vector.

    `operands` are the data's and the weights', and `addresses` the vector's and the output's.
    The rotater does it if the inputs fill its ring; otherwise each is broadcast, so that the
    stream holds no padding for inputs.
    """
    data, weight = operands
    wide = data.size > 0
    (outputs, inputs), width = matrix.shape, geometry.width(wide)
    job = replace(
        lanes_job(geometry, outputs, wide),
        a=vector(addresses[0], inputs << data.size),
        out=vector(addresses[1], outputs << step.size, width << step.size),
    )
    if inputs % width:
        # A count holds 16 bits and a tap's 12, so long vectors walk both tap levels.
        program = broadcast_product(data, weight, step)
        span = 1024 << data.size
        taps = Taps(Tap(-(-inputs // 1024), span), Tap(1024, 1 << data.size))
        job = replace(job, a=replace(job.a, bottom=inputs << data.size), taps=taps, count=inputs)
    else:
        program, matrix = rotating_product(width, data, weight, step), rotated(matrix, width)
        blocks = Tap(inputs // width, width << data.size)
        job = replace(job, taps=Taps(x=blocks), passes=blocks.count)
    return replace(job, length=len(program)), program, weight_stream(geometry, matrix, wide)


def recurrent_job(geometry: Geometry, steps: int, wide: bool, addresses: tuple[int, int]) -> NnuJob:
    """A job for `recurrent_cell`: a row of inputs and of states for each time step.

    `addresses` are the inputs' and the states'. The state before the first step is padding.
    """
    row = geometry.row_bytes
    inputs, states = (vector(base, steps * row, x_stride=row) for base in addresses)
    return replace(
        lanes_job(geometry, geometry.width(wide), wide),
        a=inputs,
        b=replace(states, left=-row),
        out=states,
        points=Points(columns=steps),
        serial=True,
    )
