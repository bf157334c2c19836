import threading

import pytest

from pathlens.core.parallel.ahead import meanwhile, one_ahead
from pathlens.core.parallel.parts import spread
from pathlens.core.parallel.spare_cores import Deferred
from pathlens.core.parallel.threads import map_chunks, map_threads
from pathlens.core.progress import Cancelled, report, reporting_to


@pytest.mark.parametrize("threads", ["1", "2"])
def test_nested_work_comes_back_in_order(monkeypatch, threads):
    monkeypatch.setenv("PATHLENS_THREADS", threads)
    found = map_threads(lambda count: map_chunks(lambda *ends: ends, count, 2), [5, 0, 3])
    assert found == [[(0, 2), (2, 4), (4, 5)], [], [(0, 2), (2, 3)]]


def test_an_error_on_a_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        map_threads(lambda number: 1 / number, [2, 1, 0, 3])


def test_parts_are_transformed_selected_and_collected():
    with spread([1, 2, 3], None) as parts:
        assert parts.then(str).only(slice(1, None)).each(float, "Converting") == [2.0, 3.0]


def test_items_made_ahead_keep_their_order_and_their_errors():
    def numbers():
        yield from range(5)
        raise ValueError("the sixth")

    seen = []
    with pytest.raises(ValueError, match="the sixth"):
        seen.extend(one_ahead(numbers()))
    assert seen == [0, 1, 2, 3, 4]


def test_the_next_item_is_made_while_this_one_is_used(monkeypatch):
    monkeypatch.setenv("PATHLENS_THREADS", "2")
    made = [threading.Event() for _ in range(3)]
    items = one_ahead(event.set() for event in made)
    next(items)
    assert made[1].wait(30)
    items.close()
    assert not made[2].is_set()


def test_cancel_reaches_work_that_is_waited_for(monkeypatch):
    monkeypatch.setenv("PATHLENS_THREADS", "2")

    def endless():
        while True:
            report("Spinning")

    def cancel(stage, done, total):
        assert stage == "Spinning"
        raise Cancelled

    with pytest.raises(Cancelled), reporting_to(cancel), meanwhile(endless) as result:
        result()


@pytest.mark.parametrize("threads", ["1", "3"])
def test_deferred_work_is_done_once_whoever_asks(monkeypatch, threads):
    monkeypatch.setenv("PATHLENS_THREADS", threads)
    runs = []
    deferred = Deferred(lambda: runs.append(1) or map_threads(abs, [-1, -2]))
    assert map_threads(lambda _: deferred(), range(6)) == [[1, 2]] * 6
    assert runs == [1]


def test_deferred_work_begins_unasked_and_is_dropped_if_nobody_can_ask(monkeypatch):
    monkeypatch.setenv("PATHLENS_THREADS", "2")
    go, done, runs = threading.Event(), threading.Event(), []
    kept = [Deferred(go.wait), Deferred(lambda: runs.append("dropped")), Deferred(done.set)]
    del kept[1]
    go.set()
    assert done.wait(60)
    assert runs == []


def test_an_error_in_deferred_work_reaches_each_caller():
    deferred = Deferred(lambda: 1 / 0)
    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            deferred()
