"""Traces in brackets: `(:trajectory …)`, `(observation …)`, and SAM's `((:init …) (operator: …) …)`."""

import os
import re
from collections.abc import Iterable, Sequence

from conceptlearn.core.strips import EQUAL, Call, Domain, bracketed
from conceptlearn.core.terms import Fact
from conceptlearn.core.traces import Glimpse, Observed, Trace
from conceptlearn.formats.pddl.names import DomainNames, Spelling
from conceptlearn.formats.pddl.parser import Document, SExpression
from conceptlearn.language.source import Source, source_from_path

_IS_OPEN_WORLD = {"trajectory": False, "": False, "observation": True}
_FIRST_LINE = re.compile(r"^[ \t]*[^;\s][^\r\n]*", re.MULTILINE)
_SEPARATOR = re.compile(r"[,;\t|]")
_OPENS_A_TRACE = re.compile(r"\s*\(\s*(?:$|[;(:]|trajectory|observation|define)", re.IGNORECASE)
_STATES = (":state", ":init")
_HAS_FAILED = {":action": False, "operator:": False, ":failed": True}
_STATUSES = ("success", "failure")


def read_traces(path: str | os.PathLike[str], domain: Domain, encoding: str | None = None) -> list[Trace]:
    """The traces of a file: in brackets, as JSON Lines, or as a table with a column for each fact."""
    source = source_from_path(path, encoding)
    return parse_traces(source.text, domain, source.name)


def parse_traces(text: str, domain: Domain, name: str = "<text>") -> list[Trace]:
    if text.lstrip().startswith(("{", "[")):
        from conceptlearn.formats.pddl.logs import logged_traces

        return logged_traces(Source(name, text), domain)
    if is_a_table(text):
        from conceptlearn.formats.pddl.fact_tables import tabled_traces

        return tabled_traces(Source(name, text), domain)
    document = Document(Source(name, text))
    recorder = Recorder(document, domain)
    for form in document.top.items or [""]:
        if isinstance(form, str) or form.head.removeprefix(":") not in _IS_OPEN_WORLD:
            message = "expected a trace, which starts (:trajectory, (observation or ((:init, or is JSON Lines or CSV"
            raise document.error(message, document.top, form or None)
        for item in form.items[bool(form.head) :]:
            section = document.group(item, form, "a state or a step")
            _record(recorder, section, _IS_OPEN_WORLD[form.head.removeprefix(":")])
        recorder.end_trace()
    return recorder.traces


def is_a_table(text: str) -> bool:
    """Whether the first line that is no comment has a separator. A trace in brackets has no use for a comma."""
    first = _FIRST_LINE.search(text)
    return first is not None and bool(_SEPARATOR.search(first[0])) and not _OPENS_A_TRACE.match(first[0])


class Recorder:
    """Gathers one file's states and steps into traces, in the domain's spelling."""

    def __init__(self, document: Document, domain: Domain) -> None:
        self.document, self.names = document, DomainNames(document, domain)
        self.traces: list[Trace] = []
        self.states: list[Observed] = [None]
        self._steps: list[Call | None] = []
        self._failed: set[int] = set()
        self._notes: dict[str, str] = {}
        self._facts: dict[tuple[str | SExpression, ...], Fact] = {}
        self._actions, self._predicates = Spelling(domain.actions), Spelling(domain.predicates)

    def note(self, text: str, at: int) -> None:
        """Each is said once, at its first place."""
        if text not in self._notes:
            self._notes[text] = f"{self.document.place(at)}: {text}"

    def facts(self, groups: Iterable[SExpression]) -> frozenset[Fact]:
        """States repeat their facts, so each wording is looked up once."""
        found = []
        for group in groups:
            try:
                found.append(self._facts[tuple(group.items)])
            except (KeyError, TypeError):  # a group within cannot be hashed, and is refused by the look-up
                found.append(self.names.fact(self._respelled(group, self._predicates)))
                self._facts[tuple(group.items)] = found[-1]
        return frozenset(found)

    def state(self, true: Iterable[SExpression], false: Sequence[SExpression], is_open_world: bool) -> Observed:
        stated, denied = self.facts(true), self.facts(false)
        for group in false if not stated.isdisjoint(denied) else ():
            if both := stated & self.facts([group]):
                raise self.document.error(f"this state says that {bracketed(*min(both))} is true and false", group)
        return Glimpse(stated, denied) if is_open_world else stated

    def step(self, group: SExpression, has_failed: bool) -> None:
        if has_failed:
            self._failed.add(len(self._steps))
        self._steps.append(self.names.call(self._respelled(group, self._actions)))
        self.states.append(None)

    def unobserved_step(self, at: int) -> None:
        self.note("nothing says which step led to this state, so nothing is learned from such a change.", at)
        self._steps.append(None)
        self.states.append(None)

    def mark_status(self, section: SExpression) -> None:
        """SAM's `(:transition_status (success))` or `(failure)` follows the step that it is about."""
        match section.items:
            case [_, str(status) | SExpression([str(status)])] if status.lower() in _STATUSES and self._steps:
                if status.lower() == "failure":
                    self._failed.add(len(self._steps) - 1)
            case _:
                raise self.document.error("expected (:transition_status (success)) or (failure), after a step", section)

    def end_trace(self) -> None:
        if self._steps:
            notes = tuple(self._notes.values())
            self.traces.append(Trace(self.states, self._steps, frozenset(self._failed), self.document.name, notes))
        self.states, self._steps, self._failed = [None], [], set()

    def _respelled(self, group: SExpression, declared: Spelling) -> SExpression:
        """Tools that cannot write `-` in a name put `_` for it."""
        if group.head in declared:
            return group
        alike = [name for key, name in declared.items() if key.replace("_", "-") == group.head.replace("_", "-")]
        if len(alike) != 1:
            return group
        self.note(f"'{group.items[0]}' is read as the domain's '{alike[0]}': they differ only in - and _.", group.at)
        return SExpression([alike[0], *group.items[1:]], group.at)


def _record(recorder: Recorder, section: SExpression, is_open_world: bool) -> None:
    document = recorder.document
    if section.head in _STATES:
        if recorder.states[-1] is not None:
            recorder.unobserved_step(section.at)
        recorder.states[-1] = recorder.state(*_literals(recorder, section), is_open_world)
    elif section.head in _HAS_FAILED:
        if len(section.items) != 2:
            raise document.error("expected one step, as (:action (NAME OBJECT…)) or (:failed (NAME OBJECT…))", section)
        recorder.step(document.group(section.items[1], section, "a step"), _HAS_FAILED[section.head])
    elif section.head == ":transition_status":
        recorder.mark_status(section)
    elif section.head != ":objects":
        raise document.error("expected (:state …), (:action …) or (:failed …)", section)


def _literals(recorder: Recorder, state: SExpression) -> tuple[list[SExpression], list[SExpression]]:
    true, false = [], []
    for item in state.items[1:]:
        group = recorder.document.group(item, state, "a fact")
        head = group.head
        if head == "not":
            if len(group.items) != 2:
                raise recorder.document.error("'not' takes one fact", group)
            false.append(recorder.document.group(group.items[1], group, "a fact"))
        elif head == EQUAL:
            recorder.note("numbers are skipped, so the actions learned say nothing of them.", group.at)
        else:
            true.append(group)
    return true, false
