"""Labelled tracks for the benchmark: public sets, harder copies of them, and simulated scenes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from pathlens.core.arrays import Array, Floats, Ragged
from pathlens.core.io.tracks import read_labels, read_tracks
from pathlens.core.tracks.tracks import Tracks


@dataclass(frozen=True, eq=False)
class Labelled:
    name: str
    tracks: Tracks
    labels: Array

    @property
    def classes(self) -> int:
        return len(set(self.labels))


def public_sets(folder: Path) -> list[Labelled]:
    """Every subfolder that has `tracks.csv.gz` and `labels.csv`."""
    sets = []
    for path in sorted(folder.glob("*/labels.csv")):
        tracks, labels = read_tracks(path.with_name("tracks.csv.gz")).tracks, read_labels(path)
        sets.append(Labelled(path.parent.name, tracks, np.array([labels[i] for i in tracks.ids])))
    return sets


def subsample(whole: Labelled, count: int, rng: np.random.Generator) -> Labelled:
    kept = np.sort(rng.permutation(len(whole.labels))[:count])
    return Labelled(f"{whole.name}, {count} tracks", whole.tracks.take(kept), whole.labels[kept])


def disturbed(whole: Labelled, rng: np.random.Generator) -> Labelled:
    """Turned by any angle, in other units, with noise of 0.5% of the scene on every point."""
    points = whole.tracks.points.values
    noisy = points + rng.normal(0, 0.005 * np.ptp(points, axis=0).max(), points.shape)
    turned = noisy @ [1, 1j] * np.exp(2j * np.pi * rng.random()) / 1000
    rows = whole.tracks.rows.with_columns(x=turned.real, y=turned.imag)
    return Labelled(f"{whole.name}, turned and noisy", Tracks(rows), whole.labels)


def plaza(count: int, rng: np.random.Generator, paths: int = 20) -> Labelled:
    """People cross between seven doors, on 100 points each. Some paths are rare, and three tracks
    in ten are found late."""
    angles = (np.arange(7) + rng.uniform(-0.25, 0.25, 7)) * 2 * np.pi / 7
    doors = np.column_stack([320 * np.cos(angles), 240 * np.sin(angles)])
    starts, ends = doors[rng.permutation(np.argwhere(~np.eye(7, dtype=bool)))[:paths].T]
    bends = (starts + ends) / 2 + rng.normal(0, 70, (paths, 2))
    shares = 1 / np.arange(1, paths + 1)
    labels = rng.choice(paths, count, p=shares / shares.sum())
    start, bend, end = (
        (place[labels] + rng.normal(0, spread, (count, 2)))[:, None]
        for place, spread in ((starts, 25), (bends, 50), (ends, 25))
    )
    found = rng.uniform(0, 0.35, count) * (rng.random(count) < 0.3)
    along = np.linspace(found, 1, 100).T[..., None] ** rng.lognormal(0, 0.2, (count, 1, 1))
    points = (1 - along) ** 2 * start + 2 * along * (1 - along) * bend + along**2 * end
    noisy = points + rng.normal(0, 1.5, points.shape)
    return Labelled(f"simulated plaza, {count:,} tracks", _tracks(list(noisy)), labels)


def motorway(count: int, rng: np.random.Generator) -> Labelled:
    """Three curved lanes each way, with slow and fast cars. One track in five is found late."""
    lanes, fast = rng.integers(6, size=count), rng.integers(2, size=count)
    paths = []
    for lane, speed in zip(lanes, (12 + 10 * fast) * rng.lognormal(0, 0.1, count), strict=True):
        found = rng.uniform(0, 240 if rng.random() < 0.2 else 40)
        x = np.arange(found, rng.uniform(560, 600), speed)
        y = 16 * lane + rng.normal(0, 1.8) + 0.0004 * (x - 300) ** 2
        path = np.column_stack([x, y] if lane < 3 else [600 - x, y + 20])
        paths.append(path + rng.normal(0, 1, path.shape))
    return Labelled(f"simulated motorway, {count:,} tracks", _tracks(paths), 2 * lanes + fast)


def roundabout(count: int, rng: np.random.Generator, points: int) -> Labelled:
    """Cars go from one of four arms to another, on about so many points. A third wait to enter."""
    entries, turns = rng.integers(4, size=count), rng.integers(1, 4, size=count)
    paths = []
    for entry, turn in zip(entries, turns, strict=True):
        times = np.linspace(0, 1, max(round(points * rng.lognormal(0, 0.3)), 2))
        wait = rng.uniform(0, 0.4) * (rng.random() < 1 / 3)
        along = np.interp(times, [0, 0.2, 0.2 + wait, 1], [0, 1, 1, 3])
        ring = rng.normal(90, 6)
        radii = np.interp(along, [0, 1, 2, 3], [300, ring, ring, 300])
        angles = np.interp(along, [1, 2], [entry + 0.08, entry + turn - 0.08]) * np.pi / 2
        path = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
        paths.append(path + rng.normal(0, 1.5, path.shape))
    return Labelled(f"simulated roundabout, {count:,} tracks", _tracks(paths), 4 * entries + turns)


def as_recorded(scene: Labelled) -> pl.DataFrame:
    """The rows, with `label`, as a tracker would give them: a track begins every 20 frames, and one
    in fifty is lost for five frames and goes on under another id."""
    points, count = scene.tracks.points, len(scene.labels)
    lost = np.where(np.arange(count) % 50 == 0, points.sizes // 2, np.inf)
    since = scene.tracks.frames - lost[points.owners]
    return scene.tracks.rows.with_columns(
        pl.col("x", "y").round(1),
        track_id=points.owners + count * (since > 0),
        frame=pl.col("frame") + 20 * pl.Series(points.owners),
        label=pl.format("path {}", pl.Series(scene.labels[points.owners])),
    ).filter((since <= 0) | (since > 5))


def _tracks(paths: list[Floats]) -> Tracks:
    points = Ragged.of(paths, np.float64)
    frames = np.arange(len(points.values)) - points.starts[points.owners]
    ids = pl.Series(points.owners).cast(pl.String)
    x, y = points.values.T
    return Tracks(pl.DataFrame({"track_id": ids, "frame": frames, "x": x, "y": y}))
