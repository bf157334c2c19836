"""Today's network: lines that run already, on or off the dataset's roads."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import scipy

from ...arrays import Floats, Ragged
from ...errors import InputError
from ...roads.network import RoadNetwork
from .riders import Course

_SAME_CITY_M = 2_000  # some line must come this near to a road
# A line is followed this far from the network's centre. A wrong point may lie an ocean away.
_FARTHEST_M = 500_000


@dataclass(frozen=True, eq=False)
class ExistingNetwork:
    """With no arguments, a city that has no lines yet."""

    names: tuple[str, ...] = ()  # of the line that each direction belongs to
    directions: Ragged = field(default_factory=lambda: Ragged.of([], np.float64))  # (lon, lat)
    stop_names: tuple[str, ...] = ()
    stop_places: Floats = field(default_factory=lambda: np.empty((0, 2)))

    def __len__(self) -> int:
        return len(self.directions)

    @classmethod
    def join(cls, parts: Sequence["ExistingNetwork"]) -> Self:
        return cls(
            tuple(name for part in parts for name in part.names),
            Ragged.join([part.directions for part in parts]),
            tuple(name for part in parts for name in part.stop_names),
            np.concatenate([part.stop_places for part in parts]),
        )

    @property
    def line_names(self) -> list[str]:
        return list(dict.fromkeys(self.names))

    def courses(self, network: RoadNetwork) -> list[Course]:
        """Each direction. A network of another city is refused."""
        if not len(self):
            return []
        flat = Ragged(self.directions.starts, network.to_metres(self.directions.values))
        near = (points[(np.abs(points) < _FARTHEST_M).all(axis=1)] for points in flat)
        courses = [Course.through(points) for points in near if len(points) > 1]
        roads = scipy.spatial.KDTree(network.flat_nodes)
        away = (roads.query(one.points, distance_upper_bound=_SAME_CITY_M)[0] for one in courses)
        if not any(np.isfinite(metres).any() for metres in away):
            (lon, lat), (road_lon, road_lat) = self.directions.values[0], network.centre
            raise InputError(
                f"These lines are of another place: one starts at longitude {lon:.2f}, latitude "
                f"{lat:.2f}, and the roads are around {road_lon:.2f}, {road_lat:.2f}. "
                "Give the lines of the same city."
            )
        return courses
