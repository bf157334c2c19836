"""One HTML file about a run, which needs no network and holds no script."""

import base64
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

import jinja2
import numpy as np
from PIL.Image import Image

from ...drawing import captions
from ...drawing import lines as words
from ...drawing.palette import colour_of
from ...routes.filters import TripFilter
from ...routes.lines.figures import SECONDS_AT_STOP
from ...routes.sampling.results import routes_of
from ...routes.solution import Solution
from ...zones import local_times
from ..atomic import replacing
from .lines import LineExport
from .picture import draw_left_out, draw_lines, draw_picture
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
    solution = export.solution
    rows = captions.route_rows(solution, export.names)
    started = np.concatenate([part.started for part in export.trips()])
    _write_page(
        path,
        "routes.html",
        facts=facts,
        headline=captions.coverage_line(solution),
        solution=solution,
        riders=export.riders(),
        period=captions.period_line(local_times(started, export.time_zone), export.time_zone),
        counts=export.counts(),
        rows=[rows[index] for index in sorted(set(export.selected))],
        picture=_embedded(draw_picture(export, facts.credit, facts.filter)),
        elbow=_elbow(facts.curve(), solution),
    )


def write_line_report(path: Path, export: LineExport, facts: ReportFacts) -> None:
    plan, credit = export.plan, facts.credit
    _write_page(
        path,
        "lines.html",
        facts=facts,
        headline=words.headline(plan),
        export=export,
        plan=plan,
        words=words,
        colour_of=colour_of,
        seconds_at_stop=SECONDS_AT_STOP,
        picture=export.lines and _embedded(draw_lines(export, credit)),
        left_out_picture=plan.riders < plan.trips and _embedded(draw_left_out(export, credit)),
        curve=export.curve(),
        periods=plan.is_timed and export.periods().to_dicts(),
    )


def _write_page(path: Path, template: str, **values: object) -> None:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        trim_blocks=True,
    )
    page = pages.get_template(template).render(
        captions=captions, version=version("pathlens"), **values
    )
    with replacing(path) as temporary:
        temporary.write_text(page, "utf-8")


def _embedded(picture: Image) -> str:
    picture.save(png := io.BytesIO(), "PNG", compress_level=3)
    return base64.b64encode(png.getvalue()).decode()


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
    paths = routes_of(solution)
    chosen = next((i for i, point in enumerate(curve) if routes_of(point) == paths), None)
    return _Elbow(points, chosen, km.max(), km.min())
