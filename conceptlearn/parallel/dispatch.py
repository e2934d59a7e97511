"""`parallel_map`: one function mapped over items, here, on other cores or on a cluster."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain, islice
from pickle import PicklingError
from time import monotonic
from typing import Any, TypeVar

from conceptlearn.core.errors import InputError
from conceptlearn.parallel.cluster import current_client, on_workers
from conceptlearn.parallel.parcels import Parcel, is_in_worker

_Shared = TypeVar("_Shared")
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_PATIENCE = 0.5
"""About the seconds that it takes to start the workers."""


def parallel_map(
    work: Callable[[_Shared, _Item], _Result],
    shared: _Shared,
    items: Iterable[_Item],
    jobs: int = 1,
    *,
    is_large: bool = False,
) -> Generator[_Result, None, None]:
    """`work(shared, item)` for each item, lazily and in order. Each worker gets `shared` once, and only reads it.

    Unless the work `is_large`, it begins here, and processes are started only if it lasts.
    Within `on_cluster`, all of it goes to the cluster, whatever `jobs` is.

    >>> list(parallel_map(pow, 2, range(5), jobs=2))
    [1, 2, 4, 8, 16]
    """
    task, left = partial(work, shared), iter(items)
    if not is_parallel(jobs):
        return (task(item) for item in left)
    client = current_client.get()
    return _shared_out(task, left, jobs, client, 0 if is_large or client is not None else _PATIENCE)


def is_parallel(jobs: int) -> bool:
    """Whether work may leave this process. A worker does not pass on its own."""
    return (jobs > 1 or current_client.get() is not None) and not is_in_worker()


def check_jobs(jobs: int) -> None:
    if jobs < 1:
        raise InputError(f"the number of jobs must be 1 or more, not {jobs}")


def _shared_out(
    task: Callable[[_Item], _Result], left: Iterator[_Item], jobs: int, client: Any, patience: float
) -> Generator[_Result, None, None]:
    until = monotonic() + patience
    for item in left if patience else ():
        yield task(item)
        if monotonic() > until:
            break
    first = list(islice(left, max(jobs, 2)))
    left = chain(first, left)
    parcel = _packed(task) if len(first) > (client is None) else None
    if parcel is None:
        yield from map(task, left)
        return
    if client is None:
        from conceptlearn.parallel.cores import on_cores

        outcomes = on_cores(parcel, left, len(first))
    else:
        outcomes = on_workers(parcel, left, client)
    with closing(outcomes):
        for result, error in outcomes:
            if error is not None:
                raise error
            yield result


def _packed(task: object) -> Parcel | None:
    """Nothing, if it cannot travel: a Python predicate may hold a lock or a connection."""
    import cloudpickle

    try:
        return Parcel(os.urandom(16).hex(), cloudpickle.dumps(task))
    except (PicklingError, TypeError):
        return None
