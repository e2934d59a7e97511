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
from conceptlearn.parallel.cluster import current_client, map_on_cluster
from conceptlearn.parallel.worker import PickledWork, is_in_worker

_Shared = TypeVar("_Shared")
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_STARTUP_SECONDS = 0.5
"""About how long the workers take to start. Work that ends sooner is done in this process."""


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
    task, remaining = partial(work, shared), iter(items)
    if not is_parallel(jobs):
        return (task(item) for item in remaining)
    client = current_client.get()
    return _distribute(task, remaining, jobs, client, 0 if is_large or client is not None else _STARTUP_SECONDS)


def is_parallel(jobs: int) -> bool:
    """Whether work may leave this process. Work within a worker is never distributed again."""
    return (jobs > 1 or current_client.get() is not None) and not is_in_worker()


def check_jobs(jobs: int) -> None:
    if jobs < 1:
        raise InputError(f"the number of jobs must be 1 or more, not {jobs}")


def _distribute(
    task: Callable[[_Item], _Result], remaining: Iterator[_Item], jobs: int, client: Any, local_seconds: float
) -> Generator[_Result, None, None]:
    until = monotonic() + local_seconds
    if local_seconds:
        for item in remaining:
            yield task(item)
            if monotonic() > until:
                break
    first = list(islice(remaining, max(jobs, 2)))
    remaining = chain(first, remaining)
    min_items = 2 if client is None else 1  # One item is not worth starting a process for.
    pickled = _pickled(task) if len(first) >= min_items else None
    if pickled is None:
        yield from map(task, remaining)
        return
    if client is None:
        from conceptlearn.parallel.cores import map_on_cores

        outcomes = map_on_cores(pickled, remaining, len(first))
    else:
        outcomes = map_on_cluster(pickled, remaining, client)
    with closing(outcomes):
        for result, error in outcomes:
            if error is not None:
                raise error
            yield result


def _pickled(task: object) -> PickledWork | None:
    """None if the task cannot be pickled: a Python predicate may hold a lock or a connection."""
    import cloudpickle

    try:
        return PickledWork(os.urandom(16).hex(), cloudpickle.dumps(task))
    except (PicklingError, TypeError):
        return None
