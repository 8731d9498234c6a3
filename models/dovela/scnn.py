"""The golden model of the sparse tile: zero-skipping under Boveda, and the pruned convolution.

Images are [channel, y, x] and weights [channel, y, x, filter]. A block is one channel of either.
"""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from dovela.boveda.hileras import decode_rows, detect_widths, encode_rows
from dovela.boveda.words import Words

GROUP = 4
BANKS = 32
SKIP_BITS = 3
KERNEL = 3

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class SparseBlock:
    """Packed rows and, for each group, its width and the zeros left out after each value."""

    rows: Words
    widths: Words
    skips: Integers


def skip_zeros(block: Integers) -> tuple[Integers, Integers]:
    """Groups of the values kept, and their skips. Zeros fill up the last group.

    A zero is kept if it opens the block, or if the skip before it is full.
    """
    values = block.ravel()
    places = np.arange(len(values))
    since_value = places - np.maximum.accumulate(np.where(values != 0, places, 0))
    kept = np.flatnonzero(since_value % (1 << SKIP_BITS) == 0)
    pairs = np.stack([values[kept], np.diff(kept, append=len(values)) - 1])
    groups, skips = np.pad(pairs, ((0, 0), (0, -len(kept) % GROUP))).reshape(2, -1, GROUP)
    return groups, skips


def _positions(skips: Integers) -> Integers:
    steps = skips + 1
    positions: Integers = steps.cumsum().reshape(steps.shape) - steps
    return positions


def pack_block(block: Integers, signed: bool) -> SparseBlock:
    """Skip the zeros, then pack what is left."""
    groups, skips = skip_zeros(block)
    widths = detect_widths(groups, signed)
    return SparseBlock(encode_rows(groups, widths), widths, skips)


def unpack_block(block: SparseBlock, signed: bool, size: int) -> Integers:
    """The block's `size` values, with the zeros back in place."""
    values = np.zeros(size + GROUP, np.int64)
    values[_positions(block.skips)] = decode_rows(block.rows, block.widths, signed)
    return values[:size]


def convolve(image: Integers, weights: Integers, shift: int) -> Integers:
    """The zero-padded convolution, shifted right and clamped to a byte, as [filter, y, x]."""
    padded = np.pad(image, ((0, 0), (1, 1), (1, 1)))
    windows = sliding_window_view(padded, (KERNEL, KERNEL), axis=(1, 2))
    result: Integers = np.clip(np.einsum("cyxrs,crsk->kyx", windows, weights) >> shift, 0, 255)
    return result


def bank_loads(plane: Integers, kernels: Integers) -> Integers:
    """For one channel: the products that each bank gets from each pair of groups."""
    side, filters = len(plane), kernels.shape[-1]
    activations, activation_skips = skip_zeros(plane)
    weights, weight_skips = skip_zeros(kernels)
    across, down = np.s_[None, :, None, :], np.s_[:, None, :, None]
    y, x = np.divmod(_positions(activation_skips)[down], side)
    tap, kernel = np.divmod(_positions(weight_skips)[across], filters)
    y, x = y + 1 - tap // KERNEL, x + 1 - tap % KERNEL
    inside = (np.minimum(y, x) >= 0) & (np.maximum(y, x) < side)
    live = inside & (activations[down] * weights[across] != 0)
    banks = np.where(live, ((y * side + x) * filters + kernel) % BANKS, -1)
    loads: Integers = (banks.reshape(-1, GROUP * GROUP, 1) == np.arange(BANKS)).sum(axis=1)
    return loads


def multiply_clocks(image: Integers, weights: Integers) -> int:
    """A pair of groups takes as many clocks as its busiest bank has products, and at least one."""
    loads = np.concatenate(list(map(bank_loads, image, weights)))
    return int(loads.max(axis=1, initial=1).sum())
