"""pathlens as users install it: outside the checkout, from a wheel or a git URL."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[1]
PACKAGED = ("app.py", "cli.py", "assets", "commands", "components", "core", "data/demo")
DEMO = """
import pathlens.app as app
from pathlens.core.workspace import Workspace
from pathlens.core.workspace.importing.demo import ensure_demo
from pathlens.core.workspace.route_query import RouteQuery

workspace = Workspace()
ensure_demo(workspace)
browser = app.create_app(workspace).server.test_client()
routes = workspace.routes.solve(RouteQuery(workspace.datasets.all()[0].id, 5)).routes
print(app.__file__, browser.get("/assets/main.js").status_code, len(routes), sep="\\n")
"""
KERNEL = """
from pathlens.core.drawing import roads

roads.warm_up()
print(roads._stroke.stats.cache_hits.total())
"""


def run(*words, **options):
    return subprocess.check_output([str(word) for word in words], text=True, **options)


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder) for path in found if "__pycache__" not in path.parts}


@pytest.fixture(scope="module")
def installs(tmp_path_factory):
    """A copy of the source, and the folders that its wheel and its git URL install into."""
    root = tmp_path_factory.mktemp("packaging")
    source, pip = root / "source", (sys.executable, "-m", "pip", "--quiet")
    made = (".*", "__pycache__", "*.egg-info", "build", "node_modules")
    unwanted = shutil.ignore_patterns(*made, "docs", "tests")
    shutil.copytree(CHECKOUT, source, ignore=unwanted)
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    for command in (("init", "-q"), ("add", "."), (*identity, "commit", "-qm", "Copy")):
        run("git", *command, cwd=source)
    run(*pip, "wheel", "--no-deps", "--wheel-dir", root, source)
    for name, origin in (("wheel", next(root.glob("*.whl"))), ("git", f"git+{source.as_uri()}")):
        run(*pip, "install", "--no-deps", "--target", root / name, origin)
    return root


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_install_holds_every_module_and_asset_under_one_name(installs, origin):
    wanted = {
        path for path in files_in(installs / "source") if path.as_posix().startswith(PACKAGED)
    }
    assert files_in(installs / origin / "pathlens") == wanted
    assert {path.name.split("-")[0] for path in (installs / origin).iterdir()} == {
        "bin",
        "pathlens",
    }


def test_the_installed_package_runs_the_demo(installs):
    """The two installs hold the same files, so one run speaks for both."""
    environment = os.environ | {"PYTHONPATH": str(installs / "wheel")}
    app, status, routes = run(
        sys.executable, "-c", DEMO, cwd=installs, env=environment
    ).splitlines()
    assert (Path(app).is_relative_to(installs), status, routes) == (True, "200", "5")


def test_a_read_only_install_keeps_its_kernels_and_runs_with_nowhere_to_keep_them(
    installs, tmp_path
):
    shutil.copytree(installs / "git", tmp_path / "site", ignore=shutil.ignore_patterns("__pyc*"))
    for package in (tmp_path / "site").rglob("__init__.py"):
        package.with_name("__pycache__").touch()  # a file in the folder's place stops root too
    (tmp_path / "blocked").touch()

    def kernels_loaded(user_cache):
        places = {"PYTHONPATH": tmp_path / "site", "XDG_CACHE_HOME": tmp_path / user_cache}
        environment = os.environ | places | {"NUMBA_CACHE_DIR": ""}
        return int(run(sys.executable, "-c", KERNEL, cwd=tmp_path, env=environment))

    assert [kernels_loaded(folder) for folder in ("cache", "cache", "blocked")] == [0, 1, 0]


def test_the_demo_data_stay_under_five_megabytes():
    assert (
        sum((CHECKOUT / "data" / path).stat().st_size for path in files_in(CHECKOUT / "data")) < 5e6
    )
