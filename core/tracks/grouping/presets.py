"""The published method and the default one, side by side."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ...arrays import Array, Ragged
from ..hmm import sequences
from ..hmm.sequences import ends_of
from ..settings import Engine, Preset
from . import linkage
from .terms import Fitted, Points, Soften, TermFeatures

# Far-apart ends add this much, times their weight, to a default distance. It is about what the
# position term gives to two paths a few blocks apart, so the ends never outvote the route.
_FAR_ENDS = 9.0


@dataclass(frozen=True)
class Recipe:
    """How one term of the distance is made."""

    describe: Callable[[Ragged, float, Engine], TermFeatures]  # from paths and a block size
    soften: Soften = lambda distances: distances
    uses_blocks: bool = True


@dataclass(frozen=True)
class PresetSteps:
    """How a preset measures distances, links tracks and suggests a cell."""

    recipes: Mapping[str, Recipe]
    divides_by_mean: bool  # whether each term is divided by its mean over all pairs
    link: Callable[[Array], linkage.Tree]
    suggested_alpha: float
    # The suggestion rises as far as this to keep the groups few, and falls to keep them pure.
    most_alpha: float | None = None


def _modelled(
    sequences_of: Callable[[Ragged, float], sequences.Sequences],
) -> Callable[[Ragged, float, Engine], Fitted]:
    return lambda paths, block, engine: Fitted.of(sequences_of(paths, block), engine)


def _logarithm(losses: Array) -> Array:
    """Take log(1 + loss), so that far pairs do not drown out near ones.

    Taking it for each direction apart also keeps a broken track near the whole ones.
    """
    return np.asarray(np.log1p(np.maximum(losses, 0)))


def _level_off(blocks: Array) -> Array:
    """Cap a distance between ends: past a block or two, further off says nothing more."""
    return np.asarray(_FAR_ENDS * blocks**2 / (1 + blocks**2))


PRESET_STEPS: dict[Preset, PresetSteps] = {
    "published": PresetSteps(
        recipes={
            "position": Recipe(_modelled(sequences.block_positions)),
            "speed": Recipe(_modelled(sequences.block_speeds)),
            "orientation": Recipe(_modelled(sequences.block_headings)),
            "ends": Recipe(lambda paths, block, _: Points(ends_of(sequences.blocks(paths, block)))),
            "euclid": Recipe(lambda paths, block, _: Points(sequences.block_points(paths, block))),
        },
        divides_by_mean=True,
        link=linkage.conditional_complete,
        suggested_alpha=10.0,
    ),
    "default": PresetSteps(
        recipes={
            "position": Recipe(_modelled(sequences.route_positions), _logarithm),
            "speed": Recipe(
                _modelled(lambda paths, _: sequences.route_speeds(paths)),
                _logarithm,
                uses_blocks=False,
            ),
            "orientation": Recipe(
                _modelled(lambda paths, _: sequences.route_headings(paths)),
                _logarithm,
                uses_blocks=False,
            ),
            "ends": Recipe(lambda paths, block, _: Points(ends_of(paths) / block), _level_off),
            "euclid": Recipe(lambda paths, block, _: Points(sequences.route_points(paths, block))),
        },
        # Dividing by the mean would blow up a term in which the tracks differ only by noise.
        divides_by_mean=False,
        link=linkage.smoothed_ward,
        suggested_alpha=2.5,
        most_alpha=4.0,
    ),
}
