"""Input that is read as it arrives, in bounded memory.

`arrival` gives bytes as they come, and `text` makes whole lines of them. `scenes` and `records` make examples
and rows of those, with the readers of whole files. `rows` types rows as a table, and writes a table as rows.
"""

from collections.abc import Callable, Iterable, Iterator

from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError, Problem
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.keys import OPENING_RECORDS, last_key
from conceptlearn.formats.streaming.arrival import arriving
from conceptlearn.formats.streaming.rows import RawRow, rows_of, table_from
from conceptlearn.formats.streaming.scenes import scene_batches
from conceptlearn.formats.streaming.text import blocks

__all__ = ["OPENING_RECORDS", "STREAMED", "RawRow", "arriving", "batches", "last_key", "rows_of", "table_from"]

STREAMED = ("concept", "csv", "tsv", "jsonl")


def batches(
    chunks: Iterable[bytes],
    conventions: Conventions,
    beside: Dataset | None = None,
    known: Vocabulary | None = None,
    name: str = "<stdin>",
    warn: Callable[[Problem], None] = lambda problem: None,
) -> Iterator[Dataset | list[RawRow]]:
    """The examples or rows that each chunk completes. All that precede a bad line come before its error.

    `beside` is what other files say, and `known` a model's vocabulary. `warn` gets the warnings.
    """
    format = conventions.format
    if format not in STREAMED:
        raise InputError(f"{name}: only {', '.join(STREAMED)} can be read as they arrive, not {format}")
    text = blocks(chunks, conventions.encoding, name, warn)
    if format == "concept":
        return scene_batches(text, name, beside, known)
    from conceptlearn.formats.streaming import records

    if format == "jsonl":
        return records.json_batches(text, name)
    return records.delimited_batches(text, name, conventions, known, warn)
