"""HMM clustering of camera tracks: quality beside DTW + Ward, the paper's Table 1, and speed.

python -m benchmarks.tracks [quality] [robustness] [table1] [speed]
"""

import argparse
from collections.abc import Iterator, Sequence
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
from .measuring import cpu_timed, timed
from .peers.dtw_ward import dtw_ward

DEFAULT = TrackSettings()
EDINBURGH = "formats/edinburgh/tracks.01Jul.txt.gz"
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
    header = ["Edinburgh", "First cell", "20 cells", "Alpha cut", "20 cells, CPU"]
    print_table(
        [*header, "hmmlearn, CPU", "The same by its private forward pass"],
        (_speed_row(tracks, TrackSettings(preset)) for preset in PRESETS),
    )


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
    from .peers.hmmlearn_engine import hmmlearn_seconds

    hierarchy, _ = _suggested(tracks, settings)  # also compiles
    _, first = timed(lambda: _suggested(tracks, settings))
    (_, cpu), whole = timed(lambda: cpu_timed(lambda: _whole_grid(tracks, settings)))
    _, cut = timed(lambda: hierarchy.cut(20))
    peer = hmmlearn_seconds(lambda: _whole_grid(tracks, settings))
    slow = (peer.fitting + scoring for scoring in (peer.public_scoring, peer.direct_scoring))
    times = f"{first:.2f} s", f"{whole:.1f} s", f"{cut * 1000:.1f} ms", f"{cpu:.1f} s"
    return [settings.preset, *times, *(f"{one:,.0f} s: {one / cpu:,.0f} times" for one in slow)]


PARTS = {part.__name__: part for part in (quality, robustness, table1, speed)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all if none")
    parser.add_argument("--data", type=Path, default=DATA)
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    for name in args.parts or PARTS:
        PARTS[name](args)


if __name__ == "__main__":
    main()
