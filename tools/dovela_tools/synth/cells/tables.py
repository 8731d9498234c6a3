"""A library's tables of delay, in picoseconds and femtofarads whatever units its file has."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dovela_tools.synth.cells.liberty import Group

Floats = NDArray[np.float64]

_PREFIXES = {"f": 1e-15, "p": 1e-12, "n": 1e-9, "u": 1e-6}
_ROWS = ("input_net_transition", "constrained_pin_transition")
_LOAD = "total_output_net_capacitance"


@dataclass(frozen=True)
class Lookup:
    """Times by the input's slew, and by the load or, for a set-up time, the clock's slew."""

    rows: Floats
    columns: Floats
    times: Floats

    @staticmethod
    def constant(time: float) -> "Lookup":
        return Lookup(np.array([0.0, 1.0]), np.array([0.0, 1.0]), np.full((2, 2), time))

    def at(self, row: float, column: float) -> float:
        by_row = [np.interp(column, self.columns, times) for times in self.times]
        return float(np.interp(row, self.rows, by_row))

    def at_row(self, row: float) -> "Lookup":
        """The same for every row."""
        times = [self.at(row, column) for column in self.columns]
        return Lookup(self.rows, self.columns, np.tile(times, (len(self.rows), 1)))

    def at_column(self, column: float) -> "Lookup":
        """The same for every column."""
        times = [[self.at(row, column)] for row in self.rows]
        return Lookup(self.rows, self.columns, np.tile(times, (1, len(self.columns))))


def worst(tables: Sequence[Lookup]) -> Lookup:
    """The longest time at each point of the first table."""
    rows, columns = tables[0].rows, tables[0].columns
    times = [
        table.times
        if np.array_equal(table.rows, rows) and np.array_equal(table.columns, columns)
        else np.array([[table.at(row, column) for column in columns] for row in rows])
        for table in tables
    ]
    return Lookup(rows, columns, np.max(times, axis=0))


class Units:
    """What one file's numbers mean. Raises ValueError where it does not say."""

    def __init__(self, library: Group) -> None:
        self.picoseconds = _unit("time_unit", library.get("time_unit", "1ns"), "s") * 1e12
        capacitance = library.get("capacitive_load_unit")
        self.femtofarads = _unit("capacitive_load_unit", capacitance, "f") * 1e15
        self._templates = {group.name: group for group in library.each("lu_table_template")}

    def lookup(self, table: Group) -> Lookup:
        """A table of two, one or no variables, in either order."""
        template = self._templates.get(table.name, Group("", ""))
        axes: dict[bool, Floats] = {}
        for number in "12":
            if variable := template.get(f"variable_{number}"):
                index = _numbers(table.get(f"index_{number}", template.get(f"index_{number}")))
                unit = self.femtofarads if variable == _LOAD else self.picoseconds
                axes[variable in _ROWS] = index * unit
        for is_row in (True, False):
            axes.setdefault(is_row, np.zeros(1))
        times = _numbers(table.get("values")).reshape([len(axis) for axis in axes.values()])
        times = times if next(iter(axes)) else times.T
        rows, columns = (
            np.append(a, a + 1) if len(a) == 1 else a for a in (axes[True], axes[False])
        )
        shape = (len(rows), len(columns))
        return Lookup(rows, columns, np.broadcast_to(times * self.picoseconds, shape))


def _unit(key: str, text: str, base: str) -> float:
    found = re.fullmatch(rf"([\d.]+)[\s,]*([fpnu]){base}", text.lower())
    if not found:
        raise ValueError(f"its {key} is {text or 'missing'}")
    return float(found[1]) * _PREFIXES[found[2]]


def _numbers(text: str) -> Floats:
    return np.array(text.replace(",", " ").split(), float)
