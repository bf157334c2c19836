"""Trips that are used straight from their files."""

import pytest

from pathlens.core.io.networks import read_network
from pathlens.core.io.options import ReadOptions
from pathlens.core.workspace.importing import trip_reading
from pathlens.core.workspace.importing.loose_files import open_trips
from support.drives import Streets, chessboard, drive, lonlat
from support.files import write_network


def test_a_fault_in_caching_a_match_is_raised(workspace, tmp_path, monkeypatch):
    rows = (f"1,{lon},{lat}\n" for lon, lat in lonlat(drive((50, 0), (950, 0), every=40)))
    (tmp_path / "gps.csv").write_text("trip_id,lon,lat\n" + "".join(rows))
    roads = read_network(write_network(tmp_path / "roads.csv", Streets(chessboard()).network))
    monkeypatch.setattr(trip_reading, "_remember", lambda *_: 1 / 0)
    opened = open_trips(workspace, [tmp_path / "gps.csv"], roads, ReadOptions())
    with pytest.raises(ZeroDivisionError), opened as (_, counts, _):
        assert counts.matched == 1
