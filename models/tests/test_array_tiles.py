"""The golden array takes only a block that holds all of its shape's weights."""

import numpy as np
import pytest

from dovela.chip.array import form_tiles
from dovela.commands import TileShape
from dovela.errors import Refusal

SHAPE = TileShape(chunks=2, runs=1, depth=8, last_cols=3)


def test_the_last_chunks_rows_are_as_narrow_as_its_columns():
    tiles = form_tiles(np.arange(88, dtype=np.uint8), SHAPE, 8)
    assert tiles[1, 7].tolist() == [85, 86, 87, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("size", [64, 72, 80, 87])
def test_a_short_block_is_refused_even_if_it_divides_into_rows(size):
    with pytest.raises(Refusal, match=f"{size} weights has a shape that needs 88"):
        form_tiles(np.zeros(size, np.uint8), SHAPE, 8)
