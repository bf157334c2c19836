"""Line icons on a 24 × 24 grid. They are inline SVG, in the colour of the text around them."""

from urllib.parse import quote

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

PATHS = {
    "alert": "M12 4 2.5 20h19zM12 10v4M12 17v.1",
    "area": "M5 8l8-4 7 6-3 10-12-3z",
    "back": "M19 12H5M11 6l-6 6 6 6",
    "calendar": "M4 6h16v14H4zM4 11h16M8 3.5V8M16 3.5V8",
    "check": "M5 12.5l4.5 4.5L19 7",
    "close": "M6 6l12 12M18 6 6 18",
    "compare": "M4 5h6.5v14H4zM13.5 5H20v14h-6.5z",
    "copy": "M9 9h11v11H9zM5 15H4V4h11v1",
    "data": "M4 6a8 3 0 1 0 16 0A8 3 0 1 0 4 6v12a8 3 0 0 0 16 0V6M4 12a8 3 0 0 0 16 0",
    "download": "M12 4v11M7 10.5l5 5 5-5M5 20h14",
    "edit": "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
    "fit": "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
    "image": "M4 5h16v14H4zM4 16l5-5 4 4 2.5-2.5L20 17M15.5 9v.1",
    "info": "M3 12a9 9 0 1 0 18 0 9 9 0 1 0-18 0M12 11v5M12 8v.1",
    "layers": "M12 4 3 9l9 5 9-5zM3 14.5l9 5 9-5",
    "merge": "M6 4v3c0 5 6 5 6 10v3M18 4v3c0 5-6 5-6 10",
    "moon": "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
    "pin": "M9 4h6v6l3 4H6l3-4zM12 14v7M8 4h8",
    "plus": "M12 5v14M5 12h14",
    "redo": "M15 5l5 5-5 5M20 10H9a5 5 0 0 0 0 10h3",
    "routes": "M3 19a2 2 0 1 0 4 0 2 2 0 1 0-4 0M17 5a2 2 0 1 0 4 0 2 2 0 1 0-4 0"
    "M7 19h9a3.5 3.5 0 0 0 0-7H8a3.5 3.5 0 0 1 0-7h9",
    "save": "M6 4h12v17l-6-4.5L6 21z",
    "settings": "M4 7h9M17 7h3M15 4.5v5M4 17h3M11 17h9M9 14.5v5",
    "split": "M6 20v-3c0-5 6-5 6-10V4M18 20v-3c0-5-6-5-6-10",
    "star": "M12 3.5l2.6 5.5 6 .8-4.4 4.2 1.1 6-5.3-2.9L6.7 20l1.1-6L3.4 9.8l6-.8z",
    "sun": "M8 12a4 4 0 1 0 8 0 4 4 0 1 0-8 0M12 3v1M12 20v1M3 12h1M20 12h1"
    "M5.6 5.6l.7.7M17.7 17.7l.7.7M5.6 18.4l.7-.7M17.7 6.3l.7-.7",
    "tracks": "M3 19c8 0 7-14 18-14M3 12c6 0 9 7 18 7M3 5c3 0 4.5 1 6 3",
    "trash": "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
    "undo": "M9 5 4 10l5 5M4 10h11a5 5 0 0 1 0 10h-3",
    "upload": "M12 16V5M7 9.5l5-5 5 5M5 20h14",
}
SVG = (
    "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24' fill='none' stroke='black' "
    "stroke-width='1.8' stroke-linecap='round' stroke-linejoin='round'><path d='{}'/></svg>"
)


def icon(name: str, size: int = 16) -> Component:
    image = f'url("data:image/svg+xml,{quote(SVG.format(PATHS[name]))}")'
    return html.Span(className="icon", style={"maskImage": image, "width": size, "height": size})


def icon_button(name: str, label: str, **props: object) -> Component:
    """A button that shows only an icon, and gives its `label` to pointers and screen readers."""
    props = {"variant": "subtle", "color": "gray", "aria-label": label, **props}
    button: Component = dmc.ActionIcon(icon(name), attributes={"root": {"title": label}}, **props)
    return button
