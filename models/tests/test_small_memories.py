"""The compiler where the chip's memories are small: `compact`, and the shallowest depths."""

import dataclasses

import pytest
from litert_check import check, load

from dovela.authoring.network import Network
from dovela.authoring.random_models import random_model
from dovela.boveda import RAW
from dovela.commands import DmaJob, Route
from dovela.compiler import compile_graph
from dovela.config import CONFIGS, SIZES
from dovela.operators import lower

COMPACT = CONFIGS["compact"]


def depthwise(shape, **window):
    """Between two layers, so that its input and its output both have a home."""
    net = Network(1)
    x = net.convolution(net.input((*shape[:3], 2)), shape[3])
    y = net.convolution(x, shape[3], (3, 3), depthwise=True, **window)
    return net.model(net.convolution(y, 2))


def stores(model, **options):
    bodies = (c.body for c in compile_graph(load(model), COMPACT, **options).commands)
    return [body for body in bodies if isinstance(body, DmaJob) and body.route == Route.STORE]


def test_a_filter_that_fits_with_no_row_to_spare_runs_whole():
    model = depthwise((1, 5, 14, 576))
    stages, _ = lower(load(model), COMPACT)
    assert len(stages) == 3
    check(model, "compact")


def test_a_tall_image_of_long_rows_moves_one_row_at_a_time():
    assert stores(depthwise((1, 129, 129, 72)))


def test_strips_of_rows_up_to_half_the_row_buffer_take_a_stage_each():
    model = depthwise((1, 5, 33, 480), dilation=(2, 2))
    assert len(lower(load(model), COMPACT)[0]) < 200
    check(model, "compact")


def test_rows_that_fill_the_row_buffer_leave_no_room_for_blocks_and_still_run():
    net = Network(2)
    parts = [net.input((1, 12, 4, channels)) for channels in (3990, 30, 30, 30)]
    parts = [parts[0], *(net.convolution(part, 30) for part in parts[1:])]
    parts[1:] = [net.operator("QUANTIZE", [p], net.like(parts[0], p.shape)) for p in parts[1:]]
    check(net.model(net.concatenate(parts, 3)), "compact")


def test_a_chain_of_tensors_of_one_band_stays_in_the_row_buffer():
    net = Network(3)
    x = net.input((1, 6, 6, 128))
    for _ in range(6):
        x = net.convolution(net.convolution(x, 128, (3, 3), depthwise=True), 128)
    model = net.model(x)
    assert sum(store.block.groups for store in stores(model)) * COMPACT.beat_bytes == x.size
    check(model, "compact")


def test_packing_only_weights_leaves_every_activation_raw():
    model = depthwise((1, 12, 14, 576))
    assert any(store.block.format != RAW for store in stores(model))
    assert all(store.block.format == RAW for store in stores(model, packing="weights"))
    sizes = [compile_graph(load(model), COMPACT, each).weight_bytes for each in (True, "weights")]
    assert sizes[0] == sizes[1]
    check(model, "compact", packing="weights")


@pytest.mark.parametrize("seed", range(6))
def test_random_models_run_with_every_memory_at_its_smallest(seed, monkeypatch):
    least = {
        key: min(sizes) for key, sizes in SIZES.items() if key not in ("array_size", "nnu_units")
    }
    monkeypatch.setitem(CONFIGS, "least", dataclasses.replace(COMPACT, name="least", **least))
    check(random_model(seed), "least", seed=seed)
