"""Running ABC, the mapper and timer that comes with Yosys, on a set of gates."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from dovela_tools.synth.cells.library import Gate, Pin
from dovela_verif import toolchain
from dovela_verif.formal.yosys import ToolFailure, run_tool

_FINISHED = "finished"


def run_abc(folder: Path, name: str, commands: Sequence[str]) -> Path:
    """Run the commands as `name.abc`, and return their log."""
    (folder / f"{name}.abc").write_text("\n".join([*commands, f"echo {_FINISHED}", ""]))
    log = folder / f"{name}.log"
    run_tool([str(toolchain.tool("yosys-abc")), "-s", "-f", f"{name}.abc"], log)
    with log.open("rb") as file:  # ABC's status is 0 even if a command fails.
        file.seek(max(0, log.stat().st_size - 100))
        if _FINISHED.encode() not in file.read():
            raise ToolFailure(f"ABC stopped early (see {log})")
    return log


def liberty_text(gates: Sequence[Gate]) -> str:
    """The gates as one library, in the plain form that ABC reads without surprises."""
    shapes = {t.times.shape for gate in gates for pin in gate.inputs for t in pin.tables.values()}
    templates = "".join(
        f"lu_table_template (delay_{rows}x{columns}) {{\n"
        "variable_1 : input_net_transition;\nvariable_2 : total_output_net_capacitance;\n"
        f"index_1 ({_quoted(range(rows))});\nindex_2 ({_quoted(range(columns))});\n}}\n"
        for rows, columns in sorted(shapes)
    )
    units = 'time_unit : "1ps";\ncapacitive_load_unit (1, ff);\n'
    return f"library (cells) {{\n{units}{templates}{''.join(map(_cell, gates))}}}\n"


def _cell(gate: Gate) -> str:
    inputs = "".join(
        f"pin ({pin.name}) {{ direction : input; capacitance : {pin.capacitance:g}; }}\n"
        for pin in gate.inputs
    )
    return (
        f"cell ({gate.name}) {{\narea : {gate.area:g};\n{inputs}"
        f'pin ({gate.output}) {{\ndirection : output;\nfunction : "{gate.function}";\n'
        f"{''.join(map(_arc, gate.inputs))}}}\n}}\n"
    )


def _arc(pin: Pin) -> str:
    tables = "".join(
        f"{kind} (delay_{len(table.rows)}x{len(table.columns)}) {{\n"
        f"index_1 ({_quoted(table.rows)});\nindex_2 ({_quoted(table.columns)});\n"
        f"values ({', '.join(map(_quoted, table.times))});\n}}\n"
        for kind, table in pin.tables.items()
    )
    return f'timing () {{\nrelated_pin : "{pin.name}";\ntiming_sense : {pin.sense};\n{tables}}}\n'


def _quoted(numbers: Iterable[float]) -> str:
    return '"' + ", ".join(f"{number:g}" for number in numbers) + '"'
