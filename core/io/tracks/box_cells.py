"""Tables that hold a whole box in one cell, as Ultralytics and many scripts save them."""

from dataclasses import replace

import polars as pl

from ..tables.columns import text
from ..tables.dialect import plain_name
from ..tables.table import Table

_CORNERS, _SIZED = ("left", "top", "right", "bottom"), ("left", "top", "width", "height")
_CENTRED = ("x_centre", "y_centre", "width", "height")
# What the four numbers in a column of this name are. None where only they can tell.
_FORMS = {
    **dict.fromkeys(("box", "bbox", "boxes", "boundingbox")),
    **dict.fromkeys(("xyxy", "xyxyn", "tlbr", "ltrb"), _CORNERS),
    **dict.fromkeys(("xywh", "xywhn", "cxcywh"), _CENTRED),
    **dict.fromkeys(("tlwh", "ltwh"), _SIZED),
}
_NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
# What Python prints around the numbers: np.float32(…), tensor([…], device='cuda:0').
_WRAPPING = r"(?:np\.)?(?:float|int)\d+|cuda:\d+"
_PREFIX = "box_"


def with_box_columns(table: Table) -> Table:
    """The table with a column for each number of such a cell. Any other table is kept."""
    name = next((name for name in table.columns if plain_name(name) in _FORMS), None)
    if name is None or not (numbers := _numbers_in(table.head[name])):
        return table
    if taken := set(numbers) & set(table.columns):
        numbers = {column: value for column, value in numbers.items() if column not in taken}

    def expanded(batch: pl.DataFrame) -> pl.DataFrame:
        # A lazy query searches each cell once for all of its numbers.
        cells = _as_text(batch[name]).to_frame("cell").lazy().select(**numbers).collect()
        return batch.drop(name).hstack(cells)

    columns = (*(column for column in table.columns if column != name), *numbers)
    return replace(table, columns=columns, load=lambda size: map(expanded, table.load(size)))


def _as_text(column: pl.Series) -> pl.Series:
    return text(column).str.replace_all(_WRAPPING, "")


def _numbers_in(column: pl.Series) -> dict[str, pl.Expr]:
    """How to get each number out of a text column called "cell"."""
    cells, cell = _as_text(column).drop_nulls().to_frame("cell"), pl.col("cell")
    if cells.is_empty():
        return {}

    def keyed(key: str) -> pl.Expr:
        return cell.str.extract(rf"""\b{key}['"]?\s*[:=]\s*\(?({_NUMBER})""")

    def listed(place: int) -> pl.Expr:
        return cell.str.extract_all(_NUMBER).list.get(place, null_on_oob=True)

    keys = cells["cell"].str.extract_all(r"""\w+['"]?\s*:""")[0].str.extract(r"(\w+)").to_list()
    if {"x4", "y4"} <= set(keys):  # a turned box
        xs, ys = ([keyed(f"{axis}{n}").cast(pl.Float64) for n in "1234"] for axis in "xy")
        ends = [
            extreme(axis) for extreme in (pl.min_horizontal, pl.max_horizontal) for axis in (xs, ys)
        ]
        return {_PREFIX + role: end for role, end in zip(_CORNERS, ends, strict=True)}
    if keys:
        return {_PREFIX + key: keyed(key) for key in keys}
    if cells["cell"].str.count_matches(_NUMBER).median() != 4:
        return {}
    x, y, third, fourth = (listed(place).cast(pl.Float64) for place in range(4))
    are_corners = cells.select(((third >= x) & (fourth >= y)).all()).item()
    form = _FORMS[plain_name(column.name)] or (_CORNERS if are_corners else _SIZED)
    return {_PREFIX + role: listed(place) for place, role in enumerate(form)}
