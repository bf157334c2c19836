import pytest

from pathlens.core.parallel.parts import spread
from pathlens.core.parallel.threads import map_chunks, map_threads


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
