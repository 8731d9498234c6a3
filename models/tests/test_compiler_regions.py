"""With two regions in the row buffer, the compiler sees when the array and the NNU meet in one."""

from dovela import compiler
from dovela.authoring.shapes import SHAPED_NETWORKS
from dovela.config import CONFIGS
from dovela.importers.tflite import parse


def test_a_plan_that_blocks_the_array_is_priced_and_passed_over(monkeypatch):
    def cycles():
        graph = parse(SHAPED_NETWORKS["inverted_5x5"]())
        return compiler.compile_graph(graph, CONFIGS["small"]).predicted_cycles

    chosen = cycles()
    monkeypatch.setattr(compiler, "_TOLERATED", 1)
    assert cycles() > 1.1 * chosen
