"""Configurations, and the depths of the memories that they choose."""

import dataclasses

import pytest

from dovela.config import CONFIGS, KIB, Config, load_config
from dovela.errors import Refusal

DEEPEST = {
    "accumulator_depth": 128,
    "parameter_entries": 128,
    "nnu_weight_rows": 128,
    "queue_beats": 64,
    "read_ahead_beats": 256,
}


def test_a_configuration_that_names_no_depth_has_the_deepest_memories(tmp_path):
    (path := tmp_path / "own.toml").write_text("array_size = 8\nrow_buffer_bytes = 16384\n")
    own = Config("own", 8, 32, 16 * KIB, 32 * KIB)
    assert load_config(path) == own
    for config in (own, *(CONFIGS[name] for name in ("small", "base", "large"))):
        assert DEEPEST.items() <= dataclasses.asdict(config).items()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("accumulator_depth = 256", "accumulator_depth is 256, .* from 32 to 128"),
        ("queue_beats = 24", "queue_beats is 24, .* from 16 to 64"),
        ("array_size = 8\nnnu_units = 128\nparameter_entries = 32", "is 32, .* from 64 to 128"),
        ("array_size = 0\nparameter_entries = 32", "array_size is 0"),
    ],
)
def test_an_illegal_depth_is_refused_with_its_range(tmp_path, text, message):
    (path := tmp_path / "own.toml").write_text(text)
    with pytest.raises(Refusal, match=message):
        load_config(path)
