import numpy as np

from pathlens.core.workspace.importing import demo
from pathlens.core.workspace.importing.files import import_files
from pathlens.core.workspace.importing.import_report import account_of, review_of
from pathlens.core.workspace.route_query import RouteQuery


def test_the_shipped_match_is_close_to_a_fresh_one_and_can_be_reviewed(workspace):
    shipped = demo.add_route_demo(workspace)
    fresh = import_files(workspace, [demo.TRIPS], network=[demo.ROADS])
    assert account_of(shipped.batches[0], "trips").startswith("Read 9,000 trips")
    assert 0 < shipped.batches[0].match_error < 0.05
    assert review_of(workspace, shipped.id).trips.fixes.sizes.min() > 1
    ours, theirs = (workspace.routes.analysis(RouteQuery(one.id)) for one in (shipped, fresh))
    assert ours.network.edge_ids.equals(theirs.network.edge_ids)
    differing = np.abs(ours.density() - theirs.density()) @ ours.network.length_m
    assert differing < 0.02 * (ours.density() @ ours.network.length_m)
