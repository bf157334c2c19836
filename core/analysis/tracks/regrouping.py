"""A cell's groups after the analyst has split, merged and moved tracks."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from ...arrays import Ints

# Shares no factor with the palette's length, so the parts of one group differ in colour.
_COLOUR_STEP = 3


def regrouped(groups: Ints, ids: pl.Series, hand_made: Mapping[str, str]) -> tuple[Ints, Ints]:
    """The group of each track, and a colour key for each group.

    `hand_made` names a new group for some tracks, by id. A group takes the place and the colour of
    the old group that most of its tracks come from, so an edit leaves the gallery in its order.
    """
    if not hand_made:
        return groups, np.arange(groups.max() + 1, dtype=np.int32)
    marks = ids.replace_strict(hand_made, default=None, return_dtype=pl.String)
    tracks = pl.DataFrame({"old": groups, "mark": marks}).with_row_index("track")
    edited = (
        tracks.group_by("mark", kept=pl.when(pl.col("mark").is_null()).then("old"))
        .agg("track", place=pl.col("old").mode().min(), size=pl.len(), first=pl.min("track"))
        .sort("place", "size", "first", descending=[False, True, False])
        .with_columns(key=pl.col("place") + _COLOUR_STEP * pl.int_range(pl.len()).over("place"))
    )
    members = edited["track"].explode().to_numpy()
    new = np.empty_like(groups)
    new[members] = np.repeat(np.arange(len(edited)), edited["size"].to_numpy())
    return new, edited["key"].to_numpy().astype(np.int32)
