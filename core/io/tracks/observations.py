"""From a file's rows to tracks: numbers, order, duplicates, and a reason for each row left out."""

from collections.abc import Sequence

import polars as pl

from ...errors import AmbiguousInputError, InputError
from ..options import ReadOptions
from ..tables.columns import text, trimmed
from ..tables.times import EARLIEST_UNIX_TIME
from .boxes import geometry, geometry_roles
from .parsed_file import UNTRACKED, ParsedFile, free_name, reason_where
from .timing import read_clock

# Working columns. A NUL keeps them apart from any column of a file.
REASON, LABEL, FILE, ROW = "\0reason", "\0label", "\0file", "\0row"
_WORKING = (REASON, LABEL, FILE, ROW)
_PLACE = ("track_id", "frame", "x", "y")
_SECOND_POSITION = "a second position of its track in one frame"
_TOTALS = "a row of totals"
_THOUSANDS = r"^[1-9]\d{0,2}(?:[.,]\d{3})+$"
# Trackers slip now and then. More second positions than this mean that ids are used twice.
_SLIPS, _SLIP_SHARE = 10, 0.05
# However short the tracks, one may be missed for this many frames and then go on.
_STEPS_AWAY = 10
_HOUR_S = 3600


def observations(parsed: ParsedFile, file: int, options: ReadOptions) -> pl.DataFrame:
    """The columns of `Tracks.rows` and the working columns, for every row of the file."""
    ids, clock = trimmed(parsed["id"]), parsed["frame" if "frame" in parsed.columns else "time"]
    if "frame" in parsed.columns and "label" not in parsed.columns:  # an export's may be times
        clock = _without_thousands_marks(clock)
    frames, is_verbatim = read_clock(clock, ids, options)
    frames += parsed.frame_shift
    shape = geometry({role: parsed[role] for role in geometry_roles(parsed.columns)})
    rows = pl.DataFrame({"track_id": ids, "frame": frames}).hstack(shape)
    is_spent = is_verbatim and "frame" in parsed.columns
    used = set(parsed.columns.values()) - (set() if is_spent else {clock.name})
    for column in parsed.cells:
        if column.name not in used:
            taken = rows.columns + [name for name in parsed.cells.columns if name != column.name]
            rows = rows.hstack([_writable(column).alias(free_name(column.name, taken))])
    reasons = [
        *([] if parsed.reasons is None else [parsed.reasons]),
        reason_where(ids.is_null(), "no track id"),
        reason_where(_is_total(ids) & ("label" not in parsed.columns), _TOTALS),
        reason_where(frames.is_null(), "no readable frame or time"),
        reason_where(
            ~(shape["x"].is_finite() & shape["y"].is_finite()).fill_null(False),
            "no readable position",
        ),
    ]
    labels = pl.lit(trimmed(parsed["label"]) if "label" in parsed.columns else None, pl.String)
    return rows.with_columns(
        pl.coalesce(reasons).alias(REASON), labels.alias(LABEL), pl.lit(file).alias(FILE)
    ).with_row_index(ROW)


def in_order(rows: pl.DataFrame) -> pl.DataFrame:
    """Sort by id and frame, and mark all but one of a track's rows in a frame as left out.

    Every column has a say in which one stays, so the order of rows in the file has none.
    """
    good, bad = rows.filter(pl.col(REASON).is_null()), rows.filter(pl.col(REASON).is_not_null())
    by_id = [pl.col("track_id").str.len_bytes(), pl.col("track_id"), pl.col("frame")]
    good = good.sort(by_id)
    again = _same_as_previous("track_id", "frame")
    if good.select(again.any()).item():
        others = [pl.nth(n) for n, name in enumerate(good.columns) if name not in (FILE, ROW)]
        good = good.sort([*by_id, *others[2:]], nulls_last=True).with_columns(
            pl.when(_same_as_previous(*_PLACE))
            .then(pl.lit("a duplicate row"))
            .when(again)
            .then(pl.lit(_SECOND_POSITION))
            .alias(REASON)
        )
        # A calendar's clock may tick more slowly than the camera, and never starts again.
        if (good["frame"] < EARLIEST_UNIX_TIME).any():
            _check_ids_are_single(good)
    return pl.concat([good, bad])


def split_at_silences(rows: pl.DataFrame, per_second: float) -> tuple[pl.DataFrame, int]:
    """Rows `in_order`, where an id that returns after an hour is a new track; and how many are."""
    is_good = pl.col(REASON).is_null()
    step = pl.when(is_good & _same_as_previous("track_id")).then(pl.col("frame").diff())
    longest = pl.max_horizontal(_HOUR_S * per_second, _STEPS_AWAY * step.median())
    returns = rows.select((step > longest).fill_null(False)).to_series()
    if not returns.any():
        return rows, 0
    visit = (
        rows.select("track_id", returns=returns)
        .select(pl.col("returns").cum_sum().over("track_id") + 1)
        .to_series()
    )
    renamed = pl.when(is_good & (visit > 1)).then(pl.format("{}~{}", "track_id", visit))
    return in_order(rows.with_columns(track_id=renamed.otherwise("track_id"))), int(returns.sum())


def files_reuse_ids(rows: pl.DataFrame) -> bool:
    """Whether an id names another track in each file, as in separate recordings."""
    good = rows.filter(pl.col(REASON).is_null()).select(*_PLACE, FILE)
    return _files_collide(good) or _ids_return_late(good)


def _files_collide(rows: pl.DataFrame) -> bool:
    """Whether two files put one id in different places in one frame."""
    places = rows.unique(_PLACE).unique(("track_id", "frame", FILE))
    return bool(places.select("track_id", "frame").is_duplicated().any())


def _ids_return_late(rows: pl.DataFrame) -> bool:
    """Whether most ids that go on in another file are first away for longer than a track lasts."""
    frame, first, last = pl.col("frame"), pl.col("first"), pl.col("last")
    parts = rows.group_by("track_id", FILE).agg(first=frame.min(), last=frame.max()).sort(first)
    step = rows.select(frame.unique().sort().diff().median()).item() or 0
    away = first - last.cum_max().shift().over("track_id")
    is_late = away.median() > pl.max_horizontal((last - first).median(), _STEPS_AWAY * step)
    return bool(parts.select(is_late).item())


def used_rows(rows: pl.DataFrame) -> pl.DataFrame:
    used = rows.filter(pl.col(REASON).is_null()).drop(_WORKING)
    frames = used["frame"]
    if frames.dtype.is_float() and ((frames % 1 == 0) & (frames.abs() < 2**53)).all():
        return used.with_columns(frames.cast(pl.Int64))
    return used


def rejected_rows(rows: pl.DataFrame, parsed_files: Sequence[ParsedFile]) -> pl.DataFrame:
    """`track_id` and `reason`, then the cells of each row left out, as text."""
    left_out = rows.filter(pl.col(REASON).is_not_null()).sort(FILE, ROW)
    by_file = left_out.partition_by(FILE, as_dict=True) or {(0,): left_out}
    parts = []
    for (file,), part in by_file.items():
        parsed = parsed_files[file]
        table = part.select("track_id", reason=REASON)
        for column in parsed.cells[part[ROW]] if len(part) else parsed.cells.clear():
            if column.name != parsed.columns["id"]:
                table = table.hstack([text(column).alias(free_name(column.name, table.columns))])
        parts.append(table)
    return pl.concat(parts, how="diagonal")


def tracks_left_out(rejected: pl.DataFrame, kept: pl.Series) -> dict[str, int]:
    """How many tracks have no row left, by the commonest reason among each one's rows."""
    lost = rejected.select("track_id", "reason").filter(
        ~pl.col("track_id").is_in(kept.implode()), ~pl.col("reason").is_in([UNTRACKED, _TOTALS])
    )
    reasons = lost.group_by("track_id").agg(pl.col("reason").mode().min())["reason"]
    return dict(reasons.value_counts().sort("count", "reason", descending=[True, False]).rows())


def _is_total(ids: pl.Series) -> pl.Series:
    named = ids.str.contains(r"(?i)^(?:grand )?(?:total|sum)s?:?$")
    return named & (named.sum() == 1)


def _without_thousands_marks(frames: pl.Series) -> pl.Series:
    """Remove thousands separators from frame numbers: 1,000 and 1.000 both become 1000."""
    if frames.dtype != pl.String:
        return frames
    marked, bare = frames.str.contains(_THOUSANDS), frames.str.contains(r"^\d{1,3}$")
    if not marked.any() or not (marked | bare).all():
        return frames
    if bare.any():
        return frames.str.replace_all("[.,]", "")
    if frames.str.contains(r"^\d+\.000$").all():
        return frames
    raise AmbiguousInputError(
        f'In column "{frames.name}", {frames.drop_nulls()[-1]} may be a frame past 1000 or a time. '
        f"Save frames with no thousands separator, or say --column time={frames.name}.",
        "columns",
    )


def _writable(column: pl.Series) -> pl.Series:
    """Convert lists, durations and the like to text, which can be sorted and exported."""
    plain = column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Datetime, pl.Date)
    return column if plain else text(column)


def _same_as_previous(*names: str) -> pl.Expr:
    return pl.all_horizontal(pl.col(name) == pl.col(name).shift() for name in names)


def _check_ids_are_single(rows: pl.DataFrame) -> None:
    seconds = rows.filter(pl.col(REASON) == _SECOND_POSITION)
    if len(seconds) > max(_SLIPS, _SLIP_SHARE * (len(seconds) + rows[REASON].null_count())):
        track, frame = seconds.select("track_id", "frame").row(0)
        raise InputError(
            f"Track {track} is in two places at frame {frame}, and {len(seconds):,} rows are like "
            "that. Check the id and frame columns (--column), and put each recording in a file "
            "of its own."
        )
