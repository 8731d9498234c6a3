"""The files that follow from the top module's ports: the AXI wrapper and the constraints."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import jinja2
from pyslang import ast

from dovela.config import BURST_BEATS, OUTSTANDING_BURSTS
from dovela.errors import Refusal
from dovela_verif.formal.elaboration import Elaboration, instances_in, parameters_of

CLOCK, SCAN_MODE = "clk_i", "scan_mode_i"

_AXI_NAMES = {CLOCK: "aclk", "rst_ni": "aresetn"}
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("dovela_tools.export"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)


@dataclass(frozen=True)
class Port:
    name: str
    direction: str
    width: int

    @property
    def axi_name(self) -> str:
        """Its name on the wrapper."""
        bare = re.sub("_[io]$", "", self.name).replace("s_axil_", "s_axi_")
        return _AXI_NAMES.get(self.name, bare)


_IGNORED = (Port("s_axi_awprot", "input", 3), Port("s_axi_arprot", "input", 3))
"""AXI4-Lite has these, so the wrapper does too."""


class Pins:
    """The ports and parameters of one top module."""

    def __init__(self, hdl: Mapping[str, bytes], top: str) -> None:
        elaboration = Elaboration(hdl, top, {})
        instance = next(instances_in(elaboration.root), None)
        if instance is None:
            raise Refusal(f"the RTL has no module {top} that can be elaborated")
        self._top = top
        self._ports = [
            Port(
                port.name,
                "input" if port.direction == ast.ArgumentDirection.In else "output",
                port.type.bitWidth,
            )
            for port in instance.body.portList
        ]
        self._parameters = [
            (name, instance.body.find(name).type.bitWidth, value)
            for name, value in parameters_of(instance).items()
        ]

    def wrapper(self, name: str) -> str:
        """A plain Verilog module around the top, with the port names that AXI tools look for."""
        return _TEMPLATES.get_template("wrapper.v").render(
            name=name,
            top=self._top,
            parameters=self._parameters,
            ports=self._ports,
            ignored=_IGNORED,
            scan_mode=SCAN_MODE,
            burst_beats=BURST_BEATS,
            bursts=OUTSTANDING_BURSTS,
        )

    def constraints(self, module: str, wrapped: bool) -> str:
        """For the top or for its wrapper, in the commands that SDC and XDC have in common."""
        patterns: dict[str, list[str]] = {"input": [], "output": []}
        for port in [*self._ports, *(_IGNORED if wrapped else ())]:
            if port.name != CLOCK and not (wrapped and port.name == SCAN_MODE):
                name = port.axi_name if wrapped else port.name
                patterns[port.direction].append(name + "[*]" * (port.width > 1))
        return _TEMPLATES.get_template("constraints.sdc").render(
            module=module,
            wrapped=wrapped,
            clock=_AXI_NAMES[CLOCK] if wrapped else CLOCK,
            scan_mode=SCAN_MODE,
            patterns=patterns,
        )
