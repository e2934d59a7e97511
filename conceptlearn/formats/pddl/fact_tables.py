"""Traces as a CSV table: a row for each state, a column for each fact, and one for the step tried in that state."""

import re
from collections.abc import Mapping, Sequence

from conceptlearn.core.errors import InputError
from conceptlearn.core.strips import Domain, Parameters
from conceptlearn.core.terms import Fact
from conceptlearn.core.traces import Glimpse, Observed, Trace
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.pddl.logs import MEANS_FAILURE, JsonLog
from conceptlearn.formats.pddl.parser import SExpression
from conceptlearn.formats.pddl.recorder import Recorder
from conceptlearn.formats.spellings import TRUTHS
from conceptlearn.formats.tables.delimited import read_delimited
from conceptlearn.formats.tables.sheet import as_text
from conceptlearn.language.source import Source

_STEP_COLUMNS = ("action", "actions", "act", "operator")
_TRACE_COLUMN = re.compile(r"(trace|episode|plan|trajectory)([-_ ]?(id|no|number))?", re.IGNORECASE)
_TRUTH: dict[str, bool | None] = {
    **TRUTHS,
    **{"1.0": True, "0.0": False},
    **dict.fromkeys(["", "?", "na", "n/a", "nan"], None),
}


def tabled_traces(source: Source, domain: Domain) -> list[Trace]:
    table = _FactTable(source, domain)
    recorder, episode = table.recorder, ""
    for row in range(len(table.starts)):
        if episode != (episode := table.episode(row) or episode):
            recorder.end_trace()
        if recorder.states[-1] is not None:
            recorder.unobserved_step(table.starts[row])
        recorder.states[-1] = table.state(row)
        if (step := table.step(row)) is not None:
            recorder.step(step, table.has_failed(row))
    recorder.end_trace()
    return recorder.traces


class _FactTable:
    def __init__(self, source: Source, domain: Domain) -> None:
        sheet = read_delimited(source.name, source.text.encode(), Conventions("utf-8", "csv", header="yes"), None)
        self._log = JsonLog(source)
        self.recorder = Recorder(self._log, domain)
        self.starts = [self._log.page.start_of_line(line) for line in sheet.lines.tolist()]
        self._actions = {name: action.parameters for name, action in domain.actions.items()}
        self._cells = {
            name: [(cell or "").strip() for cell in as_text(column)] for name, column in sheet.columns.items()
        }
        self._steps = next((name for name in self._cells if name.lower() in _STEP_COLUMNS), "")
        if not self._steps:
            raise InputError("a table of states needs a column called 'action', for each row's step", sheet.header)
        self._facts: dict[str, Fact] = {}
        self._episodes: list[str] = []
        self._outcomes: list[str] = []
        at = self._log.page.start_of_line(sheet.header.line or 1)
        for name in self._cells:
            if name != self._steps:
                self._sort_column(name, at, domain)
        if not self._facts:
            raise InputError("no column is a fact of the domain, such as '(at box hall)'", sheet.header)

    def _sort_column(self, name: str, at: int, domain: Domain) -> None:
        group = self._phrase(name, at, domain.predicates)
        if _key(group.head) in map(_key, domain.predicates):
            [self._facts[name]] = self.recorder.facts([group])
        elif _TRACE_COLUMN.fullmatch(name):
            self._episodes.append(name)
        elif name.lower() in MEANS_FAILURE:
            self._outcomes.append(name)
        elif "(" in name:
            self.recorder.facts([group])  # It is written as a fact, so this reports the unknown predicate.
        else:
            self.recorder.note(f"the column '{name}' is no fact of the domain, and is ignored.", at)

    def episode(self, row: int) -> str:
        return "".join(f"{cell}," for name in self._episodes if (cell := self._cells[name][row]))

    def state(self, row: int) -> Observed:
        values = {fact: self._truth(name, row) for name, fact in self._facts.items()}
        true = frozenset(fact for fact, value in values.items() if value)
        unknown = frozenset(fact for fact, value in values.items() if value is None)
        return Glimpse(true, unknown=unknown) if unknown else true

    def step(self, row: int) -> SExpression | None:
        cell = self._cells[self._steps][row]
        if cell.lower() in ("", "?", "-", "na", "nan", "none") and cell not in self._actions:
            return None
        return self._phrase(cell, self.starts[row], self._actions)

    def has_failed(self, row: int) -> bool:
        return any(self._truth(name, row) is MEANS_FAILURE[name.lower()] for name in self._outcomes)

    def _truth(self, name: str, row: int) -> bool | None:
        cell = self._cells[name][row]
        if cell.lower() not in _TRUTH:
            message = f"the column '{name}' holds '{cell}', but a fact is 1 or 0, true or false, or empty if unknown"
            raise InputError(message, self._log.place(self.starts[row]))
        return _TRUTH[cell.lower()]

    def _phrase(self, text: str, at: int, signatures: Mapping[str, Parameters]) -> SExpression:
        """A fact or step as it is written in a log, or as one word such as `at_box_hall`."""
        group = self._log.phrase(text, at)
        if len(group.items) == 1 and _key(group.head) not in map(_key, signatures):
            ways = _splits(str(group.items[0]), signatures)
            if len(ways) == 1:
                return SExpression(ways[0], at)
            if ways or any(_key(group.head).startswith(f"{_key(name)}-") for name in signatures):
                message = f"it is not clear where the names in '{text}' end; write it with spaces, as 'at box hall'"
                raise InputError(message, self._log.place(at))
        return group


def _splits(word: str, signatures: Mapping[str, Parameters]) -> list[Sequence[str]]:
    """The ways to read a word as a declared name and its objects, joined by underscores."""
    ways: list[Sequence[str]] = []
    for name, parameters in signatures.items():
        objects = word[len(name) + 1 :].split("_")
        if _key(word).startswith(f"{_key(name)}-") and len(objects) == len(parameters) and all(objects):
            ways.append([name, *objects])
    return ways


def _key(name: str) -> str:
    return name.lower().replace("_", "-")
