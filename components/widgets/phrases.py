"""A query in the words of the controls that made it."""

from ...core.drawing.captions import counted, filter_phrases
from ...core.options import options_of
from ...core.routes.filters import TripFilter
from ...core.routes.lines.settings import LineSettings
from ...core.routes.settings import RouteSettings
from ...core.tracks.settings import TrackSettings
from ...core.workspace.line_query import LineQuery
from ...core.workspace.route_query import RouteQuery
from ...core.workspace.track_query import TrackQuery
from .controls.cell_sliders import short
from .controls.filters import PERIODS


def trip_filter(chosen: TripFilter) -> list[str]:
    phrases = filter_phrases(chosen)
    if chosen.hours and (period := PERIODS.get("{}-{}".format(*chosen.hours))):
        phrases[0] = f"{period}, {phrases[0]}"
    return phrases


def route_choices(query: RouteQuery) -> list[str]:
    """What is not as usual, apart from k and the filter."""
    settings = query.settings
    phrases = [
        *_unusual_choices(settings),
        query.capacity and f"capacity {query.capacity:,}",
        settings.min_length_m and f"routes from {settings.min_length_m / 1000:g} km",
        settings.max_length_m and f"routes to {settings.max_length_m / 1000:g} km",
        settings.pinned and counted(len(settings.pinned), "pinned route"),
        query.updated_from and f"updated from revision {query.updated_from}",
    ]
    return [str(phrase) for phrase in phrases if phrase]


def line_choices(query: LineQuery) -> list[str]:
    """What is not as usual, apart from k and the filter."""
    settings, usual = query.settings, LineSettings()
    phrases = [
        query.edits and "edited by hand",
        query.existing and "with today’s lines",
        *_unusual_choices(settings),
        settings.walk_m != usual.walk_m and f"walk {settings.walk_m:g} m",
        settings.min_length_m and f"lines from {settings.min_length_m / 1000:g} km",
        settings.max_length_m != usual.max_length_m
        and f"lines to {settings.max_length_m / 1000:g} km",
        settings.keep_out and "keeping out of an area",
        settings.pinned and counted(len(settings.pinned), "pinned line"),
    ]
    return [str(phrase) for phrase in phrases if phrase]


def track_cell(query: TrackQuery) -> list[str]:
    phrases = [
        query.w is not None and f"w {short(query.w)}",
        query.alpha is not None and f"α {short(query.alpha)}",
        query.clusters and counted(query.clusters, "group"),
    ]
    return [str(phrase) for phrase in phrases if phrase]


def track_choices(settings: TrackSettings) -> list[str]:
    """What is not as usual."""
    phrases = _unusual_choices(settings)
    if settings.weights != TrackSettings().weights:
        phrases.append(f"weights {', '.join(map(short, settings.weights))}")
    return phrases


def _unusual_choices(settings: RouteSettings | LineSettings | TrackSettings) -> list[str]:
    usual = type(settings)()
    return [
        option.form.choices[value]
        for name, option in options_of(settings).items()
        if option.form.choices and (value := getattr(settings, name)) != getattr(usual, name)
    ]
