"""A network's `to_metres` for fixes by the million: a polynomial is twenty times as quick."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Floats
from ...compiled import inner_kernel, kernel
from ..network import RoadNetwork

FITTED_DEGREES = 0.5  # each side of the centre. Farther points go to the projection itself.
TOLERANCE_M = 0.005


@dataclass(frozen=True, eq=False)
class Flattening:
    """With u and v in degrees east and north, x / u and y are linear in u² and cubic in v."""

    network: RoadNetwork
    terms: Floats  # (x or y, power of u², power of v)

    @classmethod
    def of(cls, network: RoadNetwork) -> Self:
        u, v = (FITTED_DEGREES * np.mgrid[0.05:1:9j, -1:1:9j]).reshape(2, -1)
        x, y = network.to_metres(np.c_[u, v] + network.centre).T
        powers = np.column_stack([u**i * v**j for i in (0, 2) for j in range(4)])
        exact = np.nan_to_num(np.c_[x / u, y], posinf=0)
        terms = np.linalg.lstsq(powers, exact)[0]
        if np.abs(powers @ terms - exact).max() > TOLERANCE_M:  # at a pole
            terms[:] = np.nan
        return cls(network, np.ascontiguousarray(terms.T.reshape(2, 2, 4)))

    def __call__(self, lonlat: Floats) -> Floats:
        flat = np.empty(lonlat.shape)
        _flatten(np.require(lonlat, np.float64, ["C", "W"]), *self.network.centre, self.terms, flat)
        if (far := np.flatnonzero(np.isnan(flat[:, 0]))).size:
            flat[far] = self.network.to_metres(lonlat[far])
        return flat


@kernel
def _flatten(lonlat: Floats, lon: float, lat: float, terms: Floats, flat: Floats) -> None:
    for index in range(len(lonlat)):
        u, v = lonlat[index, 0] - lon, lonlat[index, 1] - lat
        x = u * (_cubic(terms, 0, 0, v) + u * u * _cubic(terms, 0, 1, v))
        flat[index, 1] = _cubic(terms, 1, 0, v) + u * u * _cubic(terms, 1, 1, v)
        flat[index, 0] = x if abs(u) <= FITTED_DEGREES and abs(v) <= FITTED_DEGREES else np.nan


@inner_kernel
def _cubic(terms: Floats, axis: int, row: int, v: float) -> float:
    total = 0.0
    for power in range(3, -1, -1):
        total = total * v + terms[axis, row, power]
    return total
