"""Made-up modules, and a made-up cell library whose delays are easy to add up."""

import pytest

PORTS = "input logic clk_i, input logic [9:0] a_i, b_i, output logic [19:0] y_o"

# Area, function, and picoseconds with no load. Each femtofarad adds 2 ps, and each pin has 1 fF.
GATES = {
    "INV": (1, "!A", 10),
    "BUF": (2, "A", 20),
    "NAND": (3, "!(A B)", 30),
    "XOR": (5, "A^B", 40),
}
CLOCK_TO_OUTPUT, SET_UP, FLIP_FLOP_AREA = 100, 7, 11


@pytest.fixture
def toy(tmp_path):
    """Write a module of this body, and return the options that make it the top."""

    def write(body, name="toy", extra=""):
        (tmp_path / "rtl" / "toy").mkdir(parents=True, exist_ok=True)
        text = f"module {name} ({PORTS});\n{body}\nendmodule\n{extra}"
        (tmp_path / "rtl" / "toy" / f"{name}.sv").write_text(text)
        return [f"--top={name}", f"--rtl={tmp_path / 'rtl'}", f"--build={tmp_path}"]

    return write


@pytest.fixture
def liberty(tmp_path, monkeypatch):
    """The text of a library with these cells, in picoseconds and femtofarads, or a thousand."""
    monkeypatch.setattr("dovela_tools.synth.cells.mapping.cache_folder", lambda: tmp_path / "cache")

    def text(cells=(*GATES, "DFF"), unit=1, load_first=False, inverting=False):
        def table(kind, time, per_load=2):
            low, high = time / unit, (time + 1000 * per_load) / unit
            rows = ((low, low), (high, high)) if load_first else ((low, high), (low, high))
            values = ", \\\n".join(f'"{a}, {b}"' for a, b in rows)
            return f"{kind} (delay) {{ values ( \\\n{values}); }}\n"

        def pin(name, more=""):
            return f"pin ({name}) {{ direction : input; capacitance : {1 / unit}; {more} }}\n"

        def output(function, related, time):
            tables = table("cell_rise", time) + table("cell_fall", time)
            tables += table("rise_transition", 5, 0) + table("fall_transition", 5, 0)
            arc = f'timing () {{ related_pin : "{related}";\n{tables} }}'
            return f'pin (Y) {{ direction : output; function : "{function}";\n{arc} }}\n'

        def cell(name):
            if name == "DFF":
                edges = "".join(
                    f'{edge}_constraint (scalar) {{ values ("{SET_UP / unit}"); }}\n'
                    for edge in ("rise", "fall")
                )
                body = f"area : {FLIP_FLOP_AREA};\n"
                body += 'ff (S, SN) { clocked_on : "C"; next_state : "D"; }'
                body += pin("C") + pin("D", f"timing () {{ timing_type : setup_rising; {edges} }}")
                body += output("SN" if inverting else "S", "C", CLOCK_TO_OUTPUT)
            else:
                area, function, time = GATES[name]
                inputs = [letter for letter in "AB" if letter in function]
                body = f"area : {area};\n{''.join(map(pin, inputs))}"
                body += output(function, " ".join(inputs), time)
            return f'cell ("{name}") {{\n{body}}}\n'

        axes = ["input_net_transition", "total_output_net_capacitance"][:: -1 if load_first else 1]
        template = "".join(
            f'variable_{n} : {axis}; index_{n} ("0, {1000 / unit}");\n'
            for n, axis in enumerate(axes, 1)
        )
        time, load = ("ps", "ff") if unit == 1 else ("ns", "pf")
        return (
            f'/* made up */\nlibrary (toy) {{\ntime_unit : "1{time}";\n'
            f"capacitive_load_unit (1, {load});\nlu_table_template (delay) {{\n{template}}}\n"
            f"{''.join(map(cell, cells))}}}\n"
        )

    return text
