"""The roads around some trips, from OpenStreetMap.

`plan_download` works out what would be sent and sends nothing. Only `download_network` does.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from ....arrays import Floats
from ....errors import InputError, PathlensError
from ....limits import DOWNLOAD_AREA
from ....progress import report
from ....roads.trips import GpsTrips
from ...atomic import replacing
from .overpass import Element, Say, ask
from .rules import mode_named

Bounds = tuple[float, float, float, float]  # west, south, east, north

SERVER_VARIABLE = "PATHLENS_OVERPASS_URL"
DEFAULT_SERVER = "https://overpass-api.de/api"

_KM_PER_DEGREE = 111.2
_MARGIN_KM = 0.5
_LONGEST_SIDE_KM = 50  # of what one query asks for
_PARTS_FOLDER = ".road-parts"
_MOST_FIXES = 200_000  # a sample of this size places the area well enough
# Shares of the fixes to leave out on each side, until the area is within the limit.
_STRAY_SHARES = (0, 0.001, 0.01)
_ALL_WAYS = '["highway"]'
_DRIVEN_WAYS = '["highway"]["highway"!~"^(footway|steps|corridor|path|cycleway|bridleway)$"]'


@dataclass(frozen=True)
class DownloadPlan:
    bounds: Bounds  # west is above east where the area crosses the 180th meridian
    mode: str
    server: str
    area_km2: float
    share_inside: float  # of the fixes

    @property
    def description(self) -> str:
        """What to tell the user before asking whether to go on."""
        west, south, east, north = self.bounds
        outside = f" {1 - self.share_inside:.1%} of the fixes lie outside it."
        return (
            f"This asks {self.server} for the OpenStreetMap roads in a rectangle of "
            f"{self.area_km2:,.0f} km² (longitude {west:g} to {east:g}, latitude {south:g} to "
            f"{north:g}) and 500 m around it.{outside if self.share_inside < 1 else ''} "
            "The server sees that rectangle, the kinds of road and your IP address. "
            "No trip, time or id is sent."
        )


def plan_download(gps: GpsTrips | Iterable[GpsTrips], mode: str = "car") -> DownloadPlan:
    """Work out the area to download, and send nothing. The trips may come in batches."""
    mode_named(mode)
    batches = [gps] if isinstance(gps, GpsTrips) else gps
    samples = [_sample(batch.fixes.values) for batch in batches if len(batch.fixes.values)]
    if not samples:
        raise InputError("The trips have no fixes, so there is no area to download roads for.")
    fixes = np.concatenate(samples)
    fixes[:, 0] = _unwrapped(fixes[:, 0], fixes)
    for share in _STRAY_SHARES:
        low, high = _rectangle(fixes, share)
        area = np.prod((high - low) * _KM_PER_DEGREE) * np.cos(np.radians((low[1] + high[1]) / 2))
        if area <= DOWNLOAD_AREA.most:
            break
    DOWNLOAD_AREA.check(area, f"The area around the trips ({area:,.0f} km²)")
    west, east = (round(float(lon + 180) % 360 - 180, 2) for lon in (low[0], high[0]))
    return DownloadPlan(
        bounds=(west, float(low[1]), 180 if east == -180 else east, float(high[1])),
        mode=mode,
        server=os.environ.get(SERVER_VARIABLE) or DEFAULT_SERVER,
        area_km2=float(area),
        share_inside=float(((fixes >= low) & (fixes <= high)).all(axis=1).mean()),
    )


def download_network(plan: DownloadPlan, target: Path) -> Path:
    """Save the roads as .osm.pbf, at `target` or in it if it is a folder, and give the path.

    The file keeps OpenStreetMap's tags, so read it with the plan's mode. A large area comes in
    parts. They wait in a hidden folder beside the file, so a second try asks only for the rest.
    """
    path = target / "roads.osm.pbf" if target.is_dir() else target
    path = path if path.suffix in (".pbf", ".osm") else path.with_suffix(".osm.pbf")
    folder, queries = path.with_name(_PARTS_FOLDER), _queries(plan)
    elements: dict[tuple[str, int], Element] = {}
    try:
        for done, query in enumerate(queries):
            part = _fetch(
                plan.server, query, folder, partial(report, done=done, total=len(queries))
            )
            elements |= {(item["type"], item["id"]): item for item in part}
        report("Saving roads")
        shutil.rmtree(folder, ignore_errors=True)
        if not any(kind == "way" for kind, _ in elements):
            raise InputError(
                "OpenStreetMap has no roads around the trips. Check their coordinates."
            )
        with replacing(path) as temporary:
            in_order = sorted(elements, key=lambda key: (key[0] == "relation", key))
            _save([elements[key] for key in in_order], temporary)
    except InputError:
        raise
    except (OSError, RuntimeError, ValueError, LookupError, TypeError, AttributeError) as error:
        kept = f" Parts kept for the next try: {done} of {len(queries)}." if folder.is_dir() else ""
        raise PathlensError(
            f"{plan.server} did not send the roads ({str(error)[:200]}).{kept} Try again later, "
            f"name another Overpass server in {SERVER_VARIABLE}, or give an .osm.pbf extract."
        ) from error
    return path


def _sample(fixes: Floats) -> Floats:
    """Evenly spaced fixes, and the outermost ones if those would be missed."""
    if len(fixes) <= _MOST_FIXES:
        return fixes
    spaced = fixes[:: len(fixes) // _MOST_FIXES + 1]
    axes = (_unwrapped(fixes[:, 0], spaced), fixes[:, 1])
    outermost = [end for axis in axes for end in (axis.argmin(), axis.argmax())]
    return np.concatenate([spaced, fixes[outermost]])


def _unwrapped(lon: Floats, near: Floats) -> Floats:
    """Longitudes that run on across the 180th meridian, around the middle of the fixes `near`."""
    middle = float(np.angle(np.exp(1j * np.radians(near[:, 0])).mean(), deg=True))
    return np.asarray((lon - middle + 180) % 360 - 180 + middle)


def _rectangle(fixes: Floats, share: float) -> tuple[Floats, Floats]:
    """The fixes' bounds, rounded outwards to about a kilometre so that no corner reveals a fix."""
    low, high = np.quantile(fixes, [share, 1 - share], axis=0, method="nearest") * 100
    return (np.ceil(low) - 1) / 100, (np.floor(high) + 1) / 100


def _queries(plan: DownloadPlan) -> list[str]:
    """One for each part of the area: its ways, their nodes and their turn restrictions."""
    ways = _DRIVEN_WAYS if mode_named(plan.mode).is_motorised else _ALL_WAYS
    return [
        f"way{ways}({south:.4f},{west:.4f},{north:.4f},{east:.4f})->.roads;"
        '(.roads;node(w.roads);rel(bw.roads)["type"~"^restriction"];);out;'
        for west, south, east, north in _parts(plan.bounds)
    ]


def _parts(bounds: Bounds) -> list[Bounds]:
    """The area and its margin, in rectangles of which none crosses the 180th meridian."""
    west, south, east, north = bounds
    km_per_lon = _KM_PER_DEGREE * np.cos(np.radians((south + north) / 2))
    west, east = (
        (lon + 180) % 360 - 180
        for lon in (west - _MARGIN_KM / km_per_lon, east + _MARGIN_KM / km_per_lon)
    )
    sides = [(west, east)] if west < east else [(west, 180), (-180, east)]
    margin = _MARGIN_KM / _KM_PER_DEGREE
    rows = _spans(max(south - margin, -90), min(north + margin, 90), _KM_PER_DEGREE)
    return [
        (left, low, right, high)
        for side in sides
        for left, right in _spans(*side, km_per_lon)
        for low, high in rows
    ]


def _spans(start: float, stop: float, km_per_degree: float) -> list[tuple[float, float]]:
    count = int(np.ceil((stop - start) * km_per_degree / _LONGEST_SIDE_KM))
    return list(pairwise(np.linspace(start, stop, count + 1).tolist()))


def _fetch(server: str, query: str, folder: Path, say: Say) -> list[Element]:
    """The answer that an earlier try left in `folder`, or else the server's."""
    kept = folder / f"{hashlib.sha256(query.encode()).hexdigest()[:16]}.json"
    if kept.exists():
        return list(json.loads(kept.read_bytes()))
    elements = ask(server, query, say)
    folder.mkdir(exist_ok=True)
    with replacing(kept) as temporary:
        temporary.write_text(json.dumps(elements))
    return elements


def _save(elements: list[Element], path: Path) -> None:
    from osmium import SimpleWriter
    from osmium.osm.mutable import Node, Relation, Way

    with SimpleWriter(path) as writer:
        for item in elements:
            if item["type"] == "node":
                writer.add_node(Node(id=item["id"], location=(item["lon"], item["lat"])))
            elif item["type"] == "way":
                writer.add_way(Way(id=item["id"], nodes=item["nodes"], tags=item.get("tags", {})))
            elif item["type"] == "relation":
                members = [(one["type"][0], one["ref"], one["role"]) for one in item["members"]]
                writer.add_relation(Relation(id=item["id"], members=members, tags=item["tags"]))
