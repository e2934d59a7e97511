"""A model's names as the IRIs and strings that SPARQL and Turtle share."""

from __future__ import annotations

import re
from collections.abc import Mapping

from conceptlearn.core.errors import NotExpressible
from conceptlearn.core.terms import Term, spell
from conceptlearn.core.vocabulary import Vocabulary

_IRI = re.compile(r'(?:[A-Za-z][A-Za-z0-9+.-]*:|\./)[^\x00-\x20<>"{}|^`\\]*')
_WITH_PLAIN_END = re.compile(r"(.*[#/])([A-Za-z_][A-Za-z0-9_-]*)")
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


class IriNames:
    """Spells IRIs, and remembers the prefixes that it gave out."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._prefixes: dict[str, str] = {}

    @property
    def prefixes(self) -> Mapping[str, str]:
        return {prefix: namespace for namespace, prefix in self._prefixes.items()}

    def iri(self, name: Term) -> str:
        iri = self._vocabulary.iris.get(name) if isinstance(name, str) else None
        if iri is None:
            raise nameless(name)
        if not _IRI.fullmatch(iri):
            raise NotExpressible(f"{quoted(iri)} is not a valid IRI")
        if not (parts := _WITH_PLAIN_END.fullmatch(iri)):
            return f"<{iri}>"
        prefix = self._prefixes.setdefault(parts[1], f"ns{len(self._prefixes) + 1}" if self._prefixes else "")
        return f"{prefix}:{parts[2]}"

    def is_iri(self, term: Term) -> bool:
        return term in self._vocabulary.iris

    def is_text(self, term: Term) -> bool:
        return term in self._vocabulary.texts

    def text(self, name: str) -> str:
        return self._vocabulary.texts.get(name, name)


def nameless(name: Term) -> NotExpressible:
    if isinstance(name, str) and name.startswith("_:"):
        return NotExpressible(f"it names the blank node {name}, which has no name outside its file")
    return NotExpressible(f"{spell(name)} has no IRI")


def quoted(text: str) -> str:
    """A string on one line. Some parsers read on after a four-digit escape, so escapes have eight."""
    escaped = (_ESCAPES.get(char) or (char if char.isprintable() else f"\\U{ord(char):08X}") for char in text)
    return f'"{"".join(escaped)}"'
