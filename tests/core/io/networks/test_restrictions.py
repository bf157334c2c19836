import pytest

from pathlens.core.io import storage
from pathlens.core.io.networks import read_network
from pathlens.core.io.networks.osm.download import DownloadPlan, download_network
from support.overpass import overpass_server
from support.road_files import frame_of
from support.towns import grid_town

#     3   6
# 1 - 2 - 4 - 7
#     5
NODES = {1: (0, 1), 2: (1, 1), 3: (1, 2), 4: (2, 1), 5: (1, 0), 6: (2, 2), 7: (3, 1)}
WAYS = {10: (1, 2), 11: (3, 2, 5), 12: (2, 4), 13: (4, 6), 14: (4, 7)}
LEFT = "from w 10, via n 2, to w 12"


def osm_file(folder, members, **tags):
    nodes = (f'<node id="{n}" lon="{x / 1e3}" lat="{y / 1e3}"/>' for n, (x, y) in NODES.items())
    ways = (
        f'<way id="{way}">{"".join(f"<nd ref={str(n)!r}/>" for n in refs)}'
        f'<tag k="highway" v="{"motorway_link" if way == 14 else "primary"}"/></way>'
        for way, refs in WAYS.items()
    )
    parts = [
        f'<member role="{role}" type="{"node" if kind == "n" else "way"}" ref="{ref}"/>'
        for role, kind, ref in map(str.split, members.split(","))
    ]
    parts += [f'<tag k="{k}" v="{v}"/>' for k, v in ({"type": "restriction"} | tags).items()]
    relation = f'<relation id="1">{"".join(parts)}</relation>'
    path = folder / "roads.osm"
    path.write_text(f'<osm version="0.6">{"".join((*nodes, *ways))}{relation}</osm>')
    return path


def banned_nodes(network):
    named = {place: name for name, place in NODES.items()}
    ids = [named[round(x * 1e3), round(y * 1e3)] for x, y in network.junctions.tolist()]
    return {
        tuple(ids[node] for node in (network.tail[run[0]], *network.head[run]))
        for run in network.banned_turns
    }


@pytest.mark.parametrize(
    ("members", "tags", "banned"),
    [
        (LEFT, {"restriction": "no_straight_on"}, {(1, 2, 4)}),
        (LEFT, {"restriction": "only_straight_on"}, {(1, 2, 1), (1, 2, 3), (1, 2, 5)}),
        ("from w 10, via w 12, to w 13", {"restriction": "no_left_turn"}, {(1, 2, 4, 6)}),
        (
            "from w 10, via w 12, to w 13",
            {"restriction": "only_left_turn"},
            {(1, 2, 1), (1, 2, 3), (1, 2, 5), (1, 2, 4, 2), (1, 2, 4, 7)},
        ),
        ("from w 11, via n 2, to w 11", {"restriction": "no_u_turn"}, {(3, 2, 3), (5, 2, 5)}),
        (LEFT, {"restriction:bus": "no_straight_on"}, {(1, 2, 4)}),
        (LEFT, {"restriction": "no_straight_on", "except": "bicycle; psv"}, set()),
        (LEFT, {"restriction:hgv": "no_straight_on"}, set()),
        ("from w 10, via n 2, to w 99", {"restriction": "only_left_turn"}, set()),
        ("from w 10, to w 12", {"restriction": "no_straight_on"}, {(1, 2, 4)}),
    ],
)
def test_restrictions_ban_the_runs_of_edges_that_a_bus_may_not_drive(
    tmp_path, members, tags, banned
):
    assert banned_nodes(read_network(osm_file(tmp_path, members, **tags)).network) == banned


def test_classes_and_banned_turns_are_stored(tmp_path):
    network = read_network(osm_file(tmp_path, LEFT, restriction="no_straight_on")).network
    storage.save_network(tmp_path / "network.parquet", network)
    loaded = storage.load_network(tmp_path / "network.parquet")
    assert banned_nodes(loaded) == {(1, 2, 4)}
    assert set(loaded.edge_ids.filter(loaded.is_motorway)) == {"14"}


def test_a_tables_road_classes_are_read():
    roads = frame_of(grid_town(2))
    roads["highway"] = ["Motorway link", "['motorway', 'trunk']", "primary", None] * 2
    assert read_network(roads).network.is_motorway.tolist() == [True, True, False, False] * 2


def test_a_download_keeps_turn_restrictions(tmp_path, monkeypatch):
    with overpass_server(monkeypatch, grid_town(2)) as server:
        members = [("way", 1, "from"), ("node", 2, "via"), ("way", 4, "to")]
        relation = {
            "type": "relation",
            "id": 1,
            "members": [dict(zip(("type", "ref", "role"), one, strict=True)) for one in members],
            "tags": {"type": "restriction", "restriction": "no_right_turn"},
        }
        server.answer["elements"].append(relation)
        plan = DownloadPlan((-8.61, 41.14, -8.59, 41.16), "bus", server.url, 4, 1)
        network = read_network(download_network(plan, tmp_path)).network
    assert "restriction" in server.queries[0]
    assert [network.edge_ids[run].to_list() for run in network.banned_turns] == [["1", "4"]]
