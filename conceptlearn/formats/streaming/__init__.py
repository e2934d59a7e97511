"""Input that is read as it arrives, in bounded memory.

`arrival` gives bytes as they come, and `text` makes whole lines of them. `scenes` and `records` make examples
and rows of those, with the readers of whole files. `rows` types rows as a table, and is the way back.
"""

from conceptlearn.formats.keys import OPENING_RECORDS, last_key
from conceptlearn.formats.streaming.arrival import arriving
from conceptlearn.formats.streaming.batches import STREAMED, batches
from conceptlearn.formats.streaming.rows import RawRow, rows_of, table_from

__all__ = ["OPENING_RECORDS", "STREAMED", "RawRow", "arriving", "batches", "last_key", "rows_of", "table_from"]
