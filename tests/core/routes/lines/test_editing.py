import numpy as np
import pytest
import shapely

from pathlens.core.errors import InputError
from pathlens.core.routes.lines.editing import (
    add_point,
    draw_line,
    lies_on,
    lines_along,
    move_point,
    remove_point,
)
from support.bus_lines import (
    SIDE,
    contains_run,
    node,
    nodes_of,
    roads_of,
    street,
    town,
    with_banned,
)

TOWN = town()
ROADS = roads_of(TOWN)


def at(*places):
    return TOWN.junctions[[node(*place) for place in places]] + 1e-4


ELBOW = draw_line(ROADS, at((1, 1), (10, 1), (10, 6), (4, 6), (4, 12)))
RING = draw_line(ROADS, at((2, 2), (10, 2), (10, 10), (2, 10), (2, 2)))


def check_is_drivable(roads, line):
    out, *back = (nodes_of(roads.network, path) for path in line.directions)
    assert all(roads.follow(path[0], path[1:]) for path in line.directions)
    assert (line.via[0], line.via[-1]) == (out[0], out[-1])
    assert set(line.via) <= set(out)
    assert (back[0][-1], back[0][0]) == (out[0], out[-1]) if back else out[0] == out[-1]


def test_a_drawn_line_follows_the_roads_there_and_back():
    line = draw_line(ROADS, TOWN.junctions[street(4)] + 1e-4)
    assert [nodes_of(TOWN, path) for path in line.directions] == [street(4), street(4)[::-1]]


def test_a_line_drawn_back_to_its_start_is_a_loop():
    assert RING.is_loop
    assert len(RING.directions[0]) == 32
    check_is_drivable(ROADS, RING)


def test_moving_a_terminus_leaves_the_far_end_as_it_was():
    moved = move_point(ROADS, ELBOW, 4, at((0, 9))[0])
    assert moved.via == (*ELBOW.via[:4], node(0, 9))
    assert moved.directions[0][:14] == ELBOW.directions[0][:14]
    assert moved.directions[1][-14:] == ELBOW.directions[1][-14:]


def test_both_directions_pass_a_moved_or_added_point():
    moved, added = (
        move_point(ROADS, ELBOW, 2, at((13, 8))[0]),
        add_point(ROADS, ELBOW, at((6, 0))[0]),
    )
    assert all(node(13, 8) in nodes_of(TOWN, path) for path in moved.directions)
    assert all(node(6, 0) in nodes_of(TOWN, path) for path in added.directions)
    assert added.via == (ELBOW.via[0], node(6, 0), *ELBOW.via[1:])


def test_a_line_without_its_terminus_ends_at_the_next_point():
    assert remove_point(ROADS, ELBOW, 0).via == ELBOW.via[1:]
    assert remove_point(ROADS, ELBOW, 4).via == ELBOW.via[:4]


@pytest.mark.parametrize("seed", range(6))
def test_any_run_of_edits_leaves_a_line_that_a_bus_may_drive(seed):
    rng = np.random.default_rng(seed)
    runs = [street(row, range(c, c + 3 + row % 2)) for row in range(SIDE) for c in (2, 7)]
    roads = roads_of(with_banned(TOWN, *runs))
    line = draw_line(roads, at((1, 1), (12, 2), (11, 11), (2, 12), *[(1, 1)] * (seed % 2)))
    for _ in range(25):
        point, index = at(rng.integers(SIDE, size=2))[0], int(rng.integers(len(line.via)))
        if (kind := rng.random()) < 0.25 and len(line.via) > 4:
            line = remove_point(roads, line, index)
        else:
            line = (
                add_point(roads, line, point)
                if kind < 0.5
                else move_point(roads, line, index, point)
            )
        check_is_drivable(roads, line)
        assert not any(
            contains_run(p, run) for p in line.directions for run in roads.network.banned_turns
        )


@pytest.mark.parametrize("seed", range(4))
def test_an_exported_line_is_pinned_on_the_very_same_roads(seed):
    rng = np.random.default_rng(seed)
    line = RING if seed % 2 else ELBOW
    for _ in range(6):  # such edits leave small detours, which snapping would straighten
        line = add_point(ROADS, line, at(rng.integers(SIDE, size=2))[0])
    shapes = [("A", TOWN.line_of(np.array(path)).round(6)) for path in line.directions]
    ((_, pinned),) = lines_along(TOWN, shapes)
    assert pinned.directions == line.directions
    assert lies_on(TOWN, pinned)


def test_a_pinned_shape_takes_no_banned_turn():
    banned = with_banned(TOWN, street(4, range(5, 8)))
    ((_, line),) = lines_along(banned, [("A", TOWN.junctions[street(4)])])
    check_is_drivable(roads_of(banned), line)


def test_an_edit_goes_round_an_area_to_keep_out_of():
    area = shapely.Point(TOWN.junctions[node(6, 4)]).buffer(5e-4)
    line = draw_line(roads_of(TOWN, area.wkt), at((0, 4), (13, 4)))
    assert all(node(6, 4) not in nodes_of(TOWN, path) for path in line.directions)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda: move_point(ROADS, ELBOW, 0, (2.35, 48.85)), "Put it on the roads"),
        (lambda: move_point(ROADS, ELBOW, 1, (np.nan, 0)), "Put it on the roads"),
        (lambda: move_point(ROADS, ELBOW, 9, at((1, 1))[0]), "no point 9"),
        (lambda: move_point(ROADS, ELBOW, 4, at((1, 1))[0]), "same junction"),
        (lambda: draw_line(ROADS, at((1, 1))), "at least two points"),
        (lambda: remove_point(ROADS, draw_line(ROADS, at((1, 1), (5, 1))), 0), "Remove the line"),
    ],
)
def test_an_impossible_edit_says_why(edit, message):
    with pytest.raises(InputError, match=message):
        edit()
