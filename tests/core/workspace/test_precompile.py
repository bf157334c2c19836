import subprocess
import sys

DEMO = """
from numba.core.event import install_recorder
from pathlens.core.workspace import Workspace, demo, rehearsal
from pathlens.core.workspace.route_query import RouteQuery

workspace = Workspace()
query = RouteQuery(demo.add_route_demo(workspace).id)
rehearsal.rehearse()
with install_recorder("numba:compiler_lock") as compiling:  # taken to load a kernel, too
    workspace.routes.solve(query)
    workspace.routes.study(query).density()
print(len(compiling.buffer))
"""


def test_the_rehearsal_uses_every_kernel_of_the_demos_first_routes():
    assert subprocess.check_output([sys.executable, "-c", DEMO]).strip() == b"0"
