"""Commands that put data into the workspace, and list and tidy what is there."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from . import options
from .chosen_camera import rate_and_start
from .options import PATH, open_workspace, read_options
from .terminal import notice, print_table, showing_progress

if TYPE_CHECKING:
    from ..core.workspace import Workspace
    from ..core.workspace.store.datasets import Dataset


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=PATH)
@click.option("--name", help="What to call the dataset [default: the file's name].")
@click.option("--background", type=PATH, help="For camera tracks: a picture of the scene.")
@click.option("--video", type=PATH, help="For camera tracks: their video, for key frames.")
@click.option("--labels", type=PATH, help="For camera tracks: labels that are already known.")
@rate_and_start
@options.reading_network
@options.reading_files
@options.in_workspace
@options.on_cluster
def import_(files: tuple[Path, ...], **given: Any) -> None:
    """Keep GPS trips with their --network, or camera tracks, as a dataset."""
    from ..core.workspace.importing.files import import_files

    extras = {
        name: given[name]
        for name in ("network", "background", "video", "labels", "fps", "start", "name")
    }
    with showing_progress():
        dataset = import_files(open_workspace(), files, options=read_options(given), **extras)
    if dataset.network_understood:
        for note in dataset.network_understood.notes:
            notice(note)
    _report(dataset)


@click.command()
@click.argument("dataset")
@click.argument("files", nargs=-1, required=True, type=PATH)
@click.option("-k", type=int, help="Also update this many routes, and say what changed.")
@click.option("--video", type=PATH, help="For camera tracks: their video.")
@click.option("--labels", type=PATH, help="For camera tracks: labels that are already known.")
@rate_and_start
@options.reading_trips
@options.reading_files
@options.in_workspace
@options.on_cluster
def append(dataset: str, files: tuple[Path, ...], k: int | None, **given: Any) -> None:
    """Add trips, or a camera's next recording, to a dataset."""
    from ..core.drawing.captions import number_of
    from ..core.workspace.importing.appending import NothingNewError
    from ..core.workspace.route_query import RouteQuery

    workspace = open_workspace()
    try:
        with showing_progress():
            if k is not None:  # the update starts from these, and a bad k must append nothing
                workspace.routes.solve(RouteQuery(dataset, k))
            grown = _append(workspace, dataset, files, given)
    except NothingNewError as error:
        notice(str(error))
        return
    _report(grown)
    notice(f"That is revision {grown.revision}. `pathlens take-back` undoes it.")
    if k is None:
        return
    query = RouteQuery(grown.id, k, updated_from=grown.revision - 1)
    with showing_progress():
        changes = workspace.routes.changes(query)
    # Named apart: a new route may have taken over the name of one that was dropped.
    now = [change.after for change in changes if change.after]
    gone = [change.before for change in changes if change.before and not change.after]
    names = [name for routes in (now, gone) for name in workspace.routes.names(query, routes)]
    rows = [
        (
            number_of(route),
            name,
            change.kind,
            change.before.trips if change.before else "",
            change.after.trips if change.after else "",
        )
        for route, name, change in zip([*now, *gone], names, changes, strict=True)
    ]
    print_table([">Route", "Name", "Change", ">Trips before", ">Trips now"], rows)


@click.command("take-back")
@click.argument("dataset")
@click.option("--revision", type=int, help="The one that the append made [default: the last].")
@options.in_workspace
def take_back(dataset: str, revision: int | None) -> None:
    """Remove the trips or tracks that an append added. Saved runs keep theirs."""
    from ..core.workspace.importing.import_report import account_of_taking_back

    left = open_workspace().datasets.take_back(dataset, revision)
    notice(f"{account_of_taking_back(left)} {_holds(left)}")


@click.command()
@click.argument("folder", type=PATH)
@options.in_workspace
def backup(folder: Path) -> None:
    """Copy the workspace to a new folder, safely even while it is in use."""
    from ..core.drawing.captions import counted

    workspace = open_workspace()
    with showing_progress():
        copied = workspace.back_up(folder)
    notice(
        f"Copied {counted(len(copied), 'dataset')} of {workspace.path}, with runs and labels, "
        f"to {folder}. Open the copy with --workspace."
    )


@click.command()
@click.option("--rename", nargs=2, metavar="OLD NEW")
@click.option("--delete", metavar="NAME", help="Remove a dataset with its runs and labels.")
@click.option("--set-aside", nargs=2, metavar="NAME OUT.csv", help="Write what an import left out.")
@options.in_workspace
def datasets(
    rename: tuple[str, str] | None, delete: str | None, set_aside: tuple[str, str] | None
) -> None:
    """List, rename or delete the workspace's datasets."""
    workspace = open_workspace()
    if rename:
        workspace.datasets.rename(*rename)
    if set_aside:
        from ..core.io.tables.spreadsheets import write_csv
        from ..core.workspace.importing.import_report import set_aside_rows

        write_csv(set_aside_rows(workspace, set_aside[0]), Path(set_aside[1]))
    if delete:
        workspace.datasets.delete(delete)
    rows = [(d.id, d.name, f"{d.size:,}", d.kind, d.revision) for d in workspace.datasets.all()]
    print_table(["Id", "Name", ">Size", "Kind", ">Revision"], rows)


@click.command()
@options.in_workspace
def runs() -> None:
    """List the saved runs, each with the command that repeats it."""
    saved = open_workspace().runs.all()
    rows = [("*" * run.starred, run.name, run.summary) for run in saved]
    print_table(["", "Name", "Result", "Command"], rows, [run.command for run in saved])


def _append(
    workspace: "Workspace", dataset: str, files: tuple[Path, ...], given: dict[str, Any]
) -> "Dataset":
    from ..core.workspace.importing.appending import append_trips
    from ..core.workspace.importing.files import TrackExtras

    names = ("video", "labels", "fps", "start")
    if workspace.datasets.get(dataset).kind == "trips":
        options.refuse(given, names, "goes with camera tracks.")
        return append_trips(workspace, dataset, files, read_options(given))
    from ..core.workspace.importing.recordings import append_tracks

    options.refuse(given, ("crs", "interval"), "goes with GPS trips.")
    extras = TrackExtras(None, *(given[name] for name in names))
    return append_tracks(workspace, dataset, files, extras, options=read_options(given))


def _report(dataset: "Dataset") -> None:
    from ..core.workspace.importing.import_report import account_of, reasons_of, remarks_on

    batch = dataset.batches[-1]
    for note in batch.understood.notes:
        notice(note)
    for heading, reasons in reasons_of(batch, dataset.kind).items():
        for reason, count in reasons.items():
            notice(f"{heading} ({reason}): {count:,}")
    if batch.lors_agreement is not None:
        from ..core.drawing.captions import suitability_line

        notice(
            f"{suitability_line(batch.lors_agreement, batch.successive_probability or 0)} "
            + (batch.advice or "")
        )
    notice(" ".join([account_of(batch, dataset.kind), *remarks_on(batch), _holds(dataset)]))


def _holds(dataset: "Dataset") -> str:
    pieces = ", counting each piece" * dataset.counts_pieces
    return f"{dataset.name!r} now holds {dataset.size:,}{pieces}."


COMMANDS = (import_, append, take_back, datasets, runs, backup)
