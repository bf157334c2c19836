"""The two simulated datasets that a new workspace opens on."""

import shutil
from dataclasses import replace
from pathlib import Path

import msgspec

from ...records import now
from ..store.datasets import Dataset
from ..workspace import Workspace
from .files import import_files

DEMO = Path(__file__).parents[3] / "data" / "demo"
TRIPS, ROADS = DEMO / "coquimbo-trips.parquet", DEMO / "coquimbo-roads.parquet"
# Those two as their import left them, so that the first picture need not wait for the matcher to
# compile. scripts/import_route_demo.py makes these.
IMPORTED_FILES, IMPORTED_RECORD = DEMO / "coquimbo-imported", DEMO / "coquimbo-imported.json"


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
    record = msgspec.json.decode(IMPORTED_RECORD.read_bytes(), type=Dataset)
    batches = tuple(replace(batch, added=now()) for batch in record.batches)
    with workspace.datasets.staging() as folder:
        for file in IMPORTED_FILES.iterdir():
            shutil.copyfile(file, folder / file.name)
        dataset = workspace.datasets.add(replace(record, batches=batches), folder)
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
