import gc
import threading
import time

import psutil

from pathlens.core.errors import InputError
from pathlens.core.parallel.threads import map_threads
from pathlens.core.workspace.jobs import Job, Jobs, cancel_all_jobs


def slow():
    return map_threads(time.sleep, [0.01] * 6000, "Sleeping")


def test_a_newer_request_stops_the_older_one_in_its_key_only():
    jobs = Jobs()
    older, other_tab = jobs.start("tab 1", 5, slow), jobs.start("tab 2", 5, slow)
    newer = jobs.start("tab 1", 6, lambda: "six routes")
    assert older.wait(30) and newer.wait(30)
    assert (older.state, newer.result, other_tab.state) == ("cancelled", "six routes", "running")
    assert jobs.get("tab 1") is newer
    jobs.forget("tab 2")
    assert other_tab.wait(30) and other_tab.state == "cancelled"


def test_asking_again_does_not_start_again():
    jobs = Jobs()
    assert jobs.start("tab", 5, list) is jobs.start("tab", 5, list)


def test_a_failure_ends_the_job_with_a_message():
    def refuse():
        raise InputError("Ask for fewer routes.")

    jobs = Jobs()
    refused, broken = jobs.start(1, 1, refuse), jobs.start(2, 1, lambda: 1 / 0)
    assert refused.wait(30) and broken.wait(30)
    assert (refused.state, str(refused.error)) == ("failed", "Ask for fewer routes.")
    assert "ZeroDivisionError" in str(broken.error)


def test_jobs_that_use_the_cache_leave_no_file_open(workspace):
    workspace.cache.write("key", b"value")
    gc.disable()
    try:
        before = psutil.Process().num_fds()
        for request in range(40):
            assert workspace.jobs.start("tab", request, lambda: workspace.cache.read("key")).wait(
                30
            )
        assert psutil.Process().num_fds() < before + 10
    finally:
        gc.enable()


def test_jobs_stop_in_silence_when_the_process_ends(caplog):
    ending = threading.Event()

    def refused():
        ending.wait(30)
        raise RuntimeError("cannot schedule new futures after interpreter shutdown")

    busy, late = Jobs().start("tab", 1, slow), Job(2, refused)
    cancel_all_jobs()
    ending.set()
    assert busy.wait(30) and late.wait(30)
    assert busy.state == "cancelled" and not caplog.records
