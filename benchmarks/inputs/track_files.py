"""A simulated camera's tracks, in the files that trackers write."""

from pathlib import Path

import numpy as np
import polars as pl

from .track_scenes import as_recorded, plaza

TRACKER_FILES = {"boxes in cells": "cells.csv", "OpenTrafficCam": "tracks.ottrk", "YOLO": "yolo"}
FPS = 25
_LABELLED = 1000
_PICTURE, _BOX = 1000, 20  # sides in pixels


def write_track_files(folder: Path, count: int) -> None:
    """tracks.csv with its `TRACKER_FILES`, labels.csv for a tenth of those tracks, and other tracks
    of the scene in labelled.csv."""
    rng, known = np.random.default_rng(0), min(count, _LABELLED)
    rows = as_recorded(plaza(count + known, rng))
    is_known = pl.col("track_id") % (count + known) >= count
    rows.filter(is_known).write_csv(folder / "labelled.csv")
    rows = rows.filter(~is_known)
    rows.drop("label").write_csv(folder / "tracks.csv")
    labels = rows.select("track_id", "label").unique(maintain_order=True)
    labels.gather_every(10).write_csv(folder / "labels.csv")

    rows = rows.with_columns((pl.col("x", "y") + _PICTURE / 2).round(1), w=_BOX, h=_BOX)
    cell = pl.format("[{}, {}, {}, {}]", "x", "y", "w", "h")
    rows.select("track_id", "frame", xywh=cell).write_csv(folder / "cells.csv")
    _write_ottrk(folder / "tracks.ottrk", rows)
    _write_yolo(folder / "yolo", rows)


def _write_ottrk(path: Path, rows: pl.DataFrame) -> None:
    boxes = rows.rename({"track_id": "track-id", "label": "class"}).with_columns(
        confidence=0.9, occurrence=pl.col("frame") / FPS
    )
    path.write_text(f'{{"metadata": {{}}, "data": {{"detections": {boxes.write_json()}}}}}')


def _write_yolo(folder: Path, rows: pl.DataFrame) -> None:
    """A file for each frame, with the tracks in a twentieth of the time: 100 are seen at once."""
    folder.mkdir()
    began = pl.col("frame").min().over("track_id")
    shares = (pl.col("x", "y", "w", "h") / _PICTURE).round(4)
    line = pl.concat_str(pl.lit(0), shares, "track_id", separator=" ")
    frames = rows.group_by(pl.col("frame") - began + began // 20).agg(text=line.str.join("\n"))
    for frame, text in frames.iter_rows():
        (folder / f"video_{frame + 1}.txt").write_text(text)
