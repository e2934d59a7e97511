"""The command's process: settings that suit one short run, which a library must not impose."""

import gc
import os


def main() -> None:
    # Starting NumPy's pool of threads costs more than our few small matrix products do.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000, 30, 100)
    from conceptlearn import cli

    cli.main()


if __name__ == "__main__":
    main()
