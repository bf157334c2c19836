"""What commands show: results on stdout, progress and notices on stderr."""

import json
import sys
import time
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext

import click

from ..core.progress import is_watched, reporting_to

# In a log file, progress is a line now and then instead of a bar.
_LOG_EVERY_S = 5


def notice(message: str) -> None:
    click.echo(_printable(message), err=True)


def tell_losses(cut: int, set_aside: Mapping[str, int]) -> None:
    if cut:
        notice(f"Cut into pieces at gaps or the network's edge: {cut:,}")
    for reason, count in set_aside.items():
        notice(f"Set aside ({reason}): {count:,}")


def print_json(result: object) -> None:
    click.echo(json.dumps(result))


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], commands: Iterable[str] = ()
) -> None:
    """Print aligned columns. One whose title starts with ">" is aligned to the right.

    `commands`, one for each row, make a last column that a shell can be given as it is.
    """
    cells = [[title.lstrip(">") for title in header]]
    cells += [[_printable(str(cell)).replace("\n", " ") for cell in row] for row in rows]
    for row, command in zip(cells[1:], commands, strict=False):
        row.append(_runnable(command))
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    pad = [str.rjust if title.startswith(">") else str.ljust for title in header]
    for row in cells:
        click.echo("  ".join(p(c, w) for p, c, w in zip(pad, row, widths, strict=True)).rstrip())


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show the progress of the block's work on stderr. Inside another, it does nothing."""
    with nullcontext() if is_watched() else _bar() if sys.stderr.isatty() else _log():
        yield


@contextmanager
def _bar() -> Iterator[None]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("Starting", total=None)

        def show(stage: str, done: float, total: float) -> None:
            bar.update(task, description=_printable(stage), completed=done, total=total or 1)

        with reporting_to(show):
            yield


@contextmanager
def _log() -> Iterator[None]:
    last = time.monotonic()

    def show(stage: str, done: float, total: float) -> None:
        nonlocal last
        if time.monotonic() - last > _LOG_EVERY_S:
            last = time.monotonic()
            notice(f"{stage}: {done / total:.0%}" if total else f"{stage}…")

    with reporting_to(show):
        yield


def _runnable(command: str) -> str:
    """Replace each control character in a quoted command with a printf call that makes it."""

    def spelled(character: str) -> str:
        if unicodedata.category(character) != "Cc" or character in "\t\n":
            return character
        octal = "".join(f"\\{byte:03o}" for byte in character.encode())
        return f"""'"$(printf '{octal}')"'"""

    return "".join(map(spelled, command))


def _printable(text: str) -> str:
    """Escape control characters, so that a name from a file cannot act on the terminal."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)
