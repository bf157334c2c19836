"""The map of the exported routes or bus lines, as a PNG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ...arrays import Floats, Longs, Ragged
from ...drawing.captions import areas_of, number_of
from ...drawing.lanes import Lane, lay_lanes
from ...drawing.lines import END_COLOUR, EXISTING_COLOUR, START_COLOUR, as_routes
from ...drawing.mercator import Window, corners_of, project
from ...drawing.palette import ACCENT
from ...drawing.roads import INK, RoadLayer
from ...roads.network import RoadNetwork
from ...routes.areas import Area
from ...routes.filters import TripFilter
from ...routes.solution import Route
from ..atomic import replacing
from .lines import LineExport
from .routes import RouteExport

WIDTH, HEIGHT = 1100, 750  # in a screen's pixels, which the sizes below are in too
# Pillow's lines are jagged, so the picture is drawn large and halved, to twice a screen's pixels.
DRAWN_AT = 4
PAPER = "#f6f7f9"
ARROW_SPACING = 130
BADGE_RADIUS = 9
LARGEST_DOT = 12


def save_picture(path: Path, picture: Image.Image) -> None:
    with replacing(path) as temporary:
        picture.save(temporary, "PNG", compress_level=3)


def draw_picture(
    export: RouteExport, credit: str = "", chosen: TripFilter | None = None
) -> Image.Image:
    """The selected routes, over the areas of the filter that chose their trips."""
    network = export.network
    outlines = [
        (f"Trips {condition} this area", project(ring, network.centre[0]))
        for condition, wkt in areas_of(chosen or TripFilter()).items()
        for ring in Area(wkt, network).outlines()
    ]
    routes = [export.solution.routes[index] for index in sorted(set(export.selected))]
    picture, pen = _base_map(network, routes, export.density(), [ring for _, ring in outlines])
    for _, ring in outlines:
        pen.area(ring)
    pen.routes(network, routes)
    for title, ring in dict(sorted(outlines, key=lambda one: np.ptp(one[1][:, 0]))).items():
        pen.title(ring, title)  # once for each area, on its widest ring
    pen.margins(credit)
    return picture.reduce(2)


def draw_lines(export: LineExport, credit: str = "") -> Image.Image:
    """The new lines over today's."""
    network, routes = export.network, as_routes(export.lines)
    picture, pen = _base_map(network, routes, np.zeros(len(network), np.int64))
    pen.existing(network, export.existing.directions)
    pen.routes(network, routes)
    pen.margins(credit)
    return picture.reduce(2)


def draw_left_out(export: LineExport, credit: str = "") -> Image.Image:
    """The starts and ends of the trips that no line carries."""
    network, left_out = export.network, export.left_out()
    picture, pen = _base_map(network, [], np.zeros(len(network), np.int64))
    pen.existing(network, export.existing.directions)
    most = np.r_[left_out.starts.trips, left_out.ends.trips].max(initial=1)
    for places, colour in ((left_out.ends, END_COLOUR), (left_out.starts, START_COLOUR)):
        pen.dots(project(places.lonlat, network.centre[0]), places.trips / most, colour)
    pen.margins(credit)
    return picture.reduce(2)


def _base_map(
    network: RoadNetwork, routes: Sequence[Route], density: Longs, areas: Sequence[Floats] = ()
) -> tuple[Image.Image, "_Pen"]:
    # Areas are in view too, unless they reach so far that the routes would be drawn small.
    corners = corners_of(network, routes)
    reach = np.ptp(corners_of(network), axis=0).max() / 2
    nearby = [np.clip(ring, corners[0] - reach, corners[1] + reach) for ring in areas]
    window = Window.around(
        np.concatenate([corners, *nearby]), WIDTH * DRAWN_AT, HEIGHT * DRAWN_AT, 0.08
    )
    roads = RoadLayer.of(network, density).draw(window, DRAWN_AT).convert("RGBA")
    picture = Image.new("RGB", roads.size, PAPER)
    picture.paste(roads, mask=roads)
    return picture, _Pen(ImageDraw.Draw(picture, "RGBA"), window)


@dataclass(frozen=True)
class _Pen:
    draw: ImageDraw.ImageDraw
    window: Window
    badges: list[Floats] = field(default_factory=list)
    titles: list[Floats] = field(default_factory=list)

    def routes(self, network: RoadNetwork, routes: Sequence[Route]) -> None:
        """The two directions of a bus line share a number, and get one badge."""
        lanes = lay_lanes(network, routes)
        for lane in reversed(lanes):
            self.route(lane)
        for number, lane in dict(zip(map(number_of, routes), lanes, strict=True)).items():
            self.badge(lane, number)

    def existing(self, network: RoadNetwork, directions: Ragged) -> None:
        for lonlat in directions:
            pixels = self.window.to_pixels(project(lonlat, network.centre[0]))
            self._line(pixels, EXISTING_COLOUR, 1.2)

    def area(self, ring: Floats) -> None:
        pixels = self.window.to_pixels(ring)
        self.draw.polygon(pixels.ravel().tolist(), f"{ACCENT}18")
        self._line(pixels, ACCENT, 1.2)

    def title(self, ring: Floats, text: str) -> None:
        """Write above an outline, within the picture and below any title that is in the way."""
        pixels, line = self.window.to_pixels(ring), 14 * DRAWN_AT
        inset = np.array([8 * line, 2 * line])
        above = (pixels[:, 0].min() + pixels[:, 0].max()) / 2, pixels[:, 1].min() - DRAWN_AT
        spot = np.clip(above, inset, (self.window.width, self.window.height) - inset)
        while any((np.abs(spot - other) < (12 * line, line)).all() for other in self.titles):
            spot[1] += line
        self.titles.append(spot)
        self._text(tuple(spot), text, "md")

    def dots(self, points: Floats, sizes: Floats, colour: str) -> None:
        """A dot's area follows its size, which is at most 1."""
        for pixel, size in zip(self.window.to_pixels(points).tolist(), sizes, strict=True):
            radius = max(LARGEST_DOT * math.sqrt(size), 2) * DRAWN_AT
            self.draw.circle(pixel, radius, f"{colour}b0")

    def route(self, lane: Lane) -> None:
        points = self._placed(lane.points, lane.shifts)
        self._line(points, PAPER, lane.width + 1.6)
        self._line(points, lane.colour, lane.width)
        along = np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum() / DRAWN_AT
        first = min(ARROW_SPACING, along[-1]) / 2
        for step in along.searchsorted(np.arange(first, along[-1], ARROW_SPACING)):
            self._arrowhead(points[step], points[step + 1], lane.colour, 3 + lane.width * 0.6)
        tails = self.window.to_pixels(lane.arrow_points)
        for tail, head in zip(tails, tails + lane.arrow_shifts * DRAWN_AT, strict=True):
            self._line(np.array([tail, head]), lane.colour, 2.5)
            self._arrowhead(tail, head, lane.colour, 5)

    def badge(self, lane: Lane, number: int) -> None:
        """Draw the route's number at its end, or as near to it as covers no other number."""
        radius, points = BADGE_RADIUS * DRAWN_AT, self._placed(lane.points, lane.shifts)[::-1]
        free = (p for p in points if all(math.dist(p, b) > 2.2 * radius for b in self.badges))
        self.badges.append(spot := next(free, points[0]))
        self.draw.circle(tuple(spot), radius, "white", lane.colour, 2 * DRAWN_AT)
        self._text(tuple(spot), str(number), "mm")

    def margins(self, credit: str) -> None:
        """Draw a scale bar on the left and the credit on the right."""
        inset, bottom = 12 * DRAWN_AT, self.window.height - 10 * DRAWN_AT
        metres = 10 ** math.floor(math.log10(self.window.metres_per_pixel * self.window.width / 4))
        end = inset + metres / self.window.metres_per_pixel
        self._line(np.array([[inset, bottom], [end, bottom]]), INK, 1.5)
        label = f"{metres / 1000:g} km" if metres >= 1000 else f"{metres} m"
        self._text((inset, bottom - 3 * DRAWN_AT), label, "ld")
        self._text((self.window.width - inset, bottom), " ".join(credit.split()), "rs")

    def _placed(self, points: Floats, shifts: Floats) -> Floats:
        return self.window.to_pixels(points) + shifts * DRAWN_AT

    def _line(self, points: Floats, colour: str, width: float) -> None:
        self.draw.line(points.ravel().tolist(), colour, round(width * DRAWN_AT), joint="curve")

    def _arrowhead(self, behind: Floats, at: Floats, colour: str, size: float) -> None:
        x, y = (at - behind) * size * DRAWN_AT / (math.dist(at, behind) or 1)
        corners = at + np.array([[1.2, 0], [-0.7, 1], [-0.7, -1]]) @ [[x, y], [-y, x]]
        self.draw.polygon(corners.ravel().tolist(), colour)
        self._line(corners[[0, 1, 2, 0]], PAPER, 0.8)

    def _text(self, at: tuple[float, float], text: str, anchor: str) -> None:
        font = ImageFont.load_default(10.5 * DRAWN_AT)
        self.draw.text(at, text, INK, font, anchor, stroke_width=0.7)
