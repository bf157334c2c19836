"""Whether fixes under one id are one trip, when they lie in several files or hours apart.

Files often number their trips from 1 again, but a trip may also run on into the next file. So the
rows of an id are first taken as separate parts, and those that continue one another are joined.
"""

import numpy as np
import polars as pl
import scipy

from ....arrays import Array
from ....roads.fixes.journeys import SILENT_INTERVALS, STOP_S
from ....roads.trips import LONGEST_PAUSE_S

_SAME_PLACE_M = 150.0
_TOP_SPEED = 70.0  # metres a second
_METRES_PER_DEGREE = 111_195.0


def first_parts(parts: pl.DataFrame, fixes: pl.DataFrame) -> Array:
    """For each part, the first part of its trip.

    `parts` has the `name` (a number for each id), `file` and `started`, in order of name and time.
    `fixes` has the `part`, `when`, `dated`, `x` and `y` of those whose name has several parts.
    """
    parts = parts.with_row_index("part").with_columns(pl.col("part").cast(pl.Int32))
    fixless = parts.filter(~pl.col("part").is_in(fixes["part"].unique().implode()))
    starts = fixless.select("part", when=pl.col("started").fill_nan(None), dated=True)
    rows = pl.concat([fixes, starts], how="diagonal").join(parts, "part")
    pairs = (
        _steps(rows.sort("name", "when", "part", nulls_last=True))
        .filter(pl.col("part") != pl.col("previous"))
        .group_by(
            one=pl.min_horizontal("part", "previous"), other=pl.max_horizontal("part", "previous")
        )
        # Parts that overlap in time take turns often, and two vehicles may meet now and then.
        .agg(_goes_on().mean().alias("share"))
        .filter(pl.col("share") > 0.5)
    )
    ends = pairs["one"].to_numpy(), pairs["other"].to_numpy()
    links = scipy.sparse.coo_array((np.ones(len(pairs)), ends), shape=(len(parts), len(parts)))
    _, trip = scipy.sparse.csgraph.connected_components(links, directed=False)
    return np.asarray(np.unique(trip, return_index=True)[1][trip])


def _steps(fixes: pl.DataFrame) -> pl.DataFrame:
    """From each fix to the next of its name, and what is usual within a part."""
    east = ((pl.col("x").diff() + 180) % 360 - 180) * pl.col("y").radians().cos()
    within = (pl.col("part") == pl.col("previous")) & (pl.col("wait") > 0)
    return (
        fixes.with_columns(
            previous=pl.col("part").shift(),
            same_file=pl.col("file") == pl.col("file").shift(),
            dated=pl.col("dated") & pl.col("dated").shift(),
            wait=pl.col("when").diff(),
            metres=(east**2 + pl.col("y").diff() ** 2).sqrt().fill_null(0) * _METRES_PER_DEGREE,
        )
        .filter(pl.col("name") == pl.col("name").shift())
        .with_columns(
            pl.col("wait", "metres")
            .filter(within)
            .median()
            .over("name")
            .fill_null(0)
            .name.prefix("usual_")
        )
    )


def _goes_on() -> pl.Expr:
    wait, metres = pl.col("wait"), pl.col("metres") - _SAME_PLACE_M
    soon = wait < pl.max_horizontal(STOP_S, SILENT_INTERVALS * pl.col("usual_wait"))
    driven = soon & (metres <= _TOP_SPEED * wait)
    paused = (wait < LONGEST_PAUSE_S) & (pl.col("same_file") | (metres <= 0))
    near = metres <= SILENT_INTERVALS * pl.col("usual_metres")
    # Rows with neither a time nor a usable fix make no trip of their own.
    return pl.when("dated").then(driven | paused).otherwise(near).fill_null(True)
