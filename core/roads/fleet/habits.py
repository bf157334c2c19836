"""How a fleet drives and how well it is tracked, and what follows for a trip's fixes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ...arrays import Array, Floats, Longs, Ragged
from ..fingerprints import fingerprints
from ..fixes.uncertainty import LEAST_NOISE_M, U_TURN_WAITS_S
from ..graph import Costs

# A fleet's times are regular if a step's is within the first of these shares of the usual, and
# erratic at the second. Pairs of constants are for an erratic fleet and for a regular one.
SPREADS = (0.2, 0.42)

# Costs now say more than a road's length does, so a detour as such counts for less.
DETOUR_NOISES = 1.9
DETOUR_SHARES = (0.21, 0.3)
SLOW_M_S, BRISK_M_S = 6.0, 20.0
# Driving pays for rare roads and turns. Ignoring a fix must not be a way to avoid that.
TOLL_PER_DETOUR = 1.45
BORDER_SHARE = 0.5
MOST_U_TURN_GROWTH = 6.0  # of the chance of one, which grows in step with the wait
OVERHANG = 0.85
OVERHANG_PER_NOISE = 0.035
NOISE_SHARE = 0.92  # of the measured error, which has a longer tail than the model's
# A fix that is farther than this from every road is wild, or in a yard that the map lacks. It then
# says less about which of the roads around it was driven.
NEAR_NOISES = 1.0
STRAY_SHARE = 1.1

TIMING_WEIGHTS = (0.6, 1.3)  # the larger, the nearer to a Gaussian's is the tail of the delays
LATE_WEIGHT = 1.4

# What is assumed of a fleet until more than this many of its steps say otherwise.
GRANTED_STEPS = 30
USUAL_SPREAD = (0.5, 0.9)
LEAST_SPREAD = 0.03
CLIPPED_NOISES = 3.0


@dataclass(frozen=True)
class Receivers:
    """A fleet's GPS error, as `scale * guess ** power` of a trip's own guess.

    The guess is from the nearest road, which in a town is never far, however large the error.
    """

    scale: float = 1.0
    power: float = 1.0

    def noise(self, guess: Floats) -> Floats:
        return np.maximum(self.scale * guess**self.power, LEAST_NOISE_M)

    def refitted(self, guess: Floats, squared: Floats) -> Self:
        """Fit to fixes with these guesses, at these `squared` distances from their roads."""
        squared = np.minimum(squared, (CLIPPED_NOISES * self.noise(guess)) ** 2)
        guesses, trip, fixes = np.unique(guess, return_inverse=True, return_counts=True)
        measured = np.sqrt(np.bincount(trip, squared) / fixes + 4)
        x, y = (np.log(a) - np.average(np.log(a), weights=fixes) for a in (guesses, measured))
        power = np.clip(((fixes * x * y).sum() + 1) / ((fixes * x * x).sum() + 1), 0, 1)
        shape = guess ** (2 * power)
        granted = GRANTED_STEPS / len(guess)
        variance = (NOISE_SHARE**2 * squared.sum() + granted * (guess**2).sum()) / (1 + granted)
        return type(self)(float(np.sqrt(variance / shape.sum())), float(power))


@dataclass(frozen=True)
class Punctuality:
    """By what share of its time a step is usually `early` or `late`, at the fleet's `pace`."""

    early: float
    late: float
    pace: float

    @classmethod
    def of(cls, steps: Array) -> Self:
        """Measure timed `STEP`s."""
        delay = np.log(np.maximum(steps["seconds"], 1) / np.maximum(steps["usual_s"], 1))
        spread = np.abs(np.quantile(delay, (0.16, 0.84)) - np.median(delay))
        weights = (len(steps), GRANTED_STEPS)
        early, late = np.average([spread, USUAL_SPREAD], 0, weights).clip(LEAST_SPREAD)
        pace = np.median(steps["seconds"] / np.maximum(steps["metres"], 1))
        return cls(float(early), float(late), float(pace))

    @property
    def regularity(self) -> float:
        """From 0, where times say little about the way taken, to 1."""
        return float(np.interp(np.log(self.early * self.late) / 2, np.log(SPREADS), (1, 0)))


def by_regularity(pair: tuple[float, float], regularity: float) -> float:
    return float(pair[0] ** (1 - regularity) * pair[1] ** regularity)


@dataclass(frozen=True, eq=False)
class Habits:
    costs: Costs  # a table for each fold of the fleet
    receivers: Receivers = Receivers()
    punctuality: Punctuality | None = None

    @property
    def regularity(self) -> float:
        return self.punctuality.regularity if self.punctuality else 0

    def folds(self, journeys: Ragged) -> Longs:
        """The fold of each journey, which depends only on where it starts and ends."""
        ends = [end[axis] for end in (journeys.firsts, journeys.lasts) for axis in "xy"]
        return fingerprints(np.column_stack(ends), 1) % len(self.costs.roads)

    def applied_to(self, journeys: Ragged, off_road_m: Floats) -> Ragged:
        """Rows of `FIX` that lie this far from any road, described again by these habits."""
        fixes = journeys.values.copy()
        noise = self.receivers.noise(fixes["noise"])
        fixes["noise"] = np.hypot(noise, STRAY_SHARE * (off_road_m - NEAR_NOISES * noise).clip(0))
        _believe_brisk_steps(Ragged(journeys.starts, fixes))
        step, wait = fixes["step"], fixes["wait"]
        share = by_regularity(DETOUR_SHARES, self.regularity)
        fixes["detour"] = DETOUR_NOISES * noise + share * np.maximum(step, SLOW_M_S * wait)
        fixes["toll"] = TOLL_PER_DETOUR * step / fixes["detour"]
        fixes["overhang"] = OVERHANG + OVERHANG_PER_NOISE * noise
        fixes["border"] *= BORDER_SHARE
        fixes["u_turn"] -= np.log(np.clip(wait / U_TURN_WAITS_S[-1], 1, MOST_U_TURN_GROWTH))
        if usual := self.punctuality:
            blur_s = noise * usual.pace + 1
            fixes["timing"] = by_regularity(TIMING_WEIGHTS, usual.regularity)
            fixes["early"] = (wait > 0) / np.hypot(usual.early * wait, blur_s)
            fixes["late"] = (wait > 0) * LATE_WEIGHT / np.hypot(usual.late * wait, blur_s)
        return Ragged(journeys.starts, fixes)


def _believe_brisk_steps(journeys: Ragged) -> None:
    """A sparse trip has too few steps to call one unusual, if there was time to drive it."""
    fixes, first, last = journeys.values, journeys.starts[:-1], journeys.starts[1:] - 1
    metres = np.hypot(*(np.diff(fixes[axis], prepend=0) for axis in "xy"))
    brisk_m = BRISK_M_S * fixes["wait"]
    fixes["step"] = np.maximum(fixes["step"], np.minimum(metres, brisk_m))
    for end, step in ((first, np.minimum(first + 1, last)), (last, last)):
        fixes["trust"][end[metres[step] <= brisk_m[step]]] = 1
