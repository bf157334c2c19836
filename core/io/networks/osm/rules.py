"""Who may travel an OpenStreetMap way, and in which direction, from its tags."""

from collections.abc import Mapping
from dataclasses import dataclass

from ....errors import InputError
from ..roads import Way

Tags = Mapping[str, str]

_MOTORWAYS = {"motorway", "motorway_link"}
_MAIN_ROADS = {"trunk", "primary", "secondary", "tertiary"}
_STREETS = {
    *_MAIN_ROADS,
    *(f"{road}_link" for road in _MAIN_ROADS),
    *("unclassified", "residential", "living_street", "service", "road"),
}
_BUSWAYS = {"busway", "bus_guideway"}
_PATHS = {"path", "track", "cycleway"}
_FOOTWAYS = {"footway", "pedestrian", "steps", "corridor", "bridleway"}
_BUILT = _MOTORWAYS | _STREETS | _BUSWAYS | _PATHS | _FOOTWAYS
_NOT_FOR_THROUGH_TRAFFIC = {"parking", "parking_aisle", "emergency_access", "private"}

_INVITED = {"yes", "designated", "permissive", "official", "destination"}
_OPEN = {*_INVITED, "customers", "delivery"}
# As a value, as in access=taxi, these keep the road for that kind of traveller alone.
_TRAVELLERS = {
    *("psv", "bus", "minibus", "coach", "tourist_bus", "taxi", "share_taxi", "hgv", "goods"),
    *("agricultural", "forestry", "emergency", "military", "disabled"),
    *("motorcycle", "moped", "bicycle", "horse", "foot"),
}
_SHUT = {"no", "private", "restricted", *_TRAVELLERS}
_ONE_WAY = {
    **dict.fromkeys(("yes", "true", "1"), Way.FORWARD),
    **dict.fromkeys(("-1", "reverse"), Way.BACKWARD),
    **dict.fromkeys(("no", "false", "0", "reversible", "alternating"), Way.BOTH),
}


@dataclass(frozen=True)
class Mode:
    highways: set[str]  # open unless a tag says otherwise
    classes: tuple[str, ...]  # the access keys that name this traveller, most specific first
    wider: tuple[str, ...] = ()  # keys that can shut a road to them, but not open a footway
    lane: str | None = None  # the key of their own lanes

    @property
    def is_vehicle(self) -> bool:
        return "vehicle" in self.wider

    @property
    def is_motorised(self) -> bool:
        return self.highways >= _MOTORWAYS


MODES = {
    "car": Mode(_MOTORWAYS | _STREETS, ("motorcar", "motor_vehicle"), ("vehicle",)),
    "bus": Mode(
        _MOTORWAYS | _STREETS | _BUSWAYS, ("bus", "psv", "motor_vehicle"), ("vehicle",), "busway"
    ),
    "bike": Mode(_STREETS | _PATHS, ("bicycle",), ("vehicle",), "cycleway"),
    "foot": Mode(_STREETS | _PATHS | _FOOTWAYS, ("foot",)),
}
USUAL_MODE = "car"


def mode_named(name: str) -> Mode:
    if name not in MODES:
        raise InputError(f"Unknown mode {name!r}. Choose from {', '.join(MODES)}.")
    return MODES[name]


def way_for(tags: Tags, mode: Mode) -> Way:
    if tags.get("highway") not in _BUILT or tags.get("area") == "yes":
        return Way.CLOSED
    way = _one_way_rule(tags, mode) if _may_enter(tags, mode) else Way.CLOSED
    if not any(key.endswith((":forward", ":backward")) for key in tags):
        return way
    for side, direction in (("forward", Way.FORWARD), ("backward", Way.BACKWARD)):
        for key in (*mode.classes, *mode.wider, "access"):
            values = _values(tags, f"{key}:{side}")
            if values & set(mode.classes) or (values & _INVITED and key in mode.classes):
                way = Way(way | direction)
            elif values & _SHUT and not values & _OPEN:
                way = Way(way & ~direction)
            if values or key in tags:
                break
    return way


def _values(tags: Tags, key: str) -> set[str]:
    return {value.strip() for value in tags[key].split(";")} if tags.get(key) else set()


def _may_enter(tags: Tags, mode: Mode) -> bool:
    usual = _is_usual_road(tags, mode)
    for key in (*mode.classes, *mode.wider, "access"):
        values = _values(tags, key)
        if values & set(mode.classes):  # access=psv
            return True
        if values & _OPEN:
            return usual or (key in mode.classes and bool(values & _INVITED))
        if values & _SHUT:
            # A busway is shut to traffic in general, which does not mean its buses.
            return usual and tags["highway"] in _BUSWAYS and key not in ("bus", "psv")
    return usual


def _is_usual_road(tags: Tags, mode: Mode) -> bool:
    if mode.is_motorised:
        excluded = tags.get("service") in _NOT_FOR_THROUGH_TRAFFIC
    else:
        excluded = tags.get("motorroad") == "yes"
    return tags["highway"] in mode.highways and not excluded


def _one_way_rule(tags: Tags, mode: Mode) -> Way:
    """The direction that the most specific tag allows. A contraflow lane overrules general tags."""
    if (own := _stated_way(tags, mode.classes)) is not None:
        return own
    if not mode.is_vehicle or _has_contraflow_lane(tags, mode):
        return Way.BOTH
    if (wider := _stated_way(tags, mode.wider)) is not None:
        return wider
    implied = tags.get("junction") in ("roundabout", "circular") or tags["highway"] == "motorway"
    return _ONE_WAY.get(tags.get("oneway", ""), Way.FORWARD if implied else Way.BOTH)


def _stated_way(tags: Tags, keys: tuple[str, ...]) -> Way | None:
    for key in keys:
        if (way := _ONE_WAY.get(tags.get(f"oneway:{key}", ""))) is not None:
            return way
    return None


def _has_contraflow_lane(tags: Tags, mode: Mode) -> bool:
    if mode.lane is None:
        return False
    backward = _ONE_WAY.get(tags.get("oneway:vehicle", tags.get("oneway", ""))) == Way.BACKWARD
    against, side = ("yes", "forward") if backward else ("-1", "backward")
    lanes = [mode.lane, *(f"{mode.lane}:{place}" for place in ("left", "right", "both"))]
    return any(
        tags.get(lane, "").startswith("opposite") or tags.get(f"{lane}:oneway") in (against, "no")
        for lane in lanes
    ) or any(tags.get(f"lanes:{key}:{side}", "0") != "0" for key in mode.classes)
