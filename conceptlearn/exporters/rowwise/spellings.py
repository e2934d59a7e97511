"""The cells that a model reads as each of a column's names, found by asking the model's own reader."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from conceptlearn.core.notation import Notation
from conceptlearn.core.terms import UNKNOWN, Term
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.formats.spellings import KnownValues, folded

_ANSWERS = ("yes", "no", "true", "false", "y", "n", "t", "f", "1", "0")
_BLANKS = ("na", "n/a", "n.a.", "<na>", "#n/a", "nan", "nat", "null", "missing", "unknown", "-", "--", ".", "\\n")


class Spelled(NamedTuple):
    """Cells as they must be written, and in lower case those that may be written in any case."""

    exact: tuple[str, ...] = ()
    caseless: tuple[str, ...] = ()

    def plus(self, *others: Spelled) -> Spelled:
        exact, caseless = (
            tuple(dict.fromkeys(it for part in side for it in part)) for side in zip(self, *others, strict=True)
        )
        return Spelled(exact, caseless)


class Reader:
    """`tested` are the values that the model's conditions name for the column."""

    def __init__(self, column: str, vocabulary: Vocabulary, tested: Iterable[Term]) -> None:
        notation, tested = vocabulary.notations.get(column, Notation()), list(tested)
        is_complete = bool(notation.values) and not notation.more and any(isinstance(it, str) for it in tested)
        self._known = KnownValues.declared(column, vocabulary, [*tested, *notation.values], is_complete)
        self.blank = Spelled(("", "?")).plus(self._read_as(UNKNOWN, _BLANKS))

    def spelled(self, name: str) -> Spelled:
        unpadded = [name.lstrip("0") or "0"] if name.isdecimal() else []
        return self._read_as(name, [name, folded(name), name.replace("'", "\u2019"), *unpadded, *_ANSWERS])

    def knows(self, name: str) -> bool:
        return name in self._known

    def _read_as(self, wanted: Term, candidates: Iterable[str]) -> Spelled:
        exact, caseless = [], []
        for text in dict.fromkeys(candidates):
            forms = dict.fromkeys([text, text.lower(), text.upper(), text.title(), text.capitalize(), text.swapcase()])
            taken = [form for form in forms if self._reads(form, wanted)]
            if len(taken) == len(forms) > 1:
                caseless.append(text.lower())
            else:
                exact += taken
        return Spelled().plus(Spelled(tuple(exact), tuple(caseless)))

    def _reads(self, cell: str, wanted: Term) -> bool:
        found = self._known.of(cell, cell)
        return found is UNKNOWN if wanted is UNKNOWN else found is not UNKNOWN and str(found) == wanted
