"""Choosing the assignment step that the settings name."""

from ...arrays import Ragged
from ...errors import InputError
from ...roads.network import RoadNetwork
from ..measures import MEASURES
from ..settings import RouteSettings
from .bounds import BoundsAssigner, PlainAssigner
from .pivots import PivotAssigner

_ASSIGNERS = {"plain": PlainAssigner, "bounds": BoundsAssigner, "pivots": PivotAssigner}


def check_assignment(settings: RouteSettings) -> None:
    """Refuse bounds or pivots under a measure that is not a metric."""
    measure = MEASURES[settings.measure]
    if settings.assign in ("bounds", "pivots") and not measure.metric:
        metrics = ", ".join(name for name, other in MEASURES.items() if other.metric)
        raise InputError(
            f"Assignment by {settings.assign} needs the triangle inequality, which "
            f"{measure.title} does not obey. Use plain assignment, or one of {metrics}."
        )


def make_assigner(network: RoadNetwork, trips: Ragged, settings: RouteSettings) -> PlainAssigner:
    """Build the step named. For "index", which only EBD has, build the fastest that applies."""
    check_assignment(settings)
    measure = MEASURES[settings.measure]
    fastest = BoundsAssigner if measure.metric else PlainAssigner
    return _ASSIGNERS.get(settings.assign, fastest)(network, trips, measure)
