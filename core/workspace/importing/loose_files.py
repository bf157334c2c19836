"""Trips used straight from their files, with no dataset made of them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from ...analysis.routes.trip_data import TripData
from ...io import storage
from ...io.options import ReadOptions
from ...records import digest_of_content
from ...roads.network import RoadNetwork
from ..workspace import Workspace
from .trip_reading import ImportCounts, read_in_batches, read_whole


@contextmanager
def open_trips(
    workspace: Workspace, files: Sequence[Path], network: RoadNetwork, options: ReadOptions
) -> Iterator[tuple[TripData, ImportCounts]]:
    counts = ImportCounts()
    if not workspace.scheduler:
        trips = read_whole(files, network, options, counts, workspace.cache)
        digest = digest_of_content(network, trips)
        yield TripData.in_memory(network, digest, trips, options.time_zone), counts
        return
    # Workers load their shares from Parquet, in a folder that lasts as long as the command.
    with TemporaryDirectory(dir=workspace.scratch()) as folder:
        batches = read_in_batches(files, network, options, counts, workspace.scheduler)
        stored, digest = storage.save_trips(Path(folder), network, batches)
        yield (
            TripData.stored(network, digest, stored, options.time_zone, workspace.scheduler),
            counts,
        )
