"""Matching on real worker processes, over loopback."""

import os
import signal

import pytest

from pathlens.core.roads import workers
from pathlens.core.roads.matching import match_batches, match_trips
from support.drives import Streets, chessboard, listed, logged, wander

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")

NETWORK = Streets(chessboard()).network


@pytest.fixture(scope="module")
def cluster():
    match_trips(NETWORK, logged(*wander(9)))  # the workers then find the kernels compiled
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "3s"}),  # to give up on the dead
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
    ):
        yield cluster


@pytest.fixture(autouse=True)
def small_tasks(monkeypatch):
    monkeypatch.setattr(workers, "FIXES_PER_TASK", 300)


@pytest.mark.parametrize("interval", [10, 60])
def test_workers_give_exactly_the_result_of_one_machine(cluster, interval):
    gps = logged(*wander(200), interval=interval)
    there = match_trips(NETWORK, gps, scheduler=cluster.scheduler_address)
    assert listed(there) == listed(match_trips(NETWORK, gps))


def test_a_stream_survives_the_death_of_a_worker(cluster):
    batches = [logged(*wander(60, seed)) for seed in range(8)]
    stream = match_batches(NETWORK, batches, scheduler=cluster.scheduler_address)
    first = next(stream)
    os.kill(next(iter(cluster.workers.values())).pid, signal.SIGKILL)
    here = match_batches(NETWORK, batches)
    assert [listed(batch) for batch in (first, *stream)] == [listed(batch) for batch in here]
