"""The options for reading a file, and the report of how it was read."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class ReadOptions:
    """Each field is a command-line option of the same name; None means "work it out"."""

    format: str | None = None
    # Role to column name, or to its position from 1 in a file with no header: {"id": "taxi"}.
    columns: dict[str, str] = field(default_factory=dict)
    crs: str | None = None
    time_zone: str | None = None
    date_order: str | None = None  # "day-first" or "month-first"
    interval: float | None = None  # seconds between the fixes of a polyline
    network_columns: dict[str, str] = field(default_factory=dict)
    mode: str | None = None  # whose rules apply to the roads: car, bus, bike or foot
    two_way: bool | None = None  # whether rows with no one-way rule can be travelled both ways


@dataclass(frozen=True)
class Understood:
    """How a file was read, for the preview and the import report."""

    format: str
    columns: dict[str, str] = field(default_factory=dict)  # role to column name
    available_columns: tuple[str, ...] = ()
    crs: str | None = None
    time_zone: str | None = None
    notes: tuple[str, ...] = ()  # such as "Latitude and longitude were swapped."
    date_order: str | None = None  # if dates are written with the day and month before the year
    interval: float | None = None  # as the user gave it
