import threading

import pytest

from pathlens.core.parallel.ahead import meanwhile, one_ahead
from pathlens.core.parallel.parts import spread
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
        assert parts.then(str, "One").only(slice(1, None)).each(float, "Two") == [2.0, 3.0]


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
