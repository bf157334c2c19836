"""Writing the files of a new dataset or revision to a staging folder."""

import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from ... import limits
from ...io import storage
from ...io.atomic import replacing
from ...io.options import Understood
from ...io.tracks import TrackFile
from ...progress import report
from ...records import digest_of_content, now
from ...roads.network import RoadNetwork
from ...roads.trips import MatchedTrips, nothing_set_aside
from ...routes.suitability import ebd_suitability
from ..store.datasets import Dataset, ImportBatch, count_reasons
from .trip_reading import ImportCounts


def save_trips(
    folder: Path,
    network: RoadNetwork,
    batches: Iterable[MatchedTrips],
    counts: ImportCounts,
    sources: Sequence[Path],
) -> ImportBatch:
    """Write the trips. Those in `counts` but not in `batches` are reported as already held."""
    lost = [nothing_set_aside()]

    def checked() -> Iterator[MatchedTrips]:
        for trips in batches:
            _check_lengths(network, trips)
            lost.append(trips.set_aside)
            yield trips

    files, digest = storage.save_trips(folder, network, checked())
    size = sum(map(storage.count_trips, files))
    suits = ebd_suitability(network, storage.load_paths(files[0]))
    batch = ImportBatch(
        sources=_names(sources),
        added=now(),
        files=_names(files),
        digest=digest,
        size=size,
        read=counts.read,
        understood=counts.understood,
        lost=counts.lost,
        left_out=count_reasons(pl.concat(lost)),
        cut=counts.cut,
        bridged=counts.bridged,
        wrong_way=counts.wrong_way,
        match_error=counts.error,
        split=counts.split,
        extra=counts.added,
        repeated=counts.matched - size,
        lors_agreement=suits.lors_agreement,
        successive_probability=suits.successive_probability,
        advice=suits.advice,
    )
    return _with_set_aside(batch, folder, counts.left_out)


def save_roads(draft: Dataset, folder: Path, network: RoadNetwork, batch: ImportBatch) -> Dataset:
    storage.save_network(folder / storage.NETWORK_FILE, network)
    zone = batch.understood.time_zone or network.time_zone
    return replace(draft, batches=(batch,), time_zone=zone)


def save_tracks(path: Path, found: TrackFile, files: Sequence[Path]) -> ImportBatch:
    report("Storing tracks")
    storage.save_tracks(path, found.tracks)
    batch = ImportBatch(
        sources=_names(files),
        added=now(),
        files=(path.name,),
        digest=digest_of_content(found.tracks),
        size=len(found.tracks),
        read=len(found.tracks) + sum(found.left_out.values()),
        understood=found.understood,
        left_out=found.left_out,
    )
    return _with_set_aside(batch, path.parent, found.rejected)


def save_video(folder: Path, video: Path, stem: str) -> str:
    """Copy it, and return the copy's name."""
    report("Copying the video")
    with replacing(folder / f"{stem}{video.suffix.lower()}") as temporary:
        shutil.copyfile(video, temporary)
    return temporary.name


def with_notes(understood: Understood, *notes: str) -> Understood:
    return replace(understood, notes=(*understood.notes, *notes))


def _check_lengths(network: RoadNetwork, trips: MatchedTrips) -> None:
    """Refuse a trip past the length limit: no routes could be found for its dataset."""
    limit, lengths = limits.TRIP_METRES, network.length_m
    for row in np.flatnonzero(trips.paths.sizes * lengths.max() > limit.most).tolist():
        limit.check(lengths[trips.paths[row]].sum(), f"Trip {trips.table['trip_id'][row]}")


def _with_set_aside(batch: ImportBatch, folder: Path, rows: pl.DataFrame) -> ImportBatch:
    if rows.is_empty():
        return batch
    storage.save_table(path := folder / f"set-aside-{secrets.token_hex(6)}.parquet", rows)
    return replace(batch, set_aside=count_reasons(rows), set_aside_file=path.name)


def _names(sources: Sequence[Path]) -> tuple[str, ...]:
    return tuple(source.name for source in sources)
