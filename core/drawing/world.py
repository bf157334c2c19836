"""Where on Earth a point lies, in words and on a small map. Time zones give both, offline."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from PIL import Image
from tzfpy import get_tz

_MAP_SIZE = (288, 144)


@dataclass(frozen=True)
class Place:
    lon: float
    lat: float

    @property
    def is_at_sea(self) -> bool:
        """Whether it lies beyond the coastal waters of every country."""
        return get_tz(self.lon, self.lat).startswith("Etc/")

    @property
    def region(self) -> str:
        """Its country, or the open sea."""
        zone = get_tz(self.lon, self.lat)
        return "The open sea" if self.is_at_sea else _countries().get(zone, zone)

    @property
    def position(self) -> str:
        north, east = "NS"[self.lat < 0], "EW"[self.lon < 0]
        return f"{abs(self.lat):.2f}° {north}, {abs(self.lon):.2f}° {east}"


@cache
def land() -> Image.Image:
    """The world in plain degrees, from 180° W and the North Pole: white on land, black at sea."""
    width, height = _MAP_SIZE
    lons = (np.arange(width) + 0.5) * 360 / width - 180
    lats = 90 - (np.arange(height) + 0.5) * 180 / height
    return Image.fromarray(np.array([[not Place(x, y).is_at_sea for x in lons] for y in lats]))


@cache
def _countries() -> dict[str, str]:
    """The country of each time zone."""
    names = dict(row[:2] for row in _rows("iso3166.tab"))
    return {zone: names[code] for code, _, zone, *_ in _rows("zone.tab")}


def _rows(table: str) -> list[list[str]]:
    lines = files("tzdata").joinpath(f"zoneinfo/{table}").read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]
