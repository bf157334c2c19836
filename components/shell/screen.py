"""What the shell needs to know of a screen."""

from collections.abc import Callable
from dataclasses import dataclass

from dash.development.base_component import Component
from werkzeug.datastructures import MultiDict

from ...core.workspace.store.datasets import Dataset


@dataclass(frozen=True)
class View:
    """What the URL asks for."""

    params: MultiDict[str, str]
    chosen: Dataset | None  # the URL's dataset, else the last used that the screen can show

    @property
    def dataset(self) -> Dataset:
        """For screens with `kinds`, which are never built without a dataset."""
        assert self.chosen is not None
        return self.chosen


@dataclass(frozen=True)
class Screen:
    title: str
    icon: str
    layout: Callable[[View], Component]  # may raise `PathlensError`, which becomes the page
    kinds: tuple[str, ...] = ()  # of the datasets that it shows; none if it needs no dataset
    keeps_dataset: bool = False  # with no `kinds`: the header still names the last dataset

    @property
    def path(self) -> str:
        return f"/{self.title.lower()}"
