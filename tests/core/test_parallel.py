import threading

import pytest

from pathlens.core.parallel import threads as parallel
from pathlens.core.parallel.threads import core_reserved, map_threads


@pytest.mark.parametrize("threads", [1, 2])
def test_reserving_cores_leaves_the_pool_a_thread_and_gives_the_other_back(monkeypatch, threads):
    monkeypatch.setenv("PATHLENS_THREADS", str(threads))
    monkeypatch.setattr(parallel, "_LONGEST_RESERVATION_S", 60)
    with core_reserved(), core_reserved():
        assert len(set(map_threads(lambda _: threading.get_ident(), range(20)))) == 1
    together = threading.Barrier(threads, timeout=30)
    assert set(map_threads(lambda _: together.wait(), range(2))) == set(range(threads))
