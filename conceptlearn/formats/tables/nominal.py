"""A column of names, in which the spellings of one word are one value."""

import numpy as np
import polars as pl

from conceptlearn.core.columns import Nominal
from conceptlearn.core.errors import Problem
from conceptlearn.core.terms import UNKNOWN, Term
from conceptlearn.formats.spellings import KnownValues, respelt
from conceptlearn.formats.tables.texts import Texts, is_ascii

MAX_SPELLINGS_OF_ANSWERS = 50
MAX_MERGERS_SHOWN = 3


def as_written(texts: Texts) -> Nominal:
    """Cells that were equal but for outer spaces are one value."""
    cells = texts.cells
    values: list[Term] = cells.to_list()
    for at in cells.is_null().arg_true():
        values[at] = UNKNOWN
    words = Nominal(tuple(values), texts.codes)
    return words if cells.hash().n_unique() == len(cells) else words.renamed(values)


def words_of(texts: Texts, declared: KnownValues) -> tuple[Nominal, list[Problem]]:
    """Each name spelled as declared, else as most rows spell it, and a warning if that joins undeclared names."""
    written, cells = as_written(texts), texts.cells
    if not declared and len(cells) > MAX_SPELLINGS_OF_ANSWERS:
        lowered = (cells if is_ascii(cells) else cells.str.normalize("NFKC").str.to_uppercase()).str.to_lowercase()
        if lowered.str.replace_all(r"\W", "").hash().n_unique() == len(written.values):
            return written, []
    words = respelt(written, declared)
    if len(words.values) == len(written.values):
        return words, []
    _, first_rows = np.unique(written.codes, return_index=True)
    first_rows.sort()
    pairs = zip(first_rows.tolist(), written.terms(first_rows), words.terms(first_rows), strict=True)
    merged = [(row, old, new) for row, old, new in pairs if old != new and new is not UNKNOWN and new not in declared]
    words = Nominal(words.values, words.codes, written)
    if not merged:
        return words, []
    shown = ", ".join(f"'{old}' as '{new}'" for _, old, new in merged[:MAX_MERGERS_SHOWN])
    if len(merged) > MAX_MERGERS_SHOWN:
        shown += f" and {len(merged) - MAX_MERGERS_SHOWN:,} more"
    message = f"column '{texts.name}' spells one value in several ways, and is read with {shown}"
    return words, [Problem(message, texts.places.of(merged[0][0]), True)]


def texts_of(words: Nominal) -> pl.Series:
    return pl.Series([None if value is UNKNOWN else str(value) for value in words.values], dtype=pl.String)
