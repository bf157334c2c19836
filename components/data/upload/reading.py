"""How the trips or tracks were understood, and the controls that correct it."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cache

from dash.development.base_component import Component

from ....core.drawing.captions import counted
from ....core.io.options import Understood
from ....core.io.tracks import FORMATS as TRACK_FORMATS
from ....core.io.trips import FORMATS as TRIP_FORMATS
from ....core.workspace.importing.preview import Loss, Preview
from ....core.zones import zone_info, zone_names
from ...shell.wiring import workspace
from ..parts import callout, notes, section
from ..wording import DATE_ORDERS, FORMATS, crs_name
from .choices import Choice, column_choices, crs_choice, form

# Most files have a few bad rows. More than this share points to a wrong choice.
USUAL_LOSS = 0.05


def layout(seen: Preview) -> Component:
    understood, subject = seen.data.understood, seen.draft.subject
    choices = _of_trips(seen) if subject == "trips" else _of_tracks(seen)
    summary = " · ".join(filter(None, [FORMATS.get(understood.format), _start(seen)]))
    fields = form(choices, seen.draft, seen.data.problem)
    loss = _loss(seen.data.loss) if seen.data.loss else None
    remarks = notes([*_remarks(seen), *understood.notes])
    return section(subject.title(), summary, loss, fields, remarks)


def _loss(loss: Loss) -> Component:
    lost, rows = sum(loss.reasons.values()), counted(loss.rows_read, "row")
    text = f"{lost:,} of the {'' if loss.is_whole else 'first '}{rows} would be set aside."
    reasons = notes(f"{why[0].upper()}{why[1:]}: {n:,}" for why, n in loss.reasons.items())
    return callout(text, "wrong" if lost > USUAL_LOSS * loss.rows_read else "ask", reasons)


def _remarks(seen: Preview) -> Iterator[str]:
    understood = seen.data.understood
    if understood.format == "fixes" and "id" not in understood.columns:
        yield "With no column for the trip’s id, each file is one trip."
    if understood.crs and "crs" in seen.draft.choices:
        yield f"The coordinates are read as {crs_name(understood.crs)}."


def roads_hold_crs(seen: Preview) -> bool:
    """Whether the one control for the CRS is shown with the roads instead of the trips."""
    return bool(seen.roads.problem) or not seen.draft.holding("trips")


def _of_trips(seen: Preview) -> list[Choice]:
    understood = seen.data.understood
    main = ["id", "time", *understood.columns, *seen.draft.options.columns]
    zone = understood.time_zone or "From the place"
    dates = DATE_ORDERS.get(understood.date_order or "", "As they read")
    is_ordered = understood.date_order is not None
    return [
        *column_choices("trips", understood, main),
        *([] if roads_hold_crs(seen) else [crs_choice(understood, understood.format != "matched")]),
        Choice("time_zone", "Time zone", zone, _zones(), "Which time zone are the times in?", True),
        Choice("date_order", "Dates", dates, DATE_ORDERS, "Which comes first?", is_ordered),
        Choice(
            "interval", "Seconds between a line’s fixes", "Automatic", None, "How many seconds?"
        ),
        _format("trips", TRIP_FORMATS, understood),
    ]


def _of_tracks(seen: Preview) -> list[Choice]:
    understood = seen.data.understood
    main = ["id", *understood.columns, *seen.draft.options.columns]
    columns = column_choices("tracks", understood, main)
    cameras = {one.id: one.name for one in workspace().datasets.all() if one.kind == "tracks"}
    camera = Choice("camera", "Add to a camera", "No, a new dataset", cameras, is_main=True)
    return [
        *columns,
        Choice("fps", "Frames a second", "From the file, or later", is_main=True),
        Choice("start", "Start, as 2024-05-01 08:00", "From the file, or later", is_main=True),
        *([camera] if cameras else []),
        _format("tracks", TRACK_FORMATS, understood),
    ]


def _format(kind: str, formats: Iterable[str], understood: Understood) -> Choice:
    options = {name: FORMATS.get(name, name) for name in formats}
    found, is_alone = options.get(understood.format, "Automatic"), not understood.available_columns
    return Choice(f"{kind}.format", "Format", found, options, "Which format is it?", is_alone)


def _start(seen: Preview) -> str | None:
    """A time as it was read, which shows at a glance whether the zone and the dates are right."""
    if seen.began is None:
        return None
    zone = seen.data.understood.time_zone
    moment = datetime.fromtimestamp(seen.began, zone_info(zone or "UTC"))
    return f"from {moment.day} {moment:%b %Y, %H:%M} {'local time' if zone else 'UTC'}"


@cache
def _zones() -> dict[str, str]:
    places = sorted(zone for zone in zone_names() if "/" in zone)
    return {zone: zone.replace("_", " ") for zone in ("UTC", *places)}
