"""Gates in files: GeoJSON in the tracks' own units, and the sections of OTAnalytics."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ...errors import InputError
from ...tracks.labelling.gates import Gate
from ..atomic import replacing
from ..sources import list_sources

_MOST_GATES = 200


def read_gates(path: Path) -> list[Gate]:
    """Polygons are zones, and lines are to be crossed. Each needs a `name`."""
    content = list_sources(path)[0].text()
    try:
        document = json.loads(content)
        gates = list(_sections(document) if "sections" in document else _features(document))
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(
            f"{path.name} is no file of gates. Give GeoJSON with a named polygon or line for each "
            "gate, or an .otflow file of OTAnalytics."
        ) from error
    if not 0 < len(gates) <= _MOST_GATES:
        raise InputError(f"{path.name} has {len(gates):,} gates. Give 1 to {_MOST_GATES}.")
    return gates


def write_gates(path: Path, gates: Sequence[Gate]) -> None:
    features = [
        {
            "type": "Feature",
            "properties": {"name": gate.name},
            "geometry": {"type": "Polygon", "coordinates": [[*gate.points, gate.points[0]]]}
            if gate.is_zone
            else {"type": "LineString", "coordinates": gate.points},
        }
        for gate in gates
    ]
    with replacing(path) as temporary:
        content = json.dumps(
            {"type": "FeatureCollection", "features": features}, ensure_ascii=False
        )
        temporary.write_text(content + "\n", encoding="utf-8")


def _features(document: Any) -> Iterator[Gate]:
    for feature in document["features"]:
        properties = {
            key.lower(): value for key, value in (feature.get("properties") or {}).items()
        }
        names = (properties.get("name"), properties.get("id"), feature.get("id"))
        name = next((str(name) for name in names if name is not None), "")
        kind, coordinates = feature["geometry"]["type"], feature["geometry"]["coordinates"]
        if not kind.endswith(("Polygon", "LineString")):
            raise InputError(f'The gate "{name}" is a {kind}. Draw it as a polygon or a line.')
        for part in coordinates if kind.startswith("Multi") else [coordinates]:
            yield _gate(
                name, part[0] if kind.endswith("Polygon") else part, kind.endswith("Polygon")
            )


def _sections(document: Any) -> Iterator[Gate]:
    for section in document["sections"]:
        points = [(point["x"], point["y"]) for point in section["coordinates"]]
        if section.get("type") != "cutting":
            yield _gate(
                str(section.get("name") or section["id"]), points, section.get("type") == "area"
            )


def _gate(name: str, points: Any, is_zone: bool) -> Gate:
    corners = points[:-1] if is_zone and points[0] == points[-1] else points
    return Gate(name.strip(), tuple((x, y) for x, y, *_ in corners), is_zone)
