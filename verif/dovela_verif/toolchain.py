"""The pinned simulators and synthesiser, installed from conda-forge on first use, without root.

DOVELA_TOOLS=system uses the programs on PATH instead.
"""

import asyncio
import functools
import hashlib
import multiprocessing
import os
import shutil
import sys
import sysconfig
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import find_libpython
from filelock import FileLock

from dovela.errors import Refusal
from dovela_verif.paths import cache_folder

PINS = (
    "verilator ==5.052",
    "iverilog ==13_0",
    "yosys ==0.69",
    "gxx_impl_linux-64 ==16.2.0" if os.uname().machine == "x86_64" else "cxx-compiler",
    "ccache ==4.14",
    "make ==4.4.1",
    "lz4-c ==1.10.0",
    "zlib ==1.3.2",
)


@functools.cache
def prefix() -> Path | None:
    """The folder that holds the pinned tools, or None when the user's own are wanted."""
    return None if os.environ.get("DOVELA_TOOLS") == "system" else install(PINS)


def tool(name: str) -> Path:
    """The full path of a program such as `verilator`, `iverilog` or `yosys`."""
    found = shutil.which(name, path=environment()["PATH"])
    if found is None:
        raise Refusal(
            f"{name} is not on PATH: install it, or unset DOVELA_TOOLS to have it fetched"
        )
    return Path(found)


def environment() -> dict[str, str]:
    """The environment in which to run a tool, free of any enclosing make's flags."""
    variables = {k: v for k, v in os.environ.items() if k not in ("MAKEFLAGS", "MAKELEVEL")}
    if tools := prefix():
        variables.pop("VERILATOR_ROOT", None)
        variables["PATH"] = f"{tools / 'bin'}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
    return variables


@functools.cache
def embedded_python() -> tuple[Path, dict[str, str]]:
    """The shared libpython that cocotb loads into a simulator, and the variables it needs.

    Debian's python3, among others, comes without one. conda-forge's of that version stands in.
    """
    if own := find_libpython.find_libpython():
        return Path(own), {}
    version = sysconfig.get_python_version()
    home = install((f"python {version}.* *_cp*",))
    return next(home.glob(f"lib/libpython{version}.*")), {"PYTHONHOME": str(home)}


def install(packages: tuple[str, ...]) -> Path:
    """A prefix in the cache that holds these conda-forge packages."""
    name = hashlib.sha256(repr(packages).encode()).hexdigest()[:12]
    folder = cache_folder() / f"tools-{name}"
    done = folder / "installed"
    with FileLock(folder.with_suffix(".lock")):
        if not done.exists():
            print(f"Installing {', '.join(packages)} into {folder}", file=sys.stderr, flush=True)
            # rattler's threads can abort an interpreter that is shutting down. A forked child
            # ends without shutting down.
            with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
                child.submit(_fetch, packages, folder).result()
            done.touch()
    return folder


def _fetch(packages: tuple[str, ...], folder: Path) -> None:
    asyncio.run(_download(packages, folder))


async def _download(packages: tuple[str, ...], folder: Path) -> None:
    import rattler

    channel = os.environ.get("DOVELA_CHANNEL", "conda-forge")
    try:
        records = await rattler.solve(
            [channel], packages, virtual_packages=rattler.VirtualPackage.detect()
        )
        await rattler.install(records, folder, show_progress=False)
    except Exception as error:  # rattler's errors share no base class
        cause = " ".join(str(error).split())[:160]
        raise Refusal(
            f"cannot fetch the simulators from {channel} ({cause}): check the network, name a "
            "mirror in DOVELA_CHANNEL, or set DOVELA_TOOLS=system to use your own"
        ) from error
