"""Commands for camera tracks: tracks and grid."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..core.errors import InputError
from ..core.workspace.track_query import TrackQuery
from . import options
from .chosen_camera import read_track_files
from .options import PATH, check_outputs
from .terminal import notice, print_json, print_table, showing_progress

if TYPE_CHECKING:
    from ..core.analysis.tracks.analysis import TrackAnalysis
    from ..core.io.tracks.labels import FittingLabels
    from ..core.tracks.grouping.grid import Cell
    from ..core.workspace import Workspace

choosing_tracks = options.together(
    click.argument("files", nargs=-1, type=PATH, metavar="[FILE]..."),
    click.option("--labels", type=PATH, help="Known labels, to count mislabelled tracks by."),
    options.reading_files,
    options.in_workspace,
    options.on_cluster,
)


@dataclass(frozen=True)
class ChosenTracks:
    """Tracks from files or a dataset. For a dataset, its edits and labels are used."""

    workspace: "Workspace"
    query: TrackQuery
    analysis: "TrackAnalysis"
    cell: Callable[[], "Cell"]
    labels: dict[str, str]
    sources: dict[str, str]  # where a dataset's labels came from

    def describe(self, cell: "Cell") -> dict[str, float]:
        from ..core.tracks.grouping.grid import mislabelled

        facts = {"w": cell.w, "alpha": cell.alpha, "clusters": cell.group_count}
        if self.labels:
            known = [self.labels.get(track) for track in self.analysis.tracks.ids]
            facts["mislabelled"] = mislabelled(cell.groups, known)
        return facts


@click.command()
@options.query_flags(TrackQuery)
@click.option("-o", "--output", type=PATH, help="A CSV of track_id and cluster.")
@click.option("--export", type=PATH, help="The tracks: csv, txt or zip (MOT), or xml (CVAT).")
@click.option("--select", metavar="0,3", callback=options.numbers, help="Export only these groups.")
@click.option("--labelled", is_flag=True, help="Export only the labelled tracks.")
@click.option("--save", metavar="NAME", help="Keep the result as a run of the dataset.")
@choosing_tracks
def tracks(files: tuple[Path, ...], output: Path | None, export: Path | None, **given: Any) -> None:
    """Put camera tracks into groups to label."""
    import polars as pl

    from ..core.io.tables.spreadsheets import write_csv

    check_outputs(filter(None, (*files, given["labels"])), tables=[output], others=[export])
    if (given["select"] or given["labelled"]) and not export:
        raise InputError("--select and --labelled go with --export.")
    if given["select"] and given["labelled"]:
        raise InputError("Give --select or --labelled, not both.")
    with showing_progress():
        chosen = _choose(files, given)
        query, analysis, cell = chosen.query, chosen.analysis, chosen.cell()
    if export:
        members = None if given["labelled"] else cell.members(given["select"])
        source = {"source": query.dataset or [file.name for file in files]}
        saved = {"run": query.run} if query.run else {}
        analysis.export(
            export, cell, members, chosen.labels, source | saved, sources=chosen.sources
        )
    table = pl.DataFrame({"track_id": analysis.tracks.ids, "cluster": cell.groups})
    if output:
        write_csv(table, output)
    elif not export:
        print_table(["track_id", ">cluster"], table.rows())
    if given["save"]:
        chosen.workspace.tracks.save_run(given["save"], query)
    notice(", ".join(f"{name} {value:.6g}" for name, value in chosen.describe(cell).items()))


@click.command()
@options.query_flags(TrackQuery, without=("w", "alpha", "clusters", "run"))
@options.as_json
@choosing_tracks
def grid(files: tuple[Path, ...], as_json: bool, **given: Any) -> None:
    """Count the groups for each block size w and alpha."""
    with showing_progress():
        chosen = _choose(files, given)
        began = time.perf_counter()
        cells = sorted(chosen.analysis.grid(), key=lambda cell: (cell.w, cell.alpha))
        seconds = round(time.perf_counter() - began, 3)
    described, suggested = [*map(chosen.describe, cells)], chosen.describe(chosen.analysis.cell())
    if as_json:
        print_json({"cells": described, "suggested": suggested, "seconds": seconds})
        return
    rows = [[f"{value:.6g}" for value in facts.values()] for facts in (*described, suggested)]
    notes = [*[""] * len(cells), "suggested"]
    header = [*(f">{name}" for name in suggested), ""]
    print_table(header, [[*row, note] for row, note in zip(rows, notes, strict=True)])


def _choose(files: tuple[Path, ...], given: dict[str, Any]) -> ChosenTracks:
    from ..core.analysis.tracks.analysis import TrackAnalysis
    from ..core.records import digest_of_content

    if files and given.get("run"):
        raise InputError("Give either files or --run NAME.")
    options.check_one_source(files, given | {"dataset": given["dataset"] or given.get("run")})
    query, workspace = TrackQuery.from_params(options.query_params(given)), options.open_workspace()
    cell: Callable[[], Cell]
    sources: dict[str, str] = {}
    if files:
        file = read_track_files(files, options.read_options(given))
        digest, labels = digest_of_content(file.tracks), file.labels
        sources = dict.fromkeys(file.accepted & labels.keys(), "accepted")
        analysis = TrackAnalysis(
            file.tracks, digest, query.settings, workspace.cache, workspace.scheduler
        )
        cell = partial(analysis.cell, query.w, query.alpha, query.clusters)
    else:
        query = workspace.tracks.spelled_out(query)
        analysis, cell = workspace.tracks.analysis(query), partial(workspace.tracks.cell, query)
        known = workspace.tracks.known_labels(query.dataset)
        labels, sources = known.by_id(), known.sources_by_id()
    if given["labels"]:
        found = _known_labels(labels, analysis, given)
        kept = {t: source for t, source in sources.items() if t not in found.labels}
        labels, sources = labels | found.labels, kept | dict.fromkeys(found.accepted, "accepted")
    return ChosenTracks(workspace, query, analysis, cell, labels, sources)


def _known_labels(
    own: dict[str, str], analysis: "TrackAnalysis", given: dict[str, Any]
) -> "FittingLabels":
    from ..core.io.tracks import fitting_labels

    found = fitting_labels(analysis.tracks, given["labels"], options.read_options(given))
    notice(found.note)
    if differing := sum(own.get(track, label) != label for track, label in found.labels.items()):
        notice(f"Labels that replace the tracks' own, for this command only: {differing:,}.")
    return found


COMMANDS = (tracks, grid)
