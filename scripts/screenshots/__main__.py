"""Take the pictures in docs/images, on the demos: `python -m scripts.screenshots [SCREEN...]`."""

import sys
import tempfile

from pathlens.core.workspace import Workspace
from tests.support.dashboard import PATIENCE_MS, chromium, serving

from . import compare, data, lines, routes, tracks

SCREENS = {"routes": routes, "lines": lines, "tracks": tracks, "compare": compare, "data": data}
WINDOW = {"viewport": {"width": 1280, "height": 770}, "device_scale_factor": 1.5}

with chromium() as browser:
    for name in sys.argv[1:] or SCREENS:
        with (
            tempfile.TemporaryDirectory() as folder,
            serving(workspace := Workspace(folder)) as url,
            browser.new_page(base_url=url, **WINDOW) as page,
        ):
            page.set_default_timeout(PATIENCE_MS)
            SCREENS[name].tour(page, workspace)
