"""Learning from examples as they arrive."""

from conceptlearn.streams.stream import Stream

__all__ = ["Stream"]
