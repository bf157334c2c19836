"""A whole copy of a workspace, made while others may be using it."""

import shutil
from pathlib import Path

from ...errors import InputError, WorkspaceError
from ...io.atomic import flush
from ...io.work_folders import work_folder
from ...progress import report
from .database import DATABASE_FILE, Database
from .datasets import DATASETS_FOLDER, Dataset, Datasets


def back_up(database: Database, originals: Datasets, folder: Path) -> list[Dataset]:
    """Copy a workspace's database and datasets to a new `folder`. Returns the datasets copied.

    The database is copied first. The files that it names never change, so they can follow.
    """
    target = folder.expanduser().resolve()
    try:
        if target.exists() and (target.is_file() or any(target.iterdir())):
            raise InputError(f"{folder} exists already. Name a new folder for the backup.")
        target.parent.mkdir(parents=True, exist_ok=True)
        with work_folder(target.parent) as copy:
            copies = Datasets(copy / DATASETS_FOLDER, database.copy_to(copy / DATABASE_FILE))
            for dataset in copies.all():
                _copy_dataset(dataset, originals, copies)
            datasets = copies.all()
            copy.chmod(0o700)
            if target.exists():
                target.rmdir()
            copy.rename(target)
    except OSError as error:
        raise WorkspaceError(f"Cannot back up to {folder}: {error.strerror}.") from error
    return datasets


def _copy_dataset(dataset: Dataset, originals: Datasets, copies: Datasets) -> None:
    report(f"Copying {dataset.name}")
    copies.path(dataset.id).mkdir(parents=True)
    try:
        for name in originals.files(dataset):
            shutil.copyfile(originals.path(dataset.id, name), copy := copies.path(dataset.id, name))
            flush(copy)
    except FileNotFoundError as error:
        if any(listed.id == dataset.id for listed in originals.all()):
            raise WorkspaceError(
                f"No backup was made: {error.filename}, of {dataset.name}, is missing. "
                "Delete that dataset, or put the file back."
            ) from error
        copies.delete(dataset.id)  # as another process has just done
