"""The connection to a Dask cluster. Dask is imported only when one is asked for."""

from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, TypeVar

from .errors import InputError, PathlensError
from .parallel import POLL_S, thread_count
from .progress import report

if TYPE_CHECKING:
    from distributed import Client, Future

Result = TypeVar("Result")

LOCAL = "local"
ANSWER_TIMEOUT_S = 10
WORKER_TIMEOUT_S = 60  # a cluster that was started a moment ago may still be gaining its workers


@contextmanager
def connect(scheduler: str) -> Iterator["Client"]:
    """A client of the scheduler at this address; for "local", of a new process for each core."""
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
        try:
            client.wait_for_workers(1, timeout=WORKER_TIMEOUT_S)
        except TimeoutError as error:
            raise InputError(
                f"The scheduler has no workers. Start some with `dask worker {scheduler}`."
            ) from error
        yield client


def address_of(client: "Client") -> str:
    """As this process reaches its scheduler: through a tunnel, that is not its own address."""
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
