"""Gathering states and steps into traces, whatever form their file has."""

from collections.abc import Iterable, Sequence

from conceptlearn.core.strips import Call, Domain, bracketed
from conceptlearn.core.terms import Fact
from conceptlearn.core.traces import Glimpse, Observed, Trace
from conceptlearn.formats.pddl.names import DomainNames, Spelling
from conceptlearn.formats.pddl.parser import Document, SExpression

_STATUSES = ("success", "failure")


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
