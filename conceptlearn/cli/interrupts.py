"""A search may catch Ctrl-C and return what it has so far. A command must still know, so as not to save that."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

INTERRUPTED = 130
"""The exit status after Ctrl-C."""


@contextmanager
def noticing_ctrl_c() -> Iterator[threading.Event]:
    """An event that is set when Ctrl-C raises `KeyboardInterrupt`. An ignored Ctrl-C stays ignored."""
    pressed = threading.Event()
    handler = signal.getsignal(signal.SIGINT)
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield pressed
        return

    def notice(number: int, frame: FrameType | None) -> None:
        try:
            handler(number, frame)
        except KeyboardInterrupt:
            pressed.set()
            raise

    signal.signal(signal.SIGINT, notice)
    try:
        yield pressed
    except Exception:
        if pressed.is_set():
            raise KeyboardInterrupt from None  # a search that was cut short has not shown that nothing fits
        raise
    finally:
        signal.signal(signal.SIGINT, handler)


@contextmanager
def stopping_at_ctrl_c() -> Iterator[None]:
    """Raise `KeyboardInterrupt` at the end of the block if something in it caught one."""
    with noticing_ctrl_c() as pressed:
        yield
    if pressed.is_set():
        raise KeyboardInterrupt
