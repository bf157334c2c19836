from threading import Event

import pytest

from pathlens.core.parallel.parts import spread
from pathlens.core.parallel.threads import map_chunks, map_threads, running_ahead


@pytest.mark.parametrize("threads", ["1", "2"])
def test_nested_work_comes_back_in_order(monkeypatch, threads):
    monkeypatch.setenv("PATHLENS_THREADS", threads)
    found = map_threads(lambda count: map_chunks(lambda *ends: ends, count, 2), [5, 0, 3])
    assert found == [[(0, 2), (2, 4), (4, 5)], [], [(0, 2), (2, 3)]]


def test_an_error_on_a_thread_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        map_threads(lambda number: 1 / number, [2, 1, 0, 3])


def test_steps_run_ahead_of_the_caller_and_their_errors_reach_it():
    numbers, third_begun = [0, 1, 2], Event()

    def step():
        if len(numbers) == 1:
            third_begun.set()
        return 1 / numbers.pop()

    with running_ahead(step, 3) as results:
        assert third_begun.wait(60)
        assert [next(results), next(results)] == [0.5, 1]
        with pytest.raises(ZeroDivisionError):
            next(results)


def test_parts_are_transformed_selected_and_collected():
    with spread([1, 2, 3], None) as parts:
        assert parts.then(str, "One").only(slice(1, None)).each(float, "Two") == [2.0, 3.0]
