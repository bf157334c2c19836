from pkgutil import resolve_name

import pytest

from pathlens.core.io.formats import FILE_FORMATS, SCENE_FILES, TABLES, list_titles
from pathlens.core.io.tracks import read_tracks
from pathlens.core.workspace.importing.sorting.file_kinds import kind_by_suffix


@pytest.mark.parametrize("format", FILE_FORMATS, ids=lambda format: format.title)
def test_every_format_names_functions_that_exist(format):
    for name in filter(None, (format.reader, format.test)):
        assert callable(resolve_name(f"pathlens.core.io.{name}"))


@pytest.mark.parametrize("format", SCENE_FILES, ids=lambda format: format.title)
def test_no_picture_or_video_beside_tracks_is_read_as_a_table(tmp_path, format):
    (tmp_path / "tracks.csv").write_text("track_id,frame,x,y\n1,1,5,5\n1,2,6,6\n")
    for suffix in format.suffixes.split():
        (tmp_path / f"cam{suffix}").write_bytes(b"\0\xff")
        assert kind_by_suffix(suffix) == format.holds
    assert len(read_tracks(tmp_path).tracks) == 1


def test_a_message_lists_each_title_once():
    assert list_titles(TABLES).startswith("CSV, Excel")
