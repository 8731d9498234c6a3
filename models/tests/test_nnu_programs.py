"""The NNU's programs on the golden model, against plain numpy and LiteRT's formulas."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from dovela.errors import Refusal
from dovela.nnu import control, functions, images, jobs, programs
from dovela.nnu.isa import (
    DataSource,
    Geometry,
    LoadTarget,
    NnuInstruction,
    NnuOp,
    Rounding,
    WeightSource,
)
from dovela.nnu.model import Nnu
from dovela.nnu.programs import STORE, Operand, output_step
from dovela.window import Points

BASE = Geometry(32, 16)
RAW = output_step(np.int32)
OUT = 0x8000


def machine(geometry=BASE, **tensors):
    nnu = Nnu(geometry, np.zeros(1 << 16, np.uint8))
    for address, tensor in tensors.values():
        nnu.data[address : address + tensor.nbytes] = np.frombuffer(tensor.tobytes(), np.uint8)
    return nnu


def run(nnu, job, program, stream=b""):
    nnu.load(LoadTarget.PROGRAM, 0, images.encode_program(program))
    nnu.run(replace(job, length=len(program)), stream)


def result(nnu, dtype, count):
    return nnu.data[OUT:].view(dtype)[:count].tolist()


def noise(dtype, *shape):
    limits = np.iinfo(dtype)
    return np.random.default_rng(shape).integers(limits.min, limits.max, shape, dtype, True)


def litert_rescale(x, multiplier, right):
    product = x.astype(np.int64) * multiplier
    nudged = product + np.where(product >= 0, 1 << 30, 1 - (1 << 30))
    high = np.sign(nudged) * (abs(nudged) >> 31)
    return np.sign(high) * ((abs(high) + (1 << right >> 1)) >> right)


@pytest.mark.parametrize(
    ("wide", "expected"), [(False, [7, 0, 1, 2, 3, 4, 5, 6]), (True, [6, 7, 0, 1, 2, 3, 4, 5])]
)
def test_one_rotation_moves_a_word_round_the_ring(wide, expected):
    nnu, data = (
        machine(Geometry(4, 4), a=(0, np.arange(8, dtype=np.uint8))),
        Operand(f"i{1 + wide}"),
    )
    turn = programs.load(data, source=DataSource.ROTATE, route=STORE, step=output_step(data.dtype))
    job = jobs.elementwise_job(nnu.geometry, 8 >> wide, wide, a=(0, 1 + wide), out=(OUT, 1 + wide))
    run(nnu, job, (programs.load(data, NnuOp.NONE), turn))
    assert result(nnu, np.uint8, 8) == expected


@pytest.mark.parametrize(("wide", "expected"), [(False, [-3, -4]), (True, [-390403])])
def test_the_same_bytes_are_two_narrow_products_or_one_wide(wide, expected):
    nnu = machine(Geometry(4, 4), a=(0, np.array([0xFF, 0x02], np.uint8)))
    data = Operand(f"i{1 + wide}")
    mac = programs.load(data, NnuOp.MAC, weight=WeightSource.STREAM, route=STORE, step=RAW)
    job = jobs.elementwise_job(nnu.geometry, 2 >> wide, wide, a=(0, 1 + wide), out=(OUT, 4))
    run(nnu, job, (mac,), bytes([0x03, 0xFE, 0, 0]))
    assert result(nnu, np.int32, len(expected)) == expected


def test_four_rotating_steps_multiply_a_matrix():
    nnu, wide = machine(Geometry(4, 4), a=(0, np.arange(1, 5, dtype=np.int16))), Operand(np.int16)
    matrix = np.arange(1, 17).reshape(4, 4)
    job, program, stream = jobs.fully_connected(nnu.geometry, matrix, (wide, wide), RAW, (0, OUT))
    assert np.frombuffer(stream, np.int16)[4:8].tolist() == [4, 5, 10, 15]
    run(nnu, job, program, stream)
    assert result(nnu, np.int32, 4) == [30, 70, 110, 150]


@pytest.mark.parametrize("shape", [(1, 1), (8, 128), (128, 8), (65, 63), (129, 640), (3, 4100)])
@pytest.mark.parametrize(
    "operands",
    [
        (Operand(np.int8, -128), Operand(np.int8)),
        (Operand(np.uint8, 255), Operand(np.uint8, 131)),
        (Operand(np.int16), Operand(np.int8)),
    ],
)
def test_fully_connected_is_a_matrix_product(shape, operands):
    data, weight = operands
    x, matrix = noise(data.dtype, shape[1]), noise(weight.dtype, *shape)
    nnu = machine(a=(2, x))
    run(nnu, *jobs.fully_connected(BASE, matrix, operands, RAW, (2, OUT)))
    expected = (matrix.astype(int) - weight.zero_point) @ (x.astype(int) - data.zero_point)
    assert result(nnu, np.int32, shape[0] + 1) == [*expected, 0]


def patches(image, pad):
    padded = np.pad(image.astype(int), ((1, 0), (2, 1), (0, 0)), constant_values=pad)
    return sliding_window_view(padded, (2, 3), (0, 1))[::1, ::2]


def image_job(image, pad):
    job = jobs.image_job(BASE, image.shape, (2, 3), (1, 2), (1, 0, 2, 1), (0, OUT), image.itemsize)
    return replace(job, pad=pad)


@pytest.mark.parametrize("dtype", [np.int8, np.int16])
@pytest.mark.parametrize("channels", [1, 63, 64, 65, 129])
def test_depthwise_rescales_each_channel_as_litert_does(dtype, channels):
    image, kernel = noise(dtype, 4, 5, channels), noise(np.int8, channels, 6)
    bias, multiplier = noise(np.int16, channels), (1 << 30) + abs(noise(np.int32, channels) // 2)
    right = np.arange(channels) % 4 + 7
    nnu, job = machine(a=(0, image)), image_job(image, -7)
    nnu.load(LoadTarget.PARAMETERS, 0, images.parameter_image(16, bias, multiplier, 31 + right))
    copy = replace(job, points=Points(job.points.chunks))
    run(nnu, copy, programs.keep_weights(6), images.weight_stream(BASE, kernel, job.wide))
    step = output_step(dtype, (-100, 120), per_channel=True, rounding=Rounding.DOUBLE, zero_point=3)
    run(nnu, job, programs.depthwise(6, Operand(dtype, -7), Operand(), step))
    sums = ((patches(image, -7) + 7) * kernel.reshape(-1, 2, 3)).sum((-2, -1)) + bias
    expected = np.clip(litert_rescale(sums, multiplier, right) + 3, -100, 120)
    assert result(nnu, dtype, expected.size) == expected.ravel().tolist()


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16])
def test_pooling_takes_the_maximum_or_the_rounded_mean(dtype):
    image, least = noise(dtype, 4, 5, 70), np.iinfo(dtype).min
    nnu = machine(a=(0, image))
    run(nnu, image_job(image, least), programs.max_pool(6, Operand(dtype), output_step(dtype)))
    expected = patches(image, least).max((-2, -1))
    assert result(nnu, dtype, expected.size) == expected.ravel().tolist()
    step = output_step(dtype, **programs.reciprocal(6))
    run(nnu, image_job(image, 0), programs.sum_pool(6, Operand(dtype), step))
    sums = patches(image, 0).sum((-2, -1)).ravel()
    assert result(nnu, dtype, sums.size) == (np.sign(sums) * ((abs(sums) + 3) // 6)).tolist()


def test_add_rescales_three_times_as_litert_does():
    a, b = noise(np.int8, 1000), noise(np.int8, 1, 1000)[0]
    nnu, scales = machine(a=(0, a), b=(1001, b)), ((1 << 30, 31), (1234567891, 33))
    step = output_step(np.int8, multiplier=1987654321, shift=50, rounding=Rounding.DOUBLE)
    program = programs.add((Operand(np.int8, 5), Operand(np.int8, -128)), scales, 20, step)
    job = jobs.elementwise_job(BASE, 1000, a=(0, 1), b=(1001, 1), out=(OUT, 1))
    run(nnu, job, program)
    total = litert_rescale((a.astype(int) - 5) << 20, 1 << 30, 0)
    total += litert_rescale((b.astype(int) + 128) << 20, 1234567891, 2)
    expected = np.clip(litert_rescale(total, 1987654321, 19), -128, 127)
    assert result(nnu, np.int8, 1000) == expected.tolist()
    assert control.cycles(BASE, job, program) <= 20 * 16


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("name", functions.CURVES)
def test_a_tabulated_curve_is_within_a_few_steps(name, wide):
    dtype, points = (np.int16, (12, 11)) if wide else (np.int8, (4, 3))
    x = noise(dtype, 3000)
    function = functions.tabulated(functions.CURVES[name], wide, *points)
    nnu = machine(a=(0, x))
    nnu.load(function.target, 0, function.table)
    job = jobs.elementwise_job(BASE, 3000, wide, a=(0, x.itemsize), out=(OUT, x.itemsize))
    job = replace(job, data_point=points[0], output_point=points[0])
    run(nnu, job, (programs.load(Operand(dtype)), *function.program))
    exact = {"sigmoid": lambda v: 1 / (1 + np.exp(-v)), "softplus": lambda v: np.log1p(np.exp(v))}
    expected = exact.get(name, np.tanh)(x / 2 ** points[0]) * 2 ** points[1]
    assert abs(result(nnu, dtype, 3000) - expected).max() <= (2 if wide else 0.5)


@pytest.mark.parametrize("dtype", [np.int8, np.int16])
def test_a_serial_job_feeds_each_state_to_the_next(dtype):
    size = np.dtype(dtype).itemsize
    width = BASE.width(size > 1)
    inputs, matrix = noise(dtype, 5, width), noise(np.int8, width, 2 * width)
    nnu, job = machine(a=(0, inputs)), jobs.recurrent_job(BASE, 5, size > 1, (0, OUT))
    stream = images.weight_stream(BASE, images.rotated(matrix, width), job.wide)
    run(nnu, replace(job, points=Points()), programs.keep_weights(2 * width), stream)
    step = output_step(dtype, shift=10, rounding=Rounding.FLOOR)
    run(nnu, job, programs.recurrent_cell(width, Operand(dtype), Operand(), step))
    state, states = np.zeros(width, int), []
    for x in inputs:
        state = np.clip(matrix @ np.concatenate((x, state)) >> 10, step.low, step.high)
        states += state.tolist()
    assert result(nnu, dtype, len(states)) == states


def test_a_stream_of_the_wrong_length_is_refused():
    with pytest.raises(Refusal, match="takes 32 bytes of weights, but has 0"):
        run(machine(), jobs.lanes_job(BASE, 1), programs.keep_weights(1))


def test_nested_loops_are_refused():
    nested = (NnuInstruction(loop=1), NnuInstruction(loop=2))
    with pytest.raises(Refusal, match="instruction 1 loops back"):
        run(machine(), jobs.lanes_job(BASE, 1), nested)
