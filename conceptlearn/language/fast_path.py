"""The fast path for the bulk of a file: simple facts, and examples that hold nothing else.

Whatever is read here, the grammar would read the same. Anything in doubt, every error included,
is left to the grammar.
"""

import re
import weakref
from collections.abc import Callable
from typing import TypeVar

from conceptlearn.core.terms import IT, Fact, Term
from conceptlearn.language.statements import LABELS, ExampleStatement, Facts, Named
from conceptlearn.language.tokens import BLANKS, BREAK, GAP, QUOTED, BadWord, term_of

_MAX_RUN_LENGTH = 1000
"""Statements. It bounds how much is read again to find the place of one bad value."""

WORD = rf"(?:[^\s!-*,/:-@\[-^`{{-~]++|{QUOTED}|\?)"
_ARGUMENTS = rf"\({BREAK}(?:{WORD}{BREAK}(?:,{BREAK}(?!\))|(?=\))))*+\)"
_SETTINGS = rf"\[{BREAK}(?:{WORD}{BREAK}={BREAK}{WORD}{BREAK}(?:,{BREAK}(?!\])|(?=\])))++\]"
END = rf"{BLANKS}(?![^;\n#}}])"
_FACTS = (
    rf"(?!not{BLANKS}\[)({WORD}){BLANKS}(?:({_ARGUMENTS})|((?:,{BREAK}{WORD}{BLANKS})*+)(?=[:\[])"
    rf"(:{BLANKS}{WORD}{BLANKS}(?:&{BLANKS}{WORD}{BLANKS})*+)?+({_SETTINGS})?+){END}{GAP}"
)
_HEADING = (
    rf"(positive|negative|ask)[^\S\n]++({WORD}){BLANKS}({_ARGUMENTS})?+{BLANKS}"
    rf"({WORD})?+{BLANKS}({_SETTINGS})?+{BLANKS}(?:(\{{){GAP}|{END})"
)

Value = TypeVar("Value")


class Memo(dict[str, Value]):
    """Reads each piece of text once, which also makes equal names one object."""

    def __init__(self, read: Callable[[str], Value]) -> None:
        self._read = read

    def __missing__(self, text: str) -> Value:
        value = self[text] = self._read(text)
        return value


class FastPath:
    """Reads from `text[:end]`, and tells `note_attribute` of each name met in square brackets."""

    def __init__(self, text: str, end: int, note_attribute: Callable[[str], None]) -> None:
        self._text, self._end, self._note_attribute = text, end, note_attribute
        self._match_facts = re.compile(_FACTS).match
        self._match_heading = re.compile(_HEADING).match
        self._match_closing = re.compile(rf"\}}{END}").match
        self._find_words = re.compile(rf"#.*|({WORD})").findall
        self._terms = Memo(term_of)
        reader: FastPath = weakref.proxy(self)  # a cycle would keep the text until the collector runs
        self._names: Memo[str] = Memo(lambda word: reader._name(word))
        self._kinds = Memo(lambda text: [reader._names[word] for word in reader._words(text)])
        self._settings = Memo(lambda text: reader._pairs(text))

    def facts(self, start: int) -> tuple[Facts, int] | None:
        """The run of plain facts that starts here, and where it ends."""
        facts: list[Fact] = []
        end = self._read_run(start, facts)
        return (Facts(facts, (), (start, end)), end) if facts else None

    def example(self, start: int) -> tuple[ExampleStatement, int] | None:
        """The plain example that starts here, and where it ends."""
        heading = self._match_heading(self._text, start, self._end)
        if heading is None or heading[4] == "like":
            return None
        label, concept_word, arguments, name, settings, brace = heading.groups()
        try:
            concept = Named(self._names[concept_word], heading.start(2))
            args = tuple([self._terms[word] for word in self._words(arguments)]) if arguments else None
            own_name = Named(self._name(name), heading.start(4)) if name else None
            facts = [Fact(link, (IT, value)) for link, value in self._settings[settings]] if settings else []
        except BadWord:
            return None
        end = heading.end()
        if brace:
            closing = self._match_closing(self._text, self._read_run(end, facts), self._end)
            if closing is None:
                return None
            end = closing.end()
        scene = Facts(facts, (), (start, end))
        return ExampleStatement(LABELS[label], concept, args, own_name, [scene], start), end

    def _read_run(self, at: int, facts: list[Fact]) -> int:
        # The hot loop: locals for attributes, and `tuple.__new__` for `Fact`'s slower constructor.
        text, end, match, words = self._text, self._end, self._match_facts, self._words
        terms, names, add, new = self._terms, self._names, facts.append, tuple.__new__
        term = terms.__getitem__
        for _ in range(_MAX_RUN_LENGTH):
            found = match(text, at, end)
            if found is None:
                break
            first, arguments, others, kind_text, setting_text = found.groups()
            try:
                if arguments:
                    add(new(Fact, (names[first], tuple(map(term, words(arguments))))))
                else:
                    kinds = self._kinds[kind_text] if kind_text else ()
                    settings = self._settings[setting_text] if setting_text else ()
                    for subject in (terms[first], *map(term, words(others))) if others else (terms[first],):
                        for kind in kinds:
                            add(new(Fact, (kind, (subject,))))
                        for link, value in settings:
                            add(new(Fact, (link, (subject, value))))
            except BadWord:
                break
            at = found.end()
        return at

    def _words(self, text: str) -> list[str]:
        words = self._find_words(text)
        return [word for word in words if word] if "#" in text else words

    def _name(self, word: str) -> str:
        name = self._terms[word]
        if not isinstance(name, str):
            raise BadWord(word)
        return name

    def _pairs(self, text: str) -> list[tuple[str, Term]]:
        words = iter(self._words(text))
        pairs = [(self._names[word], self._terms[next(words)]) for word in words]
        for name, _ in pairs:
            self._note_attribute(name)
        return pairs
