"""Record the cycle counts that the regression holds the benchmark networks to."""

import argparse
import json
from pathlib import Path

from dovela_verif.regression.options import DEFAULT_ZOO


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--zoo", type=Path, default=DEFAULT_ZOO, help=f"default: {DEFAULT_ZOO}")


def main(arguments: argparse.Namespace) -> int:
    from dovela import model
    from dovela.files import replacing
    from dovela_verif.benches.chip import networks
    from dovela_verif.simulation import simulate

    counts = networks.recorded_cycles()
    for name, before in counts.items():
        network = networks.Network.named(name, arguments.zoo)
        if not network.is_whole:
            print(f"{name}: kept at {before:,}, since {arguments.zoo} lacks it")
            continue
        image = model.load(network.model).image
        simulation = simulate(image, network.inputs(image.graph), progress=True)
        counts[name] = networks.counted_cycles(image, simulation.measurements)
        print(f"{name}: {counts[name]:,} cycles, from {before:,}")
    with replacing(networks.RECORD) as draft:
        draft.write_text(json.dumps(counts, indent=2) + "\n")
    return 0
