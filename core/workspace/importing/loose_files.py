"""Trips used straight from their files, with no dataset made of them."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from ...analysis.routes.trip_data import TripData
from ...io import storage
from ...io.networks import NetworkFile
from ...io.options import ReadOptions, Understood
from ...io.trips import read_trip_batches, read_trips
from ...io.walks import on_their_roads
from ..workspace import Workspace
from .trip_reading import ImportCounts, match_in_batches, match_whole


@contextmanager
def open_trips(
    workspace: Workspace, files: Sequence[Path], roads: NetworkFile, options: ReadOptions
) -> Iterator[tuple[TripData, ImportCounts, Understood]]:
    """The trips, what became of them, and how their roads were read."""
    counts = ImportCounts()
    if not workspace.scheduler:
        roads, unread = on_their_roads(lambda on: iter([read_trips(files, on, options)]), roads)
        network = roads.network
        with ThreadPoolExecutor(1) as spare:
            trips, digest = match_whole(unread, network, counts, workspace.cache, spare)
            data = TripData.in_memory(network, digest, trips, options.time_zone)
            yield data, counts, roads.understood
        return
    # Workers load their shares from Parquet, in a folder that lasts as long as the command.
    with TemporaryDirectory(dir=workspace.scratch()) as folder:
        roads, unread = on_their_roads(partial(read_trip_batches, files, options=options), roads)
        network = roads.network
        batches = match_in_batches(unread, network, counts, workspace.scheduler)
        stored, digest = storage.save_trips(Path(folder), network, batches)
        yield (
            TripData.stored(network, digest, stored, options.time_zone, workspace.scheduler),
            counts,
            roads.understood,
        )
