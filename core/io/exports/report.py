"""One HTML file about a run, which needs no network and holds no script."""

import base64
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

import jinja2
import numpy as np

from ...drawing import captions
from ...routes.filters import TripFilter
from ...routes.solution import Solution
from ..atomic import replacing
from .picture import draw_picture
from .routes import RouteExport


@dataclass(frozen=True)
class ReportFacts:
    """What a report says beyond the result itself."""

    title: str = "Routes"
    credit: str = ""
    filter: TripFilter = field(default_factory=TripFilter)
    command: str = ""  # repeats the run
    curve: Callable[[], Sequence[Solution]] = tuple  # gives the elbow's points from k = 1


def write_report(path: Path, export: RouteExport, facts: ReportFacts) -> None:
    solution, png = export.solution, io.BytesIO()
    draw_picture(export, facts.credit).save(png, "PNG", compress_level=3)
    rows = captions.route_rows(solution, export.names)
    template = files(__package__).joinpath("report.html").read_text("utf-8")
    page = jinja2.Template(template, autoescape=True, trim_blocks=True).render(
        facts=facts,
        solution=solution,
        captions=captions,
        matching=captions.matching_line(export.counts(), bool(facts.filter)),
        rows=[rows[index] for index in sorted(set(export.selected))],
        picture=base64.b64encode(png.getvalue()).decode(),
        elbow=_elbow(facts.curve(), solution),
        version=version("pathlens"),
    )
    with replacing(path) as temporary:
        temporary.write_text(page, "utf-8")


@dataclass(frozen=True)
class _Elbow:
    """The curve in a box from 0 to 100, with y pointing down."""

    points: list[tuple[float, float]]
    chosen: int | None  # the run's own place among them
    highest_km: float
    lowest_km: float


def _elbow(curve: Sequence[Solution], solution: Solution) -> _Elbow | None:
    if len(curve) < 2:
        return None
    km = np.array([point.objective_m / point.trips / 1000 for point in curve])
    x, y = np.linspace(0, 100, len(km)), 100 * (km.max() - km) / (np.ptp(km) or 1)
    points = list(zip(x.round(2).tolist(), y.round(2).tolist(), strict=True))
    chosen = next((i for i, point in enumerate(curve) if point.routes == solution.routes), None)
    return _Elbow(points, chosen, km.max(), km.min())
