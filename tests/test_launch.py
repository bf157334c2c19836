"""The launcher, with pip and the new environment replaced by records of what they are asked."""

import importlib.util
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

CHECKOUT = Path(__file__).parents[1]


@pytest.fixture
def launch(tmp_path, monkeypatch):
    (tmp_path / "scripts").mkdir()
    for name in ("scripts/launch.py", "pyproject.toml", "constraints.txt"):
        shutil.copy(CHECKOUT / name, tmp_path / name)
    spec = importlib.util.spec_from_file_location("launch", tmp_path / "scripts/launch.py")
    launch = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(launch)
    launch.calls = []
    monkeypatch.setattr(launch.venv, "create", lambda path, **_: path.mkdir(exist_ok=True))
    monkeypatch.setattr(launch.subprocess, "call", lambda words, **_: launch.calls.append(words))
    return launch


def test_the_tested_versions_are_installed_once_and_again_when_they_change(launch, tmp_path):
    launch.NEWEST_PYTHON = sys.version_info[:2]
    launch.install("")
    launch.install("")
    (tmp_path / "constraints.txt").write_text("av==20")
    launch.install("")
    assert ["--constraint constraints.txt" in " ".join(call) for call in launch.calls] == [True] * 2


def test_a_newer_python_than_is_tested_gets_the_newest_libraries_and_a_notice(launch, capsys):
    launch.NEWEST_PYTHON = (3, sys.version_info.minor - 1)
    launch.install("")
    assert "--constraint" not in launch.calls[0]
    assert "untested" in capsys.readouterr().err


def test_a_failed_install_is_explained_and_tried_again(launch, monkeypatch):
    monkeypatch.setattr(launch.subprocess, "call", lambda *_, **__: 1)
    for _ in range(2):
        with pytest.raises(SystemExit, match="not installed"):
            launch.install("")


def test_every_dependency_has_one_tested_version_on_every_python(launch):
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    lines = (CHECKOUT / "constraints.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    for minor in range(launch.OLDEST_PYTHON[1], launch.NEWEST_PYTHON[1] + 1):
        python = {"python_version": f"3.{minor}"}
        in_force = [pin for pin in pins if not pin.marker or pin.marker.evaluate(python)]
        for needed in map(Requirement, project["dependencies"]):
            ((exact,),) = (pin.specifier for pin in in_force if pin.name == needed.name)
            assert exact.version in needed.specifier
