"""A query in the words of the controls that made it."""

from ...core.drawing.captions import counted, filter_phrases
from ...core.routes.filters import TripFilter
from ...core.routes.settings import CHOICES
from ...core.tracks.settings import TrackSettings
from ...core.workspace.route_query import RouteQuery
from ...core.workspace.track_query import TrackQuery
from .controls import route_settings, track_settings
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
    chosen = [getattr(settings, name) for name in CHOICES]
    usual = [choices[0] for choices in CHOICES.values()]
    phrases = [
        *(route_settings.TITLES.get(one, one) for one in chosen if one not in usual),
        query.capacity and f"capacity {query.capacity:,}",
        settings.min_length_m and f"routes from {settings.min_length_m / 1000:g} km",
        settings.max_length_m and f"routes to {settings.max_length_m / 1000:g} km",
        settings.pinned and counted(len(settings.pinned), "pinned route"),
        query.updated_from and f"updated from revision {query.updated_from}",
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
    usual = TrackSettings()
    phrases = [
        titles[getattr(settings, name)]
        for name, titles in track_settings.CHOICES.items()
        if getattr(settings, name) != getattr(usual, name)
    ]
    if settings.weights != usual.weights:
        phrases.append(f"weights {', '.join(map(short, settings.weights))}")
    return phrases
