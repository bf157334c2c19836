"""What is being compared, and its form in the URL: a `pane` for each query."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self
from urllib.parse import parse_qsl

from werkzeug.datastructures import MultiDict

from ...core.errors import InputError
from ...core.workspace.params import Params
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


def write_pane(params: Params) -> str:
    """A pane's params as one URL value. It is never empty, or it would be dropped."""
    return link("", [(name, text) for name, text in params if name != "dataset"])[1:] or "default"


def read_pane(text: str, dataset: str) -> Params:
    return [("dataset", dataset), *(pair for pair in parse_qsl(text) if pair[0] != "dataset")]
