"""HMM clustering of camera tracks: quality beside DTW + Ward, the paper's Table 1, and speed.

python -m benchmarks.tracks [quality] [robustness] [table1] [speed] [scale] [--size 20000]
"""

import argparse
import resource
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import fmean, geometric_mean

import numpy as np

from pathlens.core.arrays import Ints
from pathlens.core.io.tracks import read_tracks
from pathlens.core.tracks.grouping import grid
from pathlens.core.tracks.grouping.hierarchy import Hierarchy, grow
from pathlens.core.tracks.grouping.sample import TrackSample
from pathlens.core.tracks.settings import PRESETS, Distance, TrackSettings
from pathlens.core.tracks.tracks import Tracks

from .common import DATA, print_table
from .inputs.track_scenes import Labelled, disturbed, motorway, plaza, public_sets, subsample
from .measuring import timed
from .peers.dtw_ward import dtw_ward

DEFAULT = TrackSettings()
EDINBURGH = "formats/edinburgh/tracks.01Jul.txt.gz"
HMMLEARN_TRACKS = (20, 40)  # two sizes tell the cost of a track from the cost of a pair
TABLE_1: tuple[Distance, ...] = ("euclid", "t", "hmm", "com")


def quality(args: argparse.Namespace) -> None:
    _print_quality(public_sets(args.data / "camera"))


def robustness(args: argparse.Namespace) -> None:
    rng = np.random.default_rng(0)
    public = public_sets(args.data / "camera")
    small = [subsample(one, min(200, len(one.labels) * 2 // 3), rng) for one in public]
    simulated = [plaza(150, rng, 8), plaza(1000, rng), motorway(150, rng), motorway(1000, rng)]
    _print_quality([*small, *(disturbed(one, rng) for one in public), *simulated])


def table1(args: argparse.Namespace) -> None:
    sets = public_sets(args.data / "camera")
    for preset in PRESETS:
        print(f"{preset}: groups / mislabelled at the suggested cell (at twice the classes)\n")
        choices = [TrackSettings(preset, distance) for distance in TABLE_1]
        print_table(
            ["Set", "dist_euclid", "dist_T", "dist_HMM", "dist_Com"],
            ([one.name, *(_table1_entry(one, settings) for settings in choices)] for one in sets),
        )


def speed(args: argparse.Namespace) -> None:
    tracks = read_tracks(args.data / "camera" / EDINBURGH).tracks
    print_table(
        ["Edinburgh", "First cell", "20 cells", "Alpha cut", "hmmlearn, scaled", "Times faster"],
        (_speed_row(tracks, TrackSettings(preset)) for preset in PRESETS),
    )


def scale(args: argparse.Namespace) -> None:
    # A process of its own, so that the peak memory is this run's.
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        row = process.submit(_scale_row, args.size).result()
    print_table(["Tracks of 100 points", "One cell", "Peak memory", "Groups", "Mislabelled"], [row])


def _suggested(tracks: Tracks, settings: TrackSettings) -> tuple[Hierarchy, Ints]:
    hierarchy = grow(TrackSample.of(tracks, settings), grid.suggested_block_size(tracks))
    return hierarchy, hierarchy.cut(grid.suggested_alpha(hierarchy, settings))


def _print_quality(sets: Sequence[Labelled]) -> None:
    ratios, shares = [], []

    def rows() -> Iterator[list[str]]:
        for one in sets:
            hierarchy, groups = _suggested(one.tracks, DEFAULT)
            ours = grid.mislabelled(hierarchy.cut_into(2 * one.classes), one.labels)
            theirs = grid.mislabelled(dtw_ward(one.tracks, 2 * one.classes), one.labels)
            ratios.append((ours + 1) / (theirs + 1))
            shares.append(grid.mislabelled(groups, one.labels) / len(groups))
            counts = len(groups), one.classes, theirs, ours, groups.max() + 1
            yield [one.name, *(f"{count:,}" for count in counts), f"{shares[-1]:.1%}"]

    print("Mislabelled at twice the classes; then groups and mislabelled with no options\n")
    header = ["Set", "Tracks", "Classes", "DTW + Ward", "pathlens", "Groups", "Mislabelled"]
    print_table(header, rows())
    print(f"Geometric mean of (pathlens + 1) / (DTW + Ward + 1): {geometric_mean(ratios):.2f}")
    print(f"Mean mislabelled with no options: {fmean(shares):.1%}\n")


def _table1_entry(one: Labelled, settings: TrackSettings) -> str:
    hierarchy, groups = _suggested(one.tracks, settings)
    at_twice = grid.mislabelled(hierarchy.cut_into(2 * one.classes), one.labels)
    return f"{groups.max() + 1:,} / {grid.mislabelled(groups, one.labels):,} ({at_twice:,})"


def _whole_grid(tracks: Tracks, settings: TrackSettings) -> list[Ints]:
    trees = grid.build_hierarchies(tracks, grid.block_sizes(tracks), settings)
    return [tree.cut(alpha) for _, tree in trees for alpha in grid.ALPHAS]


def _speed_row(tracks: Tracks, settings: TrackSettings) -> list[str]:
    hierarchy, _ = _suggested(tracks, settings)  # also compiles
    _, first = timed(lambda: _suggested(tracks, settings))
    _, whole = timed(lambda: _whole_grid(tracks, settings))
    _, cut = timed(lambda: hierarchy.cut(20))
    slow = _hmmlearn_seconds(tracks, TrackSettings(settings.preset, engine="hmmlearn"))
    times = f"{first:.2f} s", f"{whole:.1f} s", f"{cut * 1000:.1f} ms", f"{slow:,.0f} s"
    return [settings.preset, *times, f"{slow / whole:,.0f}"]


def _hmmlearn_seconds(tracks: Tracks, settings: TrackSettings) -> float:
    """The grid's time as a·n + b·n², from two samples."""
    shuffled = np.random.default_rng(0).permutation(len(tracks))
    _suggested(tracks.take(shuffled[:2]), settings)  # imports
    times = [
        timed(partial(_whole_grid, tracks.take(shuffled[:count]), settings))[1]
        for count in HMMLEARN_TRACKS
    ]
    a, b = np.linalg.solve([[count, count**2] for count in HMMLEARN_TRACKS], times)
    return float(a * len(tracks) + b * len(tracks) ** 2)


def _scale_row(size: int) -> list[str]:
    scene = plaza(size, np.random.default_rng(0))
    (_, groups), seconds = timed(lambda: _suggested(scene.tracks, DEFAULT))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    wrong = grid.mislabelled(groups, scene.labels) / size
    return [
        f"{size:,}",
        f"{seconds:.1f} s",
        f"{peak:.2f} GB",
        f"{groups.max() + 1}",
        f"{wrong:.1%}",
    ]


PARTS = {part.__name__: part for part in (quality, robustness, table1, speed, scale)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all if none")
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--size", type=int, default=20_000, help="tracks in the scale run")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    for name in args.parts or PARTS:
        PARTS[name](args)


if __name__ == "__main__":
    main()
