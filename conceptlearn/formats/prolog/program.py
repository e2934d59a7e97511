"""How each predicate of a Prolog program is run: as rules, by the interpreter, or not at all.

A predicate is kept whole or skipped whole, with all that rests on it.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from conceptlearn.core.bias import Signature
from conceptlearn.core.clauses import BUILT_IN, PrologClause, calls_in
from conceptlearn.core.conditions import mentioned
from conceptlearn.core.definitions import Rule, as_rule
from conceptlearn.core.errors import InputError, Place, Problem
from conceptlearn.core.prolog_syntax import depth_of
from conceptlearn.core.reachability import reachable_from
from conceptlearn.core.terms import Compound, Fact, Variable
from conceptlearn.formats.prolog.reserved import is_in_swi_prolog
from conceptlearn.formats.prolog.rules import Impure, rule_of

MAX_RULE_DEPTH = 90
"""`.concept` text nests 100 deep at most. A deeper clause goes to the interpreter, whose clauses are saved flat."""


@dataclass(frozen=True, slots=True)
class SkippedRule(Problem):
    """The warning for a rule that cannot be run. `lost` holds its predicate and those that rest on it."""

    fault: str = ""
    lost: frozenset[Signature] = frozenset()


@dataclass
class PrologProgram:
    """`starts` gives, for each clause, how many of the files' facts come before it."""

    clauses: dict[Signature, list[PrologClause]] = field(default_factory=dict)
    starts: dict[Signature, list[int]] = field(default_factory=dict)
    faults: dict[Signature, tuple[str, Place | None]] = field(default_factory=dict)
    tabled: set[Signature] = field(default_factory=set)
    has_expressions: bool = False

    def add(self, clause: PrologClause, facts_before: int) -> None:
        signature = clause.head.functor, len(clause.head.args)
        self.clauses.setdefault(signature, []).append(clause)
        self.starts.setdefault(signature, []).append(facts_before)


class Translation:
    """`defined` holds the predicates that need no clause, and `asked` those that a bias or a definition calls."""

    def __init__(self, program: PrologProgram, defined: Collection[Signature], asked: Collection[Signature]) -> None:
        from conceptlearn.logic.prolog.interpreter import is_builtin

        self._program, self._clauses, self._faults = program, program.clauses, dict(program.faults)
        self._defined, self._is_builtin = {*defined, *program.clauses, *program.faults}, is_builtin
        self._asked, self.has_expressions = asked, program.has_expressions
        self._calls = {own: {one for it in its for one in calls_in(it.body)} for own, its in self._clauses.items()}
        self._callers: dict[Signature | None, set[Signature]] = {}
        for own, its in self._calls.items():
            for used in its:
                self._callers.setdefault(used, set()).add(own)
        self._procedures: set[Signature] = set()
        self._open: set[Signature] = set()
        self._rules: dict[Signature, list[Rule]] = {}
        self._refuse_missing()
        self._propagate(list(self._clauses))
        self._settle_negation_through_recursion()
        self.skipped = list(self._skipped())
        self.interpreted = self._reached_from_procedures()

    def is_built_in(self, signature: Signature) -> bool:
        return signature not in self._defined and self._is_builtin(signature)

    def is_procedure(self, signature: Signature) -> bool:
        return signature in self._procedures

    def grounds(self, signature: Signature) -> bool:
        return signature not in self._open

    def _refuse_missing(self) -> None:
        for own, clauses in self._clauses.items():
            for clause in clauses:
                for used in calls_in(clause.body):
                    if used and used not in self._defined and not self._is_builtin(used):
                        self._faults.setdefault(own, (f"it calls {undefined(used)}", clause.place))

    def _propagate(self, waiting: list[Signature]) -> None:
        """A predicate is taken to be pure, and to give its arguments values, until a clause shows otherwise."""
        while waiting:
            own = waiting.pop()
            if own in self._procedures or own in self._faults:
                continue
            try:
                made = [self._rule(clause, own in self._program.tabled) for clause in self._clauses[own]]
            except Impure:
                self._interpret(own, "its goals must run in order")
            else:
                self._rules[own] = [rule for rule, _ in made]
                if own in self._open or all(grounds for _, grounds in made):
                    continue
                self._open.add(own)
            waiting += sorted(self._callers.get(own, ()))

    def _rule(self, clause: PrologClause, is_tabled: bool) -> tuple[Rule, bool]:
        if max(depth_of(clause.head), depth_of(clause.body)) > MAX_RULE_DEPTH:
            raise Impure
        return rule_of(clause, self, is_tabled)

    def _interpret(self, own: Signature, why: str) -> None:
        self._rules.pop(own, None)
        self._procedures.add(own)
        if own in self._program.tabled:
            self._faults[own] = f"it is tabled, and {why}", self._clauses[own][0].place

    def _settle_negation_through_recursion(self) -> None:
        denied = [
            (own, used)
            for own, rules in self._rules.items()
            for used, negated in mentioned(condition for rule in rules for condition in rule.body)
            if negated and used in self._clauses
        ]
        for own, used in denied:
            if own in self._rules and used in reachable_from([own], self._callers):
                self._interpret(own, "has negation through recursion")
                self._propagate(sorted(self._callers.get(own, ())))

    def _skipped(self) -> Iterator[SkippedRule]:
        for own, (why, place) in self._faults.items():
            lost = reachable_from([own], self._callers)
            fault = f"the rule for {spelled(own)} cannot be run: {why}"
            names = ", ".join(map(spelled, [own, *sorted(lost - {own})]))
            yield SkippedRule(f"{fault}; skipping {names}", place, True, fault, frozenset(lost))
            for one in lost:
                self._rules.pop(one, None)
                self._procedures.discard(one)
                self._callers.pop(one, None)  # so each is told of once

    def _reached_from_procedures(self) -> set[Signature]:
        """The predicates that the interpreter may call. A tabled one is left to the prover."""
        found = set(self._procedures)
        waiting = list(found)
        while waiting:
            calls = self._calls.get(waiting.pop(), set())
            if None in calls:  # the goal is not known until it is called
                return self._defined - self._program.tabled
            waiting += (new := {one for one in calls if one and one not in found} - self._program.tabled)
            found |= new
        return found

    def split(self, facts: Sequence[Fact]) -> tuple[list[Rule], list[Fact]]:
        """The rules, and the facts that stay in the world. One that follows a clause keeps its place as a clause."""
        ordered = {own: list(zip(self._program.starts[own], its, strict=True)) for own, its in self._kept_in_order()}
        lost = {one for warning in self.skipped for one in warning.lost}
        world, rules = [], {own: its[:] for own, its in self._rules.items()}
        for at, fact in enumerate(facts):
            own = fact.link, len(fact.args)
            if own in ordered and at >= ordered[own][0][0]:
                ordered[own].append((at, PrologClause(0, Compound(*fact), "true", ordered[own][0][1].place)))
                if own in rules:
                    rules[own].append(Rule(*fact, (), rules[own][0].place))
            elif own not in lost:
                world.append(fact)
        for own, its in ordered.items():
            is_copy = own in self._rules
            for number, (_, clause) in enumerate(sorted(its, key=lambda pair: pair[0]), 1):
                rules.setdefault(own, []).append(as_rule(clause._replace(number=number, is_copy=is_copy)))
        return [*(rule for own in self._clauses for rule in rules.get(own, ())), *self._built_ins()], world

    def _kept_in_order(self) -> Iterator[tuple[Signature, list[PrologClause]]]:
        for own, clauses in self._clauses.items():
            if own in self._procedures or (own in self._rules and own in self.interpreted):
                yield own, clauses

    def _built_ins(self) -> Iterator[Rule]:
        """A clause for each built-in that an ordinary rule calls."""
        used = {one for rules in self._rules.values() for rule in rules for one, _ in mentioned(rule.body)}
        for name, arity in sorted(filter(self.is_built_in, used.union(self._asked))):
            head = Compound(name, tuple(Variable(f"X{at + 1}") for at in range(arity)))
            yield as_rule(PrologClause(BUILT_IN, head, "true"))


def undefined(signature: Signature) -> str:
    if is_in_swi_prolog(signature):
        return f"{spelled(signature)}, a built-in of SWI-Prolog that conceptlearn does not run"
    return f"{spelled(signature)}, which no file defines"


def refuse_needed(warnings: Iterable[Problem], needed: Collection[Signature], by: str) -> None:
    """Raises an error for each skipped rule that one of the predicates rests on."""
    errors = [
        Problem(f"{warning.fault}; {by} needs {spelled(min(wanted))}", warning.place)
        for warning in warnings
        if isinstance(warning, SkippedRule) and (wanted := warning.lost.intersection(needed))
    ]
    if errors:
        raise InputError(errors)


def spelled(signature: Signature) -> str:
    return f"{signature[0]}/{signature[1]}"
