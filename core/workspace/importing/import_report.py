"""What became of a file's trips or tracks, in sentences whose figures add up to the file's."""

from collections import Counter

import polars as pl

from ...drawing.captions import counted
from ...io import storage
from ...roads.review import LEAST_TRIPS, MatchReview, review_match
from ...roads.trips import nothing_set_aside
from ..store.datasets import Dataset, ImportBatch
from ..workspace import Workspace

NOT_CARS_SHARE = 0.5  # an old map has a quarter of a town's taxi trips break some one-way rule


def account_of(batch: ImportBatch, kind: str) -> str:
    made = f", and made {batch.extra:,} more by splitting" if batch.extra else ""
    outcomes = ", ".join(f"{count:,} {name}" for name, count in batch.outcomes.items())
    return f"Read {counted(batch.read, kind.removesuffix('s'))}{made}: {outcomes}."


def account_of_taking_back(dataset: Dataset) -> str:
    """The report for a dataset whose last revision took an append back."""
    batch = dataset.batches[-1]
    later = [dataset.batches[n - 1] for n in dataset.undoable if n > (batch.takes_back or 0)]
    overlapping = [source for one in later if one.repeated for source in one.sources]
    taken = counted(batch.size, dataset.kind.removesuffix("s"))
    account = f"Took back {taken} of {', '.join(batch.sources)}."
    if overlapping:
        account += f" Some may also be in {', '.join(overlapping)}: append that again to keep them."
    return account


def reasons_of(batch: ImportBatch, kind: str) -> dict[str, dict[str, int]]:
    """Why things were set aside, under a heading for whole trips or tracks and one for rows."""
    if batch.lost and not batch.left_out:  # format 1 counted them together
        return {"Trips and rows set aside": batch.set_aside}
    rows = Counter(batch.set_aside) - Counter(batch.left_out if kind == "trips" else {})
    tables = {f"{kind.capitalize()} set aside": batch.left_out, "Rows set aside": dict(rows)}
    return {heading: reasons for heading, reasons in tables.items() if reasons}


def remarks_on(batch: ImportBatch) -> list[str]:
    remarks = []
    if batch.split:
        trips = counted(batch.split + batch.extra, "trip")
        remarks.append(f"Splitting {counted(batch.split, 'log')} at stops gave {trips}.")
    if batch.counts_pieces:
        remarks.append(
            f"An earlier release cut {counted(batch.cut, 'trip')} into pieces, and each piece "
            "counts as a trip. Import the file again to count each trip once."
        )
    elif batch.cut:
        remarks.append(f"Gaps or the network's edge cut {counted(batch.cut, 'trip')} into pieces.")
    matched = batch.size + batch.repeated
    return remarks + remarks_on_match(batch.match_error, batch.bridged, batch.wrong_way, matched)


def remarks_on_match(error: float | None, bridged: int, wrong_way: int, trips: int) -> list[str]:
    """How far paths that were matched from fixes can be trusted."""
    if error is None:
        return []
    share = f"{min(error, 1):.0%}" if error >= 0.01 else "1% or less"
    remarks = [f"An estimated {share} of the paths' length is wrong: roads missed or added."]
    if bridged:
        remarks.append(
            f"The map lacks a short way that {counted(bridged, 'trip')} took, or has it one-way. "
            "Those paths go round by the nearest legal roads."
        )
    if wrong_way >= max(NOT_CARS_SHARE * trips, LEAST_TRIPS):
        remarks.append(
            f"{counted(wrong_way, 'trip')} went against one-way rules. If they were not made by "
            "car, import them again with their own mode of travel; for walks, add --mode foot."
        )
    return remarks


def review_of(
    workspace: Workspace, dataset: str, revision: int | None = None
) -> MatchReview | None:
    """Some trips with their fixes, and where trips disagree with the map. None without fixes."""
    found = workspace.datasets.get(dataset)
    if found.kind != "trips":
        return None
    names = [name for batch in found.batches_at(revision) for name in batch.files]
    trips = storage.load_for_review([workspace.datasets.path(found.id, name) for name in names])
    return None if trips is None else review_match(workspace.routes.network(found.id), trips)


def set_aside_rows(workspace: Workspace, dataset: str, revision: int | None = None) -> pl.DataFrame:
    """Every row and trip left out, with its reason: of the whole dataset, or of a revision."""
    found = workspace.datasets.get(dataset)
    batches = found.batches_at() if revision is None else found.batches[revision - 1 : revision]
    files = [batch.set_aside_file for batch in batches if batch.set_aside_file]
    tables = [storage.load_table(workspace.datasets.path(found.id, file)) for file in files]
    return pl.concat([nothing_set_aside(), *tables], how="diagonal_relaxed")
