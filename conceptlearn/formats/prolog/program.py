"""Which background rules can be run. A predicate is kept whole or skipped whole, with all that rests on it."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from conceptlearn.core.bias import Bias, Signature
from conceptlearn.core.conditions import Condition, Kind, Link, Not, Test, inner
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError, Place, Problem
from conceptlearn.core.reaching import reached
from conceptlearn.core.terms import Fact
from conceptlearn.formats.prolog.bound import Bound
from conceptlearn.formats.prolog.cuts import Mode, OpenPlaces, Written, calls_in, calls_of, deciding_places, denials
from conceptlearn.formats.prolog.library import LIBRARY, library_rules
from conceptlearn.formats.prolog.rules import Unrunnable, rule_of


@dataclass(frozen=True, slots=True)
class Skipped(Problem):
    """The warning for a rule that cannot be run. `lost` holds its predicate and those that rest on it."""

    fault: str = ""
    lost: frozenset[Signature] = frozenset()


@dataclass
class Program:
    clauses: dict[Signature, list[Written]] = field(default_factory=dict)
    rules: dict[Signature, list[Rule]] = field(default_factory=dict)
    faults: dict[Signature, tuple[str, Place | None]] = field(default_factory=dict)

    def translate(self, facts: Sequence[Fact], bias: Bias | None) -> tuple[Bias | None, list[Problem]]:
        """Where only the bias's open arguments stop a predicate, the bias is narrowed, with a warning."""
        unread = dict(self.faults)
        self._translate(facts, bias)
        stopped = {one: fault for one, fault in self.faults.items() if bias and one in bias.inputs}
        if not (bias and stopped):
            return bias, []
        bias = replace(bias, inputs={**bias.inputs, **{one: frozenset(range(one[1])) for one in stopped}})
        self.rules, self.faults = {}, unread
        self._translate(facts, bias)
        told = "rules will use {} only to test arguments that have values, since otherwise {}"
        mended = ((one, *fault) for one, fault in stopped.items() if one not in self.faults)
        return bias, [Problem(told.format(spelled(one), why), place, True) for one, why, place in mended]

    def _translate(self, facts: Sequence[Fact], bias: Bias | None) -> None:
        """Makes the rules. They do not depend on the bias, which a model's later users need not have."""

        @cache
        def is_function(used: Signature, open: frozenset[int]) -> bool:
            if used in self.clauses or used in LIBRARY:
                return False
            rows = {args for name, args in facts if name == used[0] and len(args) == used[1]}
            return len(rows) == len({tuple(arg for at, arg in enumerate(row) if at not in open) for row in rows})

        left_open = OpenPlaces(self.clauses)
        own_modes = self._modes(left_open)
        # A place that takes a constant has it by the time that a learned rule runs.
        constants = (bias and bias.constants) or {}
        inputs = [(one, its.union(constants.get(one, ()))) for one, its in bias.inputs.items()] if bias else []
        asked = [(one, Mode(frozenset(range(one[1])) - given)) for one, given in inputs]
        other_modes = calls_of(self.clauses, asked, left_open)
        for one, mode in asked:
            other_modes.setdefault(one, set()).add(mode)
        for own, clauses in self.clauses.items():
            modes, place = own_modes.get(own, {Mode()}), next((it.place for it in clauses if it.guard), None)
            open = frozenset().union(*(deciding_places(clauses, mode) for mode in modes))
            ordered = sorted(modes | other_modes.get(own, set()), key=lambda mode: tuple(map(sorted, mode)))
            try:
                for mode in ordered:
                    if unsure := (deciding_places(clauses, mode) ^ open) | (mode.partial & open):
                        why = f"its cut gives other answers when argument {min(unsure) + 1} has no value yet"
                        raise Unrunnable(f"{why}; give that its value after the cut")
                earlier: list[Written] = []
                for clause in clauses:
                    place = clause.place
                    rule = rule_of(clause, denials(earlier, clause.head, open), ordered, is_function, left_open)
                    self.rules.setdefault(own, []).append(rule)
                    # With nothing open, a call that reaches a final cut is true whatever else is.
                    if clause.guard is not None and (open or clause.rest != "true"):
                        earlier.append(clause)
            except Unrunnable as why:
                self.faults.setdefault(own, (str(why), place))

    def _modes(self, left_open: OpenPlaces) -> dict[Signature, set[Mode]]:
        """How the clauses call each predicate, when those that no other calls are asked about ground arguments."""
        used = {
            one
            for own, clauses in self.clauses.items()
            for clause in clauses
            for one, _ in calls_in(clause.body, Bound())
            if one != own
        }
        return calls_of(self.clauses, [(own, Mode()) for own in self.clauses if own not in used], left_open)

    def complete(self, defined: Collection[Signature]) -> list[Skipped]:
        """Adds the library's rules that are called, and drops what cannot be run, given what else is `defined`."""
        for own, rules in list(self.rules.items()):
            for rule in rules:
                for used, _ in called(rule.body):
                    if used in self.rules or used in defined or used in self.faults:
                        continue
                    if used in LIBRARY:
                        self.rules[used] = list(library_rules(used))
                    else:
                        why = f"it calls {spelled(used)}, which no file defines"
                        self.faults.setdefault(own, (why, rule.place))
        callers = self._callers()
        self._refuse_negation_through_recursion(callers)
        skipped = []
        for own, (why, place) in self.faults.items():
            skipped.append(_skipped(own, why, place, lost := reached(own, callers)))
            for one in lost:
                self.rules.pop(one, None)
                callers.pop(one, None)  # so each is told of once
        return skipped

    def _refuse_negation_through_recursion(self, callers: dict[Signature, set[Signature]]) -> None:
        denied = [
            (own, used, rule.place)
            for own, rules in self.rules.items()
            for rule in rules
            for used, negated in called(rule.body)
            if negated and used in self.rules
        ]
        if denied:
            import networkx as nx

            graph: nx.DiGraph[Signature] = nx.DiGraph((used, own) for used, its in callers.items() for own in its)
            groups = {one: at for at, group in enumerate(nx.strongly_connected_components(graph)) for one in group}
            for own, used, place in denied:
                if groups[own] == groups[used]:
                    self.faults.setdefault(own, ("it has negation through recursion", place))

    def _callers(self) -> dict[Signature, set[Signature]]:
        callers: dict[Signature, set[Signature]] = {}
        for own, rules in self.rules.items():
            for used, _ in called(condition for rule in rules for condition in rule.body):
                callers.setdefault(used, set()).add(own)
        return callers


def refuse_needed(warnings: Iterable[Problem], needed: Collection[Signature], by: str) -> None:
    """Raises an error for each skipped rule that one of the predicates rests on."""
    errors = [
        Problem(f"{warning.fault}; {by} needs {spelled(min(wanted))}", warning.place)
        for warning in warnings
        if isinstance(warning, Skipped) and (wanted := warning.lost.intersection(needed))
    ]
    if errors:
        raise InputError(errors)


def called(conditions: Iterable[Condition], negated: bool = False) -> Iterator[tuple[Signature, bool]]:
    """Each predicate that the conditions name, and whether under a `not`."""
    for condition in conditions:
        match condition:
            case Link(name, args):
                yield (name, len(args)), negated
            case Kind(kinds=kinds):
                yield from (((name, 1), negated) for name in sorted(kinds))
            case Test(attribute=name):
                yield (name, 2), negated
            case _:
                yield from called(inner(condition), negated or isinstance(condition, Not))


def spelled(signature: Signature) -> str:
    return f"{signature[0]}/{signature[1]}"


def _skipped(own: Signature, why: str, place: Place | None, lost: set[Signature]) -> Skipped:
    fault = f"the rule for {spelled(own)} cannot be run: {why}"
    names = ", ".join(map(spelled, [own, *sorted(lost - {own})]))
    return Skipped(f"{fault}; skipping {names}", place, True, fault, frozenset(lost))
