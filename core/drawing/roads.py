"""Roads as a raster: the more trips use one, the wider and darker it is."""

import io
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from PIL import Image, ImageColor

from ..arrays import Array, Floats
from ..compiled import kernel
from ..roads.network import RoadNetwork
from .mercator import Window, project

TILE_PIXELS = 512
INK = "#39414f"
# From an unused road to the busiest. Widths are in pixels, at the scale of a whole city.
WIDTHS = (0.7, 3.6)
OPACITIES = (0.2, 0.62)
HIGHLIGHT_WIDTHS, HIGHLIGHT_OPACITIES = (0.9, 11), (0.3, 0.5)
CITY_METRES_PER_PIXEL = 10


@dataclass(frozen=True, eq=False)
class RoadLayer:
    segments: Floats  # a row of x0, y0, x1, y1, width, opacity for each straight piece of road
    middle: float  # x of the network's centre
    colour: str

    @classmethod
    def of(
        cls, network: RoadNetwork, trips_by_edge: Array | None = None, colour: str | None = None
    ) -> Self:
        """Prepare every road in grey or, with a `colour`, only the roads that trips use."""
        trips = np.zeros(len(network)) if trips_by_edge is None else trips_by_edge
        lon = network.centre[0]
        points, edge = project(network.lines.values, lon), network.lines.owners
        drawn = (edge[:-1] == edge[1:]) & ((trips[edge[:-1]] > 0) | (colour is None))
        first = np.flatnonzero(drawn)
        level = np.sqrt(trips / max(trips.max(), 1))[edge[first]]
        widths, opacities = (
            (HIGHLIGHT_WIDTHS, HIGHLIGHT_OPACITIES) if colour else (WIDTHS, OPACITIES)
        )
        style = [np.interp(level, (0, 1), widths), np.interp(level, (0, 0.6), opacities)]
        segments = np.column_stack([points[first], points[first + 1], *style])
        return cls(segments, 0.5 + lon / 360, colour or INK)

    def draw(self, window: Window, sharpness: float = 1) -> Image.Image:
        """Draw a transparent picture, with `sharpness` pixels to each pixel of the screen."""
        nearness = CITY_METRES_PER_PIXEL / (window.metres_per_pixel * sharpness)
        thickness = sharpness * float(np.clip(nearness**0.4, 0.55, 2.5))
        opacity = np.zeros((window.height, window.width), np.uint8)
        _stroke(self.segments, window.left, window.top, window.scale, thickness, opacity)
        image = Image.fromarray(opacity)
        # As a palette of one colour at every opacity, it encodes several times faster than RGBA.
        image.putpalette(ImageColor.getrgb(self.colour) * 256)
        image.info["transparency"] = bytes(range(256))
        return image

    def tile(self, zoom: int, x: int, y: int, sharpness: int = 1) -> bytes:
        """One of the `2**zoom` by `2**zoom` tiles of the world, as a PNG."""
        count, side = 2**zoom, TILE_PIXELS * sharpness
        window = Window(x / count, y / count, float(count * side), side, side)
        turns = round(self.middle - (x + 0.5) / count)  # not 0 across the 180th meridian
        png = io.BytesIO()
        image = self.draw(replace(window, left=window.left + turns), sharpness)
        image.save(png, "PNG", compress_level=1)
        return png.getvalue()


def warm_up() -> None:
    """Load or compile the kernel, which the first tile would otherwise wait for."""
    RoadLayer(np.empty((0, 6)), 0.5, INK).tile(0, 0, 0)


@kernel
def _stroke(
    segments: Floats, left: float, top: float, scale: float, thickness: float, opacity: Array
) -> None:
    """A pixel takes the largest opacity × clamp(width / 2 + 1 / 2 − distance) of any segment."""
    height, width = opacity.shape
    for i in range(len(segments)):
        x0, y0 = (segments[i, 0] - left) * scale - 0.5, (segments[i, 1] - top) * scale - 0.5
        dx = (segments[i, 2] - left) * scale - 0.5 - x0
        dy = (segments[i, 3] - top) * scale - 0.5 - y0
        reach = segments[i, 4] * thickness / 2 + 0.5
        inverse = 1 / (dx * dx + dy * dy + 1e-12)
        rows = max(int(y0 + min(dy, 0) - reach), 0), min(int(y0 + max(dy, 0) + reach) + 1, height)
        columns = max(int(x0 + min(dx, 0) - reach), 0), min(int(x0 + max(dx, 0) + reach) + 1, width)
        for y in range(rows[0], rows[1]):
            for x in range(columns[0], columns[1]):
                along = min(max(((x - x0) * dx + (y - y0) * dy) * inverse, 0.0), 1.0)
                squared = (x - x0 - along * dx) ** 2 + (y - y0 - along * dy) ** 2
                if squared < reach * reach:
                    ink = min(reach - np.sqrt(squared), 1.0) * segments[i, 5] * 255
                    opacity[y, x] = max(opacity[y, x], int(ink))
