import signal
import subprocess
import sys

import pytest

from pathlens.core.io.atomic import replacing

STALLED_EXPORT = """
import sys, time
from pathlib import Path
from pathlens import cli
from pathlens.core.io.atomic import replacing

@cli.pathlens.command()
def stall():
    with replacing(Path("out.csv")) as temporary:
        temporary.write_text("half")
        print("writing", flush=True)
        time.sleep(60)

cli.main()
"""


def write(path, text):
    with replacing(path) as temporary:
        temporary.write_text(text)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "exports").mkdir()
    write(tmp_path / "exports" / "out.csv", "old")
    return tmp_path / "exports"


@pytest.fixture
def export(folder):
    command = [sys.executable, "-c", STALLED_EXPORT, "stall"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"writing\n"
        yield process
        process.kill()


def contents(folder):
    return {path.name: path.is_file() and path.read_text() for path in folder.iterdir()}


@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_a_file_that_is_replaced_keeps_its_mode(folder, mode):
    (file := folder / "out.csv").chmod(mode)
    write(file, "new")
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("new", mode)


def test_an_export_that_is_told_to_stop_leaves_nothing(folder, export):
    export.terminate()
    assert export.wait() == 128 + signal.SIGTERM
    assert contents(folder) == {"out.csv": "old"}


def test_the_next_export_clears_up_after_one_that_was_killed_outright(folder, export):
    write(folder / "other.csv", "new")
    assert len(contents(folder)) == 3  # its process is still at work
    export.kill()
    export.wait()
    write(folder / "other.csv", "new")
    assert contents(folder) == {"out.csv": "old", "other.csv": "new"}
