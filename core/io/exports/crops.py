"""Pictures of labelled objects, cut from their video: ground truth for training a classifier."""

import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl
from PIL.Image import Image

from ...errors import InputError, PathlensError
from ...progress import report
from ...tracks.labelling.labels import TrackLabels
from ...tracks.tracks import Tracks
from ..atomic import replacing
from ..tables.spreadsheets import write_csv
from ..tracks.boxes import BOX, has_boxes
from ..video import read_frames
from ..video_index import index_of
from ..work_folders import work_folder

CROPS_PER_TRACK = 5
INDEX = "crops.csv"

# Of the picture's longer side: the square around a track that has points and no boxes.
_AROUND_A_POINT = 1 / 8
_FRAMES_AT_A_TIME = 32
_LONGEST_NAME = 60
_RESERVED_BY_WINDOWS = r"(?i)^(con|prn|aux|nul|com\d|lpt\d)$"


def write_crops(
    path: Path,
    tracks: Tracks,
    labels: TrackLabels,
    videos: Sequence[Path | None],
    per_track: int = CROPS_PER_TRACK,
) -> int:
    """Write a folder for each label into a .zip or a new folder, and give the number of crops.

    `videos` has one for each recording, or None. The index names each crop's track, frame and
    label, and where the label came from. Labels that are only suggested are left out.
    """
    if per_track < 1:
        raise InputError("Ask for at least one crop of each track.")
    is_archive = path.suffix.lower() == ".zip"
    if not is_archive and path.exists() and not (path.is_dir() and not any(path.iterdir())):
        raise InputError(f"{path} is there already. Name a new folder, or a .zip file.")
    wanted = _wanted(tracks, labels, per_track)
    try:
        return _write(path, is_archive, wanted, _crops(tracks, wanted, videos))
    except OSError as error:
        raise PathlensError(f"Cannot write {path}: {error.strerror or error}.") from error


def _write(
    path: Path, is_archive: bool, wanted: pl.DataFrame, crops: Iterable[tuple[str, Image]]
) -> int:
    """The crops appear under their name only once all are cut."""
    written: list[str] = []
    with work_folder(path.resolve().parent) as work:
        folder = work / "crops"
        for name, picture in crops:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            picture.save(folder / name, quality=95)
            report("Cutting crops", len(written), len(wanted))
            written.append(name)
        if not written:
            raise InputError("No labelled track lies in the video. Check that it is the right one.")
        index = wanted.filter(pl.col("file").is_in(written))
        write_csv(index.select("file", "track_id", "frame", "label", "source"), folder / INDEX)
        if is_archive:
            with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
                for name in (INDEX, *sorted(written)):
                    archive.write(folder / name, name)
        else:
            folder.replace(path)
    return len(written)


def _wanted(tracks: Tracks, labels: TrackLabels, per_track: int) -> pl.DataFrame:
    """A row for each crop, spread evenly through its track."""
    chosen = np.flatnonzero([source not in (None, "suggested") for source in labels.sources])
    if not len(chosen):
        raise InputError("No track has a label. Give some, or accept suggestions, first.")
    starts, sizes = tracks.points.starts[chosen, None], tracks.points.sizes[chosen, None]
    count = min(per_track, int(sizes.max()))
    rows = np.unique(starts + (sizes * (np.arange(count) + 0.5) / count).astype(int))
    owners = np.searchsorted(tracks.points.starts, rows, "right") - 1
    table = labels.table()[owners].with_columns(
        row=rows, frame=tracks.rows["frame"].gather(rows), recording=tracks.recording_of[owners]
    )
    folder, stem = (
        pl.col(name).replace_strict(_file_names(table[name])) for name in ("label", "track_id")
    )
    return table.with_columns(file=pl.format("{}/{}_{}.jpg", folder, stem, "frame"))


def _file_names(texts: Iterable[str]) -> dict[str, str]:
    """Names that every file system takes and tells apart."""
    names: dict[str, str] = {}
    taken = set()
    for text in sorted(set(texts)):
        plain = re.sub(r"[^\w -]", "_", text)[:_LONGEST_NAME].strip() or "_"
        name = plain = re.sub(_RESERVED_BY_WINDOWS, r"\1_", plain)
        number = 1
        while name.casefold() in taken:
            number += 1
            name = f"{plain} ({number})"
        names[text] = name
        taken.add(name.casefold())
    return names


def _crops(
    tracks: Tracks, wanted: pl.DataFrame, videos: Sequence[Path | None]
) -> Iterator[tuple[str, Image]]:
    for number, (recording, video) in enumerate(zip(tracks.all_recordings, videos, strict=True)):
        if video is None:
            continue
        if recording.timing.is_time:
            raise InputError("These tracks have times, not a video's frame numbers, so no crops.")
        picture = (pl.col("frame") - recording.first_frame).cast(pl.Int64)
        own = wanted.filter(pl.col("recording") == number).with_columns(picture=picture)
        own = own.filter(pl.col("picture").is_between(0, index_of(video.resolve()).count - 1))
        by_frame = own.sort("picture").partition_by("picture")
        for first in range(0, len(by_frame), _FRAMES_AT_A_TIME):
            some = by_frame[first : first + _FRAMES_AT_A_TIME]
            frames = read_frames(video, [part["picture"][0] for part in some])
            for part, frame in zip(some, frames, strict=True):
                areas = _areas(tracks, part["row"], frame.size)
                for name, (left, top, right, bottom) in zip(part["file"], areas, strict=True):
                    if right > left and bottom > top:
                        yield name, frame.crop((left, top, right, bottom))


def _areas(tracks: Tracks, rows: pl.Series, size: tuple[int, int]) -> list[list[int]]:
    """The corners of these rows' boxes, in a frame of this size and no further than its edges."""
    seen = tracks.rows[rows]
    scale = np.divide(size, tracks.frame_size or size)
    points = seen.select("x", "y").to_numpy() * scale
    if not tracks.y_down:
        points[:, 1] = size[1] - points[:, 1]
    reach = max(size) * _AROUND_A_POINT / 2
    areas = np.hstack([points - reach, points + reach])
    if has_boxes(seen):
        boxes = seen.select(BOX).cast(pl.Float64).to_numpy() * np.tile(scale, 2)
        corners = np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])
        areas = np.where(np.isnan(corners), areas, corners)
    found: list[list[int]] = np.clip(np.rint(areas), 0, np.tile(size, 2)).astype(int).tolist()
    return found
