"""The ONNX project's own cases for its integer operators, where a copy lies beside the zoo."""

from pathlib import Path

import numpy as np
import onnx
import pytest

import dovela

CASES = sorted((Path(__file__).parents[3] / "shared" / "onnx_conformance").glob("test_*"))


@pytest.mark.skipif(not CASES, reason="no conformance cases")
@pytest.mark.parametrize("case", CASES, ids=[case.name for case in CASES])
def test_a_case_gives_its_output_with_its_weights_and_scales_bound(case, tmp_path):
    model, data = onnx.load(case / "model.onnx"), case / "test_data_set_0"
    for index, source in enumerate(model.graph.input[1:], 1):
        model.graph.initializer.append(onnx.load_tensor(data / f"input_{index}.pb"))
        model.graph.initializer[-1].name = source.name
    onnx.save(model, tmp_path / "model.onnx")
    sample, expected = (
        onnx.numpy_helper.to_array(onnx.load_tensor(data / name))
        for name in ("input_0.pb", "output_0.pb")
    )
    actual = dovela.load(tmp_path / "model.onnx").run(sample)
    np.testing.assert_array_equal(actual.reshape(expected.shape), expected, strict=True)
