"""What is being compared, and its form in the URL: a `pane` for each query."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self
from urllib.parse import parse_qsl

from werkzeug.datastructures import MultiDict

from ...core.errors import InputError
from ...core.workspace.params import Params
from ...core.workspace.store.runs import Run
from ..shell.address import link

PATH = "/compare"
LETTERS = "ABCD"
FEWEST_PANES = 2


@dataclass(frozen=True)
class Arrangement:
    panes: Sequence[Params]  # the params of each one's query
    pair: str = "AB"  # the two that the headline, the Sankey chart and the difference are about
    pick: str | None = None  # a pane's letter and the key of one of its clusters, as in "B3"
    difference: bool = False  # whether that map is shown

    @classmethod
    def read(cls, params: MultiDict[str, str], dataset: str) -> Self:
        panes = [read_pane(text, dataset) for text in params.getlist("pane")]
        if len(panes) > len(LETTERS):
            raise InputError(f"Compare shows up to {len(LETTERS)} panes, not {len(panes)}.")
        return cls(panes, params.get("pair", cls.pair), params.get("pick"), "difference" in params)

    @property
    def dataset(self) -> str:
        return dict(self.panes[0])["dataset"]

    @property
    def pairs(self) -> list[str]:
        return [first + second for first, second in combinations(LETTERS[: len(self.panes)], 2)]

    def adding(self, pane: Params) -> Self:
        return replace(self, panes=[*self.panes, pane])

    def filling(self, index: int, pane: Params) -> Self:
        panes = [*self.panes[:index], pane, *self.panes[index + 1 :]]
        return replace(self, panes=panes, pick=self._pick_outside(index))

    def removing(self, index: int) -> Self:
        """The later panes move up a letter. The pair and the pick follow their panes."""
        left = LETTERS[: len(self.panes)].replace(LETTERS[index], "")
        moved = str.maketrans(left, LETTERS[: len(left)])
        by_preference = sorted(left, key=lambda letter: letter not in self.pair)
        pick = self._pick_outside(index)
        return replace(
            self,
            panes=[*self.panes[:index], *self.panes[index + 1 :]],
            pair="".join(sorted(by_preference[:2])).translate(moved),
            pick=pick and pick[0].translate(moved) + pick[1:],
        )

    def _pick_outside(self, index: int) -> str | None:
        return None if (self.pick or "").startswith(LETTERS[index]) else self.pick

    @property
    def url(self) -> str:
        params = [("dataset", self.dataset), *(("pane", write_pane(pane)) for pane in self.panes)]
        extras = {
            "pair": self.pair != Arrangement.pair and self.pair,
            "pick": self.pick,
            "difference": self.difference and "on",
        }
        return link(PATH, params + [(name, text) for name, text in extras.items() if text])


def compare_link(*queries: Params) -> str:
    """The URL that sets these queries side by side. A single one is given companions."""
    return Arrangement(queries).url


def pane_of(run: Run) -> Params:
    """A saved run's query. It names the run, as several may have been saved from one query."""
    return list(dict.fromkeys([*run.view_params, ("run", run.id)]))


def run_link(run: Run) -> str:
    """The URL that opens a saved run. Bus lines are a goal of the Routes screen."""
    return link("/tracks" if run.kind == "tracks" else "/routes", run.view_params)


def write_pane(params: Params) -> str:
    """A pane's params as one URL value. It is never empty, or it would be dropped."""
    return link("", [(name, text) for name, text in params if name != "dataset"])[1:] or "default"


def read_pane(text: str, dataset: str) -> Params:
    return [("dataset", dataset), *(pair for pair in parse_qsl(text) if pair[0] != "dataset")]
