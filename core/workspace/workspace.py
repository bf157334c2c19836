"""The folder that holds an analyst's work."""

import os
import tempfile
import weakref
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_data_path

from ..analysis.cache import Cache
from ..errors import WorkspaceError
from ..io.work_folders import work_folder
from ..parallel.dask import address_of, connect
from .jobs import Jobs
from .store.backup import back_up
from .store.database import DATABASE_FILE, Database
from .store.datasets import DATASETS_FOLDER, Dataset, Datasets
from .store.runs import Runs

if TYPE_CHECKING:
    from .labelling import LabellingService
    from .lines import LineService
    from .routes import RouteService
    from .tracks import TrackService


class Workspace:
    """The folder that keeps an analyst's datasets, saved runs, route names and labels.

    Parameters
    ----------
    path : str or Path, optional
        The folder, which is made if need be. By default it is $PATHLENS_WORKSPACE, or else
        `pathlens` in the user's data folder.
    scheduler : str, optional
        The address of a Dask scheduler, or "local". Heavy work runs there until `close()`.

    Attributes
    ----------
    datasets, runs
        What is stored. `all()` lists it.
    routes, lines, tracks
        They answer a `RouteQuery`, a `LineQuery` or a `TrackQuery` from the datasets.
    read_only : bool
        True if the folder cannot be written. Results are then cached only until `close()`.

    Examples
    --------
    >>> from pathlens.core import Workspace
    >>> workspace = Workspace("my-work")
    >>> workspace.datasets.all()
    []
    >>> workspace.close()
    """

    def __init__(self, path: str | Path | None = None, *, scheduler: str | None = None) -> None:
        chosen = path or os.environ.get("PATHLENS_WORKSPACE") or user_data_path("pathlens", False)
        self.path = Path(chosen).expanduser().resolve()
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            file = self.inside(DATABASE_FILE)
            self.read_only = not all(os.access(p, os.W_OK) for p in (self.path, file) if p.exists())
        except OSError as error:
            raise WorkspaceError(
                f"Cannot use {self.path} as a workspace: {error.strerror}."
            ) from None
        self._held = ExitStack()
        self.close = weakref.finalize(self, self._held.close)
        self.database = Database(file, read_only=self.read_only)
        self.datasets = Datasets(self.inside(DATASETS_FOLDER), self.database)
        self.runs = Runs(self.database)
        # The name says whose folder it is: the user may have chosen one that holds a "cache".
        self.cache = Cache(self.scratch() if self.read_only else self.inside("pathlens-cache"))
        self.jobs = Jobs(tidy=self.cache.release)
        self.scheduler: str | None = None
        if scheduler:  # now, so that a wrong address fails early and "local" starts one cluster
            self.scheduler = address_of(self._held.enter_context(connect(scheduler)))

    def inside(self, name: str) -> Path:
        """The path of a file or folder in the workspace. A link that leads out is refused."""
        path = (self.path / name).resolve()
        if self.path not in path.parents:
            raise WorkspaceError(f"{self.path / name} leads outside the workspace.")
        return path

    def back_up(self, folder: Path) -> list[Dataset]:
        """Copy the workspace to a new folder. Returns the datasets copied."""
        return back_up(self.database, self.datasets, folder)

    def scratch(self) -> Path:
        """A folder for the files that this process is working on. It lasts until `close`."""
        return self._scratch

    @cached_property
    def _scratch(self) -> Path:
        parent = Path(tempfile.gettempdir()) if self.read_only else self.inside("pathlens-scratch")
        try:
            parent.mkdir(exist_ok=True)
            return self._held.enter_context(work_folder(parent))
        except OSError as error:
            raise WorkspaceError(f"Cannot write to {parent}: {error.strerror}.") from error

    # Each service imports its compiled kernels, so a command loads only the one that it needs.

    @cached_property
    def routes(self) -> "RouteService":
        from .routes import RouteService

        return RouteService(self.database, self.datasets, self.runs, self.cache, self.scheduler)

    @cached_property
    def lines(self) -> "LineService":
        from .lines import LineService

        stores = self.database, self.datasets, self.runs, self.cache
        return LineService(*stores, self.scheduler, self.routes)

    @cached_property
    def tracks(self) -> "TrackService":
        from .tracks import TrackService

        return TrackService(self.database, self.datasets, self.runs, self.cache, self.scheduler)

    @cached_property
    def labelling(self) -> "LabellingService":
        from .labelling import LabellingService

        stores = self.database, self.datasets, self.runs, self.cache
        return LabellingService(*stores, self.scheduler, self.tracks)
