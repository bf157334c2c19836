"""Trips used straight from their files, with no dataset made of them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ...analysis.routes.trip_data import TripData
from ...io import storage
from ...io.networks import NetworkFile
from ...io.on_roads import read_batches_on_roads, read_on_roads
from ...io.options import ReadOptions, Understood
from ..workspace import Workspace
from .trip_reading import ImportCounts, match_in_batches, matched_whole


@contextmanager
def open_trips(
    workspace: Workspace, files: Sequence[Path], roads: NetworkFile, options: ReadOptions
) -> Iterator[tuple[TripData, ImportCounts, Understood]]:
    """The trips, what became of them, and how their roads were read."""
    counts = ImportCounts()
    if not workspace.scheduler:
        roads, unread = read_on_roads(files, roads, options)
        with matched_whole(unread, roads.network, counts, workspace.cache) as (trips, digest):
            data = TripData.in_memory(roads.network, digest, trips, options.time_zone)
            yield data, counts, roads.understood
        return
    # Workers load their shares from Parquet, in a folder that lasts as long as the command.
    with TemporaryDirectory(dir=workspace.scratch()) as folder:
        roads, unread = read_batches_on_roads(files, roads, options)
        network = roads.network
        batches = match_in_batches(unread, network, counts, workspace.scheduler)
        stored, digest = storage.save_trips(Path(folder), network, batches)
        yield (
            TripData.stored(network, digest, stored, options.time_zone, workspace.scheduler),
            counts,
            roads.understood,
        )
