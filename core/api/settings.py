"""From an estimator's keywords to the settings of an analysis."""

from dataclasses import fields
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
from sklearn.utils import check_random_state

RandomState = int | np.random.RandomState | None
Settings = TypeVar("Settings")


def settings_of(estimator: Any, kind: type[Settings], **given: Any) -> Settings:
    """Each setting that is not `given` is the estimator's keyword of the same name."""
    given["seed"] = _seed_of(estimator.random_state)
    names = [field.name for field in fields(kind) if field.name not in given]  # type: ignore[arg-type]
    return kind(**{name: getattr(estimator, name) for name in names}, **given)


def _seed_of(random_state: RandomState) -> int:
    if isinstance(random_state, Integral):
        return int(random_state)
    return int(check_random_state(random_state).randint(np.iinfo(np.int32).max))
