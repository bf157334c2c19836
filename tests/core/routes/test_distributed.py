import os
import signal
import socket
import sys
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest

from pathlens.core.arrays import Ragged
from pathlens.core.errors import InputError
from pathlens.core.parallel import dask
from pathlens.core.progress import reporting_to
from pathlens.core.routes.finder import RouteFinder
from pathlens.core.routes.sampling import sampled_trips
from pathlens.core.routes.settings import RouteSettings
from support.towns import grid_town, random_trips

pytest.importorskip("distributed")

TOWN = grid_town()
TRIPS = random_trips(TOWN, 2400).paths


def test_a_cluster_gives_the_one_machine_result_even_if_a_worker_is_killed(monkeypatch):
    monkeypatch.setenv("PATHLENS_THREADS", "2")
    monkeypatch.setattr(sampled_trips, "SAMPLE_TRIPS", 1500)
    expected = list(RouteFinder(TOWN, TRIPS, RouteSettings()).sweep(7))
    parts = [TRIPS.take(rows) for rows in np.array_split(np.arange(len(TRIPS)), 6)]
    loaders = [partial(Ragged, part.starts, part.values) for part in parts]
    killed = []

    with dask.connect("local") as client:

        def kill_a_worker_that_holds_trips(stage, *_):
            if stage == "Assigning trips" and not killed:
                held = client.has_what()
                killed.append(client.run(os.getpid)[max(held, key=lambda name: len(held[name]))])
                os.kill(killed[0], signal.SIGKILL)

        remote = RouteFinder(TOWN, loaders, RouteSettings(), scheduler=client.scheduler.address)
        assert remote.solve(3) == expected[2]
        with reporting_to(kill_a_worker_that_holds_trips):
            assert list(remote.sweep(7)) == expected
        remote.close()
    assert killed


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(dask, "ANSWER_TIMEOUT_S", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(InputError, match=f"answers at {address}"):
            RouteFinder(TOWN, TRIPS, RouteSettings(), scheduler=address).solve(2)


def test_without_dask_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"pip install .*dask"), dask.connect("local"):
        pass


def test_a_cluster_with_no_workers_or_another_python_is_named(monkeypatch):
    from distributed import LocalCluster

    quiet = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    monkeypatch.setattr(dask, "WORKER_TIMEOUT_S", 0.3)
    with LocalCluster(n_workers=0, threads_per_worker=1, host="127.0.0.1", **quiet) as empty:
        stages = set()
        with (
            reporting_to(lambda stage, *_: stages.add(stage)),
            pytest.raises(InputError, match="has no workers"),
            dask.connect(empty.scheduler_address),
        ):
            pass
        assert stages == {"Waiting for a Dask worker"}

        monkeypatch.setattr(dask, "sys", SimpleNamespace(version_info=(3, 99)))
        with (
            pytest.raises(InputError, match=r"this is Python 3\.99"),
            dask.connect(empty.scheduler_address),
        ):
            pass
