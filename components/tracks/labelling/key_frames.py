"""Close-ups from the video of the track that stands for a card."""

import threading

from flask import Response, abort

from ....core.workspace.store.datasets import Dataset
from ...shell.wiring import endpoints, workspace
from ...widgets.maps.scene import lasting_picture

# Decoding would otherwise take every core from the labelling.
_DECODER = threading.Lock()


def folder(dataset: Dataset) -> str | None:
    """The URL under which each track's key frames lie, if there are any."""
    if not workspace().tracks.has_video(dataset.id):
        return None
    return f"/scenes/{dataset.id}/key-frames/{workspace().tracks.version(dataset.id).digest}"


@endpoints.get("/scenes/<dataset>/key-frames/<version>/<int:track>.jpg")
def send_key_frames(dataset: str, version: str, track: int) -> Response:
    service = workspace().tracks
    is_current = version == service.version(dataset).digest
    if not (is_current and service.has_video(dataset)) or track >= len(service.tracks(dataset)):
        abort(404)
    with _DECODER:
        jpeg = service.key_frames(dataset, track)
    return lasting_picture(jpeg) if jpeg else Response(status=204)
