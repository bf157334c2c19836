"""What the parts of the Tracks screen share.

sliders → cell.py → SHOWN → assets/tracks/ ⇄ edits.py → the scene, the gallery, the summary
"""

from ...core.errors import InputError
from ...core.workspace.params import Params
from ...core.workspace.track_query import TrackQuery
from ..widgets.controls.cell_sliders import CellSliders
from ..widgets.controls.track_settings import TrackAdvanced
from ..widgets.maps.scene import SceneView

PATH = "/tracks"

SCENE = SceneView("tracks")
SLIDERS = CellSliders("tracks")
GRID_SETTINGS = TrackAdvanced("tracks", "grid")
TAB = "tracks-tab"
EVERY = "tracks-every"  # `value`: the interval of the counts

# Stores.
DATASET = "tracks-dataset"  # its id
AUTHOR = "tracks-author"  # names this browser tab, whose own edits Undo takes back
SHOWN = "tracks-shown"  # params: the query whose groups are on the screen, or None
REGROUPED = "tracks-regrouped"  # changes when its groups are edited
IMPORTED = "tracks-imported"  # changes when labels are imported
FILTER = "tracks-filter"  # params: the filter in force
TIMED = "tracks-timed"  # changes with a recording's frame rate or start


def shown_query(shown: Params | None) -> TrackQuery:
    if shown is None:
        raise InputError("Wait for the groups first.")
    return TrackQuery.from_params(shown)
