"""A lock for indexes and models, which compute on demand and so cannot be shared by threads without one."""

from threading import RLock


class PicklableLock:
    """A re-entrant lock that does not stop its owner from being pickled: a copy has a lock of its own."""

    def __init__(self) -> None:
        self._lock = RLock()

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def __reduce__(self) -> tuple[type["PicklableLock"], tuple[()]]:
        return PicklableLock, ()
