import subprocess
import sys

DEMO = """
from numba.core.event import install_recorder
from pathlens.core.routes.kpaths import cpep
from pathlens.core.workspace import Workspace, precompile
from pathlens.core.workspace.importing import demo
from pathlens.core.workspace.route_query import RouteQuery

workspace = Workspace()
precompile.compile_other_route_kernels()
assert not cpep._cheapest_path.signatures  # the server's share
precompile.compile_path_search()
with install_recorder("numba:compiler_lock") as compiling:  # taken to load a kernel, too
    demo.ensure_demo(workspace)
    query = RouteQuery(workspace.datasets.all()[0].id)
    workspace.routes.solve(query)
    workspace.routes.analysis(query).density()
print(len(compiling.buffer))
"""


def test_precompiling_uses_every_kernel_of_the_demos_first_routes():
    assert subprocess.check_output([sys.executable, "-c", DEMO]).strip() == b"0"
