"""The connection to a Dask cluster. Dask is imported only when one is asked for."""

import sys
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar, cast

from ..errors import InputError, PathlensError
from ..progress import report
from .threads import thread_count

if TYPE_CHECKING:
    from distributed import Client, Future
    from distributed.client import VersionsDict

Result = TypeVar("Result")

LOCAL = "local"
POLL_S = 0.1  # how soon a wait notices Cancel
ANSWER_TIMEOUT_S = 10
WORKER_TIMEOUT_S = 30  # a cluster that was started a moment ago may still be gaining its workers


@contextmanager
def connect(scheduler: str) -> Iterator["Client"]:
    """Connect to the scheduler at this address. "local" starts a worker for each core."""
    try:
        from distributed import Client, LocalCluster
    except ImportError as error:
        raise InputError('A scheduler needs Dask. In the clone: pip install ".[dask]"') from error

    with ExitStack() as stack:
        address = scheduler
        if scheduler == LOCAL:
            cluster = LocalCluster(
                n_workers=thread_count(),
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            )
            address = stack.enter_context(cluster).scheduler_address
        try:
            client = Client(address, timeout=ANSWER_TIMEOUT_S, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {scheduler}. "
                f'Start one with `dask scheduler`, or use "{LOCAL}".'
            ) from error
        stack.callback(client.close)
        _check_python(client)
        _wait_for_a_worker(client, scheduler)
        yield client


def _wait_for_a_worker(client: "Client", scheduler: str) -> None:
    deadline = time.monotonic() + WORKER_TIMEOUT_S
    while not client.nthreads():
        if time.monotonic() > deadline:
            raise InputError(
                f"The scheduler has no workers. Start some with `dask worker {scheduler}`."
            )
        report("Waiting for a Dask worker")
        time.sleep(POLL_S)


def _check_python(client: "Client") -> None:
    """Refuse a cluster on another Python, which would fail obscurely on our pickled code."""
    ours, versions = "{}.{}".format(*sys.version_info), cast("VersionsDict", client.get_versions())
    for machine in (versions["scheduler"], *versions["workers"].values()):
        if (theirs := ".".join(machine["host"]["python"].split(".")[:2])) != ours:
            raise InputError(
                f"The Dask cluster runs Python {theirs}, and this is Python {ours}. "
                "Install the same Python and pathlens on every machine."
            )


def address_of(client: "Client") -> str:
    """Return the address by which this process reaches the scheduler, which may be a tunnel's."""
    assert client.scheduler is not None
    return str(client.scheduler.address)


def result_of(future: "Future[Result]", stage: str, done: int, total: int) -> Result:
    """Wait for a task. Progress is reported meanwhile, so that Cancel is noticed."""
    from distributed import KilledWorker

    try:
        report(stage, done, total)
        while not future.done():
            with suppress(TimeoutError):
                future.exception(POLL_S)  # unlike `result`, it fetches nothing
            report(stage, done, total)
        return future.result()
    except (CancelledError, KilledWorker) as error:
        raise PathlensError(
            "The Dask cluster dropped the work. Check that its scheduler is up and that its "
            "workers have memory enough, then run it again."
        ) from error
