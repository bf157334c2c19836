"""Work in the background, with progress and a way to cancel."""

import logging
import threading
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any, Generic, Literal, TypeVar
from weakref import WeakSet

from ..errors import PathlensError
from ..progress import Cancelled, reporting_to

Result = TypeVar("Result")

_FINISHED_JOBS_KEPT = 64
_all_jobs: "WeakSet[Job[Any]]" = WeakSet()
_all_jobs_lock = threading.Lock()


def cancel_all_jobs() -> None:
    """For a process that is ending. Python would wait for the work that jobs have queued."""
    with _all_jobs_lock:
        for job in _all_jobs:
            job.cancel()


class Job(Generic[Result]):
    def __init__(self, request: Hashable, work: Callable[[], Result]) -> None:
        self.request = request
        self.state: Literal["running", "done", "failed", "cancelled"] = "running"
        self.stage = "Starting"
        self.share: float | None = None  # of the current stage; None while unknown
        self.result: Result | None = None
        self.error: PathlensError | None = None
        self._cancelling = False
        with _all_jobs_lock:
            _all_jobs.add(self)
        self._thread = threading.Thread(target=self._run, args=[work], daemon=True)
        self._thread.start()

    def cancel(self) -> None:
        """Ask the work to stop, which it does at its next progress report."""
        self._cancelling = True

    def wait(self, seconds: float | None = None) -> bool:
        """Whether the job has ended. A short wait lets quick work answer with no polling."""
        self._thread.join(seconds)
        return self.state != "running"

    def _listen(self, stage: str, done: float, total: float) -> None:
        if self._cancelling:
            raise Cancelled
        self.stage, self.share = stage, done / total if total else None

    def _run(self, work: Callable[[], Result]) -> None:
        try:
            with reporting_to(self._listen):
                self.result = work()
            self.state = "done"
        except Cancelled:
            self.state = "cancelled"
        except PathlensError as error:
            self.error, self.state = error.with_traceback(None), "failed"
        except BaseException as error:  # a job that ended in silence would be waited for for ever
            if not self._cancelling:  # pools refuse work while the process ends
                logging.getLogger(__name__).exception("A background job failed")
            self.error, self.state = PathlensError(f"pathlens failed: {error!r}"), "failed"


class Jobs:
    """Background jobs by key. Each tab has its own key for each purpose."""

    def __init__(self, tidy: Callable[[], None] = lambda: None) -> None:
        """`tidy` runs in each job's thread when its work ends."""
        self._tidy = tidy
        self._jobs: dict[Hashable, Job[Any]] = {}
        self._lock = threading.Lock()

    def start(self, key: Hashable, request: Hashable, work: Callable[[], Result]) -> Job[Result]:
        """Start `work`, unless the key has a job for this `request`. Cancel one for another."""
        with self._lock:
            job = self._jobs.pop(key, None)
            if job is None or job.request != request:
                if job is not None:
                    job.cancel()
                job = Job(request, partial(self._tidily, work))
            self._jobs[key] = job
            finished = [name for name, other in self._jobs.items() if other.state != "running"]
            for name in finished[:-_FINISHED_JOBS_KEPT]:
                del self._jobs[name]
            return job

    def get(self, key: Hashable) -> Job[Any] | None:
        return self._jobs.get(key)

    def forget(self, key: Hashable) -> None:
        """Stop this key's job, and let the same request start afresh."""
        with self._lock:
            if job := self._jobs.pop(key, None):
                job.cancel()

    def _tidily(self, work: Callable[[], Result]) -> Result:
        try:
            return work()
        finally:
            self._tidy()
