"""Maps a task over items on a Dask cluster.

Dask cannot stop a running task, and hands one that kills its worker on to further workers. So each
of its threads passes its items to a worker process of ours, which is guarded as on one machine.
"""

import itertools
import logging
import math
import multiprocessing
import pickle
import secrets
import threading
import time
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Any

from htrseg.batch.pool import Pool, page_seconds
from htrseg.batch.worker import Failed, Task, cause_of
from htrseg.errors import InputError

ITEMS_PER_THREAD = 2
_SECONDS_BETWEEN_COUNTS = 2
_SECONDS_TO_CONNECT = 10
_IDLE_SECONDS = 600


@dataclass(frozen=True)
class _Order:
    """What the items of a run share."""

    run: str
    task: bytes
    device: str
    patience: float


def map_on_cluster[Item, Result](
    task: Task[Item, Result],
    items: Sequence[Item],
    device: str,
    address: str,
    tell: Callable[[str], None],
) -> Generator[tuple[Item, Result | Failed]]:
    """As `map_items`. Workers may come and go meanwhile."""
    order = _Order(secrets.token_hex(8), pickle.dumps(task), device, page_seconds())
    with _connect(address) as client:
        try:
            yield from _map(client, order, items, tell)
        except (OSError, CancelledError) as error:
            raise InputError(
                f"the scheduler at {address} was lost; the same command continues"
            ) from error
        client.run(_dismiss, order.run, on_error="ignore")


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask: pip install 'htrseg[cluster]'") from error
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # We name the cause.
    try:
        return Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler {address}: no Dask scheduler answers ({error})") from error


def _map[Item](
    client: Any, order: _Order, items: Sequence[Item], tell: Callable[[str], None]
) -> Generator[tuple[Item, Any]]:
    flying: dict[Any, Item] = {}
    landed: SimpleQueue[Any] = SimpleQueue()
    waiting, left, threads, counted = iter(items), len(items), -1, -math.inf
    while left:
        if client.status != "running":
            raise ConnectionError
        if time.monotonic() - counted > _SECONDS_BETWEEN_COUNTS:
            before, threads, counted = threads, sum(client.nthreads().values()), time.monotonic()
            if not threads and before != 0:
                tell("The cluster has no workers; waiting for one")
        for item in itertools.islice(waiting, max(0, ITEMS_PER_THREAD * threads - len(flying))):
            # As bytes, or Dask would search the item for tasks of its own.
            future = client.submit(_do, order, pickle.dumps(item), pure=False)
            flying[future] = item
            future.add_done_callback(landed.put)
        with suppress(Empty):
            future, left = landed.get(timeout=_SECONDS_BETWEEN_COUNTS), left - 1
            yield flying.pop(future), _outcome(future)


def _outcome(future: Any) -> Any:
    from distributed import KilledWorker

    try:
        return future.result()
    except KilledWorker:
        return Failed("every Dask worker that took it was lost")
    except CancelledError:
        raise
    except Exception as error:  # A page's own errors come back as results.
        raise InputError(f"a worker of the cluster cannot start: {cause_of(error)}") from error
    finally:
        future.release()


# What follows runs in Dask's workers.

_idle: dict[Pool, tuple[str, float]] = {}
"""Pools of one worker, each with its run and the time of its last item."""
_idle_lock = threading.Lock()


def _do(order: _Order, item: bytes) -> Any:
    # Dask starts its workers as daemons, which may have no children. Ours end with their parent.
    multiprocessing.current_process().daemon = False
    _dismiss(None)
    with _idle_lock:
        if pool := next((pool for pool, (run, _) in _idle.items() if run == order.run), None):
            del _idle[pool]
    pool = pool or Pool(pickle.loads(order.task), [order.device], order.patience)
    try:
        [(_, outcome)] = pool.map([pickle.loads(item)])
    except BaseException:
        pool.close()
        raise
    with _idle_lock:
        _idle[pool] = order.run, time.monotonic()
    return outcome


def _dismiss(finished_run: str | None) -> None:
    """Also the workers of runs that were stopped, and never said so."""
    with _idle_lock:
        for pool, (run, since) in list(_idle.items()):
            if run == finished_run or time.monotonic() - since > _IDLE_SECONDS:
                del _idle[pool]
                pool.close()
