"""How a bench describes what it builds and when its sequences run."""

import enum
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pyuvm import uvm_env

from dovela.config import Config

SIMULATORS = ("verilator", "icarus")

Paths = str | Path | Sequence[str | Path]


class Tier(enum.IntEnum):
    """The smallest regression that includes something. Each includes the ones before it."""

    SMOKE = 0
    REGRESS = 1
    NIGHTLY = 2
    MANUAL = 3
    """Left out of every regression; runs through `run_sequence`."""


class CodeCoverage(enum.Enum):
    """What Verilator counts. LINE is every kind but toggles, which cost most."""

    NONE = "none"
    LINE = "line"
    TOGGLE = "toggle"


@dataclass(frozen=True)
class Target:
    """One top module with one set of parameters, and the environment that drives it."""

    name: str
    top: str
    env: type[uvm_env]
    """A subclass of `dovela_verif.uvm.Env`."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    """Integers, real numbers and strings."""
    config: str | Config | None = None
    """The chip configuration behind `dovela_pkg`. None, for a block on its own, takes `small`."""
    simulators: Sequence[str] = SIMULATORS
    coverage: CodeCoverage = CodeCoverage.LINE
    tier: Tier = Tier.REGRESS
    defines: Mapping[str, int | str] = field(default_factory=dict)
    public: Sequence[str] = ()
    """`module.signal` patterns below the top that Python may touch under Verilator."""
    hdl_clock: bool = False
    """The top module makes its clock itself, as `always #5`."""
    optimise: int | str = 1
    """The C++ compiler's -O level."""
    verilator_arguments: Sequence[str] = ()
    only_measures: bool = False
    """A measured run has no noisy simulation, because another target has the same design."""
    draw: Callable[[int], Config] | None = None
    """Gives each seed a configuration of its own, in place of `config`."""
    stands_for: str = ""
    """Another target. When TARGET names this one, it runs that one's sequences with its seeds."""
    clock: str = "clk_i"
    reset: str | None = "rst_ni"
    """None for a design that has no reset."""
    reset_level: int = 0
    """The value that resets the design: 0 for active low, 1 for active high."""
    own_rtl: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """The files of the bench's `Rtl`. They are read once, when the bench is loaded."""

    @property
    def has_threads(self) -> bool:
        """Whether Verilator is asked for a model that runs on several threads."""
        return any("-threads" in argument for argument in self.verilator_arguments)

    @property
    def plain(self) -> "Target":
        """The same design in its fastest build: nothing is counted, and only the top is public."""
        return replace(self, coverage=CodeCoverage.NONE, public=())


@dataclass(frozen=True)
class Rtl:
    """A design of the user's own. A relative path starts from the bench's folder."""

    files: Paths
    """Verilog files and `.f` file lists, in the order in which to compile them."""
    include_folders: Paths = ()
    defines: Mapping[str, int | str] = field(default_factory=dict)
    relative_to: str | Path | None = None
    """Where the paths inside a file list start from, if not from the list's own folder."""


@dataclass(frozen=True)
class Bench:
    """What `bench.py` in a bench's folder assigns to `BENCH`."""

    targets: Sequence[Target]
    nightly_seeds: int = 100
    rtl: Rtl | None = None
    """What the bench verifies. None is Dovela's RTL."""
    rtl_folder: Path | None = None
    """The folder that holds all of `rtl`. It is found when the bench is loaded."""


@dataclass(frozen=True)
class Case:
    """One run of a parametrised sequence. A field left at None takes the sequence's value."""

    name: str = ""
    skip: str = ""
    """Why this case cannot run here, if it cannot."""
    tier: Tier | None = None
    targets: Sequence[str] | None = None
    simulators: Sequence[str] | None = None
    cost: float | None = None
