"""The methods that the paper sets beside k-paths with EBD (§7)."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from ...arrays import Ragged
from ...errors import InputError
from ...roads.network import RoadNetwork
from ..assignment.assigners import check_assignment
from ..settings import CHOICES, RouteSettings
from .found import Found
from .frequent_edges import frequent_edges
from .k_medoids import k_center, k_medoids
from .vector_fields import vector_field_k_means


@dataclass(frozen=True)
class Method:
    title: str
    find: Callable[[RoadNetwork, Ragged, int, RouteSettings], Found]
    takes: Mapping[str, tuple[str, ...]]  # the choices it honours, besides the defaults


METHODS = {
    "k-paths": Method("k-paths with a measure other than EBD", k_medoids, CHOICES),
    "frequent-edges": Method("The frequent-edges method", frequent_edges, {}),
    "k-center": Method(
        "k-center",
        k_center,
        {"measure": ("hausdorff",), "assign": CHOICES["assign"], "refine": ("scan",)},
    ),
    "vfkm": Method("Vector-field k-means", vector_field_k_means, {"assign": ("plain",)}),
}


def is_rival(settings: RouteSettings) -> bool:
    return (settings.method, settings.measure) != ("k-paths", "ebd")


def check(settings: RouteSettings) -> None:
    """Refuse a choice that the method would have to ignore."""
    if not is_rival(settings):
        return
    method = METHODS[settings.method]
    if settings.pinned or settings.min_length_m or settings.max_length_m:
        wish = "pinned routes" if settings.pinned else "a range of route lengths"
        raise InputError(f"{method.title} cannot keep to {wish}. Use k-paths with EBD for that.")
    for name, (default, *_) in CHOICES.items():
        value = getattr(settings, name)
        if name != "method" and value not in (default, *method.takes.get(name, ())):
            raise InputError(
                f"{method.title} cannot use the {name} choice {value!r}. "
                f"Leave it at {default!r}, or use k-paths."
            )
    check_assignment(settings)


def find(network: RoadNetwork, trips: Ragged, k: int, settings: RouteSettings) -> Found:
    """`trips` come in a random order, so that the first of them are a fair sample.

    The methods make routes out of whole paths, so they work on the trips' connected pieces.
    """
    check(settings)
    pieces = network.connected_pieces(trips)
    found = METHODS[settings.method].find(network, pieces, k, settings)
    trips_seen = trips.starts.searchsorted(pieces.starts[found.sample_size])
    return replace(found, sample_size=int(trips_seen))
