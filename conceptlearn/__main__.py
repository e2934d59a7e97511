"""The command's process: settings that suit one short run, which a library must not impose."""

import gc
import os

_ALLOCATIONS_BETWEEN_COLLECTIONS = 1_000_000
"""Examples are many small tuples without cycles, which the collector would go through again and again."""


def main() -> None:
    # Starting NumPy's pool of threads costs more than our few small matrix products do.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    bytes(30 << 20)  # once glibc has freed a block this large, it reuses smaller ones instead of mapping each afresh
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    from conceptlearn import cli

    try:
        cli.main()
    finally:
        gc.freeze()  # or Python goes through every object again as it ends


if __name__ == "__main__":
    main()
