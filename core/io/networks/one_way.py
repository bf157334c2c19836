"""One-way columns in their usual spellings."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from ...arrays import Array
from ...errors import AmbiguousInputError
from ..tables.columns import numbers, text
from .network_table import OPTION
from .roads import Way

NO_RULE = -1


def _words(**spellings: str) -> dict[str, int]:
    return {word: int(Way[way]) for way, words in spellings.items() for word in words.split()}


_DIRECTIONS = _words(
    FORWARD="1 forward forwards ft ab one oneway indirection",
    BACKWARD="-1 backward backwards reverse reversed tf ba inoppositedirection",
    BOTH="0 2 b both tw two twoway bidirectional bothdirections reversible alternating",
)
_SPELLINGS = {
    "oneway": _DIRECTIONS | _words(FORWARD="yes y true t", BOTH="no n false f"),
    "two_way": _words(BOTH="1 yes y true t", FORWARD="0 no n false f"),
    "direction": _DIRECTIONS,
}
# The same letters mean something else beside these: Geofabrik's B, F and T, and ArcGIS's N.
_DIALECTS = {
    "b": _words(FORWARD="f", BACKWARD="t"),
    "ft": _words(CLOSED="n"),
    "tf": _words(CLOSED="n"),
}
_ROLES = (*_SPELLINGS, "reverse_cost")  # the most telling first
_EMPTY = ("", "na", "nan", "n/a", "null", "none", "unknown")


def usable(
    rows: pl.DataFrame, columns: Mapping[str, str], given: Mapping[str, str]
) -> dict[str, str]:
    """Drop all but one of the columns that give a one-way rule, and a `direction` of bearings."""
    roles = sorted((role for role in _ROLES if role in columns), key=lambda role: role not in given)
    if roles[:1] == ["direction"] and "direction" not in given:
        words = set(_tidy(rows[columns["direction"]]).unique()) - set(_EMPTY)
        roles = roles if words <= _DIRECTIONS.keys() - {"2"} else []
    return {role: name for role, name in columns.items() if role not in _ROLES or role in roles[:1]}


def stated_ways(rows: pl.DataFrame, columns: Mapping[str, str], count: int) -> Array:
    """A `Way` for each row, or NO_RULE. A roundabout with no rule is one-way."""
    role = next((role for role in _ROLES if role in columns), None)
    if role is None:
        return np.full(count, NO_RULE, np.int8)
    if role == "reverse_cost":  # pgRouting shuts a direction with a negative cost
        is_shut = numbers(rows[columns[role]], small=True).to_numpy() < 0
        return np.where(is_shut, Way.FORWARD, Way.BOTH)
    ways = _parse(rows[columns[role]], role)
    if "junction" in columns:
        is_roundabout = _tidy(rows[columns["junction"]]).is_in(["roundabout", "circular"])
        ways[is_roundabout.to_numpy() & (ways == NO_RULE)] = Way.FORWARD
    return ways


def _parse(column: pl.Series, role: str) -> Array:
    words = _tidy(column)
    meanings = _SPELLINGS[role] | dict.fromkeys(_EMPTY, NO_RULE)
    for word in words.unique():
        meanings |= _DIALECTS.get(word, {})
        if word.startswith("["):  # OSMnx merged roads with several rules, and lists each direction
            meanings[word] = int(Way.FORWARD)
    ways = words.replace_strict(meanings, default=None, return_dtype=pl.Int8)
    if len(unknown := ways.is_null().arg_true()):
        raise AmbiguousInputError(
            f'In row {unknown[0] + 1}, "{str(column[unknown[0]])[:40]}" in column "{column.name}" '
            f"is no rule that pathlens knows. Use yes or no, or leave the column out with "
            f"{OPTION} {role}=",
            "network_columns",
        )
    return ways.to_numpy(writable=True)


def _tidy(column: pl.Series) -> pl.Series:
    words = text(column).alias("").fill_null("").str.normalize("NFKC").str.to_lowercase()
    return words.str.replace("−", "-").str.replace_all(r"[\s_]|\b-|[.,]0+\s*$", "")
