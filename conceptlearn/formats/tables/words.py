"""A column of names, in which those that differ only in letter case are one."""

import polars as pl

from conceptlearn.core.columns import Words
from conceptlearn.core.terms import UNKNOWN, Term
from conceptlearn.formats.spellings import Spellings, folded
from conceptlearn.formats.tables.texts import Texts, is_ascii


def words_of(texts: Texts, declared: Spellings) -> Words:
    """Each name is spelled as declared, else as most rows spell it."""
    cells = texts.cells
    values: list[Term] = cells.to_list()
    for at in cells.is_null().arg_true():
        values[at] = UNKNOWN
    lowered = (cells if is_ascii(cells) else cells.str.normalize("NFKC").str.to_uppercase()).str.to_lowercase()
    if not declared and lowered.hash().n_unique() == len(lowered):
        return Words(tuple(values), texts.codes)
    rows: dict[str, int] = {}
    for value, count in zip(values, texts.counts.tolist(), strict=True):
        if isinstance(value, str):
            rows[value] = rows.get(value, 0) + count
    # Of spellings that are as common as each other, the one in lower case wins.
    commonest = {folded(value): value for value in sorted(rows, key=lambda value: (rows[value], value))}
    respelt = [declared.of(value, commonest[folded(value)]) if isinstance(value, str) else value for value in values]
    return Words(tuple(values), texts.codes).renamed(respelt)


def texts_of(words: Words) -> pl.Series:
    return pl.Series([None if value is UNKNOWN else str(value) for value in words.values], dtype=pl.String)
