"""Bottom-up evaluation: semi-naive, a group of mutually recursive predicates at a time, on the matcher's joins.

A round runs only the rules that ask about something which the last round added to (Bancilhon and Ramakrishnan, 1986).
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple, TypeAlias, assert_never

import numpy as np

from conceptlearn.core.bias import Signature
from conceptlearn.core.conditions import (
    Comparison,
    Condition,
    Count,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    atoms,
    inner,
    outside_aggregates,
    variables,
    variables_in,
)
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import IT, Term, Variable
from conceptlearn.logic.prover import Prover
from conceptlearn.logic.rowset import RowSet
from conceptlearn.logic.theory import Theory, rule_error, signature, user_name
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.coverage import matched
from conceptlearn.matching.executor import solutions
from conceptlearn.matching.index import Index
from conceptlearn.matching.planner import plans
from conceptlearn.matching.properties import forget, property_rows
from conceptlearn.matching.relation import WORLD, Relation
from conceptlearn.matching.steps import PlanStep, nodes_of

MAX_FACTS = 30_000_000
"""How many facts one group of predicates may have."""

MAX_NEW_TERMS = 2_000_000
MAX_NEW_TERM_ROUNDS = 10_000
"""In how many rounds a group's arithmetic may come to a new number, beyond one for each term of the data."""

MAX_BOUNDED_ROUNDS = 120_000
"""The same, where a recursive rule has a comparison that may be what stops it."""

MAX_NEW_TERM_ROWS = 100_000_000
"""How many conclusions, repeats included, may be drawn in such rounds."""

MIN_DEEP_ROUNDS = 256
"""The prover may take over after so many rounds, and as many more as it would take to index the facts and rules."""

_FACTS_A_ROUND, _ROUNDS_A_RULE = 50, 4
"""The prover's setup in rounds: it indexes so many facts in the time of one, and compiles a rule in so many."""
_FEW_ROWS = 8
"""A round of joins takes about as long as the prover does for so many facts."""
_INFERENCES_A_TERM, _INFERENCES_A_ROUND = 40, 100
"""What the prover may spend, for each term and each round so far, before the rounds go on."""
_SPARE_NODES = 1024
"""Room for the numbers that arithmetic makes, before a `RowSet` falls back on its slow keys."""
_VALUE = Variable("#value")


class TooManyFacts(InputError):
    pass


_Source: TypeAlias = frozenset[Signature]
"""The predicates that one condition asks about: several, for a kind that has others below it."""


class _DeltaRule(NamedTuple):
    """A rule with one of its conditions matched by new facts only. With no `args`, the `rest` is the whole body."""

    rule: Rule
    args: tuple[Term, ...] | None
    rest: tuple[Condition, ...]
    rereads: bool
    """Whether the `rest` asks about the group too, so that its plan changes from round to round."""


class Fixpoint:
    """The least fixpoint of one group of predicates.

    Where no scene affects them, the rules run once, for the world. Otherwise they run in every scene at once.
    """

    def __init__(
        self, index: Index, theory: Theory, group: frozenset[Signature], possibly: bool, in_scenes: bool, most: int
    ) -> None:
        self.most = most
        self.index, self.theory, self.group, self.possibly, self.in_scenes = index, theory, group, possibly, in_scenes
        self.rules = [rule for member in sorted(group) for rule in theory.rules.get(member, ())]
        scenes, nodes = index.size if in_scenes else 0, index.private + len(index.symbols) + _SPARE_NODES
        self._row_set = partial(RowSet, scenes=scenes, nodes=nodes)
        self.facts = {member: self._row_set(self._stated(member)) for member in sorted(group)}
        self._scenes = np.arange(index.size + 1)
        self._new_term_rows = 0
        self._charge: Callable[[int], None] | None = None
        self._plans: dict[int, list[list[PlanStep]]] = {}
        self._asked: dict[Condition, _Source] = {}
        self._readers: dict[_Source, list[_DeltaRule]] = {}
        self._sources: dict[Signature, list[_Source]] = {}
        self._properties: dict[_Source, set[Kind | Test]] = {}
        self._members: dict[_Source, RowSet] = {}
        """For a kind with others below it: a member is new only once, however many of those it joins."""

    def _stated(self, member: Signature) -> Relation:
        name, arity = member
        facts = self.index.stated(user_name(name), arity, self.possibly)
        is_closure = arity == 2 and name in self.theory.vocabulary.transitive
        return facts.where(np.empty(0, np.int64)) if is_closure else facts

    def run(self, charge: Callable[[int], None] | None = None) -> None:
        """`charge` is told the size of each join beforehand."""
        index, self._charge = self.index, charge
        symbols, new_term_rounds = len(index.symbols), 0
        for rule in self.rules:
            self._watch(rule)
        later = [variant.rule for variants in self._readers.values() for variant in variants]
        signs = {c.sign for rule in later for c in atoms(rule.body) if isinstance(c, Comparison)}
        most_rounds = symbols + (MAX_BOUNDED_ROUNDS if signs - {"="} else MAX_NEW_TERM_ROUNDS)
        rounds, next_proof = 0, MIN_DEEP_ROUNDS + index.fact_count // _FACTS_A_ROUND
        next_proof += _ROUNDS_A_RULE * len(index.background.rules)
        index.memo.clear()
        deltas = self._round((_DeltaRule(rule, None, rule.body, True), None) for rule in self.rules)
        while deltas:
            if (rounds := rounds + 1) >= next_proof:
                if self._finish_by_proof(rounds):
                    break
                next_proof = rounds * 8
            before = len(index.symbols)
            deltas = self._round(
                (variant, rows) for source, rows in deltas.items() for variant in self._readers[source]
            )
            new_term_rounds += len(index.symbols) > before
            if new_term_rounds > most_rounds or len(index.symbols) - symbols > MAX_NEW_TERMS:
                raise _endless(later)
        index.memo.clear()

    def _watch(self, rule: Rule) -> None:
        """Note which of the rule's variants each predicate's new facts have to run."""
        for condition, variant in self._delta_rules(rule, rule.body, ()):
            source = self._source(condition)
            if source not in self._readers:
                for member in source & self.group:
                    self._sources.setdefault(member, []).append(source)
                if isinstance(condition, Kind) and len(source) > 1:
                    known = property_rows(self.index, condition, self.possibly, own_kinds=False)
                    self._members[source] = self._row_set(known)
            self._readers.setdefault(source, []).append(variant)
            if isinstance(condition, Kind | Test):
                self._properties.setdefault(source, set()).add(condition)

    def _delta_rules(
        self, rule: Rule, body: tuple[Condition, ...], beside: tuple[Condition, ...]
    ) -> Iterator[tuple[Condition, _DeltaRule]]:
        """Each recursive condition of the body, or of an option that has the others `beside` it, with its variant."""
        for at, condition in enumerate(body):
            if not self._is_recursive([condition]):
                continue
            others = (*beside, *body[:at], *body[at + 1 :])
            rereads = self._is_recursive(others)
            match condition:
                case Link(name, args) if name not in self.theory.vocabulary.attributes or variables_in(args[-1]):
                    yield condition, _DeltaRule(rule, args, others, rereads)
                case Kind(subject):
                    yield condition, _DeltaRule(rule, (subject,), others, rereads)
                case Link(args=(subject, _)) | Test(subject):
                    yield condition, _DeltaRule(rule, (subject, _VALUE), (*beside, *body), True)
                case OneOf(options):
                    for option in options:
                        yield from self._delta_rules(rule, option, others)
                case Link() | Comparison() | Not() | Count():
                    whole = _DeltaRule(rule, None, rule.body, True)
                    yield from ((atom, whole) for atom in atoms([condition]) if self._is_recursive([atom]))
                case _:
                    assert_never(condition)

    def _is_recursive(self, conditions: Iterable[Condition]) -> bool:
        return not all(self.group.isdisjoint(self._source(atom)) for atom in atoms(conditions))

    def _source(self, atom: Condition) -> _Source:
        if atom not in self._asked:
            self._asked[atom] = frozenset(used for used, _ in self.theory.mentioned([atom]))
        return self._asked[atom]

    def _round(self, tasks: Iterable[tuple[_DeltaRule, Relation | None]]) -> dict[_Source, Relation]:
        """Run each variant on its new facts. Gives what is new in turn to each condition."""
        found: dict[_Source, list[Relation]] = {}
        symbols = len(self.index.symbols)
        for variant, fresh in tasks:
            head = signature(variant.rule)
            with self.index.strictly(partial(rule_error, variant.rule)):
                for rows in self._fired(variant, fresh):
                    if len(added := self.facts[head].add(rows)):
                        for source in self._sources.get(head, ()):
                            found.setdefault(source, []).append(added)
                    if fresh is not None and len(self.index.symbols) > symbols:
                        self._new_term_rows += len(rows)
                    if self._new_term_rows > MAX_NEW_TERM_ROWS:
                        raise _endless([one.rule for variants in self._readers.values() for one in variants])
                    if self.facts[head].size > self.most:
                        error = rule_error(variant.rule, f"it gives more than {self.most:,} facts")
                        raise TooManyFacts(error.problems)
        deltas = {}
        for source, parts in found.items():
            rows = parts[0].plus(*parts[1:]) if len(parts) > 1 else parts[0]
            if len(rows := self._members[source].add(rows) if source in self._members else rows):
                deltas[source] = rows
                for condition in self._properties.get(source, ()):
                    forget(self.index, condition)
        return deltas

    def _finish_by_proof(self, rounds: int) -> bool:
        """Let the prover list the facts of a deep recursion that adds few in a round. Says whether it could.

        Its limit is in step with the work done so far, so a try that fails costs no more than a constant factor.
        """
        index = self.index
        is_thin = sum(facts.size for facts in self.facts.values()) <= _FEW_ROWS * rounds
        if not is_thin or self.in_scenes or index.has_unknowns or index.assumed:
            return False
        limit = _INFERENCES_A_TERM * len(index.symbols) + _INFERENCES_A_ROUND * rounds
        try:
            concluded = Prover(self.theory).conclusions(self.rules, limit)
        except InputError:
            return False  # If it is a fault of the rules, the rounds will come to it.
        for rule, rows in zip(self.rules, concluded, strict=True):
            scenes = np.full(len(rows), WORLD)
            cells = index.symbols.intern_all(list(chain.from_iterable(rows))).reshape(len(rows), len(rule.head))
            columns = [index.nodes(column, scenes) for column in cells.T]
            self.facts[signature(rule)].add(Relation(scenes, columns, index.private))
        return True

    def _fired(self, variant: _DeltaRule, rows: Relation | None) -> Iterator[Relation]:
        index, rule = self.index, variant.rule
        if rows is None or variant.args is None:
            table = Bindings(self._scenes[:-1] if self.in_scenes else self._scenes[-1:], self._scenes, {})
        else:
            start = Bindings(rows.scenes if self.in_scenes else np.full(len(rows), index.size), self._scenes, {})
            table = matched(index, start, variant.args, rows.columns, self.possibly and index.has_unknowns)
        keep = [variable for variable in variables_in(*rule.head) if variable != IT]
        planned = self._plans.get(id(variant))
        if planned is None:
            chosen = rule.description.variables
            planned = list(plans(index, variant.rest, table.columns, chosen, self.possibly, needed=keep))
            if not variant.rereads:
                self._plans[id(variant)] = planned
        for steps in planned:
            for part in solutions(steps, table, keep, self._charge):
                scenes = part.goals if self.in_scenes else np.full(len(part), WORLD)
                yield Relation(scenes, [nodes_of(index, part, term) for term in rule.head], index.private)


def _endless(rules: Sequence[Rule]) -> TooManyFacts:
    culprit = max(rules, key=lambda rule: sum(isinstance(c, Comparison) for c in rule.body))
    return TooManyFacts(rule_error(culprit, "it seems to make new numbers for ever; give it a bound").problems)


def ranges_over_objects(rule: Rule) -> bool:
    """Whether some variable may get its value from the list of all objects, and not from a fact."""
    if _counts_objects(rule.body):
        return True
    stated = {v for atom in atoms(rule.body) if not isinstance(atom, Comparison) for v in variables(atom)}
    in_the_open = {v for c in rule.body if isinstance(c, Link | Kind | Test) for v in variables(c)}
    comparisons = [atom for atom in atoms(rule.body) if isinstance(atom, Comparison)]
    equated = {v for c in comparisons if c.sign == "=" for v in outside_aggregates(c)}
    compared = {v for c in comparisons for v in outside_aggregates(c)}
    return not (in_the_open | equated).issuperset(rule.description.variables) or bool(compared - stated - equated)


def _counts_objects(conditions: Iterable[Condition]) -> bool:
    """Whether a count or an aggregate has a variable of its own that no fact supplies, as `every ?x { … }` has."""
    for condition in conditions:
        counts = [condition] if isinstance(condition, Count) else []
        for owner in condition.aggregates if isinstance(condition, Comparison) else counts:
            supplied = {v for c in owner.conditions if isinstance(c, Link | Kind | Test) for v in variables(c)}
            if owner.variable not in supplied:
                return True
        if _counts_objects(inner(condition)):
            return True
    return False
