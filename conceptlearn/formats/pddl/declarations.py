"""Typed lists: `a b - block c - (either crate box)`."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

from conceptlearn.core.strips import ANYTHING, OBJECT, Parameters, Types
from conceptlearn.core.terms import Number, Variable, number
from conceptlearn.formats.pddl.names import BEYOND_STRIPS, Spelling, refusal
from conceptlearn.formats.pddl.parser import Document, SExpression


def hierarchy(document: Document, sections: Iterable[SExpression]) -> dict[str, Types]:
    """Each type's parents. Standing as a parent declares a type too."""
    spelling = Spelling([OBJECT])
    parents: dict[str, Types] = {}
    for section in sections:
        for name, above in _typed(document, section, section.items[1:], spelling.declare):
            name = spelling.declare(name)
            parents[name] = _merged(parents.get(name, ()), above)
    return {name: parents.get(name, ANYTHING) for name in spelling.values() if name != OBJECT}


class TypedLists:
    """Reads lists whose types are those of a domain."""

    def __init__(self, document: Document, types: Iterable[str]) -> None:
        self.document, self.types = document, Spelling([OBJECT, *types])

    def objects(self, sections: Iterable[SExpression]) -> dict[str, Types]:
        spelling = Spelling()
        found: dict[str, Types] = {}
        for section in sections:
            for word, types in self._typed(section, section.items[1:]):
                if word[0] == "?":
                    raise self.document.error(f"'{word}' is a variable, but an object belongs here", section, word)
                name = spelling.declare(word)
                found[name] = _merged(found.get(name, ()), types)
        return found

    def parameters(
        self, group: SExpression, items: Sequence[str | SExpression], may_repeat: bool = False
    ) -> Parameters:
        """The names of a predicate's parameters are never used, so some domains repeat one: it `may_repeat`."""
        found, taken = {}, set[str]()
        for word, types in self._typed(group, items):
            if word[0] != "?" or word == "?":
                raise self.document.error(f"expected a variable such as '?{word.strip('?') or 'x'}'", group, word)
            if word.lower() in taken and not may_repeat:
                raise self.document.error(f"the parameter '{word}' stands twice", group, word)
            while word.lower() in taken:
                word += str(len(taken) + 1)
            taken.add(word.lower())
            found[Variable(word[1:])] = types
        return found

    def _typed(self, group: SExpression, items: Sequence[str | SExpression]) -> Iterator[tuple[str, Types]]:
        def known(word: str) -> str:
            if word.lower() not in self.types:
                raise self.document.error(self.types.unknown("type", word), group, word)
            return self.types[word.lower()]

        return _typed(self.document, group, items, known)


def cost_of(document: Document, word: str, group: SExpression) -> Number:
    try:
        if 0 <= float(word) < math.inf:
            return number(float(word))
    except ValueError:
        pass
    raise document.error(f"a cost is a number of 0 or more, not '{word}'", group, word)


def _merged(first: Types, second: Types) -> Types:
    return tuple(kind for kind in dict.fromkeys(first + second) if kind != OBJECT) or ANYTHING


def _typed(
    document: Document, group: SExpression, items: Sequence[str | SExpression], resolve: Callable[[str], str]
) -> Iterator[tuple[str, Types]]:
    names: list[str] = []
    rest = iter(items)
    for item in rest:
        if isinstance(item, SExpression):
            raise document.error("expected a name here, not a bracket", item)
        if item[0] != "-":
            names.append(item)
            continue
        kind = item[1:] or next(rest, None)
        if kind is None or (isinstance(kind, SExpression) and (kind.head != "either" or len(kind.items) < 2)):
            raise document.error("expected a type, or (either TYPE …), after '-'", group, kind)
        types = tuple(dict.fromkeys(map(resolve, [kind] if isinstance(kind, str) else document.words(kind)[1:])))
        yield from ((name, types) for name in names)
        names = []
    yield from ((name, ANYTHING) for name in names)


def sections_by_name(
    document: Document, sections: Iterable[SExpression], known: Sequence[str]
) -> dict[str, list[SExpression]]:
    """Sections may come in any order. One that is not `known` is refused."""
    found: dict[str, list[SExpression]] = {name: [] for name in known}
    for section in sections:
        if section.head not in found:
            message = Spelling(known).unknown("section", section.head)
            raise document.error(refusal(section.head) if section.head in BEYOND_STRIPS else message, section)
        found[section.head].append(section)
    return found
