"""One folder of an analyst's work: datasets, runs, labels and a cache."""

from typing import TYPE_CHECKING

__all__ = ["Workspace"]

if TYPE_CHECKING:
    from .workspace import Workspace
else:
    # Loaded on first use, so that `pathlens --help` can read the queries without NumPy.
    def __getattr__(name: str) -> object:
        if name != "Workspace":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .workspace import Workspace

        return Workspace
