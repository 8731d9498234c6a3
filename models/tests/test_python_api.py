import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from onnx_text import save

import dovela

DIGITS = Path(dovela.__file__).parent / "zoo" / "digits"


def test_three_lines_run_a_model():
    model = dovela.load(str(DIGITS / "model.tflite"))
    inputs, expected = (np.load(DIGITS / name)[:3] for name in ("inputs.npy", "expected.npy"))
    np.testing.assert_array_equal(model.run(inputs), expected, strict=True)
    np.testing.assert_array_equal(model.run(inputs[1].tolist()), expected[1:2], strict=True)
    tensor = model.image.graph.inputs[0].tensor
    real = (inputs.astype(float) - tensor.zero_point) * tensor.scale
    np.testing.assert_array_equal(model.run(real, quantise=True), expected)
    with pytest.raises(dovela.Refusal, match="quantise=True"):
        model.run(real)


def test_several_inputs_and_outputs_go_by_name(tmp_path):
    body = "joined = Concat<axis=1>(a, b) positive = Relu(b)"
    path = save(tmp_path / "two.onnx", "int8[N,1] a, int8[N,2] b", body, "joined, positive")
    outputs = dovela.load(path).run({"b": [[-2, 3], [5, -6]], "a": [[1], [4]]})
    assert {name: array.tolist() for name, array in outputs.items()} == {
        "joined": [[1, -2, 3], [4, 5, -6]],
        "positive": [[0, 3], [5, 0]],
    }


def test_importing_the_package_imports_no_library():
    code = "import sys, dovela; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
