"""The `pathlens` command: it parses, calls core and prints."""

import atexit
import gc
import logging
import signal
import sys

import click

from pathlens.commands import datasets, labelling, lines, routes, tracks
from pathlens.commands.options import in_workspace, on_cluster, open_workspace, together
from pathlens.commands.terminal import notice
from pathlens.core.errors import PathlensError

serving = together(
    click.option("--port", type=click.IntRange(0, 65535), default=8050, show_default=True),
    click.option("--host", default="127.0.0.1", help="Any but loopback gets an access token."),
    click.option("--browser/--no-browser", default=True, help="Open the dashboard in a browser."),
    in_workspace,
    on_cluster,
)


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pathlens")
@serving
@click.pass_context
def pathlens(context: click.Context, port: int, host: str, browser: bool) -> None:
    """See where things go: routes from GPS trips, and groups to label from camera tracks.

    With no command, pathlens opens the dashboard.
    """
    if context.invoked_subcommand is None:
        context.forward(serve)


@pathlens.command()
@serving
def serve(port: int, host: str, browser: bool) -> None:
    """Open the dashboard."""
    from pathlens import app

    app.serve(open_workspace(), host=host, port=port, open_browser=browser)


for command in (
    one for group in (datasets, routes, lines, tracks, labelling) for one in group.COMMANDS
):
    pathlens.add_command(command)


def _stop(number: int, _frame: object) -> None:
    """End as Ctrl+C does, so that half-written files are removed. A second signal ends at once."""
    signal.signal(number, signal.SIG_DFL)
    sys.exit(128 + number)


def main() -> None:
    # Loading the libraries makes objects by the hundred thousand, and none is garbage. Searching
    # them, on the way and again at exit, would take a fifth of a short command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # Dask's client logs tracebacks of a lost connection, which would bury our message about it.
    logging.getLogger("distributed.client").disabled = True
    for number in map(signal.Signals.__members__.get, ("SIGTERM", "SIGHUP")):
        if number and signal.getsignal(number) == signal.SIG_DFL:  # nohup has SIGHUP ignored
            signal.signal(number, _stop)
    try:
        pathlens()
    except PathlensError as error:
        notice(f"Error: {error}")
        sys.exit(1)


if __name__ == "__main__":
    main()
