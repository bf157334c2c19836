"""The file's own columns along a vehicle's log, for the trips that the log is later split into."""

import numpy as np
import polars as pl

from ....arrays import Array, Floats, Ints

# A column that changes more often than this in a batch, as a speed does, describes no trip.
CHANGING_SHARE = 0.1
LEAST_CHANGES = 1000


def runs_of(table: pl.DataFrame, log: Array, when: Floats) -> tuple[Ints, pl.DataFrame]:
    """Number the runs, in each log's time order, of rows with equal values.

    Returns each row's run, and the first row of each run.
    """
    keys = pl.DataFrame({"log": log, "when": when})
    order = keys.select(pl.arg_sort_by("log", "when", maintain_order=True)).to_series().to_numpy()
    opens_log = np.diff(log[order].astype(np.int64), prepend=-1) != 0
    opens, most = opens_log.copy(), max(CHANGING_SHARE * len(table), LEAST_CHANGES)
    for column in table.drop("trip_id")[order]:
        changes = column.ne_missing(column.shift()).to_numpy() & ~opens_log
        if np.count_nonzero(changes) <= most:
            opens |= changes
    run = np.empty(len(table), np.int32)
    run[order] = np.cumsum(opens) - 1
    return run, table[order[opens]]
