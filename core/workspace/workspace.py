"""The folder that holds an analyst's work."""

import os
import shutil
import time
import weakref
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_data_path

from ..cluster import address_of, connect
from ..errors import WorkspaceError
from .cache import Cache
from .database import Database
from .datasets import Datasets
from .jobs import Jobs
from .runs import Runs

if TYPE_CHECKING:
    from .route_desk import RouteDesk
    from .track_desk import TrackDesk

# Longer than any import runs, and than a night's break in the middle of one.
ABANDONED_AFTER_S = 86_400


class Workspace:
    """Datasets, runs, names and labels are kept; `cache` holds what can be computed again.

    `path` defaults to $PATHLENS_WORKSPACE, then to the user's data folder. With a `scheduler`, an
    address or "local", heavy work runs on Dask until `close`.
    """

    def __init__(self, path: str | Path | None = None, *, scheduler: str | None = None) -> None:
        chosen = path or os.environ.get("PATHLENS_WORKSPACE") or user_data_path("pathlens", False)
        self.path = Path(chosen).expanduser().resolve()
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise WorkspaceError(
                f"Cannot use {self.path} as a workspace: {error.strerror}."
            ) from None
        self.database = Database(self.inside("workspace.sqlite"))
        self.datasets = Datasets(self.inside("datasets"), self.database)
        self.runs = Runs(self.database)
        # The name says whose folder it is: a damaged cache is deleted, and the user may have
        # chosen a folder that already holds a "cache".
        self.cache = Cache(self.inside("pathlens-cache"))
        self.jobs = Jobs(tidy=self.cache.release)
        self.scheduler: str | None = None
        connection = ExitStack()
        self.close = weakref.finalize(self, connection.close)
        if scheduler:  # now, so that a wrong address fails early and "local" starts one cluster
            self.scheduler = address_of(connection.enter_context(connect(scheduler)))

    def inside(self, name: str) -> Path:
        """A file or folder of the workspace, never a link that leads out of it."""
        path = (self.path / name).resolve()
        if self.path not in path.parents:
            raise WorkspaceError(f"{self.path / name} leads outside the workspace.")
        return path

    def scratch(self) -> Path:
        """The folder for files that are being worked on. Old ones, left by a crash, are removed."""
        (folder := self.inside("pathlens-scratch")).mkdir(exist_ok=True)
        for left in folder.iterdir():
            with suppress(OSError):  # its owner has just removed it
                if time.time() - left.lstat().st_mtime > ABANDONED_AFTER_S:
                    shutil.rmtree(left, ignore_errors=True)
        return folder

    # Each desk imports its compiled kernels, so a command loads only the one that it needs.

    @cached_property
    def routes(self) -> "RouteDesk":
        from .route_desk import RouteDesk

        return RouteDesk(self)

    @cached_property
    def tracks(self) -> "TrackDesk":
        from .track_desk import TrackDesk

        return TrackDesk(self)
