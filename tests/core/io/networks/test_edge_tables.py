import numpy as np
import polars as pl
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from pathlens.core.errors import AmbiguousInputError, InputError
from pathlens.core.io.networks import read_network
from support.road_files import read

ORIGIN = np.array([-8.6, 41.15])
STEP = 1e-3


def wkt(*points):
    return shapely.LineString(ORIGIN + np.array(points) * STEP).wkt


def chain(count, **columns):
    """Roads that run east, one after the other."""
    return pl.DataFrame({"wkt": [wkt((n, 0), (n + 1, 0)) for n in range(count)], **columns})


def headings(network):
    east = network.lines.lasts[:, 0] > network.lines.firsts[:, 0]
    return " ".join(
        f"{id}{'>' if e else '<'}" for id, e in zip(network.edge_ids, east, strict=True)
    )


def points_of(network):
    return [tuple(map(tuple, np.rint((line - ORIGIN) / STEP).tolist())) for line in network.lines]


@pytest.mark.parametrize(
    ("column", "values"),
    [
        ("oneway", ["yes", "no", "-1"]),
        ("One Way", [" TRUE", None, "reverse"]),
        ("oneway", [1.0, 0.0, -1.0]),
        ("ONEWAY", ["F", "B", "T"]),
        ("oneway", ["FT", "", "TF"]),
        ("direction", [1, 0, -1]),
        ("dir", ["forward", "two-way", "backward"]),
    ],
)
def test_one_way_rules_in_their_usual_spellings(column, values):
    assert headings(read(chain(3, **{column: values})).network) == "0> 1> 2< 1<"


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"oneway": ["T", "F"]}, "0> 1> 1<"),
        ({"oneway": [True, False]}, "0> 1> 1<"),
        ({"two_way": ["no", "yes"]}, "0> 1> 1<"),
        ({"oneway": ["N", "FT"]}, "1>"),
        ({"direction": ["NB", "1"]}, "0> 1> 0< 1<"),
        ({"oneway": [None, "no"], "junction": ["roundabout"] * 2}, "0> 1> 1<"),
        ({"reverse_cost": [-1.0, 20.5]}, "0> 1> 1<"),
    ],
)
def test_other_columns_about_direction(columns, expected):
    assert headings(read(chain(2, **columns)).network) == expected


@pytest.mark.parametrize(
    ("roads", "expected"),
    [
        (chain(3, oneway=["FT", "TF", "N"]), "0< 0> 1< 1> 2< 2>"),
        (pl.concat([chain(2), pl.DataFrame({"wkt": [wkt((1, 0), (0, 0))]})]), "0> 1< 1> 2<"),
        (pl.concat([chain(1, oneway=["1"]), chain(1, oneway=["-1"])]), "0> 1<"),
    ],
)
def test_walkers_go_both_ways_on_every_road_and_none_is_doubled(roads, expected):
    found = read(roads, mode="foot")
    assert sorted(headings(found.network).split()) == expected.split()
    assert "both ways" in found.understood.notes[-1]


@pytest.mark.parametrize("mode", ["bus", "bike"])
def test_other_vehicles_keep_to_the_files_rules_and_are_told_so(mode):
    found = read(chain(2, oneway=["yes", "no"]), mode=mode)
    assert headings(found.network) == "0> 1> 1<"
    assert f"travel by {mode}" in found.understood.notes[-1]


def test_an_unknown_mode_is_refused():
    with pytest.raises(InputError, match="Unknown mode"):
        read(chain(2), mode="boat")


def test_an_unknown_rule_is_not_guessed():
    with pytest.raises(AmbiguousInputError, match='row 2, "sometimes"'):
        read(chain(2, oneway=["yes", "sometimes"]))
    assert len(read(chain(1, oneway=["sometimes"]), network_columns={"oneway": ""}).network) == 2


def test_centre_lines_are_two_way_and_a_file_that_lists_both_directions_is_directed():
    plain, listed = chain(2), pl.concat([chain(2), pl.DataFrame({"wkt": [wkt((1, 0), (0, 0))]})])
    assert headings(read(plain).network) == "0> 1> 0< 1<"
    assert "taken as two-way" in read(plain).understood.notes[-1]
    assert headings(read(listed).network) == "0> 1> 2<"
    assert "one direction" in read(listed).understood.notes[-1]
    assert headings(read(plain, two_way=False).network) == "0> 1>"
    assert headings(read(listed, two_way=True).network) == "0> 1> 2< 1<"


roads = st.tuples(st.integers(0, 2), st.integers(0, 2), st.integers(1, 2), st.booleans())


@given(st.lists(roads, min_size=1, max_size=8), st.booleans())
def test_rows_keep_their_place_and_only_missing_reverses_are_added(rows, with_nodes):
    def line(tail, head, bend):
        """Loops and parallel roads differ by how far they swing out, and which way round."""
        low, high = sorted((tail, head))
        points = ((low * 9, 0), (low * 9 + 1, bend), (high * 9 + 3, bend), (high * 9, 0))
        return points if tail < head or (tail == head and bend == 1) else points[::-1]

    lines, (tail, head, _, oneway) = [line(*row[:3]) for row in rows], zip(*rows, strict=True)
    table = {"wkt": [wkt(*points) for points in lines], "oneway": oneway}
    network = read(pl.DataFrame(table | ({"u": tail, "v": head} if with_nodes else {}))).network
    added = [n for n, points in enumerate(lines) if not oneway[n] and points[::-1] not in lines]
    assert points_of(network) == lines + [lines[n][::-1] for n in added]
    assert network.edge_ids.cast(int).to_list() == [*range(len(rows)), *added]
    meets = (network.lines.lasts[:, None] == network.lines.firsts).all(axis=2)
    np.testing.assert_array_equal(network.head[:, None] == network.tail, meets)


def test_a_line_drawn_against_its_nodes_is_turned():
    table = chain(3, u=[0, 2, 2], v=[1, 1, 3], oneway=[True] * 3)
    assert headings(read(table).network) == "0> 1< 2>"


def test_node_ids_keep_a_bridge_apart_and_street_names_do_not():
    assert not read(chain(2, u=[0, 5], v=[1, 6])).network.is_path(np.array([0, 1]))
    streets = chain(4, **{"from": ["High St"] * 4, "to": ["Low St"] * 4})
    assert read(streets).network.is_path(np.arange(4))


@pytest.mark.parametrize(("gap", "joined"), [(0.002, True), (0.03, False)])
def test_ends_that_nearly_touch_are_joined(gap, joined):
    table = pl.DataFrame({"wkt": [wkt((0, 0), (1, 0)), wkt((1 + gap, 0), (2, 0))]})
    assert read(table).network.is_path(np.array([0, 1])) == joined


def test_whole_streets_are_cut_at_their_junctions():
    streets = [[(x, y) for x in range(6)] for y in range(6)]
    streets += [[(x, y) for y in range(6)] for x in range(6)]
    network = read(pl.DataFrame({"wkt": [wkt(*street) for street in streets]})).network
    assert (len(network), network.node_count) == (120, 36)
    assert network.edge_ids[4:6].to_list() == ["0#4", "1#0"]


@pytest.mark.parametrize(
    "lines",
    [
        ["LINESTRING (179.998 -16.8, 180 -16.8)", "LINESTRING (-180 -16.8, -179.998 -16.8)"],
        ["LINESTRING (179.998 -16.8, 180.001 -16.8)", "LINESTRING (-179.999 -16.8, 180.002 -16.8)"],
        ["MULTILINESTRING ((179.998 -16.8, 180 -16.8), (-180 -16.8, -179.998 -16.8))"],
    ],
)
def test_roads_cross_the_180th_meridian(lines):
    network = read(pl.DataFrame({"wkt": lines}), two_way=False).network
    assert len(network) == len(lines)
    assert network.is_path(np.arange(len(lines)))
    assert network.length_m.sum() == pytest.approx(426.4, abs=0.5)
    assert np.abs(network.lines.values[:, 0]).max() <= 180


@pytest.mark.parametrize(
    ("ids", "expected"),
    [
        (["007", "NA", "-5"], ["007", "NA", "-5"]),
        ([2**63 - 1, 1, 2], [str(2**63 - 1), "1", "2"]),
        (["999", "1,000", "1 001"], ["999", "1,000", "1001"]),
        (["a", "a", "b"], ["0", "1", "2"]),
        (["a", None, "b"], ["0", "1", "2"]),
        (["a 1", "a 2", "b"], ["0", "1", "2"]),
    ],
)
def test_ids_are_kept_if_they_tell_roads_apart(ids, expected):
    found = read(chain(3, id=ids), two_way=False)
    assert found.network.edge_ids.to_list() == expected
    assert any("numbered by their row" in n for n in found.understood.notes) == (expected[0] == "0")


@pytest.mark.parametrize("word", ["NULL", "NaN", "n/a"])
def test_a_word_for_a_missing_node_joins_no_roads_far_apart(word):
    table = chain(4, source=[word, "1", "2", "3"], target=["1", word, "3", "4"])
    network = read(table, two_way=False).network
    assert network.is_path(np.arange(4)) and network.head[1] != network.tail[0]


def test_a_repeated_row_counts_once():
    table = chain(2, id=["a", "b"])
    assert headings(read(pl.concat([table, table[:1]])).network) == "a> b> a< b<"


def test_rows_with_no_line_are_reported_and_keep_their_numbers():
    found = read(pl.DataFrame({"wkt": [None, "LINESTRING EMPTY", wkt((0, 0), (1, 0))]}))
    assert headings(found.network) == "2> 2<"
    assert "left out: 2, first row 1" in found.understood.notes[0]


def test_node_ids_that_a_spreadsheet_rounded_are_refused(tmp_path):
    (path := tmp_path / "roads.csv").write_text(
        "from,to,geometry\n"
        '1,4.72275E+09,"LINESTRING (8 41, 8.001 41)"\n'
        '4722746638,2,"LINESTRING (8.001 41, 8.002 41)"\n'
    )
    with pytest.raises(InputError, match="spreadsheet has rounded"):
        read_network(path)
