import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from pathlens.core.tracks.grouping.grid import suggested_block_size
from pathlens.core.tracks.grouping.sample import TrackSample
from pathlens.core.tracks.labelling.graph import SETTINGS, TrackGraph
from pathlens.core.tracks.labelling.mended_graph import mended_graph
from pathlens.core.tracks.review.mends import Mend, mended
from pathlens.core.tracks.scene import Scene
from support.scenes import junction, tracks_of

_PATHS = list(junction(each=8)[0].points)
TRACKS = tracks_of([*_PATHS, *_PATHS[:3]])  # the last three are twins of the first three
GRAPHS = {size: TrackGraph.of(TRACKS, size) for size in (30, 100)}

ids = st.sampled_from(["0", "1", "2", "3", "4", "5", "40", "41", "new"])
actions = st.sampled_from(["join", "split", "drop"])
mend_lists = st.lists(st.builds(Mend, actions, ids, ids, st.integers(0, 20)), max_size=5)


def measured_anew(tracks):
    """The distance between every two tracks, in the scene as it was before any mend."""
    scene = Scene.of(TRACKS)
    sample = TrackSample.whole(SETTINGS, scene, scene.paths(tracks))
    return sample.metric(suggested_block_size(TRACKS)).square()


@settings(max_examples=30)
@given(mend_lists, st.sampled_from(sorted(GRAPHS)))
def test_a_mended_graph_has_the_distances_of_the_mended_tracks(mends, size):
    tracks = mended(TRACKS, mends)
    graph = mended_graph(GRAPHS[size], TRACKS, tracks)
    apart = measured_anew(tracks)
    np.testing.assert_allclose(graph.square, apart[np.ix_(graph.tracks, graph.tracks)], atol=1e-3)
    to_neighbours = apart[graph.outside[:, None], graph.tracks[graph.outside_neighbours]]
    np.testing.assert_allclose(graph.outside_distances, to_neighbours, atol=1e-3)
    np.testing.assert_array_equal(graph.nodes[graph.outside], graph.outside_neighbours[:, 0])
    for track in np.setdiff1d(np.arange(len(tracks)), graph.outside):
        stands_for_it = graph.tracks[graph.nodes[track]]
        np.testing.assert_array_equal(tracks.points[track], tracks.points[stands_for_it])


def test_a_mend_leaves_the_rest_of_the_sample_in_it():
    graph = GRAPHS[30]
    sampled = TRACKS.ids.gather(graph.tracks).to_list()
    dropped = next(track for track in sampled if 3 <= int(track) < 40)
    tracks = mended(TRACKS, [Mend("drop", dropped)])
    after = mended_graph(graph, TRACKS, tracks)
    assert tracks.ids.gather(after.tracks).to_list() == [one for one in sampled if one != dropped]
