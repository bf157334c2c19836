"""From the shapes of a file to pinned bus lines, with the names that the file gives them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from ...io.geo.geodata import Shapes, read_lines
from ...roads.network import RoadNetwork
from ...routes.lines.editing import lines_along
from ...routes.lines.figures import PlanFigures
from ...routes.lines.settings import BusLine
from ...routes.names import given_names
from ...routes.solution import Path

_LONGEST_NAME = 100


@dataclass(frozen=True)
class PinnedLines:
    lines: list[BusLine]
    names: dict[Path, str]  # by a line's way out


def read_pinned_lines(network: RoadNetwork, sources: Iterable[Shapes]) -> PinnedLines:
    shapes = [shape for source in sources for shape in read_lines(source)]
    named = lines_along(network, shapes) if shapes else []
    names = {
        line.directions[0]: name[:_LONGEST_NAME]
        for name, line in named
        if name.strip() and not re.fullmatch(r"Line \d+", name)  # which stands in for no name
    }
    return PinnedLines([line for _, line in named], names)


def with_names(network: RoadNetwork, plan: PlanFigures, given: Mapping[Path, str]) -> PlanFigures:
    """The plan, in which each line that is much like a named path has that path's name."""
    names = given_names(network, [one.line.directions[0] for one in plan.lines], given)
    lines = (replace(one, name=names.get(n, one.name)) for n, one in enumerate(plan.lines))
    return replace(plan, lines=tuple(lines))
