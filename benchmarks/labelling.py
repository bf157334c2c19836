"""Labelling, reviewing and counting camera tracks: how few answers, how few mistakes, how fast.

python -m benchmarks.labelling [answers] [halves] [gates] [days] [review] [joins] [speed] [scale]
"""

import argparse
import resource
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median

import numpy as np
import polars as pl
import shapely
from scipy.optimize import linear_sum_assignment

from pathlens.core import Labelling
from pathlens.core.arrays import Array
from pathlens.core.io.tracks import read_tracks
from pathlens.core.tracks.labelling.gates import TO, Gate
from pathlens.core.tracks.labelling.graph import TrackGraph
from pathlens.core.tracks.labelling.movements import movements
from pathlens.core.tracks.labelling.suggestions import Suggestions
from pathlens.core.tracks.labelling.transfer import label_like
from pathlens.core.tracks.labelling.zones import suggested_gates
from pathlens.core.tracks.review.findings import findings, tracking_faults
from pathlens.core.tracks.review.mends import mended
from pathlens.core.tracks.tracks import Tracks

from .common import DATA, print_table
from .inputs.track_scenes import Labelled, motorway, plaza, public_sets
from .measuring import PATHLENS, timed
from .tracks import EDINBURGH

SPLITS = 10
ONE_SECOND = 9  # of Edinburgh's frames
# The Forum's doors and stairs, model-drawn from its picture. An end belongs to the nearest.
DOORS = {
    "front door": [(110, 455), (90, 350)],
    "labs": [(215, 450), (270, 450)],
    "back door": [(590, 450), (630, 450)],
    "lifts": [(635, 140), (635, 330)],
    "stairs": [(460, 5), (630, 5), (630, 60)],
    "cafe": [(30, 5), (305, 5)],
    "reception": [(5, 210), (5, 290)],
}
TRACKERS = {
    "mot17-09": ("MOT17-09-SDP.txt.gz", "gt.txt.gz"),
    "tud-stadtmitte": ("test.txt", "gt.txt"),
}


def answers(data: Path) -> None:
    def row(one: Labelled) -> list[str]:
        labelling, truth = (
            Labelling(one.tracks),
            dict(zip(one.tracks.ids, one.labels.astype(str), strict=True)),
        )
        wrong, stop = [], 0
        while (len(wrong) < 3 * one.classes or not stop) and (track := labelling.ask()):
            labelling.answer(track, truth[track])
            wrong.append(fmean(label != truth[t] for t, label in labelling.labels().items()))
            stop = stop or len(wrong) * labelling.is_done
        shares.append(wrong[3 * one.classes - 1])
        return [
            one.name,
            f"{3 * one.classes}",
            f"{shares[-1]:.2%}",
            f"{stop}",
            f"{wrong[stop - 1]:.2%}",
        ]

    shares: list[float] = []
    public, rng = public_sets(data), np.random.default_rng(1)
    sets = [*public, plaza(1000, rng), motorway(1000, rng)]
    print_table(
        ["Set", "3 answers a class", "Wrong", "Told to stop at", "Wrong then"], map(row, sets)
    )
    del shares[len(public) :]
    print(f"Public sets: mean {fmean(shares):.2%}, worst {max(shares):.2%}\n")


def halves(data: Path) -> None:
    def row(one: Labelled) -> list[str]:
        figures = np.mean([_other_half(one, seed) for seed in range(SPLITS)], axis=0)
        shares.append(figures[0])
        return [one.name, *(f"{figure:.2%}" for figure in figures)]

    shares: list[float] = []
    print(f"Half labelled, and the other half like it: means over {SPLITS} random halves\n")
    header = ["Set", "Wrong", "Doubtful", "Wrong and sure", "Counts off", "Worst label's count off"]
    print_table(header, map(row, public_sets(data)))
    print(f"Mean wrong: {fmean(shares):.2%}\n")


def gates(data: Path) -> None:
    """Name each suggested zone, then answer until 98% of the labels are those of the doors."""
    tracks = read_tracks(data / EDINBURGH).tracks
    truth, zones = _door_movements(tracks), suggested_gates(tracks)
    named = [Gate(_doors_at(np.mean(zone.points, axis=0)[None])[0], zone.points) for zone in zones]
    graph, known, decisions = TrackGraph.of(tracks), movements(tracks, named), len(zones) + 1
    while (right := np.mean((found := Suggestions(graph, known)).labels == truth)) < 0.98:
        if (question := found.question()) is None:
            break
        known[question.track], decisions = truth[question.track], decisions + 1
    row = [f"{len(set(truth))}", f"{len(zones)}", f"{decisions}", f"{right:.1%}"]
    print_table(["Edinburgh's movements", "Zones", "Decisions", "Right"], [row])


def days(data: Path) -> None:
    """Answer on the first half of Edinburgh, accept what is sure, and label the rest like it."""
    tracks = read_tracks(data / EDINBURGH).tracks
    truths = {
        "doors": _door_movements(tracks),
        "zones": np.array(movements(tracks, suggested_gates(tracks))),
    }

    def shares(labels: Array, is_sure: Array, truth: Array) -> list[str]:
        return [f"{is_sure.mean():.0%}", f"{np.mean((labels == truth)[is_sure]):.1%}"]

    def row(name: str, count: int) -> list[str]:
        truth = truths[name]
        one, two = np.array_split(np.flatnonzero(truth.astype(bool)), 2)
        graph, known = TrackGraph.of(tracks.take(one)), np.full(len(one), None)
        for _ in range(count):
            if question := Suggestions(graph, known.tolist()).question():
                known[question.track] = truth[one[question.track]]
        first = Suggestions(graph, known.tolist())
        labels, is_sure, is_open = np.array(first.labels), ~first.is_doubtful, ~first.is_known
        accepted = np.where(is_sure, labels, known).tolist()
        second, _ = label_like(tracks.take(two), tracks.take(one), accepted)
        return [
            name,
            f"{count}",
            *shares(labels[is_open], is_sure[is_open], truth[one][is_open]),
            *shares(np.array(second.labels), ~second.is_doubtful, truth[two]),
        ]

    header = ["Labels by", "Answers", "Day one: sure", "Right", "Day two: sure", "Right"]
    print_table(header, (row(name, count) for name in truths for count in (20, 40, 80)))


def review(data: Path) -> None:
    (i5,) = (one for one in public_sets(data) if one.name == "cvrr-i5")

    def row(seed: int) -> list[str]:
        rng, ids = np.random.default_rng(seed), i5.tracks.ids
        turned = ids.gather(rng.permutation(len(ids))[:5]).to_list()
        back = pl.when(pl.col("track_id").is_in(turned)).then(
            pl.col("x", "y").reverse().over("track_id")
        )
        tracks = Tracks(i5.tracks.rows.with_columns(back.otherwise(pl.col("x", "y"))))
        graph, labels = TrackGraph.of(tracks), i5.labels.copy()
        right, wrong = rng.choice(np.unique(labels), 2, replace=False)
        lane = np.flatnonzero((labels == right) & ~ids.is_in(turned).to_numpy())
        group = lane[np.argsort(graph.square[graph.nodes[lane[0]], graph.nodes[lane]])[:61]]
        labels[group] = wrong
        found = findings(tracks, graph, labels.tolist(), tracking_faults(tracks))
        places = [n for n, f in enumerate(found, 1) if f.track in turned]
        place = next((n for n, f in enumerate(found, 1) if f.track in ids.gather(group)), None)
        return [f"{seed}", ", ".join(map(str, places)), f"{place}"]

    print_table(
        ["Draw", "Places of five reversed tracks", "Place of a wrong group of 61"],
        map(row, range(5)),
    )


def joins(data: Path) -> None:
    edinburgh = read_tracks(data / EDINBURGH).tracks
    own = tracking_faults(edinburgh)
    print(f"Edinburgh as it is: {dict(Counter(fault.reason for fault in own))}\n")

    def cut_rows() -> Iterator[list[str]]:
        for seed in range(5):
            tracks, count = _cut(edinburgh, np.random.default_rng(seed))
            pairs = [(f.track, f.other) for f in tracking_faults(tracks) if f.reason == "broken"]
            right = sum(later == f"{earlier} later" for earlier, later in pairs)
            yield [f"{count}", f"{right / count:.1%}", f"{(len(pairs) - right) / count:.1%}"]

    def tracker_row(name: str) -> list[str]:
        tracks, truth = (
            read_tracks(data / "formats" / name / file).tracks for file in TRACKERS[name]
        )
        mends = [f.mend for f in tracking_faults(tracks) if f.reason == "broken" and f.mend]
        return [
            name,
            f"{len(mends)}",
            *(f"{_idf1(t, truth):.4f}" for t in (tracks, mended(tracks, mends))),
        ]

    print_table(["Tracks cut", "Paired rightly", "Other pairs"], cut_rows())
    print_table(
        ["Tracker's file", "Joins", "IDF1 before", "IDF1 after"], map(tracker_row, TRACKERS)
    )


def speed(_: Path) -> None:
    scene = plaza(20_000, np.random.default_rng(0))
    labelling, truth = (
        Labelling(scene.tracks),
        dict(zip(scene.tracks.ids, scene.labels.astype(str), strict=True)),
    )
    track, first = timed(labelling.ask)

    def answer() -> None:
        nonlocal track
        if track:
            labelling.answer(track, truth[track])
        track, _ = labelling.ask(), labelling.labels()

    seconds = [timed(answer)[1] for _ in range(40)]
    row = [f"{first:.1f} s", f"{median(seconds):.3f} s", f"{max(seconds):.3f} s"]
    print_table(["20,000 tracks: first question", "An answer, median", "Slowest"], [row])


def scale(_: Path) -> None:
    scene, known = plaza(101_000, np.random.default_rng(0)), 1000
    owner = pl.col("track_id").cast(pl.Int64)
    rows = scene.tracks.rows.with_columns(pl.col("frame") + 20 * owner, pl.col("x", "y").round(1))
    with tempfile.TemporaryDirectory() as name:
        old, new, out = (Path(name, f"{stem}.csv") for stem in ("old", "new", "out"))
        labels = pl.Series("label", np.repeat(scene.labels[:known], 100))
        rows.filter(owner < known).with_columns(labels).write_csv(old)
        rows.filter(owner >= known).write_csv(new)
        command = [
            "--workspace",
            name + "/workspace",
            "count",
            new,
            "--like",
            old,
            "--fps",
            "25",
            "-o",
            out,
        ]
        _, seconds = timed(lambda: subprocess.run([*PATHLENS, *map(str, command)], check=True))
        total = pl.read_csv(out)["count"].sum()
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    print_table(
        ["New tracks counted", "Time", "Peak memory"],
        [[f"{total:,}", f"{seconds:.1f} s", f"{peak:.1f} GB"]],
    )


def _other_half(one: Labelled, seed: int) -> list[float]:
    is_known = np.random.default_rng(seed).permutation(len(one.labels)) < len(one.labels) // 2
    known, new = (one.tracks.take(np.flatnonzero(half)) for half in (is_known, ~is_known))
    found, _ = label_like(new, known, one.labels[is_known].tolist())
    is_wrong, counts = found.labels != one.labels[~is_known], Counter(found.labels)
    errors = np.array(
        [(abs(counts[label] - n), n) for label, n in Counter(one.labels[~is_known]).items()]
    )
    shares = is_wrong, found.is_doubtful, is_wrong & ~found.is_doubtful
    return [
        *map(np.mean, shares),
        errors[:, 0].sum() / len(new),
        (errors[:, 0] / errors[:, 1]).max(),
    ]


def _door_movements(tracks: Tracks) -> Array:
    firsts, lasts = _doors_at(tracks.points.firsts), _doors_at(tracks.points.lasts)
    return np.array([a + TO + b for a, b in zip(firsts, lasts, strict=True)])


def _doors_at(points: Array) -> list[str]:
    doors = shapely.STRtree([shapely.LineString(line) for line in DOORS.values()])
    return [list(DOORS)[door] for door in doors.nearest(shapely.points(points))]


def _cut(tracks: Tracks, rng: np.random.Generator) -> tuple[Tracks, int]:
    """A fifth of the tracks lose a second in their middle half, and go on under another id."""
    long_enough = np.flatnonzero(tracks.points.sizes >= 2 * ONE_SECOND)
    chosen, cuts = rng.permutation(long_enough)[: len(tracks) // 5], np.full(len(tracks), np.inf)
    along = rng.uniform(0.25, 0.75, len(chosen)) * (tracks.points.sizes[chosen] - ONE_SECOND)
    cuts[chosen] = tracks.frames[tracks.points.starts[chosen] + along.astype(int)]
    since = tracks.frames - cuts[tracks.points.owners]
    ids = tracks.rows["track_id"] + pl.Series(np.where(since > 0, " later", ""))
    return Tracks(tracks.rows.with_columns(ids).filter((since <= 0) | (since > ONE_SECOND))), len(
        chosen
    )


def _idf1(tracks: Tracks, truth: Tracks) -> float:
    """Ristani et al.'s, with boxes that overlap by half as matches."""
    pairs = tracks.rows.join(truth.rows, on="frame", suffix="_true")

    def overlap(start: str, size: str) -> pl.Expr:
        ends = (pl.col(start + side) + pl.col(size + side) for side in ("", "_true"))
        return (pl.min_horizontal(ends) - pl.max_horizontal(start, start + "_true")).clip(0)

    shared = overlap("left", "width") * overlap("top", "height")
    both = pl.col("width") * pl.col("height") + pl.col("width_true") * pl.col("height_true")
    matches = (
        pairs.filter(shared >= (both - shared) / 2).group_by("track_id", "track_id_true").len()
    )
    table = (
        matches.pivot("track_id_true", index="track_id").drop("track_id").fill_null(0).to_numpy()
    )
    matched = table[linear_sum_assignment(table, maximize=True)].sum()
    return float(2 * matched / (len(tracks.rows) + len(truth.rows)))


PARTS = {
    part.__name__: part for part in (answers, halves, gates, days, review, joins, speed, scale)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all if none")
    parser.add_argument("--data", type=Path, default=DATA)
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    for name in args.parts or PARTS:
        PARTS[name](args.data / "camera")


if __name__ == "__main__":
    main()
