"""A process that imports, clusters, labels and exports without pause, and prints what is done."""

import resource
import sys
from itertools import count
from pathlib import Path

from pathlens.core.errors import PathlensError
from pathlens.core.io.exports.routes import TRIP_FORMATS, write_export
from pathlens.core.routes.settings import RouteSettings
from pathlens.core.workspace import Workspace
from pathlens.core.workspace.importing.appending import append_trips
from pathlens.core.workspace.importing.files import import_files
from pathlens.core.workspace.route_query import RouteQuery
from pathlens.core.workspace.track_query import TrackQuery


def work(folder, mark):
    workspace = Workspace()
    town = import_files(workspace, [folder / "trips.csv"], network=[folder / "roads.csv"])
    print("dataset", town.id, flush=True)
    append_trips(workspace, town.id, [folder / "more.csv"])
    query = RouteQuery(town.id, 3, settings=RouteSettings(seed=hash(mark) % 1000))
    print("run", workspace.routes.save_run(mark, query).id, flush=True)
    write_export(folder / "served.csv", workspace.routes.export(query), TRIP_FORMATS)
    for track in range(20):
        workspace.tracks.labels("scene").label([f"{mark}-{track}", "0-00"], mark, mark)
        print("label", f"{mark}-{track}", flush=True)
    workspace.tracks.export(folder / "groups.csv", TrackQuery("scene", clusters=4), range(48))


def main(folder, name, largest_file=None):
    """With a `largest_file`, writing past that many bytes fails, as it does on a full disk."""
    work(Path(folder), name)
    print("warm", name, flush=True)
    if largest_file:
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(largest_file), int(largest_file)))
    for turn in range(5) if largest_file else count():
        try:
            work(Path(folder), f"{name}.{turn}")
        except PathlensError as error:
            print("refused", error, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
