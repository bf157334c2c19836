"""Options that several commands share."""

from collections.abc import Callable, Container, Iterable
from contextlib import nullcontext
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from ..core.errors import InputError
from ..core.io.options import ReadOptions
from ..core.options import Option, options_of
from .terminal import showing_progress

if TYPE_CHECKING:
    from ..core.workspace.workspace import Workspace

Command = TypeVar("Command", bound=Callable[..., Any])
Decorator = Callable[[Any], Any]

PATH = click.Path(path_type=Path, readable=False)
_NOT_CSV = {".parquet", ".xlsx", ".xls", ".json", ".geojson", ".gpkg", ".shp", ".xml", ".zip"}


def together(*options: Decorator) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _global(name: str, **attributes: Any) -> Decorator:
    """An option that means the same before and after the subcommand."""

    def remember(context: click.Context, option: click.Parameter, value: object) -> None:
        if value is not None:
            context.meta[str(option.name)] = value

    return click.option(name, expose_value=False, callback=remember, **attributes)


in_workspace = _global(
    "--workspace", type=PATH, help="The folder of your work [default: $PATHLENS_WORKSPACE]."
)
on_cluster = _global(
    "--scheduler", metavar="ADDRESS", help="Work on this Dask cluster; 'local' starts one."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")

reading_files = together(
    click.option("--format", metavar="NAME", help="The file's format, if it is not recognised."),
    click.option("--column", multiple=True, metavar="ROLE=NAME", help="Such as id=taxi or x=2."),
    click.option(
        "--time-zone", metavar="ZONE", help="Such as Europe/Lisbon [default: the data's]."
    ),
    click.option("--date-order", type=click.Choice(["day-first", "month-first"])),
)
reading_trips = together(
    click.option("--crs", metavar="CRS", help="Of coordinates that state none: EPSG:32616."),
    click.option("--interval", type=float, help="Seconds between the fixes of a polyline."),
)
reading_network = together(
    click.option("--network", multiple=True, type=PATH, help="The roads; twice for nodes, edges."),
    click.option("--network-column", multiple=True, metavar="ROLE=NAME", help="Such as id=link."),
    reading_trips,
    click.option(
        "--mode",
        type=click.Choice(["car", "bus", "bike", "foot"]),
        help="Whose rules apply to the roads [default: car, or foot for trips at walking pace].",
    ),
    click.option("--two-way/--one-way", default=None, help="For roads with no one-way rule."),
)


def query_flags(query: type, without: Container[str] = ()) -> Decorator:
    """A flag for each option that the query declares, except for the fields named."""
    declared = options_of(query)
    return together(*(_flag(option) for name, option in declared.items() if name not in without))


def _flag(option: Option) -> Decorator:
    return click.option(
        f"-{option.name}" if len(option.name) == 1 else f"--{option.name}",
        type=click.Choice(list(option.form.choices)) if option.form.choices else str,
        metavar=option.form.metavar or None,
        multiple=option.many,
        help=option.help,
        hidden=not option.help,
    )


def numbers(context: click.Context, option: click.Parameter, text: str | None) -> list[int] | None:
    """Reads a list such as 0,3,4."""
    return None if text is None else [click.INT(one, option, context) for one in text.split(",")]


def open_workspace() -> "Workspace":
    from ..core.workspace.workspace import Workspace

    context = click.get_current_context()
    scheduler = context.meta.get("scheduler")
    with showing_progress() if scheduler else nullcontext():
        workspace = Workspace(context.meta.get("workspace"), scheduler=scheduler)
    context.call_on_close(workspace.close)
    return workspace


def read_options(given: dict[str, Any]) -> ReadOptions:
    values: dict[str, Any] = given | {
        "columns": _roles(given.get("column", ())),
        "network_columns": _roles(given.get("network_column", ())),
    }
    names = [field.name for field in fields(ReadOptions)]
    return ReadOptions(**{name: values[name] for name in names if values.get(name) is not None})


def query_params(given: dict[str, Any]) -> list[tuple[str, str]]:
    """The options as the (name, text) pairs that a query is read from."""
    return [
        (name.replace("_", "-"), str(one))
        for name, value in given.items()
        for one in (value if isinstance(value, tuple) else [value])
        if one is not None
    ]


def check_one_source(files: tuple[Path, ...], given: dict[str, Any]) -> None:
    if bool(files) == bool(given["dataset"]):
        raise InputError("Give either files or --dataset NAME.")
    if files:
        refuse(given, ("revision", "updated_from", "save"), "goes with --dataset. Import first.")
    else:
        reading = ("network", "column", "network_column", *(f.name for f in fields(ReadOptions)))
        refuse(given, reading, "goes with files. A dataset keeps what it was imported with.")


def refuse(given: dict[str, Any], names: Iterable[str], because: str) -> None:
    """Raise an error if any of these options was given, as it would have no effect."""
    for name in names:
        if given.get(name) not in (None, ()):
            raise InputError(f"--{name.replace('_', '-')} {because}")


def check_outputs(
    inputs: Iterable[Path], *, tables: Iterable[Path | None], others: Iterable[Path | None] = ()
) -> None:
    """Refuse a path that cannot be written, before the long work. `tables` will be CSV."""
    csv_files, read = [*filter(None, tables)], [*inputs]
    for path in csv_files:
        if path.suffix.lower() in _NOT_CSV:
            raise InputError(f"{path} would hold CSV. End its name in .csv or .csv.gz.")
    written = set()
    for path in (*csv_files, *filter(None, others)):
        _check_output(path, read)
        if path.resolve() in written and not path.is_char_device():
            raise InputError(f"Two outputs are called {path}. Give each its own name.")
        written.add(path.resolve())


def _check_output(path: Path, inputs: list[Path]) -> None:
    from ..core.io.sources import stored_in

    if str(path) == "-" or path.is_dir() or not path.resolve().parent.is_dir():
        raise InputError(f"Cannot write {path}: give a file name in a folder that exists.")
    places = (path, *path.resolve().parents) if path.is_file() else ()
    for_reading = [source for source in map(stored_in, inputs) if source.exists()]
    if any(place.samefile(source) for source in for_reading for place in places):
        raise InputError(f"{path} is one of the inputs. Choose another name for the output.")


def _roles(pairs: tuple[str, ...]) -> dict[str, str]:
    if malformed := [pair for pair in pairs if "=" not in pair]:
        raise InputError(f"Cannot read {malformed[0]!r} as a column. Write it like id=vehicle.")
    return dict(pair.split("=", 1) for pair in pairs)
