"""What to synthesise, the options that say so, and the folder that keeps the results."""

import argparse
import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from dovela.config import Config
from dovela.errors import Refusal
from dovela_tools.synth.netlist import Instance, load, synthesise
from dovela_verif import toolchain
from dovela_verif.regression import options, receipts
from dovela_verif.sim import sources

CHIP = "dovela"

_STAMP = "made_from.txt"


@dataclass(frozen=True)
class Design:
    """A top module and its sources. What was made from the same before is used again."""

    top: str
    config: Config
    hdl: sources.Sources
    parameters: Mapping[str, int]
    build: Path

    @contextmanager
    def synthesised(self) -> Iterator[Instance]:
        """The design in generic gates. The block may add files to `path("synth")`."""
        with self.folder("synth") as folder:
            if (folder / _STAMP).exists():
                yield load(self.top, folder)
            else:
                yield synthesise(self.hdl, self.top, self.parameters, folder)

    def path(self, tool: str) -> Path:
        return _place(self.build, tool, self.top, self.config.name)

    @contextmanager
    def folder(self, tool: str, *inputs: object) -> Iterator[Path]:
        """A work folder, which is left as it is if it was made from this design and `inputs`."""
        yosys, script = toolchain.tool("yosys"), Path(__file__).with_name("netlist.py")
        programs = (yosys, yosys.stat().st_mtime, script.read_bytes())
        made_from = (sources.digest(self.hdl), self.parameters, programs, inputs)
        key = hashlib.sha256(repr(made_from).encode()).hexdigest()
        with work_folder(self.build, tool, self.top, self.config.name, key) as folder:
            yield folder


def add_design(parser: argparse.ArgumentParser, config: str) -> None:
    """Add --config, --top, -G, --rtl and --build."""
    add = parser.add_argument
    add("--config", default=config, help=f"a name or a .toml file (default: {config})")
    add("--top", default=CHIP, help="one module, in place of the whole chip")
    add("-G", type=_parameter, action="append", default=[], metavar="NAME=VALUE", dest="parameters")
    options.add_rtl(parser)
    add("--build", type=Path, default=Path("build"), help="default: build")


def chosen_parameters(arguments: argparse.Namespace, hdl: Mapping[str, bytes]) -> dict[str, int]:
    """Those of -G, which the top must have: Yosys passes over any other name without a word."""
    from dovela_verif.formal.elaboration import free_parameters

    top = arguments.top
    instances = free_parameters(hdl, top, {}) if arguments.parameters else []
    known = dict(instances).get(top, {})
    for name, _ in arguments.parameters:
        if name not in known:
            raise Refusal(f"{top} has no parameter {name}; it has {', '.join(known) or 'none'}")
    return dict(arguments.parameters)


@contextmanager
def work_folder(build: Path, tool: str, top: str, config: str, key: str = "") -> Iterator[Path]:
    """A folder for one design's scripts and logs, held against another run of the same.

    It is emptied, unless it is just as a run with the same `key` left it.
    """
    folder = _place(build, tool, top, config)
    folder.mkdir(parents=True, exist_ok=True)
    stamp, kept = folder / _STAMP, (receipts.LOCK, receipts.RECEIPT, receipts.SET_ASIDE)

    def results() -> list[Path]:
        return sorted(path for path in folder.iterdir() if path.name not in kept)

    def state() -> bytes:
        return repr([key, *(path.name for path in results() if path != stamp)]).encode()

    with FileLock(folder / receipts.LOCK):
        if not (
            stamp.is_file() and stamp.read_bytes() == state() and receipts.is_untouched(folder)
        ):
            receipts.make_room(folder, results())
        with receipts.recording(folder, "."):
            yield folder
            if key:
                stamp.write_bytes(state())


def _place(build: Path, tool: str, top: str, config: str) -> Path:
    return build.resolve() / tool / f"{top}-{config}"


def _parameter(text: str) -> tuple[str, int]:
    found = re.fullmatch(r"(\w+)=(\d+)", text)
    if not found:
        raise argparse.ArgumentTypeError(f"'{text}' is not of the form NAME=VALUE, such as Rows=4")
    return found[1], int(found[2])
