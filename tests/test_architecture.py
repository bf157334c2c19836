import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

CHECKOUT = Path(__file__).parents[1]
PACKAGES = ("commands", "components", "core")


def test_imports_point_one_way(tmp_path):
    (tmp_path / "pathlens").symlink_to(CHECKOUT)
    linter = Path(sys.executable).with_name("lint-imports")
    done = subprocess.run(
        [linter, "--config", CHECKOUT / "pyproject.toml", "--no-cache"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout


def test_no_files_import_each_other_in_a_circle(tmp_path, monkeypatch):
    """Imports inside functions and under TYPE_CHECKING count too."""
    (tmp_path / "source").symlink_to(CHECKOUT)
    monkeypatch.syspath_prepend(tmp_path)
    graph = grimp.build_graph(*(f"source.{name}" for name in PACKAGES), cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert "source.core.workspace.routes" in imports["source.core.workspace.workspace"]
    TopologicalSorter(imports).prepare()  # raises CycleError, which names the files


def test_no_source_folder_holds_more_than_15_files():
    paths = (path for name in (*PACKAGES, "assets") for path in (CHECKOUT / name).rglob("*"))
    sizes = Counter(p.parent for p in paths if p.is_file() and p.parent.name != "__pycache__")
    assert [folder for folder, size in sizes.items() if size > 15] == []


def test_help_imports_nothing_heavy():
    script = "import sys, pathlens.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "numba", "polars", "dash", "shapely"} & set(loaded)
