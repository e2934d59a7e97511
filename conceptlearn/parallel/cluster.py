"""Workers on a Dask cluster."""

import warnings
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from importlib import import_module
from time import monotonic
from typing import Any

from conceptlearn.core.errors import ConceptError, InputError
from conceptlearn.parallel.worker import Outcome, PickledWork, run_in_worker

_SECONDS_TO_CONNECT = 3
_SECONDS_WITHOUT_WORKERS = 30
_ITEMS_PER_THREAD = 3

current_client: ContextVar[Any] = ContextVar("current_client", default=None)


@contextmanager
def on_cluster(address: str | None) -> Iterator[None]:
    """Within this, `parallel_map` runs on the Dask cluster with this scheduler. `None` changes nothing."""
    with connected(address) as client, using(client):
        yield


@contextmanager
def connected(address: str | None) -> Iterator[Any]:
    """A client of the scheduler or, with no address, the one in use, if any."""
    if address is None:
        yield current_client.get()
        return
    if not isinstance(address, str) or not address.strip():  # Dask would pick a cluster, or start one.
        raise InputError("give the scheduler's address, as tcp://HOST:PORT")
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise InputError("to use a scheduler, run: pip install 'conceptlearn[dask]'") from None
    try:
        _check_handshake(distributed, address)
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except OSError:
        raise InputError(f"no Dask scheduler answers at {address} within {_SECONDS_TO_CONNECT} seconds") from None
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"'{address}' cannot be used as a scheduler's address (tcp://HOST:PORT): {error}") from None
    try:
        yield client
    finally:
        client.close()


def _check_handshake(distributed: Any, address: str) -> None:
    """A client would wait for ever on a port that accepts the connection and then says nothing."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    async def handshake() -> None:
        security = distributed.Security().get_connection_args("client")
        async with asyncio.timeout(_SECONDS_TO_CONNECT):
            (await distributed.comm.connect(address, **security)).abort()

    with ThreadPoolExecutor(1) as thread:  # A notebook's own thread runs an event loop already.
        thread.submit(asyncio.run, handshake()).result()


@contextmanager
def using(client: Any) -> Iterator[None]:
    token = current_client.set(client)
    try:
        yield
    finally:
        current_client.reset(token)


def map_on_cluster(pickled: PickledWork, items: Iterator[object], client: Any) -> Generator[Outcome, None, None]:
    from concurrent.futures import CancelledError

    from distributed import KilledWorker

    waiting: deque[Any] = deque()
    try:
        max_waiting = _ITEMS_PER_THREAD * max(1, sum(client.nthreads().values()))
        with warnings.catch_warnings():
            # Dask advises scattering large data, but that dies with its workers. A task can be run again.
            warnings.filterwarnings("ignore", "Sending large graph")
            content = client.submit(partial(bytes, pickled.content), key=f"parcel-{pickled.name}")
        for number, item in enumerate(items):
            # In a `partial`, the item is safe from Dask, which looks for tasks in tuples and lists.
            task = partial(run_in_worker, pickled.name, item=item)
            waiting.append(client.submit(task, content, key=f"work-{pickled.name}-{number}", priority=-number))
            if len(waiting) >= max_waiting:
                yield _awaited(waiting.popleft(), client)
        while waiting:
            yield _awaited(waiting.popleft(), client)
    except KilledWorker as error:
        raise ConceptError("one task killed several of the cluster's workers, perhaps for lack of memory") from error
    except ImportError as error:
        raise ConceptError(f"the cluster needs the same conceptlearn and Python as this machine: {error}") from error
    except (CancelledError, ConnectionError) as error:
        raise ConceptError("the connection to the scheduler was lost") from error


def _awaited(future: Any, client: Any) -> Outcome:
    last_had_workers = monotonic()
    while True:
        try:
            return Outcome(*future.result(timeout=1))
        except TimeoutError:
            if client.status != "running":
                raise ConnectionError from None
            if client.nthreads():
                last_had_workers = monotonic()
            elif monotonic() - last_had_workers > _SECONDS_WITHOUT_WORKERS:
                raise ConceptError(f"the cluster has had no worker for {_SECONDS_WITHOUT_WORKERS} seconds") from None
