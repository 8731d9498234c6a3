"""The bytes that the load port and the weight stream carry."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from dovela.errors import Refusal
from dovela.nnu.activation import BIAS_PLANES, MULTIPLIER_PLANES, SHIFT_PLANE, to_bytes
from dovela.nnu.isa import (
    INSTRUCTION_BYTES,
    PARAMETER_PLANES,
    Geometry,
    NnuInstruction,
    Program,
    WordSize,
)


def encode_program(program: Program) -> bytes:
    return b"".join(each.to_int().to_bytes(INSTRUCTION_BYTES, "little") for each in program)


@lru_cache(maxsize=256)
def decode_program(image: bytes) -> Program:
    if len(image) % INSTRUCTION_BYTES:
        raise Refusal(
            f"an NNU program is a multiple of {INSTRUCTION_BYTES} bytes, not {len(image)}"
        )
    program = []
    for at in range(0, len(image), INSTRUCTION_BYTES):
        word = int.from_bytes(image[at : at + INSTRUCTION_BYTES], "little")
        try:
            program.append(NnuInstruction.from_int(word))
        except ValueError as error:
            raise Refusal(f"NNU instruction {len(program)}: {error}") from error
    return tuple(program)


def _in_chunks(values: NDArray[Any], chunk_lanes: int, size: int) -> NDArray[Any]:
    """Cut the first axis into chunks, and fill each out with zeros to `size` lanes."""
    lane = np.arange(len(values))
    chunks = np.zeros((-(-len(values) // chunk_lanes), size, *values.shape[1:]), values.dtype)
    chunks[lane // chunk_lanes, lane % chunk_lanes] = values
    return chunks


def parameter_image(
    lanes: int, bias: ArrayLike, multiplier: ArrayLike, shift: ArrayLike, chunk_lanes: int = 0
) -> bytes:
    """Parameter entries for a row of channels; each chunk, if there are any, starts an entry."""
    biases, multipliers, shifts = (
        np.array(each, "<i8")[:, None].view(np.uint8)
        for each in np.broadcast_arrays(np.atleast_1d(bias), multiplier, shift)
    )
    records = np.zeros((len(biases), PARAMETER_PLANES), np.uint8)
    records[:, BIAS_PLANES] = biases[:, :6]
    records[:, MULTIPLIER_PLANES] = multipliers[:, :4]
    records[:, SHIFT_PLANE] = shifts[:, 0]
    chunk_lanes = chunk_lanes or lanes
    used = (len(records) - 1) // chunk_lanes * -(-chunk_lanes // lanes)
    used += (len(records) - 1) % chunk_lanes // lanes + 1
    entries = _in_chunks(records, chunk_lanes, chunk_lanes + -chunk_lanes % lanes)
    return entries.reshape(-1, lanes, PARAMETER_PLANES)[:used].swapaxes(1, 2).tobytes()


def weight_stream(
    geometry: Geometry, weights: NDArray[Any], wide: bool = False, chunk_lanes: int = 0
) -> bytes:
    """The stream that gives lane j weights[j, 0], weights[j, 1] and so on, chunk after chunk."""
    width = geometry.width(wide)
    chunk_lanes = chunk_lanes or width
    size = WordSize.HALF if wide else WordSize.BYTE
    parts = []
    for index, chunk in enumerate(_in_chunks(weights, chunk_lanes, width)):
        beats = geometry.row_beats(min(chunk_lanes, len(weights) - index * chunk_lanes), wide)
        parts.append(to_bytes(chunk.T, size)[:, : beats * geometry.units].tobytes())
    return b"".join(parts)


def rotated(matrix: NDArray[Any], width: int) -> NDArray[Any]:
    """A matrix's columns in the order that a ring of `width` lanes brings them to each row.

    Within each block of `width` columns, row j meets column (j - k) mod width at step k.
    """
    matrix = np.pad(matrix, ((0, 0), (0, -matrix.shape[1] % width)))
    row, step = np.ogrid[: matrix.shape[0], : matrix.shape[1]]
    return np.take_along_axis(matrix, step - step % width + (row - step) % width, axis=1)
