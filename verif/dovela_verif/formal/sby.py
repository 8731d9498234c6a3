"""Running one proof through SymbiYosys: the proof, its cover, and its planted fault."""

import os
import shutil
import subprocess
import sysconfig
import time
from pathlib import Path

from dovela_verif import evidence, toolchain
from dovela_verif.formal.proofs import Proof
from dovela_verif.sim import sources
from dovela_verif.sim.sources import Sources

TIMEOUT_SECONDS = 600
COVER_DEPTH = 60


def run_proof(proof: Proof, design: Sources, folder: Path) -> evidence.Proof:
    """Each run gets a folder under `folder`, with its sources, its log and any trace."""
    start = time.monotonic()
    shutil.rmtree(folder, ignore_errors=True)
    design = proof.scaled_down(design)
    runs = (
        ("prove", "prove", design, "PASS", "not proved"),
        ("cover", "cover", design, "PASS", "a cover is not reached"),
        ("fault", "prove", proof.fault.planted(design), "FAIL", "the planted fault is not caught"),
    )
    result = evidence.Proof(
        name=proof.name,
        description=proof.claim,
        status="proved",
        message=f"It fails on a planted fault: in {proof.fault}.",
    )
    for name, mode, files, wanted, problem in runs:
        if _verdict(proof, mode, files, folder / name) != wanted:
            result.status, result.message = "failed", f"{problem}; see {folder / name / 'sby.log'}"
            break
    result.seconds = round(time.monotonic() - start, 1)
    return result


def _verdict(proof: Proof, mode: str, files: Sources, folder: Path) -> str:
    """PASS, FAIL, or another word for a run that decided nothing."""
    sources.write(files, folder)
    (folder / "run.sby").write_text(_script(proof, mode, files))
    variables = toolchain.environment()
    variables["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), variables["PATH"]])
    tools = ["--yosys=yosys", "--smtbmc=yosys-smtbmc", "--abc=yosys-abc", "--witness=yosys-witness"]
    with (folder / "sby.log").open("w") as log:
        subprocess.run(
            ["yowasp-sby", *tools, "run.sby"],
            cwd=folder,
            env=variables,
            stdout=log,
            stderr=subprocess.STDOUT,
        )
    status = folder / "run" / "status"
    return status.read_text().split()[0] if status.exists() else "ERROR"


def _script(proof: Proof, mode: str, files: Sources) -> str:
    parameters = [f"-G {name}={value}" for name, value in proof.parameters.items()]
    steps = COVER_DEPTH if mode == "cover" else proof.induction
    lines = [
        "[options]",
        f"mode {mode}",
        f"timeout {TIMEOUT_SECONDS}",
        f"depth {steps}" if steps else "aigsmt yices",
        "[engines]",
        "smtbmc yices" if steps else "abc pdr",
        "[script]",
        " ".join(["read_slang", *sources.arguments(files), "--top", proof.top, *parameters]),
        f"prep -top {proof.top}",
        # With no cover at all, a cover run would pass.
        "select -assert-any t:$check r:FLAVOR=cover %i",
        "[files]",
        *(f"{name} {name}" for name in files),
    ]
    return "\n".join(lines) + "\n"
