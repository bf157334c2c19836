"""Which trips count: by time, length, any column, or an area drawn on the map."""

from collections.abc import Collection
from datetime import date

import dash_mantine_components as dmc
from dash import MATCH, Input, Output, State, ctx, dcc, html, no_update
from dash.development.base_component import Component

from ....core.errors import InputError
from ....core.routes.filters import WEEKDAYS, TripFilter
from ....core.workspace.params import Params
from ....core.workspace.route_query import RouteQuery
from ....core.workspace.store.datasets import Dataset
from ...shell.wiring import callback, clientside, workspace
from ..icons import icon
from ..maps.road_map import RoadMap, area_outlines
from ..widget import Part, Widget
from .date_field import date_input, offer_calendar, typed_day
from .fields import Number, field, in_km, in_metres, number_input, refusal

ALL_DAY = "0-24"
PERIODS = {ALL_DAY: "All day", "7-10": "Morning", "16-19": "Evening", "22-6": "Night"}
AREAS = {"starts_in": "Start in", "ends_in": "End in", "passes": "Pass through"}
REFUSING = ("until_hour", "first_date", "last_date", "shortest", "longest", "where")

Errors = dict[str, str | bool]  # by the name of a part; True marks it without a text
Days = tuple[date | None, date | None]


class Filters(Widget):
    """Areas are drawn on the `RoadMap` of the same screen and pane, which must be on the page."""

    value = Part()  # `data`: the filter, as `RouteQuery` params
    dataset = Part()
    times = Part()
    period = Part()
    from_hour = Part()
    until_hour = Part()
    weekdays = Part()
    first_date = Part()
    last_date = Part()
    days = Part()  # `data`: the first and last day of the trips
    shortest = Part()
    longest = Part()
    where = Part()

    def layout(self, dataset: Dataset, chosen: TripFilter) -> Component:
        shortest, longest = chosen.length_m
        lengths = [
            number_input(self.shortest, "Shortest trip", in_km(shortest), " km"),
            number_input(self.longest, "Longest trip", in_km(longest), " km"),
        ]
        where = dmc.TagsInput(
            id=self.where,
            label="Columns of the file",
            placeholder="Choose, or type column=value",
            value=[f"{column}={value}" for column, value in chosen.where],
            splitChars=[],
            allowDuplicates=True,  # or "a" would pass for a duplicate of "A"
            limit=100,
            size="xs",
        )
        areas = [self._area(name, getattr(chosen, name)) for name in AREAS]
        return html.Div(
            [
                field("Area on the map", dmc.Group(areas, gap=6, grow=True)),
                html.Fieldset(self._times(dataset, chosen), id=self.times, className="fields"),
                _side_by_side(lengths),
                where,
                dcc.Store(self.days),
                dcc.Store(self.dataset, data=dataset.id),
                dcc.Store(self.value, data=as_params(chosen)),
            ],
            className="fields",
        )

    def _times(self, dataset: Dataset, chosen: TripFilter) -> list[Component]:
        start, stop = chosen.hours or (0, 24)
        period = dmc.SegmentedControl(
            id=self.period,
            data=[{"value": hours, "label": name} for hours, name in PERIODS.items()],
            value=f"{start}-{stop}",
            size="xs",
            fullWidth=True,
        )
        hours = [
            _hour_select(self.from_hour, "From", start, range(24)),
            _hour_select(self.until_hour, "Until", stop or 24, range(1, 25)),
        ]
        days = dmc.ChipGroup(
            [dmc.Chip(day.title(), value=str(n), size="xs") for n, day in enumerate(WEEKDAYS)],
            id=self.weekdays,
            value=[str(day) for day in chosen.weekdays],
            multiple=True,
        )
        dates = [
            date_input(self.first_date, "First day", chosen.dates[0]),
            date_input(self.last_date, "Last day", chosen.dates[1]),
        ]
        return [
            field(f"Start time ({dataset.time_zone})", period),
            _side_by_side(hours),
            field("Weekdays", html.Div(days, className="weekdays")),
            _side_by_side(dates),
        ]

    def _area(self, name: str, wkt: str | None) -> Component:
        button = dmc.Button(
            AREAS[name], id=self.id(f"draw-{name}"), size="xs", px=6, fullWidth=True
        )
        return html.Div([button, dcc.Store(self.id(name), data=wkt or "")])


def as_params(chosen: TripFilter) -> Params:
    plain = RouteQuery("").to_params()
    return [pair for pair in RouteQuery("", filter=chosen).to_params() if pair not in plain]


def _hour_select(id: object, label: str, hour: int, hours: range) -> Component:
    options = [{"value": str(one), "label": f"{one:02}:00"} for one in hours]
    select: Component = dmc.Select(
        id=id, label=label, data=options, value=str(hour), allowDeselect=False, size="xs"
    )
    return select


def _side_by_side(fields: list[Component]) -> Component:
    row: Component = dmc.Group(fields, grow=True, gap="xs", align="start")
    return row


_any = Filters(MATCH, MATCH)


@callback(
    Output(_any.where, "data"),
    Output(_any.times, "hidden"),
    Output(_any.days, "data"),
    Input(_any.dataset, "data"),
    State(_any.where, "value"),
)
def offer_choices(dataset: str, chosen: list[str]) -> tuple[object, ...]:
    """Fill in the columns' values and the range of dates, which can take a moment to list."""
    choices = workspace().routes.filter_choices(dataset)
    columns = sorted(choices.columns.items(), key=lambda column: len(column[1]))
    offered = [f"{name}={value}" for name, values in columns for value in values]
    tags = list(dict.fromkeys(offered + chosen))  # the field drops any tag that new data lacks
    return tags, choices.first_date is None, (choices.first_date, choices.last_date)


for _date in (_any.first_date, _any.last_date):
    offer_calendar(_date, State(_any.days, "data"))


@callback(
    Output(_any.period, "value"),
    Output(_any.from_hour, "value"),
    Output(_any.until_hour, "value"),
    Input(_any.period, "value"),
    Input(_any.from_hour, "value"),
    Input(_any.until_hour, "value"),
    prevent_initial_call=True,
)
def agree_on_hours(period: str, start: str, stop: str) -> tuple[str, str, str]:
    if ctx.triggered_id["part"] == _any.period["part"]:
        start, stop = period.split("-")
    return f"{start}-{stop}", start, stop


@callback(
    output=[Output(_any.value, "data"), {one: Output(_any.id(one), "error") for one in REFUSING}],
    inputs={
        "hours": (Input(_any.from_hour, "value"), Input(_any.until_hour, "value")),
        "weekdays": Input(_any.weekdays, "value"),
        "dates": (Input(_any.first_date, "value"), Input(_any.last_date, "value")),
        "lengths": (Input(_any.shortest, "value"), Input(_any.longest, "value")),
        "tags": Input(_any.where, "value"),
        "areas": {name: Input(_any.id(name), "data") for name in AREAS},
    },
    state={"before": State(_any.value, "data"), "dataset": State(_any.dataset, "data")},
    prevent_initial_call=True,
)
def collect(
    hours: tuple[str, str],
    weekdays: list[str],
    dates: tuple[str, str],
    lengths: tuple[Number, Number],
    tags: list[str],
    areas: dict[str, str],
    before: Params,
    dataset: str,
) -> tuple[object, dict[str, object]]:
    """The fields as params. A refused value is marked, and leaves its condition as it was."""
    earlier, errors = RouteQuery.from_params(before).filter, Errors()
    columns = workspace().routes.filter_choices(dataset).columns if tags else {}
    chosen = TripFilter(
        hours=_hours(hours, earlier, errors),
        weekdays=tuple(sorted(map(int, weekdays))),
        dates=_dates(dates, earlier, errors),
        length_m=_lengths(lengths, earlier, errors),
        where=_conditions(tags, [*columns, "trip_id"], errors),
        **{name: wkt or None for name, wkt in areas.items()},
    )
    value = no_update if chosen == earlier else as_params(chosen)
    return value, {name: errors.get(name) for name in REFUSING}


def _hours(shown: tuple[str, str], earlier: TripFilter, errors: Errors) -> tuple[int, int] | None:
    start, stop = map(int, shown)
    if start == stop:
        errors["until_hour"] = refusal("From and Until must differ.")
        return earlier.hours
    return None if (start, stop) == (0, 24) else (start, stop)


def _dates(typed: tuple[str, str], earlier: TripFilter, errors: Errors) -> Days:
    days = list(earlier.dates)
    for index, name in enumerate(("first_date", "last_date")):
        try:
            days[index] = typed_day(typed[index])
        except InputError as error:
            errors[name] = refusal(error)
    first, last = days
    if first and last and first > last:
        errors.setdefault("first_date", True)
        errors.setdefault("last_date", refusal("The last day is before the first."))
        return earlier.dates
    return first, last


def _lengths(
    km: tuple[Number, Number], earlier: TripFilter, errors: Errors
) -> tuple[float | None, float | None]:
    shortest, longest = map(in_metres, km)
    if shortest is not None and longest is not None and shortest > longest:
        errors.update(shortest=True, longest=refusal("The longest is below the shortest."))
        return earlier.length_m
    return shortest, longest


def _conditions(
    tags: list[str], columns: Collection[str], errors: Errors
) -> tuple[tuple[str, str], ...]:
    known, conditions = {name.casefold() for name in columns}, []
    for tag in tags:
        column, equals, value = tag.partition("=")
        if not equals:
            errors["where"] = f"“{tag}” is not used. Write it as column=value."
        elif column.casefold() not in known:
            errors["where"] = f"“{tag}” is not used. The trips have no column “{column}”."
        else:
            conditions.append((column, value))
    return tuple(conditions)


@callback(
    Output(RoadMap(MATCH, MATCH).area, "children"),
    [Output(_any.id(f"draw-{name}"), "variant") for name in AREAS],
    [Output(_any.id(f"draw-{name}"), "leftSection") for name in AREAS],
    [Input(_any.id(name), "data") for name in AREAS],
)
def show_areas(*areas: str) -> tuple[object, ...]:
    outlines = area_outlines(areas, "map-area")
    variants = ["light" if area else "default" for area in areas]
    return outlines, *variants, *(icon("close" if area else "area", 14) for area in areas)


for _name in AREAS:
    clientside(
        "area.drawOrClear",
        Input(_any.id(f"draw-{_name}"), "n_clicks"),
        State(_any.id(_name), "data"),
        State(_any.id(_name), "id"),
        prevent_initial_call=True,
    )
