import numpy as np
import pytest

from dovela.systolic import MatrixUnit, Vector, pause_counter, weight_controls, weight_paths


def loaded(*tiles, rows=3, columns=3, depth=4):
    unit = MatrixUnit(rows, columns, depth)
    for tile in tiles:
        for number, row in enumerate(tile, 1):
            unit.push_weights(row, last=number == len(tile))
    return unit


def sums(unit, values, **flags):
    return unit.push_vector(Vector(np.array(values), last=True, **flags)).tolist()


def test_the_worked_example_gives_11_26_44():
    unit = loaded([[4, 7, 10], [2, 5, 8], [1, 3, 6]])
    assert sums(unit, [1, 2, 3], switch=True, first=True) == [11, 26, 44]


def test_a_waiting_tile_changes_nothing_until_the_switch_and_its_missing_rows_are_zero():
    unit = loaded(np.eye(3, dtype=int), [[5, 6, 7]])
    assert sums(unit, [1, 2, 3], switch=True, first=True) == [1, 2, 3]
    assert sums(unit, [1, 2, 3], first=True) == [1, 2, 3]
    assert sums(unit, [1, 2, 3], switch=True, restart=True) == [6, 8, 10]


def test_two_byte_passes_multiply_a_16_bit_value():
    unit = loaded([[-7]], rows=1, columns=1)
    high, low = divmod(-12345, 256)
    sums(unit, [low], switch=True, first=True)
    assert sums(unit, [high], restart=True, high=True) == [86415]


def test_an_accumulator_wraps_at_40_bits():
    unit = loaded(np.full((1024, 1), -256), rows=1024, columns=1)
    values = [-256] * 1024
    sums(unit, values, switch=True, first=True, high=True)
    totals = [sums(unit, values, restart=True, high=True) for _ in range(31)]
    assert totals[-2:] == [[2**39 - 2**34], [-(2**39)]]
    assert unit.overflowed


def test_weights_shift_in_bottom_first_and_then_freeze():
    before, column = np.array([-1, -2, -3]), np.array([4, 2, 1])
    clocks = [
        (pause_counter(3, n), weight_paths(before, column, n).tolist(), list(weight_controls(3, n)))
        for n in range(5)
    ]
    assert clocks == [
        (3, [-1, -2, -3], [0, 0, 0]),
        (2, [1, -2, -3], [2, 0, 0]),
        (1, [2, 1, -3], [1, 1, 0]),
        (0, [4, 2, 1], [0, 0, 0]),
        (0, [4, 2, 1], [0, 0, 0]),
    ]


@pytest.mark.parametrize(
    ("flags", "cause"), [({"first": True}, "before its tile"), ({"switch": True}, "is written")]
)
def test_a_result_that_would_depend_on_initial_state_is_an_error(flags, cause):
    with pytest.raises(ValueError, match=cause):
        sums(loaded([[1, 2, 3]]), [1, 1, 1], **flags)
