"""The Export menu. It takes the selected routes or lines, or all of them when none is selected."""

from collections.abc import Mapping

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, ctx, html
from dash.development.base_component import Component

from ...shell.wiring import clientside
from ...widgets.maps.road_map import RoadMap
from ...widgets.menu import menu
from ...widgets.widget import Part, Widget


class ExportMenu(Widget):
    """`screen` is "routes" or "lines"."""

    scope = Part()
    take_all = Part()

    @property
    def clicks(self) -> Input:
        """In its callback, `chosen_file` tells which item was clicked."""
        return Input({"export": ALL, "of": self.screen}, "n_clicks")

    def layout(
        self,
        sections: Mapping[str, Mapping[str, str]],
        fields: Mapping[str, Component] | None = None,
    ) -> Component:
        """Sections hold titles, and `fields` what goes under an item, both by the file's name."""
        take_all = dmc.MenuItem(
            f"Export all {self.screen} instead",
            id=self.take_all,
            closeMenuOnClick=False,
            c="var(--mantine-color-anchor)",
            display="none",
        )
        items: list[Component | None] = [take_all]
        for section, files in sections.items():
            items.append(dmc.MenuLabel(section))
            for file, title in files.items():
                items += [self._item(file, title), (fields or {}).get(file)]
        # Naming a route selects it, so the button itself says when only a selection would be taken.
        return menu(
            "download",
            html.Span("Export", id=self.scope),
            [item for item in items if item is not None],
        )

    def takes_selection_of(self, road_map: RoadMap, table: str) -> None:
        clientside(
            "routes.sayScope",
            Output(self.scope, "children"),
            Output(self.take_all, "display"),
            Input(road_map.selected, "data"),
            Input(table, "rowData"),
            prevent_initial_call=True,
        )
        clientside(
            "routes.clear",
            Input(self.take_all, "n_clicks"),
            State(road_map.selected, "id"),
            prevent_initial_call=True,
        )

    def _item(self, file: str, title: str) -> Component:
        id = {"export": file.replace(".", "/"), "of": self.screen}  # Dash allows no dot in an id
        name = dmc.Text(file, size="xs", c="dimmed")
        item: Component = dmc.MenuItem(title, id=id, rightSection=name, py=4)
        return item


def chosen_file() -> tuple[str, str]:
    """The stem and the suffix of the file whose item was clicked."""
    stem, extension = ctx.triggered_id["export"].split("/")
    return stem, f".{extension}"
