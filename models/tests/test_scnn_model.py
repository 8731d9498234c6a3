import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dovela.scnn import convolve, multiply_clocks, pack_block, skip_zeros, unpack_block


def test_a_zero_is_kept_only_at_the_start_or_after_a_full_skip():
    groups, skips = skip_zeros(np.array([0, 0, 5, *[0] * 7, 6, *[0] * 9, 7]))
    assert groups.tolist() == [[0, 5, 6, 0], [7, 0, 0, 0]]
    assert skips.tolist() == [[1, 7, 7, 1], [0, 0, 0, 0]]


def test_the_values_that_are_left_are_packed_as_in_the_patent():
    block = pack_block(np.array([44, 0, 1, 63, 0, 0, 32, 21, 1, 31, 16]), signed=False)
    assert block.widths.tolist() == [6, 5]
    assert block.rows.tolist() == [[0x6C, 0x41, 0xFF, 0x20], [0x05, 0x00, 0x07, 0x04]]


@pytest.mark.parametrize(("signed", "least"), [(False, 0), (True, -128)])
@settings(derandomize=True, max_examples=50, deadline=None)
@given(data=st.data())
def test_a_block_round_trips(signed, least, data):
    runs = st.lists(st.tuples(st.integers(least, least + 255), st.integers(0, 20)), min_size=1)
    values = np.concatenate([[value] + [0] * zeros for value, zeros in data.draw(runs)])
    assert unpack_block(pack_block(values, signed), signed, len(values)).tolist() == list(values)


def test_a_single_pixel_gives_the_kernel_turned_round_shifted_and_clamped():
    image = np.zeros((1, 3, 3), np.int64)
    image[0, 1, 1] = 5
    weights = np.array([-9, 0, 1, 2, 3, 4, 5, 102, 127]).reshape(1, 3, 3, 1)
    assert convolve(image, weights, 1).tolist() == [[[255, 255, 12], [10, 7, 5], [2, 0, 0]]]


def test_a_dense_layer_multiplies_16_pairs_a_clock_and_one_bank_takes_its_products_in_turn():
    assert multiply_clocks(np.ones((1, 8, 8), int), np.ones((1, 3, 3, 4), int)) == 64 * 36 // 16
    image, weights = np.zeros((1, 8, 8), int), np.zeros((1, 3, 3, 4), int)
    image[0, :, 0] = weights[0, 1, 1, 0] = 1
    assert multiply_clocks(image, weights) == 2 * (4 + 1)
