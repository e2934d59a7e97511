"""Rules as background knowledge: an index that also knows what follows from its facts.

A predicate is derived when it is first asked about, with only those that it needs. One whose facts
cannot be listed, and a Python function, is asked about a row at a time instead. So is a link that
has far more facts than the data has, such as the closure of a long chain.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product

import numpy as np

from conceptlearn.core.bias import Signature
from conceptlearn.core.conditions import Condition, Kind, Link, Test, atoms, link, substituted, variables, variables_in
from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import IT, Term, Variable, spell
from conceptlearn.core.vocabulary import AttributeDomain
from conceptlearn.logic import functions
from conceptlearn.logic.excerpt import excerpt
from conceptlearn.logic.on_demand import OnDemand, can_answer
from conceptlearn.logic.prover import Prover, TooManyInferences
from conceptlearn.logic.semi_naive import MAX_FACTS, Fixpoint, TooManyFacts, ranges_over_objects
from conceptlearn.logic.theory import Theory, is_chain, user_name
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.comparisons import values
from conceptlearn.matching.coverage import matched
from conceptlearn.matching.index import Index
from conceptlearn.matching.relation import WORLD, Relation

MAX_TRIED = 200_000
"""A learner is offered a predicate that is asked a row at a time only if it has so few rows to try."""

MAX_LISTED = 300_000
LISTED_A_FACT = 4
"""A link is answered on demand, if it can be, once it has this many facts and so many more for each stated one."""

_SUBJECTS = tuple(map(Variable, "ab"))


class Knowledge:
    def __init__(
        self, index: Index, theory: Theory, most_facts: int = MAX_FACTS, charge: Callable[[int], None] | None = None
    ) -> None:
        self.index, self.theory, self.most_facts = index, theory, most_facts
        self.charge = charge
        """Is told the size of each join that lists a predicate's facts, and may raise an error to prevent it."""
        self._facts: dict[tuple[Signature, bool], Fixpoint] = {}
        self._derived: set[Signature] = set()
        self._tried: dict[Signature, Relation] = {}
        self._answers: dict[tuple[Condition, int, bool], list[dict[Variable, Term]]] = {}
        self._on_demand: dict[Signature, OnDemand | None] = {}
        self._excerpts: dict[Signature, Relation] = {}
        self.offered: list[Signature] = []
        self.limits: list[str] = []
        """A note for each predicate that a learner sees only in part, or not at all."""

    @cached_property
    def prover(self) -> Prover:
        return Prover(self.theory)

    def defines(self, name: str, arity: int) -> bool:
        is_step = name != user_name(name) and not is_chain(name)
        return (name, arity) in self.theory.rules or (name, arity) in self._tried or is_step

    def relation(self, name: str, arity: int, possibly: bool) -> Relation:
        if (name, arity) in self._tried:
            return self._tried[name, arity]
        return self._excerpts[name, arity] if (name, arity) in self._excerpts else self._listed(name, arity, possibly)

    def _listed(self, name: str, arity: int, possibly: bool) -> Relation:
        if (name, arity) not in self.theory.rules or (name, arity) in self.theory.on_request:
            return self.index.stated(user_name(name), arity, possibly)
        if ((name, arity), possibly) not in self._facts and (large := self._on_demand_for((name, arity))):
            return large.everything(self.most_facts)
        if ((name, arity), possibly) not in self._facts:
            self._derive_below((name, arity))
            self._derive((name, arity), self.most_facts)
        return self._facts[(name, arity), possibly].facts[name, arity].relation

    def _derive_below(self, wanted: Signature) -> None:
        for needed in self.theory.needed_by([wanted], self._derived):
            if needed not in self.theory.groups[wanted] and not self._on_demand_for(needed):
                self._derive(needed, self.most_facts)
                self._derived.add(needed)

    def _on_demand_for(self, wanted: Signature) -> OnDemand | None:
        """The on-demand evaluator of a predicate that is too large to list. Finding that out lists a smaller one."""
        if wanted not in self._on_demand:
            self._on_demand[wanted] = None
            most = MAX_LISTED + LISTED_A_FACT * self.index.fact_count
            if most < self.most_facts and self._can_answer_on_demand(wanted):
                self._derive_below(wanted)
                try:
                    self._derive(wanted, most)
                except TooManyFacts:
                    in_scenes = self._depends_on_scenes(self.theory.groups[wanted])
                    self._on_demand[wanted] = OnDemand(self.index, self.theory, wanted, in_scenes)
        return self._on_demand[wanted]

    def _can_answer_on_demand(self, wanted: Signature) -> bool:
        index, theory = self.index, self.theory
        if wanted not in theory.rules or wanted in theory.on_request or wanted[0] in index.vocabulary.attributes:
            return False
        if (wanted, True) in self._facts or not can_answer(theory, wanted):
            return False
        used = [(user_name(name), arity) for name, arity in theory.needed_by([wanted])] if index.has_unknowns else []
        return all(len(index.stated(*one, True)) == len(index.stated(*one, False)) for one in used)

    def _derive(self, wanted: Signature, most: int) -> None:
        # What a `not` asks about is needed in the other mode, so a group is derived in both.
        for possibly in {True, not self.index.has_unknowns}:
            self._derive_one(wanted, possibly, most)

    def _derive_one(self, wanted: Signature, possibly: bool, most: int) -> None:
        if wanted not in self.theory.rules or wanted in self.theory.on_request or (wanted, possibly) in self._facts:
            return
        group = self.theory.groups[wanted]
        fixpoint = Fixpoint(self.index, self.theory, group, possibly, self._depends_on_scenes(group), most)
        self._facts |= {(member, possibly): fixpoint for member in group}
        try:
            fixpoint.run(self.charge)
        except BaseException:
            for member in group:
                del self._facts[member, possibly]
            raise

    def _depends_on_scenes(self, group: frozenset[Signature]) -> bool:
        index, rules = self.index, [rule for member in group for rule in self.theory.rules[member]]
        conditions = set(atoms(condition for rule in rules for condition in rule.body))
        used = {used for used, _ in self.theory.mentioned(conditions)} - group
        stated = (index.stated(user_name(name), arity, True) for name, arity in group)
        listed = (index.relation(*one) for one in sorted(used) if not self._on_demand_for(one))
        if any(len(facts.scene_rows) for facts in (*stated, *listed)):
            return True
        if any((large := self._on_demand_for(one)) and large.in_scenes for one in used):
            return True
        named = {term for rule in rules for term in rule.constants}
        own = index.scene_objects.columns[0][index.scene_objects.columns[0] < index.private]
        if IT in named or (used & self.theory.on_request and index.spoken_of):
            return True
        return len(own) > 0 and (any(map(ranges_over_objects, rules)) or not named.isdisjoint(index.terms(own)))

    def asks(self, condition: Condition) -> bool:
        """Whether the condition has to be asked about a row at a time."""
        if self._large(condition):
            return True
        if not (self.theory.on_request or self.theory.functions) or not isinstance(condition, Link | Kind | Test):
            return False
        used = (one for one, _ in self.theory.mentioned([condition]) if one not in self._tried)
        return any(one in self.theory.on_request or one[0] in self.theory.functions for one in used)

    def _large(self, condition: Condition) -> OnDemand | None:
        if not isinstance(condition, Link) or (one := (condition.name, len(condition.args))) in self._excerpts:
            return None
        return self._on_demand_for(one)

    def subjects(self, condition: Condition) -> Relation | None:
        large = self._large(condition)
        return large.subjects if large else None

    def answers(self, condition: Condition, questions: Bindings, possibly: bool) -> Bindings:
        """For each question, every way to meet the condition: a row with the values of its other variables."""
        index = self.index
        if isinstance(condition, Link) and (large := self._large(condition)):
            return self._looked_up(large, condition, questions, possibly)
        fresh = [v for v in variables(condition) if v != IT and v not in questions.columns]
        goals, cells = [], []
        scenes = questions.scenes.tolist()
        for goal, (scene, binding) in enumerate(zip(scenes, questions.spelled(index), strict=True)):
            if len(binding) == len(questions.columns):
                for answer in self._proved(substituted(condition, binding), scene, possibly):
                    goals.append(goal)
                    cells += [answer[variable] for variable in fresh]
        if open_ := next((term for term in cells if set(variables_in(term)) - {IT}), None):
            raise InputError(f"{condition} holds for any {spell(open_)}, so its answers cannot be listed")
        found = Bindings(np.array(goals, np.int64), questions.goal_scenes, {})
        symbols = index.symbols.intern_all(cells).reshape(len(goals), len(fresh))
        return found.plus({variable: index.nodes(symbols[:, at], found.scenes) for at, variable in enumerate(fresh)})

    def _looked_up(self, large: OnDemand, condition: Link, questions: Bindings, possibly: bool) -> Bindings:
        index, known = self.index, {IT, *questions.columns}
        places = [at for at, arg in enumerate(condition.args) if known.issuperset(variables_in(arg))]
        given = {at: values(index, questions, condition.args[at]) for at in places}
        call_has_unknowns = possibly and any((nodes == index.unknown).any() for nodes in given.values())
        if given and not call_has_unknowns:
            rows, *nodes = large.facts(questions.scenes, given)
            found = questions.take(rows)
        else:
            listed = large.everything(self.most_facts)
            rows, facts = listed.lookup({}, questions.scenes)
            found, nodes = questions.take(rows), [column[facts] for column in listed.columns]
        found = matched(index, found, condition.args, nodes, call_has_unknowns)
        found = found.only(variable for variable in variables(condition) if variable not in known)
        return found.take(np.argsort(found.goals, kind="stable"))

    def _proved(self, goal: Condition, scene: int, possibly: bool) -> list[dict[Variable, Term]]:
        example = self.index.examples[scene] if scene < self.index.size else None
        key = goal, scene if example and example.facts else WORLD, possibly
        if key not in self._answers:
            found = self.prover.solve([goal], example, possibly=possibly and self.index.has_unknowns)
            self._answers[key] = [answer.binding for answer in found]
        return self._answers[key]

    def offer_all_but(self, concept: str) -> None:
        """Let a learner see every predicate, except those that rest on what it is to learn."""
        theory, excerpts = self.theory, {}
        circular = theory.resting_on_name(concept)
        for name, arity in sorted({*theory.rules, *self._tests()}):
            if name != user_name(name) or (name, arity) in circular:
                continue
            if (name, arity) in theory.on_request or name in theory.functions:
                if not 0 < arity <= len(_SUBJECTS) or (rows := self._tried_on_scenes(name, arity)) is None:
                    continue
                self._tried[name, arity] = rows
            elif large := self._on_demand_for((name, arity)):
                excerpts[name, arity] = excerpt(self.index, large)
                self.limits.append(
                    f"{name} has over {MAX_LISTED:,} facts, so the search saw only those nearest to the examples"
                )
            if (name, arity) in excerpts or len(self.index.relation(name, arity)):
                self.offered.append((name, arity))
        # Only now, so that the predicates that rest on them were derived from all their facts.
        self._excerpts = excerpts
        self.offered = [one for one in self.offered if len(self.index.relation(*one))]
        vocabulary = self.index.vocabulary
        measures = [name for name, arity in self.offered if arity == 2 and self._is_attribute(name)]
        if added := {name: AttributeDomain() for name in measures if name not in vocabulary.attributes}:
            self.index.vocabulary = replace(vocabulary, attributes={**vocabulary.attributes, **added})

    def _is_attribute(self, name: str) -> bool:
        """Whether it gives things a number, or the example a value: an attribute, though never written in `[ ]`."""
        index = self.index
        subjects, values = (np.unique(column) for column in index.relation(name, 2).columns)
        if subjects[-1] < index.size and not index.is_object.mask.take(values, mode="clip").any():
            return True
        things, amounts = (index.terms(nodes[nodes != index.unknown]) for nodes in (subjects, values))
        return all(isinstance(t, int | float) for t in amounts) and not any(isinstance(t, int | float) for t in things)

    def _tests(self) -> Iterator[Signature]:
        for name, function in self.theory.functions.items():
            yield name, next((arity for arity in (2, 1) if functions.inputs(function, arity) == arity), 0)

    def _tried_on_scenes(self, name: str, arity: int) -> Relation | None:
        """What holds of each scene's objects and arguments. A row on which it fails with an error does not hold."""
        index = self.index
        things: list[dict[Term, None]] = [dict.fromkeys(example.args) for example in index.examples]
        for scene, term in zip(
            index.scene_objects.scenes.tolist(), index.terms(index.scene_objects.columns[0]), strict=True
        ):
            things[scene][term] = None
        if sum(len(terms) ** arity for terms in things) > MAX_TRIED:
            self.limits.append(f"{name}/{arity} was not tried, since it would take more than {MAX_TRIED:,} calls")
            return None
        scenes: list[int] = []
        cells: list[Term] = []
        for scene, terms in enumerate(things):
            for args in product(terms, repeat=arity):
                try:
                    holds = self._proved(link(name, *args), scene, False)
                except TooManyInferences:
                    self.limits.append(f"{name}/{arity} was not tried, since a call passed the limit on inferences")
                    return None
                except InputError:
                    continue
                if holds:
                    scenes.append(scene)
                    cells += args
        return self._rows(scenes, cells, arity, name in self.theory.functions or not index.spoken_of)

    def _rows(self, scenes: Sequence[int], cells: Sequence[Term], arity: int, anywhere: bool) -> Relation:
        index, where = self.index, np.array(scenes, np.int64)
        symbols = index.symbols.intern_all(cells).reshape(len(where), arity)
        columns = [index.nodes(symbols[:, at], where) for at in range(arity)]
        is_shared = np.logical_and.reduce([column >= index.private for column in columns]) & anywhere
        return Relation(np.where(is_shared, WORLD, where), columns, index.private).without_repeats()
