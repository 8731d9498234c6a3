"""Builds, cached under a digest of everything that goes into them, so none can be stale."""

import hashlib
import importlib.metadata
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import cocotb_tools.config
from filelock import FileLock

from dovela_verif import toolchain
from dovela_verif.bench import Target
from dovela_verif.paths import RTL, cache_folder
from dovela_verif.sim import simulators, sources
from dovela_verif.sim.simulators import COCOTB_LIBRARIES, PROGRAM, Recipe

UNUSED_SECONDS = 7 * 24 * 3600
"""A build that nothing has used for this long is deleted."""

FATAL_WARNING = re.compile(r"parameter \S+ not found|implicit definition of wire")
"""Icarus only warns, then takes the parameter's default, or a floating wire for a constant."""

_ERROR = re.compile(rf"^.*(?:%Error|\berror\b|\bsorry:|{FATAL_WARNING.pattern}).*$", re.MULTILINE)


class BuildError(Exception):
    """A simulator rejected the sources. The message is its first error."""

    def __init__(self, log: str) -> None:
        super().__init__(log)
        self.log = log

    def __str__(self) -> str:
        first = _ERROR.search(self.log)
        return f"the build failed: {first[0] if first else self.log.strip()[-300:]}"


def build(
    target: Target,
    simulator: str,
    hdl_folders: Iterable[Path] = (),
    *,
    rtl: Path = RTL,
    waves: bool = False,
) -> Path:
    """The simulation program for a target, built unless the cache has it."""
    hdl = sources.gather(target.top, target.config, hdl_folders, rtl)
    recipe = simulators.BY_NAME[simulator].recipe(target, hdl, waves)
    return build_recipe(recipe, f"{target.top}-{simulator}")


def build_recipe(recipe: Recipe, name: str) -> Path:
    compiler = Path(recipe.commands[0][0]).stat().st_mtime_ns
    inputs = (recipe, compiler, importlib.metadata.version("cocotb"))
    digest = hashlib.sha256(repr(inputs).encode()).hexdigest()[:20]
    builds = cache_folder() / "builds"
    builds.mkdir(exist_ok=True)
    program = builds / f"{name}-{digest}"
    with FileLock(program.with_suffix(".lock")):
        if not program.exists():
            _make(recipe, program)
            _forget_unused(builds)
        program.touch()
    return program


def _make(recipe: Recipe, program: Path) -> None:
    variables = {"CCACHE_DIR": str(cache_folder() / "ccache")} | toolchain.environment()
    with tempfile.TemporaryDirectory(dir=cache_folder(), prefix="building-") as scratch:
        folder = Path(scratch)
        sources.write(recipe.files, folder)
        (folder / COCOTB_LIBRARIES).symlink_to(cocotb_tools.config.libs_dir)
        for command in recipe.commands:
            done = subprocess.run(
                command,
                cwd=folder,
                env=variables,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
                check=False,
            )
            if done.returncode or FATAL_WARNING.search(done.stdout):
                raise BuildError(done.stdout)
        shutil.move(folder / PROGRAM, program)


def _forget_unused(builds: Path) -> None:
    for program in builds.iterdir():
        try:
            if not program.suffix and time.time() - program.stat().st_mtime > UNUSED_SECONDS:
                program.unlink()
                program.with_suffix(".lock").unlink()
        except FileNotFoundError:
            continue
