"""The clocks by which the compiler chooses are those that it predicts for the finished program."""

from pathlib import Path

import numpy as np
import pytest

from dovela import compiler
from dovela.authoring.network import Network
from dovela.authoring.shapes import SHAPED_NETWORKS
from dovela.commands import Opcode
from dovela.compiler.storage import Residency, plan_storage
from dovela.compiler.work import Work
from dovela.config import CONFIGS
from dovela.importers.tflite import parse
from dovela.operators import cost, lower


def layer(shape, dtype, outputs, kernel, **options):
    net = Network(1)
    return parse(net.model(net.convolution(net.input(shape, dtype), outputs, kernel, **options)))


def share_of_prediction(graph, config):
    alone = sum(cost.StageCost(stage, config).alone for stage in lower(graph, config)[0])
    return alone / compiler.compile_graph(graph, config).predicted_cycles


@pytest.mark.parametrize("config", CONFIGS.values(), ids=CONFIGS)
@pytest.mark.parametrize("dtype", [np.int8, np.int16])
@pytest.mark.parametrize(("kernel", "depthwise"), [((3, 3), False), ((9, 9), True)])
def test_a_stage_that_its_engine_bounds_costs_nearly_all_of_its_program(
    config, dtype, kernel, depthwise
):
    graph = layer((1, 24, 24, 64), dtype, 64, kernel, depthwise=depthwise)
    assert 0.75 < share_of_prediction(graph, config) <= 1


def test_a_stage_that_the_bus_bounds_costs_its_transfers():
    graph = layer((1, 96, 96, 64), np.int8, 64, (1, 1), depthwise=True)
    assert 0.75 < share_of_prediction(graph, CONFIGS["base"]) <= 1


def test_a_tile_takes_its_points_or_the_next_tile_s_shift_whichever_is_longer():
    def tile(points, wide=False):
        one, two = (cost.array_clocks(CONFIGS["base"], tiles, points, wide) for tiles in (1, 2))
        return two - one

    assert [tile(1), tile(16), tile(17)] == [16, 16, 17]
    assert [tile(8, wide=True), tile(9, wide=True)] == [16, 18]


def test_only_transfers_before_the_first_job_lose_clocks_to_the_weight_queues(monkeypatch):
    def transfers():
        image = compiler.compile_graph(layer((1, 8, 8, 64), np.int8, 64, (3, 3)), CONFIGS["base"])
        pairs = zip(image.commands, image.origins, strict=True)
        return [each.end - each.start for command, each in pairs if command.opcode == Opcode.DMA]

    crowded = transfers()
    monkeypatch.setattr(cost, "FILL_SHARE", 0)
    clear = transfers()
    assert crowded[0] > clear[0] + 10
    assert crowded[-1] == pytest.approx(clear[-1], abs=1)


def test_no_plan_is_offered_twice():
    graph, config = parse(SHAPED_NETWORKS["separable_stride_2"]()), CONFIGS["base"]
    stages, buffers = lower(graph, config)
    works = [Work(stage, config) for stage in stages]
    outputs = [buffers[edge.tensor] for edge in graph.outputs]
    storage = plan_storage(works, outputs, {}, Residency.usual(config))
    plans = [
        tuple((t.what, t.group, t.band, t.writes[0][0].size) for t in network.tasks)
        for network in compiler._fits(works, storage, compiler.MOST_FUSED)
    ]
    assert len(plans) == len(set(plans)) > 0


def test_the_manual_s_example_prices_every_stage(blocks, monkeypatch, capsys):
    monkeypatch.chdir(Path(__file__).parents[2])
    (example,) = blocks("cost-model.md", "python")
    exec(example, {})
    clocks = [int(line.split()[-1]) for line in capsys.readouterr().out.splitlines()]
    assert len(clocks) > 5 and min(clocks) > 0
