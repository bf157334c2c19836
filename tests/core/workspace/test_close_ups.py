import io

import av
import numpy as np
import polars as pl
import pytest
from PIL import Image

from pathlens.core.workspace import Workspace
from pathlens.core.workspace.importing.files import import_files

FRAMES = np.arange(40)
X = 100 + 15 * FRAMES  # in a scene picture of 800 by 400


@pytest.fixture
def filmed(tmp_path):
    """Import a white square's track, with a video of it at half the picture's size."""
    with av.open(tmp_path / "scene.mp4", "w") as video:
        stream = video.add_stream("mpeg4", 25, width=400, height=200)
        for x in (X // 2).tolist():
            picture = Image.new("RGB", (400, 200))
            picture.paste("white", (x - 4, 46, x + 4, 54))
            video.mux(stream.encode(av.VideoFrame.from_image(picture)))
        video.mux(stream.encode())
    Image.new("RGB", (800, 400)).save(tmp_path / "scene.png")

    def filmed(**clock):
        pl.DataFrame({"id": 1, **clock, "x": X, "y": 100}).write_csv(tmp_path / "scene.csv")
        workspace = Workspace(tmp_path / "workspace")
        scene = {"background": tmp_path / "scene.png", "video": tmp_path / "scene.mp4"}
        import_files(workspace, [tmp_path / "scene.csv"], **scene)
        return workspace.tracks

    return filmed


@pytest.mark.parametrize("clock", [{"frame": FRAMES}, {"timestamp_ms": 40 * FRAMES}])
def test_close_ups_show_the_object(filmed, clock):
    service = filmed(**clock)
    assert service.has_video("scene")
    assert service.tracks("scene").timing.rate == 25
    strip = Image.open(io.BytesIO(service.key_frames("scene", 0))).convert("L")
    assert min(strip.getpixel((strip.width * n // 6, 48)) for n in (1, 3, 5)) > 200


def test_times_of_no_known_unit_get_no_close_ups(filmed):
    assert not filmed(time=40 * FRAMES).has_video("scene")
