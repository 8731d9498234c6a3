"""The chip's packed blocks: lossless, bounded, strict about their length, and small."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dovela.boveda import (
    RAW,
    CorruptStream,
    Format,
    ValueCode,
    activation_format,
    best_format,
    footprint,
    pack,
    unpack,
    worst_case_bytes,
)
from dovela.boveda.format import WEIGHT_PERIOD
from dovela.boveda.skew import deal
from dovela.boveda.stream import lay_out

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
formats = st.integers(0, 2 ** Format.bits() - 1).map(Format.from_int) | st.builds(
    Format, st.sampled_from(ValueCode), st.just(True), st.booleans(), st.just(0), st.integers(0, 3)
)


@st.composite
def blocks(draw):
    """Data that wanders near the zero point, a format, and the lanes and bytes of a beat."""
    form = draw(formats)
    lanes, beat_bytes = draw(st.sampled_from([(8, 8), (16, 16), (32, 16), (128, 32)]))
    count, rng = draw(st.integers(1, 300)), np.random.default_rng(draw(st.integers(0, 2**32)))
    values = rng.integers(1 << rng.integers(9, size=(count, 1)), size=(count, lanes))
    values *= rng.random(lanes) < rng.random() * 2
    values = values.cumsum(axis=0) if draw(st.booleans()) else values
    return (values + form.zero_point).astype(np.uint8), form, lanes, beat_bytes


def share_of_raw(data, form, lanes=16):
    return footprint(data, form, lanes, 16).total_bytes / data.nbytes


@seeded
@given(blocks())
def test_a_block_comes_back_and_its_footprint_counts_every_bit(block):
    data, form, *sizes = block
    packed, counted = pack(*block), footprint(*block)
    np.testing.assert_array_equal(unpack(packed, form, len(data), *sizes), data.ravel())
    assert len(packed) <= worst_case_bytes(len(data), form, *sizes)
    assert counted.total_bits - counted.pointers == 8 * len(packed)
    assert counted.padding >= 0


@seeded
@given(blocks(), st.integers(-40, 4).filter(bool))
def test_a_short_or_long_block_is_refused(block, beats):
    data, form, lanes, beat_bytes = block
    packed = pack(*block)
    packed = (packed + bytes(4 * beat_bytes))[: max(0, len(packed) + beats * beat_bytes)]
    with pytest.raises(CorruptStream, match=f"exactly {len(data)} groups"):
        unpack(packed, form, len(data), lanes, beat_bytes)


def test_raw_beats_are_the_bytes_and_the_plain_code_without_widths_agrees():
    data = bytes(range(48))
    assert pack(data, RAW, 16, 16) == data
    assert pack(data, Format(period=1), 16, 16) == data


def test_the_manuals_example_packs_to_its_bytes():
    data = bytes([0, 0, 5, 0, 200, 0, 0, 0]) + bytes([0, 1, 0, 6, 0, 0, 0, 0])
    packed = pack(data, Format(ValueCode.SPARSE, widths=True), 8, 8)
    assert packed == bytes.fromhex("04012200 3F000000 00001E00 02000000")


def test_columns_stay_within_what_the_hardware_buffers():
    form, spreads = Format(ValueCode.SPARSE, widths=True), []
    for delay in range(8):
        columns = np.zeros((200, 8), np.uint8)
        columns[delay:, 0] = 150
        spreads.append(np.ptp(lay_out(deal(columns, form), form).lengths.cumsum(axis=0), axis=1))
    assert 160 < np.max(spreads) <= 190


@seeded
@given(blocks(), st.integers(0, 99))
def test_the_best_format_never_loses_to_raw_and_suits_the_weights_unpackers(block, hint):
    data, _, *sizes = block
    form = best_format(data, *sizes, hint)
    assert footprint(data, form, *sizes).total_bytes <= data.size
    assert form.period <= WEIGHT_PERIOD


def test_bell_shaped_weights_come_within_three_points_of_their_entropy():
    weights = np.random.default_rng(1).normal(0, 36, 1 << 16).round().clip(-127, 127)
    entropy = np.log2(36 * np.sqrt(2 * np.pi * np.e)) / 8
    weights = weights.astype(np.int8)
    assert share_of_raw(weights, best_format(weights, 16, 16)) < entropy + 0.035


def test_one_live_channel_does_not_cost_a_whole_row():
    weights = np.zeros((1024, 16), np.uint8)
    weights[:, 3] = np.random.default_rng(2).integers(256, size=1024)
    assert share_of_raw(weights, best_format(weights, 16, 16)) < 0.21


def test_smooth_outputs_in_diagonal_order_take_slanted_differences():
    rng, lanes = np.random.default_rng(3), np.arange(64)
    matrix = rng.integers(-90, 90, size=64) + rng.integers(-2, 3, size=(64, 64))
    diagonals = matrix[lanes, (lanes - lanes[:, None]) % 64].astype(np.int8)
    assert share_of_raw(diagonals, best_format(diagonals, 32, 16), lanes=32) < 0.7


def test_activations_that_do_not_compress_grow_by_their_width_fields_alone():
    noise = np.random.default_rng(4).integers(256, size=(16, 16, 32)).astype(np.int8)
    assert share_of_raw(noise, activation_format(noise.shape, np.int8, -128, 16)) < 1.04


@pytest.mark.parametrize(("channels", "period"), [(8, 1), (24, 3), (64, 4), (1280, 0)])
def test_activations_differ_from_the_same_channel_of_an_earlier_pixel(channels, period):
    assert activation_format((9, 9, channels), np.int8, 5, 16).period == period


@pytest.mark.parametrize("data", [b"", bytes(17)])
def test_data_that_is_not_whole_groups_is_an_error(data):
    with pytest.raises(ValueError, match="not groups of 16"):
        pack(data, RAW, 16, 16)
