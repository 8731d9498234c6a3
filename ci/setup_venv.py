"""Bring .venv/ up to date with requirements.txt. Needs only the standard library."""

import fcntl
import hashlib
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
STAMP = VENV / "installed"


def wanted() -> str:
    """Changes with the pins, the packaging, and the checkout's place, which scripts embed."""
    inputs = [(ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml")]
    return f"{hashlib.sha256(b''.join(inputs)).hexdigest()} {ROOT}"


def run(command: list[str], advice: str) -> None:
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if done.returncode:
        cause = (done.stderr or done.stdout).strip().rpartition("\n")[2]
        sys.exit(f"Set-up failed: {advice} ({cause})")


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Dovela needs Python 3.11 or later: name one, as in `make PYTHON=python3.11`")
    with (ROOT / "Makefile").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        installed = STAMP.read_text() if STAMP.exists() else ""
        if installed == wanted():
            return
        if VENV.is_symlink():
            sys.exit(f"{VENV} is a link to another environment: delete it to get one of its own")
        print("Installing the pinned Python packages into .venv/", file=sys.stderr, flush=True)
        moved = installed and not installed.endswith(f" {ROOT}")
        if moved or not (VENV / "bin" / "pip").exists():
            advice = "install Python's venv module, which Debian packs as python3-venv"
            run([sys.executable, "-m", "venv", "--clear", str(VENV)], advice)
        pip = [str(VENV / "bin" / "python"), "-m", "pip", "install", "--disable-pip-version-check"]
        advice = "check the network, or name a mirror in PIP_INDEX_URL"
        run([*pip, "--requirement", "requirements.txt"], advice)
        run([*pip, "--no-deps", "--no-build-isolation", "--editable", "."], advice)
        STAMP.write_text(wanted())


if __name__ == "__main__":
    main()
