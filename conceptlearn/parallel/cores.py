"""Workers on this machine, through joblib."""

import gc
import signal
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import BrokenExecutor
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from joblib import Parallel, delayed

from conceptlearn.core.errors import ConceptError
from conceptlearn.parallel.worker import Outcome, PickledWork, run_in_worker

_ITEMS_PER_JOB = 16
"""Items are handed over in rounds, since joblib would run ahead of a slow reader without bound."""
_ALLOCATIONS_BETWEEN_COLLECTIONS = 1_000_000
_DROPPED = "dropped"


def map_on_cores(pickled: PickledWork, items: Iterator[object], jobs: int) -> Generator[Outcome, None, None]:
    pool = Parallel(
        jobs, backend="loky", return_as="generator", batch_size=1, max_nbytes=None, initializer=_initialize_worker
    )
    with TemporaryDirectory(prefix="conceptlearn-") as folder:
        path = Path(folder, pickled.name)
        path.write_bytes(pickled.content)
        while some := list(islice(items, _ITEMS_PER_JOB * jobs)):
            outcomes = pool(delayed(_unless_dropped)(path, item) for item in some)
            try:
                for outcome in outcomes:  # noqa: UP028 - `yield from` would close joblib's generator
                    yield outcome
            except BrokenExecutor as error:
                raise ConceptError("a worker process died, perhaps for lack of memory; try fewer --jobs") from error
            except GeneratorExit:
                # Closing would kill the workers, with a warning. So they finish what they hold, and skip the rest.
                path.with_name(_DROPPED).touch()
                deque(outcomes, maxlen=0)
                raise


def _unless_dropped(pickled: Path, item: object) -> Outcome:
    return Outcome() if pickled.with_name(_DROPPED).exists() else run_in_worker(pickled.name, pickled, item)


def _initialize_worker() -> None:
    """Ignore Ctrl-C, which reaches every process of a terminal: the parent decides what it means."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
