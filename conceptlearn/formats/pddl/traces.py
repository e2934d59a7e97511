"""Traces in brackets: `(:trajectory …)`, `(observation …)`, and SAM's `((:init …) (operator: …) …)`."""

import os
import re

from conceptlearn.core.strips import EQUAL, Domain
from conceptlearn.core.traces import Trace
from conceptlearn.formats.pddl.logs import logged_traces
from conceptlearn.formats.pddl.parser import Document, SExpression
from conceptlearn.formats.pddl.recorder import Recorder
from conceptlearn.language.source import Source, source_from_path

_IS_OPEN_WORLD = {"trajectory": False, "": False, "observation": True}
_FIRST_LINE = re.compile(r"^[ \t]*[^;\s][^\r\n]*", re.MULTILINE)
_SEPARATOR = re.compile(r"[,;\t|]")
_OPENS_A_TRACE = re.compile(r"\s*\(\s*(?:$|[;(:]|trajectory|observation|define)", re.IGNORECASE)
_STATES = (":state", ":init")
_HAS_FAILED = {":action": False, "operator:": False, ":failed": True}


def read_traces(path: str | os.PathLike[str], domain: Domain, encoding: str | None = None) -> list[Trace]:
    """The traces of a file: in brackets, as JSON Lines, or as a table with a column for each fact."""
    source = source_from_path(path, encoding)
    return parse_traces(source.text, domain, source.name)


def parse_traces(text: str, domain: Domain, name: str = "<text>") -> list[Trace]:
    if text.lstrip().startswith(("{", "[")):
        return logged_traces(Source(name, text), domain)
    if _is_a_table(text):
        from conceptlearn.formats.pddl.fact_tables import tabled_traces  # loads polars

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


def _is_a_table(text: str) -> bool:
    """Whether the first line that is no comment has a separator. A trace in brackets has no use for a comma."""
    first = _FIRST_LINE.search(text)
    return first is not None and bool(_SEPARATOR.search(first[0])) and not _OPENS_A_TRACE.match(first[0])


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
