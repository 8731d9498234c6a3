"""Verilator's lint and Icarus's elaboration, on each module that no other instantiates."""

import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from dovela_verif import toolchain
from dovela_verif.paths import RTL
from dovela_verif.sim import sources
from dovela_verif.sim.build import FATAL_WARNING
from dovela_verif.sim.sources import Sources


def lint_all(configs: list[str], jobs: int, rtl: Path = RTL) -> list[str]:
    """The complaints, for each top and configuration that has any."""
    modules = [path.stem for path in sorted(rtl.glob("*/*.sv")) if not path.stem.endswith("_pkg")]
    below = {
        Path(name).stem
        for module in modules
        for name in sources.gather(module, configs[0], rtl=rtl)
        if Path(name).stem != module
    }
    work: list[tuple[str, str, Sources]] = []
    for top in sorted(set(modules) - below):
        for config in configs:
            hdl = sources.gather(top, config, rtl=rtl)
            if not any(hdl == other for _, _, other in work):
                work.append((top, config, hdl))
    toolchain.prefix()
    with ThreadPoolExecutor(jobs) as pool:
        return list(filter(None, pool.map(lambda job: _lint(*job), work)))


def _lint(top: str, config: str, hdl: Sources) -> str:
    with tempfile.TemporaryDirectory() as folder:
        sources.write(hdl, Path(folder))
        for tool, *options in (
            ("verilator", "--lint-only", "-Wall", "--assert", "--quiet", "--top-module", top),
            ("iverilog", "-g2012", "-Wimplicit", "-t", "null", "-s", top),
        ):
            done = subprocess.run(
                [toolchain.tool(tool), *options, *sources.arguments(hdl)],
                cwd=folder,
                env=toolchain.environment(),
                capture_output=True,
                text=True,
                check=False,
            )
            if done.returncode or FATAL_WARNING.search(done.stderr):
                return f"{tool} on {top}, in configuration {config}:\n{done.stderr}"
    return ""
