"""The two simulated datasets that a new workspace opens on."""

from pathlib import Path

from ..store.datasets import Dataset
from ..workspace import Workspace
from .files import import_files

DEMO = Path(__file__).parents[3] / "data" / "demo"


def ensure_demo(workspace: Workspace) -> None:
    """Add the demos to a workspace that has no data."""
    if workspace.datasets.all():
        return
    scene = add_track_demo(workspace)
    try:
        add_route_demo(workspace)
    except BaseException:  # after Ctrl+C, the next start adds both
        workspace.datasets.delete(scene.id)
        raise


def add_route_demo(workspace: Workspace) -> Dataset:
    dataset = import_files(
        workspace,
        [DEMO / "coquimbo-trips.parquet"],
        network=[DEMO / "coquimbo-roads.parquet"],
        name="Coquimbo taxis (simulated)",
        credit="Roads © OpenStreetMap contributors (ODbL). Simulated trips.",
    )
    workspace.lines.add_existing(dataset.id, DEMO / "coquimbo-buses.geojson", "Simulated buses")
    return dataset


def add_track_demo(workspace: Workspace) -> Dataset:
    return import_files(
        workspace,
        [DEMO / "crossing-tracks.parquet"],
        background=DEMO / "crossing-scene.jpg",
        fps=5,
        start="2024-05-06T08:00",
        name="Street crossing (simulated)",
        credit="Simulated scene and tracks.",
    )
