"""Import the route demo, and keep the result for new workspaces to copy.

python -m scripts.import_route_demo

Run it again after a change to the demo's trips, to the matcher or to what a workspace stores.
"""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import msgspec

from pathlens.core.records import to_json
from pathlens.core.workspace import Workspace
from pathlens.core.workspace.importing.demo import IMPORTED_FILES, IMPORTED_RECORD, ROADS, TRIPS
from pathlens.core.workspace.importing.files import import_files


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder))
        dataset = import_files(
            workspace,
            [TRIPS],
            network=[ROADS],
            name="Coquimbo taxis (simulated)",
            credit="Roads © OpenStreetMap contributors (ODbL). Simulated trips.",
        )
        shutil.rmtree(IMPORTED_FILES, ignore_errors=True)
        shutil.copytree(workspace.datasets.path(dataset.id), IMPORTED_FILES)
    IMPORTED_RECORD.write_bytes(msgspec.json.format(to_json(replace(dataset, id=""))) + b"\n")


if __name__ == "__main__":
    main()
