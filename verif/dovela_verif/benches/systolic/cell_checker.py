"""Checks every pause counter and every cell's weight registers, in every clock."""

from typing import Any

import numpy as np

from dovela.systolic import Words, pause_counter, weight_controls, weight_paths
from dovela_verif.benches.systolic.coverage import SystolicCoverage
from dovela_verif.benches.systolic.timing import Timing
from dovela_verif.uvm.scoreboard import Scoreboard
from dovela_verif.uvm.signals import Signal

UNKNOWN = 0x7FFF
"""Stands for a register that no tile has reached since the reset."""

START_TO_SHIFT = 2
SWITCH_TO_WEIGHT = 3


class CellChecker:
    """Arrays here are indexed [column, row], and so are the places in its failure messages."""

    def __init__(
        self, dut: Any, shape: tuple[int, int], scoreboard: Scoreboard, coverage: SystolicCoverage
    ) -> None:
        self.rows, self.columns = shape
        self.scoreboard, self.coverage = scoreboard, coverage
        names = ("pause_counters", "weight_paths", "weight_controls", "weights")
        self.probes = {name: Signal(getattr(dut, f"{name}_o")) for name in names}
        self.skew = np.add.outer(np.arange(self.columns), np.arange(self.rows))

    def check(self, timing: Timing, cycle: int) -> None:
        """Compare the probes with where the golden model has each weight in this cycle."""
        expected = self._expected(timing, cycle)
        for name, wanted in expected.items():
            probe = self.probes[name]
            value, unknown = probe.sample()
            lanes = np.frombuffer((value | unknown).to_bytes(probe.width // 8, "little"), "<i2")
            actual = np.where(wanted == UNKNOWN, UNKNOWN, lanes.reshape(wanted.shape))
            self.scoreboard.compare(wanted, actual, name)
        counters = expected["pause_counters"].tolist()
        for left, own in zip(counters, counters[1:], strict=False):
            self.coverage.pause.sample(counter=own, left_neighbour=left)

    def _expected(self, timing: Timing, cycle: int) -> dict[str, Words]:
        counters = np.zeros(self.columns, np.int64)
        paths, controls, weights = np.full((3, self.columns, self.rows), UNKNOWN)
        # Older tiles have left every register: a switch comes at most once in `rows` clocks.
        oldest = max(0, timing.switches - 3 - (self.columns + 3) // self.rows)
        for number, tile in enumerate(timing.tiles[oldest : timing.switches + 1], oldest):
            assert tile.start is not None
            for column in range(min(self.columns, cycle - tile.start - START_TO_SHIFT + 1)):
                shifts = cycle - tile.start - START_TO_SHIFT - column
                counters[column] = pause_counter(self.rows, shifts)
                paths[column] = weight_paths(paths[column], tile.weights[:, column], shifts)
                known = self.rows if number else shifts
                controls[column, :known] = weight_controls(self.rows, shifts)[:known]
            if tile.switch is not None:
                loaded = self.skew <= cycle - tile.switch - SWITCH_TO_WEIGHT
                weights[loaded] = tile.weights.T[loaded]
        return dict(zip(self.probes, (counters, paths, controls, weights), strict=True))
