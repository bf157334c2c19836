"""Telling the user what happened, or what to do next."""

import logging
import time

import dash_mantine_components as dmc
from dash import set_props
from dash.development.base_component import Component

from ...core.errors import PathlensError
from ..widgets.icons import icon
from .wording import for_screen

NOTICES = "notices"


def layout() -> Component:
    container: Component = dmc.NotificationContainer(id=NOTICES, position="bottom-center", limit=3)
    return container


def notify(message: str, *, failed: bool = False, lasting: bool = False) -> None:
    """From any callback: a passing note at the foot of the window."""
    notice = {
        "action": "show",
        "id": message,  # the same message is not stacked twice
        "message": for_screen(message) if failed else message,
        "color": "red" if failed else "indigo",
        "autoClose": 12_000 if failed or lasting else 4_000,
        "withBorder": True,
        "data-sent": time.time(),  # lets it be shown again once it has closed
    }
    set_props(NOTICES, {"sendNotifications": [notice]})


def show_error(error: Exception) -> None:
    """Show a callback's exception as a message. Its outputs stay as they were."""
    if not isinstance(error, PathlensError):
        logging.getLogger(__name__).error("A callback failed", exc_info=error)
        error = PathlensError(f"pathlens failed: {error!r}. The terminal has the details.")
    notify(str(error), failed=True)


def empty_state(symbol: str, title: str, text: str, *actions: Component) -> Component:
    """Fills a space that has no result to show."""
    lines = [
        dmc.ThemeIcon(icon(symbol, 26), variant="light", size=52, radius="xl"),
        dmc.Title(title, order=2, size="h4"),
        dmc.Text(text, c="dimmed", size="sm", ta="center", maw=460),
        dmc.Group(list(actions), mt="xs"),
    ]
    centred: Component = dmc.Center(dmc.Stack(lines, align="center", gap="xs"), h="100%", p="xl")
    return centred
