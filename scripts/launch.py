"""Set pathlens up in `.venv` and start it. It needs nothing but Python.

python scripts/launch.py              opens the dashboard
python scripts/launch.py routes ...   runs any `pathlens` command
python scripts/launch.py test         runs the tests; more words go to pytest
"""

from __future__ import annotations  # so that an older Python gets as far as saying it is too old

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]
ENVIRONMENT = CHECKOUT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
# constraints.txt has the tested library versions for these Pythons and those in between.
OLDEST_PYTHON = (3, 11)
NEWEST_PYTHON = (3, 15)
NOT_INSTALLED = (
    "pathlens was not installed; pip says why above. If it found no version of a library, this "
    "computer or this Python is not among those that README.md lists."
)


def run(program: str, *arguments: str, folder: Path | None = None) -> None:
    if code := subprocess.call([str(PROGRAMS / program), *arguments], cwd=folder):
        sys.exit(code)


def install(extras: str) -> None:
    """Only when the dependencies have changed since the last time."""
    lists = b"".join(
        (CHECKOUT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")
    )
    stamp = ENVIRONMENT / f"installed{extras}-{hashlib.sha256(lists).hexdigest()[:12]}"
    if stamp.exists():
        return
    print(f"Installing pathlens into {ENVIRONMENT}. This takes a minute or two.", file=sys.stderr)
    versions = ["--constraint", "constraints.txt"]
    if sys.version_info[:2] > NEWEST_PYTHON:
        print(
            "pathlens is untested on this Python, so it gets the newest libraries.", file=sys.stderr
        )
        versions = []
    venv.create(ENVIRONMENT, with_pip=True)
    # Without wheels, pip would compile for a long time and most likely fail.
    pip = [str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet", "--only-binary=:all:"]
    if subprocess.call([*pip, *versions, "--editable", f".{extras}"], cwd=CHECKOUT):
        sys.exit(NOT_INSTALLED)
    stamp.touch()


def main(words: list[str]) -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("pathlens needs Python 3.11 or newer.")
    if words[:1] != ["test"]:
        install("")
        run("pathlens", *words)
        return
    install("[dev]")
    if not shutil.which("chromium"):
        run("playwright", "install", "chromium")
    # The slow browser tests lie together, so idle workers take some from the one that has them.
    workers = "--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal"
    run("pytest", *workers, *words[1:], folder=CHECKOUT)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
