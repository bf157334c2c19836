"""Makes `tests/workspaces/format-N.zip`: a small workspace with one of everything that is kept.

Run it once for each new format: `PYTHONPATH=tests python -m support.format_sample`.
"""

import shutil
import tempfile
from pathlib import Path

import polars as pl
import shapely
from PIL import Image

from pathlens.core.routes.lines.editing import draw_line
from pathlens.core.routes.lines.settings import LineSettings
from pathlens.core.tracks.labelling.gates import Gate
from pathlens.core.workspace import Workspace
from pathlens.core.workspace.importing import import_trips
from pathlens.core.workspace.importing.appending import append_trips
from pathlens.core.workspace.importing.files import import_files
from pathlens.core.workspace.importing.recordings import append_tracks
from pathlens.core.workspace.line_query import LineQuery
from pathlens.core.workspace.route_query import RouteQuery
from pathlens.core.workspace.store.database import FORMAT_VERSION
from pathlens.core.workspace.track_query import TrackQuery
from support.files import fan_of_tracks, gps_table, write_matched, write_network
from support.towns import grid_town, random_trips

SAMPLES = Path(__file__).parents[1] / "workspaces"


def fill(workspace, scratch):
    town = grid_town(4)
    import_trips(workspace, town, random_trips(town, 60), "town")
    query = RouteQuery.from_params([("dataset", "town"), ("k", "3"), ("where", "kind=app")])
    workspace.routes.rename(query, workspace.routes.solve(query).routes[0], "Harbour")
    workspace.runs.star(workspace.routes.save_run("by app", query).id, True)
    _add_bus_lines(workspace, town, scratch)
    append_trips(workspace, "town", [write_matched(scratch / "more.csv", random_trips(town, 9, 1))])
    append_trips(workspace, "town", [write_matched(scratch / "oops.csv", random_trips(town, 5, 2))])
    workspace.datasets.take_back("town")

    _add_fleet(workspace, town, scratch)

    fan_of_tracks(per_direction=3).write_csv(scratch / "scene.csv")
    Image.new("RGB", (600, 600), "tan").save(scratch / "scene.png")
    import_files(workspace, [scratch / "scene.csv"], background=scratch / "scene.png")
    cell = TrackQuery("scene", clusters=4)
    workspace.tracks.merge(cell, range(6), "tab")
    workspace.tracks.save_run("four", cell)
    _add_counting(workspace, scratch)
    workspace.tracks.labels("scene").label(["0-00", "0-01"], "east", "tab")


def _add_fleet(workspace, town, scratch):
    """Trips that were matched from fixes, which keep them and their confidence."""
    gps_table(town, random_trips(town, 6)).write_csv(scratch / "fleet.csv")
    roads = write_network(scratch / "roads.csv", town)
    import_files(workspace, [scratch / "fleet.csv"], network=[roads])


def _add_counting(workspace, scratch):
    """An accepted label, a gate, a mend, timing, and a later recording that was taken back."""
    labels = workspace.tracks.labels("scene")
    labels.accept({"0-02": "east"}, "tab")
    labels.set_gates([Gate("corner", ((0, 0), (9, 0), (0, 9)))], "tab")
    labels.dismiss(["unusual 1-00"], "tab")
    workspace.labelling.drop("scene", ["3-02"], "tab")
    workspace.labelling.set_timing("scene", "tab", rate=25, start="08:00")
    fan_of_tracks(per_direction=2).with_columns(pl.col("frame") + 1).write_csv(
        scratch / "later.csv"
    )
    append_tracks(workspace, "scene", [scratch / "later.csv"])
    workspace.datasets.take_back("scene")


def _add_bus_lines(workspace, town, scratch):
    """Today's network, and a saved plan with a line drawn by hand."""
    today = shapely.LineString(town.junctions[:4])
    (scratch / "today.geojson").write_text(shapely.to_geojson(today))
    workspace.lines.add_existing("town", scratch / "today.geojson", "today")
    query = LineQuery("town", 0, settings=LineSettings(walk_m=100), existing="today")
    drawn = draw_line(workspace.lines.analysis(query).roads, town.junctions[[3, 15]])
    workspace.lines.save_run("drawn", workspace.lines.edit(query, None, drawn))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        fill(workspace := Workspace(Path(scratch, "workspace")), Path(scratch))
        shutil.rmtree(workspace.path / "pathlens-cache")
        shutil.make_archive(str(SAMPLES / f"format-{FORMAT_VERSION}"), "zip", workspace.path)
