"""Ids for widgets that a page may hold several of."""

from dataclasses import dataclass
from typing import Any

Id = dict[str, Any]

# Mounted late, a dialog or a menu would show its first props. Fading in, it would get no focus.
STAYS_MOUNTED = {"keepMounted": True, "transitionProps": {"duration": 0}}


@dataclass(frozen=True)
class Widget:
    """One instance of a widget. With Dash's `MATCH` or `ALL` for a field, a pattern of them."""

    screen: Any
    pane: Any = 0

    def id(self, part: str) -> Id:
        return {"part": f"{type(self).__name__}-{part}", "screen": self.screen, "pane": self.pane}


class Part:
    """`selected = Part()` in a widget's class makes `widget.selected` the id of that part."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, widget: Widget, owner: type) -> Id:
        return widget.id(self._name)


def attributes(**values: str) -> dict[str, Any]:
    """Props with a hyphen in their name: `**attributes(aria_label="Close")`."""
    return {name.replace("_", "-"): value for name, value in values.items()}
