"""Weka's ARFF."""

import re
from operator import length_hint

import numpy as np

from conceptlearn.core.errors import InputError, Place
from conceptlearn.core.vocabulary import Domain
from conceptlearn.formats.extras import library
from conceptlearn.formats.tables.sheet import Sheet, series_of
from conceptlearn.language import Source

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_COMMENT = re.compile(rf"({_QUOTED})|%.*")
_HALF_A_CHARACTER = re.compile(r"(?<!\\)(?:\\\\)*+(\\u[dD][89a-fA-F][0-9a-fA-F]{2})")
_DATE = re.compile(rf"(@attribute\s+({_QUOTED}|\S+)\s+)date\b.*", re.IGNORECASE)
_VALUE = rf"""\s*+(?>{_QUOTED}|[^\s,'"{{}}]*+)\s*+"""
_BAD_LIST = re.compile(rf"@attribute\s+(?>{_QUOTED}|[^\s{{]+)\s*+\{{(?!(?:{_VALUE},)*+{_VALUE}\}}$)", re.IGNORECASE)
"""The library's own pattern takes exponential time to refuse one."""


def read_arff(source: Source) -> Sheet:
    arff = library("arff", "arff", source.name)
    written = re.split(r"\r\n?|\n", source.text)
    # The library takes neither a comment at the end of a line, nor a date, nor a tab after a keyword.
    lines = [(_COMMENT.sub(r"\1", line) if "%" in line else line).strip() for line in written]
    start = next((at for at, line in enumerate(lines, 1) if line.lower().startswith("@data")), len(lines))
    dates = {found[2].strip("'\"") for line in lines[:start] if (found := _DATE.match(line))}
    lines[:start] = [re.sub(r"^(@\w+)\s+", r"\1 ", _DATE.sub(r"\1string", line)) for line in lines[:start]]
    # It would also cut 2.5 down to 2 in an `integer` column, where Weka keeps it.
    lines[:start] = [re.sub(r"(?i)(?<=\s)integer(\s*\[.*)?$", "real", line) for line in lines[:start]]
    for at, text in enumerate(lines if "\\u" in source.text else ()):
        if half := _HALF_A_CHARACTER.search(text):
            raise InputError(f"{half[1]} is not a character", Place(source.name, at + 1, 1, written[at]))
    for at in (at for at in range(start) if _BAD_LIST.match(lines[at])):
        message = "this is not valid ARFF: a list of values ends in }, and a value with a space or a brace needs quotes"
        raise InputError(message, Place(source.name, at + 1, 1, written[at]))
    unread = iter(lines)
    try:
        content = arff.load(unread)
    except (ValueError, IndexError):  # the library's checks let some slips through
        line = len(lines) - length_hint(unread)
        message = "a name or a value is missing, or a backslash is out of place"
        raise InputError(f"this is not valid ARFF: {message}", Place(source.name, line, 1, written[line - 1])) from None
    except arff.ArffException as error:
        line = min(max(error.line, 1), len(written))
        message = re.sub(r",? (at|in) line -?\d+", "", error.message.replace("%d", "0")).rstrip(".")
        raise InputError(f"this is not valid ARFF: {message}", Place(source.name, line, 1, written[line - 1])) from None
    types = dict(content["attributes"])
    cells = list(zip(*content["data"], strict=True)) or [()] * len(types)
    declared = {name: Domain("values", tuple(it)) for name, it in types.items() if isinstance(it, list)}
    return Sheet(
        Place(source.name),
        {name: series_of(column) for name, column in zip(types, cells, strict=True)},
        np.flatnonzero(list(map(bool, lines[start:]))).astype(np.int32) + start + 1,
        declared | dict.fromkeys(dates, Domain("date")),
        frozenset(name for name, it in types.items() if it == "STRING") - dates,
    )
