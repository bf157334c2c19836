"""Tracks in the scene's units on the camera's own clock, for the checks that compare times."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from ...arrays import Array, Floats, Longs
from ..scene import Scene
from ..tracks import Tracks


@dataclass(frozen=True, eq=False)
class Motion:
    starts: Longs  # the first point of each track, and one past the last
    places: Floats  # (points, 2), as shares of the scene
    times: Floats  # of each point, in ticks: the usual time between two points

    @classmethod
    def of(cls, tracks: Tracks) -> Self:
        scene, frames = Scene.of(tracks), tracks.frames
        places = (tracks.places.values - scene.centre) / scene.size
        return cls(tracks.points.starts, places, (frames - frames.min()) / scene.tick)

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def firsts(self) -> Longs:
        return self.starts[:-1]

    @property
    def lasts(self) -> Longs:
        return self.starts[1:] - 1

    @property
    def durations(self) -> Floats:
        return self.times[self.lasts] - self.times[self.firsts]

    def point_at(self, tracks: Array, times: Floats) -> Longs:
        """The first point of each of these tracks at or after a time, or else its last."""
        found = np.searchsorted(self._stamps, times + tracks * self._stride)
        return np.clip(found, self.firsts[tracks], self.lasts[tracks])

    @cached_property
    def _stride(self) -> float:
        return float(self.times.max()) + 1

    @cached_property
    def _stamps(self) -> Floats:
        """Times that rise through all the tracks."""
        return self.times + np.repeat(np.arange(len(self)), np.diff(self.starts)) * self._stride
