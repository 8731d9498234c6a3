"""The files that someone needs to put the chip into a system of their own."""

import csv
import dataclasses
import io
import re
from collections.abc import Collection
from importlib import metadata, resources
from pathlib import Path

import msgspec

from dovela.config import Config
from dovela.errors import Refusal
from dovela.files import Receipt, is_among, write_folder
from dovela.generate.register_block import reference_text
from dovela.host.c_files import driver_files
from dovela_tools.export.errors import first_error
from dovela_tools.export.pins import Pins
from dovela_tools.export.prefix import check_prefix, with_prefix
from dovela_tools.memories import KINDS, find_memories
from dovela_verif.sim import sources

CHIP = "dovela"
CONFIG_FILE = "config.toml"
MEMORY_LIST = "memories.csv"
MEMORY_COLUMNS = ("instance", "module", "ports", "copies", "depth", "width", "lanes", "bits")

_LABEL = "rtl.export"
_FOR_AN_FPGA = "DOVELA_INFER_MULTIPLIERS"


class Export:
    """One configuration's RTL, with a prefix on its names."""

    def __init__(self, config: Config, rtl: Path, prefix: str = "") -> None:
        check_prefix(prefix)
        gathered = sources.gather(CHIP, config, rtl=rtl)
        plain = {f"rtl/{Path(name).name}": text for name, text in gathered.items()}
        self._config, self._prefix, self._hdl = config, prefix, with_prefix(plain, prefix)
        self.top = prefix + CHIP
        self.file_list = f"{self.top}.f"
        self.error = first_error(plain, CHIP)
        """It is no reason to refuse, since the user's tools may have files that are not here."""
        try:
            self.memories = find_memories(plain, CHIP)
        except Refusal as refusal:
            cause = self.error and f". Its first error is {self.error}"
            raise Refusal(f"{refusal}{cause}") from refusal
        self._wrapper = f"{self.top}_axi"
        self._wrapper_file = f"rtl/{self._wrapper}.v"
        self._sdc, self._xdc = f"constraints/{self.top}.sdc", f"constraints/{self._wrapper}.xdc"

    def memory_rows(self) -> list[tuple[str | int, ...]]:
        """Under MEMORY_COLUMNS."""
        return [
            (m.path, self._prefix + m.module, KINDS[m.module])
            + (m.copies, m.depth, m.width, m.lanes, m.bits)
            for m in self.memories
        ]

    def write(self, folder: Path, inputs: Collection[Path] = ()) -> list[str]:
        """Return the names of the files that the user has edited, and that stay as they are."""
        editable = [*_memory_files(self._prefix), self._sdc, self._xdc]
        if is_among(folder / CONFIG_FILE, inputs):
            editable.append(CONFIG_FILE)
        # The first release left no receipt. These are its files, for the named configurations.
        first = resources.files(__package__).joinpath("first_export.sha256").read_text()
        self._keep_memories_in_use(Receipt(folder, _LABEL, first))
        return write_folder(folder, _LABEL, self._files(), inputs, editable, first)

    def _keep_memories_in_use(self, receipt: Receipt) -> None:
        """Under a new prefix, the stock memories would take the place of the user's unnoticed."""
        for name in receipt.unchanged:
            if not (top := re.fullmatch(rf"rtl/(\w*){CHIP}\.sv", name)):
                continue
            for old, new in zip(_memory_files(top[1]), _memory_files(self._prefix), strict=True):
                if receipt.protects(old) and not receipt.protects(new):
                    raise Refusal(
                        f"the new prefix would leave your own {receipt.folder / old} unused: "
                        f"rename it to {Path(new).name} and its module to {Path(new).stem}, "
                        "or write somewhere else"
                    )

    def _files(self) -> dict[str, bytes]:
        """By their paths in the folder."""
        # Icarus takes no -I in a file list, and every tool takes +incdir+.
        words = (re.sub("^-I", "+incdir+", word) for word in sources.arguments(self._hdl))
        sizes = dataclasses.asdict(self._config)
        del sizes["name"]
        pins, memories = Pins(self._hdl, self.top), io.StringIO()
        csv.writer(memories, lineterminator="\n").writerows([MEMORY_COLUMNS, *self.memory_rows()])
        texts = {
            self.file_list: "".join(f"{word}\n" for word in words),
            CONFIG_FILE: "".join(f"{key} = {value}\n" for key, value in sizes.items()),
            MEMORY_LIST: memories.getvalue(),
            "registers.md": f"# Registers\n\n{reference_text()}",
            self._wrapper_file: pins.wrapper(self._wrapper),
            self._sdc: pins.constraints(self.top, wrapped=False),
            self._xdc: pins.constraints(self._wrapper, wrapped=True),
        }
        files = self._hdl | {f"driver/{name}": text for name, text in driver_files().items()}
        files |= {name: text.encode() for name, text in texts.items()}
        return files | {f"{self.top}.core": self._core()}

    def _core(self) -> bytes:
        hdl = [{n: {"is_include_file": True}} if n.endswith(".svh") else n for n in self._hdl]
        core = {
            "name": f"::{self.top}:{metadata.version('dovela')}",
            "description": "The Dovela neural-network accelerator",
            "filesets": {
                "rtl": {"file_type": "systemVerilogSource", "files": hdl},
                "wrapper": {"file_type": "verilogSource", "files": [self._wrapper_file]},
            },
            "parameters": {
                _FOR_AN_FPGA: {
                    "datatype": "bool",
                    "paramtype": "vlogdefine",
                    "description": "Multiply with *, which an FPGA's tools map to DSP blocks",
                },
            },
            "targets": {
                "default": {
                    "filesets": ["rtl"],
                    "toplevel": self.top,
                    "parameters": [_FOR_AN_FPGA],
                },
                "axi": {
                    "filesets": ["rtl", "wrapper"],
                    "toplevel": self._wrapper,
                    "parameters": [f"{_FOR_AN_FPGA}=true"],
                },
                "lint": {
                    "filesets": ["rtl"],
                    "toplevel": self.top,
                    "flow": "lint",
                    "flow_options": {"tool": "verilator", "verilator_options": ["-Wall"]},
                },
            },
        }
        return b"CAPI=2:\n" + msgspec.yaml.encode(core)


def _memory_files(prefix: str) -> list[str]:
    return [f"rtl/{prefix}{module}.sv" for module in KINDS]
