"""What travels to a worker, and what the worker does with it."""

import pickle
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from conceptlearn.core.errors import ConceptError


class Parcel(NamedTuple):
    """The work with its shared data, pickled once. `name` tells it from every other."""

    name: str
    content: bytes


class Outcome(NamedTuple):
    """An error comes back as a value, so that the one raised is the first in order, as with one job."""

    result: Any = None
    error: ConceptError | None = None


class _Desk(threading.local):
    """A worker's thread keeps the last parcel that it opened."""

    name = ""
    work: Callable[[Any], Any]
    is_busy = False


_desk = _Desk()


def is_in_worker() -> bool:
    return _desk.is_busy


def carry_out(name: str, content: bytes | Path, item: object) -> Outcome:
    if _desk.name != name:
        _desk.work = pickle.loads(content if isinstance(content, bytes) else content.read_bytes())
        _desk.name = name
    _desk.is_busy = True
    try:
        return Outcome(_desk.work(item))
    except ConceptError as error:
        return Outcome(error=error)
    finally:
        _desk.is_busy = False
