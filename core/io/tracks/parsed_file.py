"""What every reader of tracks returns: the file's rows, and the role of each column."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import polars as pl

from ... import limits
from ...progress import report
from ...tracks.tracks import Recording, Timing
from ..tables.columns import text
from ..tables.stacking import stack

UNTRACKED = "a detection with no track (id -1)"


@dataclass(frozen=True, eq=False)
class ParsedFile:
    cells: pl.DataFrame
    columns: dict[str, str]  # role to column; the roles are those of `table.ROLES`, and "label"
    reasons: pl.Series | None = None  # why the format itself leaves a row out, else null
    y_down: bool | None = True  # None where only the coordinates can tell
    first_frame: int = 0
    frame_size: tuple[int, int] | None = None
    notes: tuple[str, ...] = ()
    timing: Timing = field(default_factory=Timing)
    frame_shift: int = 0  # added to every frame, where the file does not number them as its video
    run: str | None = None  # the same for files that were tracked together, and so share ids
    recordings: tuple[Recording, ...] = ()  # those of an export, as its manifest lists them
    accepted: frozenset[str] = frozenset()  # the ids of an export's labels that no person gave

    def __getitem__(self, role: str) -> pl.Series:
        return self.cells[self.columns[role]]


def same_names(*roles: str) -> dict[str, str]:
    return {role: role for role in roles}


def reason_where(rows: pl.Series, reason: str) -> pl.Series:
    return pl.select(reason=pl.when(rows).then(pl.lit(reason))).to_series()


def free_name(name: str, taken: Collection[str]) -> str:
    """The name for a file's column that pathlens may be using for one of its own."""
    while name in taken:
        name = f"source_{name}"
    return name


def gather(batches: Iterable[pl.DataFrame], id_column: str | None, name: str) -> pl.DataFrame:
    """Join the parts of a file, stopping at the first that passes a limit."""
    parts: list[pl.DataFrame] = []
    ids, rows = pl.Series(dtype=pl.String), 0
    for batch in batches:
        parts.append(batch)
        rows += len(batch)
        limits.TRACK_POINTS.check(rows, name)
        if id_column:
            ids = ids.append(text(batch[id_column].unique())).unique()
            limits.TRACKS.check(len(ids), name)
        report("Reading tracks", rows)
    return stack(parts)
