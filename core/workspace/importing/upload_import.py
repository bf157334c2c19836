"""From an upload to a dataset, with roads from a file, another dataset or OpenStreetMap."""

from dataclasses import replace
from pathlib import Path

from ...analysis.cache import Recent
from ...errors import InputError
from ...io.geo.gtfs import read_existing
from ...io.networks import NetworkFile, read_network
from ...io.networks.files import with_companions
from ...io.networks.osm.download import DownloadPlan, download_network, plan_download
from ...io.networks.osm.rules import USUAL_MODE
from ...io.options import ReadOptions
from ...io.trips import read_trip_batches
from ...roads.trips import GpsTrips
from ...routes.lines.existing import ExistingNetwork
from ..store.datasets import Dataset, checked_name
from ..workspace import Workspace
from .appending import append_trips, kept_roads, options_for_append
from .drafts import Draft, Kind
from .files import OSM_CREDIT, TrackExtras, credit_of, import_track_files, import_trip_files
from .provisional import finding_provisional_routes
from .recordings import append_tracks
from .uploads import Upload

DOWNLOADED_ROADS = "OpenStreetMap roads.osm.pbf"

# A correction to the trips, and the import itself, do not read the network again.
_networks = Recent[NetworkFile](2)


def import_upload(workspace: Workspace, upload: Upload, name: str = "") -> Dataset:
    """Import an upload, and then remove it. If the import fails, the upload is kept."""
    upload.renew()
    draft = upload.draft
    draft.check()
    files, name = paths_of(upload, draft, draft.subject), checked_name(name.strip() or draft.name)
    options, existing = draft.options, _existing_lines(workspace, upload, draft)
    if draft.subject == "tracks" and draft.appends_to:
        extras = extras_of(upload, draft)
        dataset = append_tracks(workspace, draft.appends_to, files, extras, name, options)
    elif draft.subject == "tracks":
        dataset = import_track_files(workspace, files, extras_of(upload, draft), name, options)
    elif roads := roads_of(workspace, upload, draft):
        size = sum(entry.size for entry in draft.holding("trips"))
        with upload.parsing_once(), finding_provisional_routes(upload.id, roads, size) as sample:
            if draft.appends_to:
                dataset = append_trips(workspace, draft.appends_to, files, options, sample)
            else:
                credit = roads_credit(workspace, draft, roads)
                dataset = import_trip_files(workspace, files, roads, name, options, credit, sample)
    else:
        raise InputError("Trips need a road network. Add one first.")
    for title, lines in existing.items():
        workspace.lines.add_existing(dataset.id, lines, title)
    upload.discard()
    return dataset


def _existing_lines(
    workspace: Workspace, upload: Upload, draft: Draft
) -> dict[str, ExistingNetwork]:
    """Today's lines by file name. A broken feed, or another city's, stops the import early."""
    found = {
        entry.name[:100]: read_existing([upload.path(file) for file in entry.files])
        for entry in draft.holding("lines")
    }
    for lines in found.values():
        if roads := roads_of(workspace, upload, draft):
            lines.courses(roads.network)
    return found


def paths_of(upload: Upload, draft: Draft, kind: Kind) -> list[Path]:
    files, chosen = draft.files(kind), draft.choices.get("network_file", "")
    if kind == "network" and chosen in files:
        files = with_companions(chosen, files)
    return [upload.path(file) for file in files]


def extras_of(upload: Upload, draft: Draft) -> TrackExtras:
    kinds: tuple[Kind, ...] = ("picture", "video", "labels")
    firsts = (next(iter(draft.files(kind)), None) for kind in kinds)
    picture, video, labels = (upload.path(file) if file else None for file in firsts)
    return TrackExtras(picture, video, labels, *draft.rate_and_start)


def trip_options(workspace: Workspace, upload: Upload, draft: Draft) -> ReadOptions:
    """The options that the draft's trips will be read with."""
    if not draft.appends_to:
        return draft.options
    dataset, files = workspace.datasets.get(draft.appends_to), paths_of(upload, draft, "trips")
    return options_for_append(dataset, workspace.routes.network(dataset.id), files, draft.options)


def roads_of(workspace: Workspace, upload: Upload, draft: Draft) -> NetworkFile | None:
    if draft.roads_from:
        return kept_roads(workspace, workspace.datasets.get(draft.roads_from))
    if not (paths := paths_of(upload, draft, "network")):
        return None
    said = draft.options
    options = replace(said, format=None, columns={}, time_zone=None, date_order=None, interval=None)
    key = (*paths, *draft.holding("network"), repr(options))
    return _networks.get(key, lambda: read_network(paths, options))


def roads_credit(workspace: Workspace, draft: Draft, roads: NetworkFile) -> str:
    """The credit for the roads. Of another dataset's credit, only the roads' part is taken."""
    lent = workspace.datasets.get(draft.roads_from).credit if draft.roads_from else ""
    return OSM_CREDIT if "OpenStreetMap" in lent else credit_of(roads)


def plan_roads(upload: Upload) -> DownloadPlan:
    """Plan a download of the roads that covers every trip. Nothing is sent yet."""
    draft = upload.draft
    files = read_trip_batches(paths_of(upload, draft, "trips"), None, draft.options)
    raw = (file.trips for file in files if isinstance(file.trips, GpsTrips))
    return plan_download(raw, draft.options.mode or USUAL_MODE)


def download_roads(upload: Upload, plan: DownloadPlan) -> None:
    """Download the planned roads, and add them to the upload as a file."""
    download_network(plan, upload.path(DOWNLOADED_ROADS))
    upload.sort()
    upload.correct({f"kind.{DOWNLOADED_ROADS}": None, "mode": plan.mode})
