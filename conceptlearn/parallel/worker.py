"""What is sent to a worker, and what the worker does with it."""

import pickle
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from conceptlearn.core.errors import ConceptError


class PickledWork(NamedTuple):
    """A function with its shared data, pickled once. `name` is unique to it."""

    name: str
    content: bytes


class Outcome(NamedTuple):
    """An error comes back as a value, so that the one raised is the first in order, as with one job."""

    result: Any = None
    error: ConceptError | None = None


class _WorkerState(threading.local):
    """Each of a worker's threads caches the last function that it unpickled."""

    name = ""
    work: Callable[[Any], Any]
    is_busy = False


_state = _WorkerState()


def is_in_worker() -> bool:
    return _state.is_busy


def run_in_worker(name: str, content: bytes | Path, item: object) -> Outcome:
    if _state.name != name:
        _state.work = pickle.loads(content if isinstance(content, bytes) else content.read_bytes())
        _state.name = name
    _state.is_busy = True
    try:
        return Outcome(_state.work(item))
    except ConceptError as error:
        return Outcome(error=error)
    finally:
        _state.is_busy = False
