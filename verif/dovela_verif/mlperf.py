"""The MLPerf Tiny reference models, fetched into the folders of a zoo."""

from pathlib import Path

import numpy as np
import pooch

from dovela import importers, samples
from dovela.errors import Refusal
from dovela.reference import litert

ADDRESS = (
    "https://raw.githubusercontent.com/mlcommons/tiny/4addd0fa08d216e20637637874e084895f289da4"
)
MODELS = {
    "resnet8": (
        "benchmark/training/image_classification/trained_models/pretrainedResnet_quant.tflite",
        "3c002613d1b2475eb51dd78dfb85a546c8ae658dee71cf6ade43b022fe205415",
    ),
    "kws": (
        "benchmark/training/keyword_spotting/trained_models/kws_ref_model.tflite",
        "aeea436800704fce17b17292e4412630ad856e9d777c044c64ef748a880bd0ae",
    ),
    "vww": (
        "benchmark/training/visual_wake_words/trained_models/vww_96_int8.tflite",
        "597a384c8c2c8a1276f04702f25013b7838f2f814f1ca7c174d295b73e3d6b7b",
    ),
    "autoencoder": (
        "benchmark/training/anomaly_detection/trained_models/ad01_int8.tflite",
        "87cf24194ef93d1d9b11a591d805526b98008e351655d29883c825c9c106ba24",
    ),
}
"""Each model's path in the repository, and its SHA-256."""
SAMPLES = 4


def fetch(name: str, folder: Path, address: str) -> None:
    """Add what the folder lacks of the model, its inputs and LiteRT's outputs. Replace nothing."""
    path, checksum = MODELS[name]
    model, url = folder / "model.tflite", f"{address.rstrip('/')}/{path}"
    if model.exists() and pooch.file_hash(model) != checksum:
        raise Refusal(f"{model} is not MLPerf Tiny's {name}: move it, or choose another ZOO")
    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(url, checksum, model.name, folder)
    except OSError as error:
        raise Refusal(
            f"cannot fetch {url} ({error}): check the network, or name a --mirror"
        ) from error
    except ValueError as error:
        raise Refusal(f"{url} is not the pinned file ({error})") from error
    _add_samples(model, folder / "inputs.npy", folder / "expected.npy")


def _add_samples(model: Path, inputs: Path, expected: Path) -> None:
    """The benchmark's data sets are not fetched, so the inputs are seeded random bytes."""
    graph = importers.load(model)
    ((source,), (result,)) = graph.inputs, graph.outputs
    if not inputs.exists():
        if expected.exists():
            raise Refusal(
                f"{expected} has no {inputs.name} beside it: restore that, or delete both"
            )
        low, high = source.tensor.limits
        noise = np.random.default_rng(0).integers(low, high + 1, (SAMPLES, *source.shape))
        samples.write(inputs, [source], [[sample] for sample in noise.astype(source.dtype)])
    if not expected.exists():
        runs = samples.read(inputs, [source])
        outputs = [[litert.layers(model.read_bytes(), run)[result.name]] for run in runs]
        samples.write(expected, [result], outputs)
