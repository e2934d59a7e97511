"""`.concept` text to data sets. The way back is `str`: everything in `core` prints as such text.

`source` turns bytes into text; `parsing` turns text into `statements`, by the `grammar` or, for
simple facts, by `plain`; `building` resolves and checks them one at a time; `reading` runs the whole.
"""

from typing import TYPE_CHECKING

from conceptlearn.lazy import names_on_demand

if TYPE_CHECKING:
    from conceptlearn.language.reading import check_sources, parse, parse_goal, read_sources
    from conceptlearn.language.source import Source, source_from_bytes, source_from_path

__all__ = ["Source", "check_sources", "parse", "parse_goal", "read_sources", "source_from_bytes", "source_from_path"]

if not TYPE_CHECKING:
    __getattr__, __dir__ = names_on_demand(globals(), ["language.source", "language.reading"])
