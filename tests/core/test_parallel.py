import threading

import pytest

from pathlens.core.parallel import map_long
from pathlens.core.progress import Cancelled, report, reporting_to


def test_long_items_come_back_in_order():
    assert map_long(lambda number: 2 * number, range(7), "Doubling") == list(range(0, 14, 2))


def test_cancel_stops_long_items_in_mid_work_and_starts_no_more(monkeypatch):
    monkeypatch.setenv("PATHLENS_THREADS", "2")
    begun, stages = [], set()

    def for_ever(number):
        begun.append(number)
        while not threading.Event().wait(0.01):
            report("An inner stage")

    def cancel_once_both_have_begun(stage, *_):
        stages.add(stage)
        if len(begun) == 2:
            raise Cancelled

    with reporting_to(cancel_once_both_have_begun), pytest.raises(Cancelled):
        map_long(for_ever, range(5), "The outer stage")
    assert (sorted(begun), stages) == ([0, 1], {"The outer stage"})
