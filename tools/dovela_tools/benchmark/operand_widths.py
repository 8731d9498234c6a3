"""How often networks need the whole width of the rescalers and of the processing units.

`python -m dovela_tools.benchmark.operand_widths FOLDER...` runs each folder's model on its first
sample on the golden chip, and looks at the operands of every product.
"""

import sys
from collections import Counter
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

import dovela
from dovela.host.samples import load_arrays
from dovela.nnu import activation, points
from dovela.nnu.activation import Words, wrap

COLUMNS = {
    "rescales": ("long multiplier", "long sum", "both long"),
    "NNU products": ("wide mode", "both over 9 bits"),
}
"""What is counted, and the shares of it that the table gives."""


def _exceeds(values: Any, bits: int) -> Any:
    numbers = np.asarray(values, np.int64)
    return wrap(numbers, bits) != numbers


def count(folder: Path) -> Counter[str]:
    """The products of one inference. A long operand does not fit one 17-bit part of a rescaler."""
    counts: Counter[str] = Counter()
    rescale, multiply = activation.multiply, points.multiply

    def tally(total: str, products: Words, *chosen: Any) -> Words:
        for name, mask in zip((total, *COLUMNS[total]), (True, *chosen), strict=True):
            counts[name] += int(np.broadcast_to(mask, products.shape).sum())
        return products

    def counted_rescale(sums: Words, multiplier: Any) -> Words:
        # A shorter shift could stand for the multiplier's trailing zeros.
        odd = multiplier // np.maximum(multiplier & -multiplier, 1)
        long, long_sum = _exceeds(odd, 17), _exceeds(sums, 17)
        return tally("rescales", rescale(sums, multiplier), long, long_sum, long & long_sum)

    def counted_multiply(data: Words, weights: Words, wide: bool) -> Words:
        both = _exceeds(data, 9) & _exceeds(weights, 9)
        return tally("NNU products", multiply(data, weights, wide), wide, both)

    model = dovela.load(next(folder.glob("model.*")))
    inputs = load_arrays(next(folder.glob("inputs.np[yz]")))
    with (
        patch.object(activation, "multiply", counted_rescale),
        patch.object(points, "multiply", counted_multiply),
    ):
        model.run({name: samples[:1] for name, samples in inputs.items()})
    return counts


def table(folders: list[Path]) -> str:
    """A Markdown row for each folder."""
    names = [name for total, shares in COLUMNS.items() for name in (total, *shares)]
    rows = [
        ["Network", *(name[0].upper() + name[1:] for name in names)],
        ["---", *["--:"] * len(names)],
    ]
    for folder in folders:
        counts, row = count(folder), [f"`{folder.name}`"]
        for total, shares in COLUMNS.items():
            row.append(f"{counts[total]:,}")
            row += [f"{counts[name] / max(counts[total], 1):.0%}" for name in shares]
        rows.append(row)
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


if __name__ == "__main__":
    print(table([Path(name) for name in sys.argv[1:]]))
