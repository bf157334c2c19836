"""Adding a later recording of the same camera to a dataset of tracks."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
import polars as pl

from ... import limits
from ...errors import InputError
from ...io.options import ReadOptions
from ...tracks.labelling.transfer import aligned
from ...tracks.recordings import prefixed
from ...tracks.tracks import Tracks
from ..store.datasets import Dataset
from ..workspace import Workspace
from .appending import NothingNewError, add_batch
from .files import TrackExtras, read_with_extras
from .saving import save_tracks, save_video, with_notes

_DEFAULTS, _NO_EXTRAS = ReadOptions(), TrackExtras()


def append_tracks(
    workspace: Workspace,
    dataset: str,
    files: Sequence[Path],
    extras: TrackExtras = _NO_EXTRAS,
    name: str | None = None,
    options: ReadOptions = _DEFAULTS,
) -> Dataset:
    """Add the tracks that the dataset lacks, as a new revision. Their ids become "name/id".

    Tracks from another scene are refused. If the camera has moved, the report says so.
    """
    found, held = workspace.datasets.get(dataset), workspace.tracks.unmended(dataset)
    if extras.background:
        raise InputError(f"{found.name} keeps its picture. Leave out {extras.background.name}.")
    options = replace(options, time_zone=options.time_zone or found.time_zone)
    file = read_with_extras(files, extras, options)
    is_new = ~np.isin(_fingerprints(file.tracks), _fingerprints(held))
    if not is_new.any():
        raise NothingNewError(
            f"{found.name} already holds these tracks ({len(is_new):,}), so nothing was appended."
        )
    limits.TRACKS.check(len(held) + is_new.sum(), found.name)
    limits.TRACK_POINTS.check(len(held.rows) + len(file.tracks.rows), found.name)
    tracks, view = aligned(file.tracks.take(np.flatnonzero(is_new)), held)
    if view.verdict == "other":
        raise InputError(f"{view.message} Nothing was appended. Import them as a new dataset.")
    name = _free_name(name or files[0].name.split(".")[0][:100] or "more", found, held)
    tracks, token = prefixed(tracks, name), secrets.token_hex(6)
    notes = [f"The new ids begin with {name}/.", *filter(None, [view.message])]
    with workspace.datasets.staging() as folder:
        videos = [save_video(folder, extras.video, f"video-{token}")] if extras.video else []
        if videos and len(tracks.recordings) == 1:
            tracks = replace(tracks, recordings=(replace(tracks.recordings[0], video=videos[0]),))
        added = replace(file, tracks=tracks, understood=with_notes(file.understood, *notes))
        batch = save_tracks(folder / f"tracks-{token}.parquet", added, files)
        repeated = int((~is_new).sum())
        batch = replace(
            batch,
            files=(*batch.files, *videos),
            read=batch.read + repeated,
            repeated=repeated,
            prefix=name,
        )
        grown = add_batch(workspace, found, batch, folder)
    ids = set(tracks.ids)
    if labels := {
        new: label for old, label in file.labels.items() if (new := f"{name}/{old}") in ids
    }:
        accepted = {f"{name}/{old}" for old in file.accepted}
        workspace.tracks.import_labels(grown.id, labels, accepted=accepted)
    return grown


def _fingerprints(tracks: Tracks) -> pl.Series:
    """For each track, a number made from its id in its file, its frames and its positions."""
    own_id = pl.col("track_id").str.replace(r"^.*/", "")
    point = pl.struct(own_id, pl.col("frame", "x", "y").cast(pl.Float64)).hash()
    return tracks.rows.group_by("track_id", maintain_order=True).agg(all=point.bitwise_xor())["all"]


def _free_name(wanted: str, dataset: Dataset, held: Tracks) -> str:
    """One that no id has ever begun with: labels outlive an append that was taken back."""
    wanted = wanted.replace("/", " ").strip()
    taken = {batch.prefix for batch in dataset.batches} | set(held.ids.str.extract(r"^([^/]*)/"))
    names = (wanted if number == 1 else f"{wanted} ({number})" for number in count(1))
    return next(name for name in names if name not in taken)
