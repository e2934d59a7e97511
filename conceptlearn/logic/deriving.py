"""Bottom-up evaluation: semi-naive, a group of mutually recursive predicates at a time, on the matcher's joins."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from conceptlearn.core.conditions import Comparison, Condition, Kind, Link, Test, atoms, variables, variables_in
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import IT, Term, Variable
from conceptlearn.logic.rowset import RowSet
from conceptlearn.logic.theory import Signature, Theory, rule_error, signature, spoken
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.coverage import matched
from conceptlearn.matching.index import Index
from conceptlearn.matching.planning import plans
from conceptlearn.matching.relation import WORLD, Relation
from conceptlearn.matching.running import solutions
from conceptlearn.matching.steps import Step, nodes_of

MOST_FACTS = 30_000_000
"""How many facts one group of predicates may have."""

MOST_NEW_TERMS = 2_000_000
MOST_INVENTIVE_ROUNDS = 10_000
"""In how many rounds a group's arithmetic may come to a new number, beyond one for each term of the data."""

MOST_BOUNDED_ROUNDS = 120_000
"""The same, where a recursive rule has a comparison that may be what stops it."""

MOST_INVENTIVE_ROWS = 100_000_000
"""How many conclusions, repeats included, may be drawn in such rounds."""

_SPARE_NODES = 1024
_VALUE = Variable("#value")


class TooManyFacts(InputError):
    pass


class _Variant(NamedTuple):
    """A rule with one of its conditions matched by new facts only. With no `sources`, the rule whole."""

    rule: Rule
    sources: frozenset[Signature]
    """The members of the group that the condition asks about: several, for a kind that has others below it."""
    args: tuple[Term, ...]
    rest: tuple[Condition, ...]
    rereads: bool
    """Whether the `rest` asks about the group too, so that its plan changes from round to round."""


class Fixpoint:
    """Where no scene has a say, the rules run once, for the world. Otherwise they run in every scene at once."""

    def __init__(
        self, index: Index, theory: Theory, group: frozenset[Signature], possibly: bool, in_scenes: bool, most: int
    ) -> None:
        self.most = most
        self.index, self.theory, self.group, self.possibly, self.in_scenes = index, theory, group, possibly, in_scenes
        self.rules = [rule for member in sorted(group) for rule in theory.rules.get(member, ())]
        scenes, nodes = index.size if in_scenes else 0, index.private + len(index.symbols) + _SPARE_NODES
        self.facts = {member: RowSet(self._stated(member), scenes, nodes) for member in sorted(group)}
        self._scenes = np.arange(index.size + 1)
        self._inventive_rows = 0
        self._is_memo_stale = True
        """Whether facts have been derived that the members of kinds in the index's memo may lack."""
        self._plans: dict[int, list[list[Step]]] = {}

    def _stated(self, member: Signature) -> Relation:
        name, arity = member
        facts = self.index.stated(spoken(name), arity, self.possibly)
        is_closure = arity == 2 and name in self.theory.vocabulary.transitive
        return facts.where(np.empty(0, np.int64)) if is_closure else facts

    def run(self) -> None:
        symbols, inventive = len(self.index.symbols), 0
        whole = [_Variant(rule, frozenset(), (), rule.body, True) for rule in self.rules]
        later = [variant for rule in self.rules for variant in self._variants(rule)]
        signs = {c.sign for variant in later for c in atoms(variant.rule.body) if isinstance(c, Comparison)}
        most_rounds = symbols + (MOST_BOUNDED_ROUNDS if signs - {"="} else MOST_INVENTIVE_ROUNDS)
        news = self._round(whole, {})
        while later and any(map(len, news.values())):
            before = len(self.index.symbols)
            news = self._round(later, news)
            inventive += len(self.index.symbols) > before
            if inventive > most_rounds or len(self.index.symbols) - symbols > MOST_NEW_TERMS:
                raise _endless([variant.rule for variant in later])
        self.index.memo.clear()

    def _variants(self, rule: Rule) -> Iterator[_Variant]:
        if any(self._recursive(c) for c in rule.body if not isinstance(c, Link | Kind | Test)):
            yield _Variant(rule, frozenset(), (), rule.body, True)
            return
        asked = list(map(self._recursive, rule.body))
        rereads = sum(map(bool, asked)) > 1
        for at, (condition, sources) in enumerate(zip(rule.body, asked, strict=True)):
            others = rule.body[:at] + rule.body[at + 1 :]
            if not sources:
                continue
            match condition:
                case Link(name, args) if name not in self.theory.vocabulary.attributes or variables_in(args[-1]):
                    yield _Variant(rule, sources, args, others, rereads)
                case Kind(subject):
                    yield _Variant(rule, sources, (subject,), others, rereads)
                case Link(args=(subject, _)) | Test(subject):
                    yield _Variant(rule, sources, (subject, _VALUE), rule.body, True)

    def _recursive(self, condition: Condition) -> frozenset[Signature]:
        return self.group.intersection(used for used, _ in self.theory.mentioned([condition]))

    def _round(self, variants: Sequence[_Variant], news: dict[Signature, Relation]) -> dict[Signature, Relation]:
        found: dict[Signature, list[Relation]] = {}
        symbols, grown = len(self.index.symbols), {member for member, rows in news.items() if len(rows)}
        for variant in variants:
            fresh = [news[member] for member in sorted(variant.sources & grown)]
            if fresh or not variant.sources:
                head = signature(variant.rule)
                with self.index.strictly(lambda what, rule=variant.rule: rule_error(rule, what)):  # type: ignore[misc]
                    for rows in self._fired(variant, fresh):
                        found.setdefault(head, []).append(self.facts[head].add(rows))
                        self._is_memo_stale |= len(found[head][-1]) > 0
                        self._inventive_rows += len(rows) * (bool(news) and len(self.index.symbols) > symbols)
                        if self._inventive_rows > MOST_INVENTIVE_ROWS:
                            raise _endless([one.rule for one in variants])
                        if self.facts[head].size > self.most:
                            error = rule_error(variant.rule, f"it gives more than {self.most:,} facts")
                            raise TooManyFacts(error.problems)
        return {head: parts[0].plus(*parts[1:]) if len(parts) > 1 else parts[0] for head, parts in found.items()}

    def _fired(self, variant: _Variant, fresh: Sequence[Relation]) -> Iterator[Relation]:
        index, rule = self.index, variant.rule
        if not fresh:
            table = Bindings(self._scenes[:-1] if self.in_scenes else self._scenes[-1:], self._scenes, {})
        else:
            rows = fresh[0].plus(*fresh[1:]) if len(fresh) > 1 else fresh[0]
            start = Bindings(rows.scenes if self.in_scenes else np.full(len(rows), index.size), self._scenes, {})
            table = matched(index, start, variant.args, rows.columns, self.possibly and index.has_unknowns)
        keep = [variable for variable in variables_in(*rule.head) if variable != IT]
        if variant.rereads or id(variant) not in self._plans:
            if self._is_memo_stale:
                index.memo.clear()
                self._is_memo_stale = False
            chosen = rule.description.variables
            self._plans[id(variant)] = list(
                plans(index, variant.rest, table.columns, chosen, self.possibly, needed=keep)
            )
        for steps in self._plans[id(variant)]:
            for part in solutions(steps, table, keep):
                scenes = part.goals if self.in_scenes else np.full(len(part), WORLD)
                yield Relation(scenes, [nodes_of(index, part, term) for term in rule.head], index.private)


def _endless(rules: Sequence[Rule]) -> TooManyFacts:
    culprit = max(rules, key=lambda rule: sum(isinstance(c, Comparison) for c in rule.body))
    return TooManyFacts(rule_error(culprit, "it seems to make new numbers for ever; give it a bound").problems)


def ranges_over_objects(rule: Rule) -> bool:
    """Whether some variable may get its value from the list of all objects, and not from a fact."""
    stated = {v for atom in atoms(rule.body) if not isinstance(atom, Comparison) for v in variables(atom)}
    in_the_open = {v for c in rule.body if isinstance(c, Link | Kind | Test) for v in variables(c)}
    equated = {v for c in atoms(rule.body) if isinstance(c, Comparison) and c.sign == "=" for v in variables(c)}
    compared = {v for atom in atoms(rule.body) if isinstance(atom, Comparison) for v in variables(atom)}
    return not (in_the_open | equated).issuperset(rule.description.variables) or bool(compared - stated - equated)
