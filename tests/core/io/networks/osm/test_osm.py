import bz2

import osmium
import pytest

from pathlens.core.errors import InputError
from pathlens.core.io.networks.osm.rules import MODES, way_for
from pathlens.core.io.networks.roads import Way
from support.road_files import read

SIGNS = {Way.CLOSED: "x", Way.FORWARD: ">", Way.BACKWARD: "<", Way.BOTH: "="}


def tags_of(text):
    return dict(tag.split("=") for tag in f"highway={text}".split())


def osm(nodes, ways, *, ways_first=False):
    points = [f'<node id="{n}" lon="{abs(n) / 1000}" lat="{50 + n % 2 / 1000}"/>' for n in nodes]
    lines = [
        f'<way id="{way}">'
        + "".join(f'<nd ref="{ref}"/>' for ref in refs)
        + "".join(f'<tag k="{key}" v="{value}"/>' for key, value in tags_of(tags).items())
        + "</way>"
        for way, (refs, tags) in ways.items()
    ]
    return f'<osm version="0.6">{"".join(lines + points if ways_first else points + lines)}</osm>'


def edges(network):
    nodes = ["-".join(f"{lon * 1000:.0f}" for lon in line[:, 0]) for line in network.lines]
    return list(zip(network.edge_ids, nodes, strict=True))


@pytest.mark.parametrize(
    ("tags", "car_bus_bike_foot"),
    [
        ("residential", "===="),
        ("residential oneway=yes", ">>>="),
        ("residential oneway=-1", "<<<="),
        ("residential oneway=reversible", "===="),
        ("primary junction=roundabout", ">>>="),
        ("primary junction=roundabout oneway=no", "===="),
        ("motorway", ">>xx"),
        ("trunk motorroad=yes", "==xx"),
        ("busway", "x=xx"),
        ("busway access=no", "x=xx"),
        ("busway bus=no", "xxxx"),
        ("service access=no psv=yes", "x=xx"),
        ("service access=psv", "x=xx"),
        ("service access=taxi", "xxxx"),
        ("service access=taxi;bus", "x=xx"),
        ("service access=hgv motorcar=yes", "=xxx"),
        ("residential motor_vehicle=taxi", "xx=="),
        ("cycleway access=bicycle", "xx=x"),
        ("primary oneway:vehicle=yes", ">>>="),
        ("primary oneway:vehicle=-1 oneway:bicycle=no", "<<=="),
        ("primary oneway:vehicle=yes cycleway=opposite", ">>=="),
        ("primary oneway=yes oneway:vehicle=no", "===="),
        ("primary oneway:motor_vehicle=yes", ">>=="),
        ("primary motor_vehicle:backward=psv", ">==="),
        ("primary vehicle:backward=taxi;bus", ">=>="),
        ("service service=parking_aisle", "xx=="),
        ("residential access=private", "xxxx"),
        ("residential access=destination", "===="),
        ("residential vehicle=no bicycle=yes", "xx=="),
        ("residential motor_vehicle=no bus=designated", "x==="),
        ("residential motorcar=no", "x==="),
        ("residential motor_vehicle=agricultural;forestry", "xx=="),
        ("primary oneway=yes oneway:bus=no", ">=>="),
        ("primary oneway=yes busway:left=opposite_lane", ">=>="),
        ("primary oneway=yes lanes:psv:backward=1", ">=>="),
        ("primary oneway=yes bus:backward=designated", ">=>="),
        ("primary motor_vehicle:backward=no", ">>=="),
        ("primary motor_vehicle:backward=no bus=yes", ">==="),
        ("primary oneway=yes oneway:bicycle=no", ">>=="),
        ("primary oneway=yes cycleway=opposite", ">>=="),
        ("primary oneway=yes cycleway:left=lane cycleway:left:oneway=-1", ">>=="),
        ("cycleway oneway=yes", "xx>="),
        ("footway access=yes", "xxx="),
        ("footway bicycle=yes", "xx=="),
        ("footway access:forward=yes", "xxx="),
        ("pedestrian bus=yes", "x=x="),
        ("pedestrian motor_vehicle=delivery", "xxx="),
        ("pedestrian area=yes", "xxxx"),
        ("construction bicycle=yes", "xxxx"),
    ],
)
def test_who_may_travel_which_way(tags, car_bus_bike_foot):
    found = "".join(SIGNS[way_for(tags_of(tags), mode)] for mode in MODES.values())
    assert found == car_bus_bike_foot


@pytest.mark.parametrize("name", ["a.osm", "a.osm.bz2", "a.osm.pbf", "a.xml", "unsorted.osm"])
def test_ways_are_cut_at_the_junctions_of_the_mode(tmp_path, name):
    ways = {
        10: ([1, 2, 3, 4], "primary oneway=yes name=High"),
        11: ([3, 5], "residential"),
        12: ([2, 6], "footway"),
        13: ([4, 7, 8, 4], "primary oneway=-1"),
    }
    content, path = osm(range(1, 9), ways, ways_first="unsorted" in name).encode(), tmp_path / name
    if name.endswith(".pbf"):
        with osmium.SimpleWriter(path) as writer:
            osmium.apply(osmium.io.FileBuffer(content, "osm"), writer)
    else:
        path.write_bytes(bz2.compress(content) if name.endswith(".bz2") else content)
    network = read(path).network
    expected = [("10#0", "1-2-3"), ("10#1", "3-4"), ("11", "3-5"), ("13", "4-8-7-4"), ("11", "5-3")]
    assert edges(network) == expected
    assert network.names.to_list() == ["High", "High", None, None, None]
    assert len(read(path, mode="foot").network) == 12


def test_a_way_is_cut_where_the_extract_lacks_its_nodes(tmp_path):
    ways = {10: ([1, 2, 3, 4, 5, 6, 7], "motorway"), 11: ([3, 6], "primary")}
    (tmp_path / "a.osm").write_text(osm([1, 2, 4, 5, 7], ways))
    found = read(tmp_path / "a.osm")
    assert edges(found.network) == [("10#0", "1-2"), ("10#1", "4-5")]
    assert "2 ways have nodes outside" in found.understood.notes[-1]


def test_roads_drawn_in_an_editor_are_read(tmp_path):
    (tmp_path / "a.osm").write_text(osm([1, -2, 2, -3], {-9: ([1, -2, -3], "motorway")}))
    assert edges(read(tmp_path / "a.osm").network) == [("-9", "1-2-3")]


def way(attributes, refs=(3, 2), tags='<tag k="highway" v="motorway"/>'):
    return f"<way {attributes}>" + "".join(f'<nd ref="{ref}"/>' for ref in refs) + f"{tags}</way>"


@pytest.mark.parametrize(
    ("more", "left"),
    [
        ([way('id="2" action="delete"')], []),
        ([way("action='delete' uid='1' id='-2'")], []),
        ([way('id="2" visible="false"')], []),
        ([way('id="2" version="1"'), way('id="2" version="2" visible="false"', (), "")], []),
        ([way('id="2" version="2"', tags=""), way('id="2" version="1"')], []),
        ([way('id="2" action="modify"')], ["3-2"]),
        ([way('id="2"'), way('id="2"')], ["3-2"]),
        ([way('id="2" version="10"', (3, 1)), way('id="2" version="9"')], ["3-1"]),
    ],
)
def test_only_the_newest_version_of_a_way_counts_and_a_deleted_one_not_at_all(tmp_path, more, left):
    content = osm([1, 2, 3], {1: ([1, 2], "motorway")}).replace("</osm>", "".join(more) + "</osm>")
    (tmp_path / "a.osm").write_text(content)
    assert edges(read(tmp_path / "a.osm").network) == [("1", "1-2"), *(("2", one) for one in left)]


def test_a_history_gives_each_node_its_newest_place(tmp_path):
    moved = '<node id="2" version="2" lon="0.009" lat="50"/>' + way('id="1" version="2"', (1, 2))
    content = osm([1, 2], {1: ([1, 2], "motorway")}).replace("</osm>", moved + "</osm>")
    (tmp_path / "a.osm").write_text(content)
    assert edges(read(tmp_path / "a.osm").network) == [("1", "1-9")]


@pytest.mark.parametrize(
    ("content", "mode", "cause"),
    [
        (osm([1, 2], {1: ([1, 2], "footway")}), "car", "no roads that are open to travel by car"),
        (osm([1, 2], {}), "car", "no roads"),
        (osm([1, 2], {1: ([1, 2], "primary")}), "boat", "Unknown mode"),
        (osm([1, 2], {1: ([1, 2], "primary")})[:-20], "car", "not a valid OpenStreetMap"),
    ],
)
def test_a_file_that_gives_no_roads_is_explained(tmp_path, content, mode, cause):
    (tmp_path / "a.osm").write_text(content)
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "a.osm", mode=mode)
