"""Rule induction (ILP), from examples to a counted program and the reasons for what it cannot fit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from conceptlearn.core.attribute_value import examples_at
from conceptlearn.core.background import Background
from conceptlearn.core.conditions import predicates
from conceptlearn.core.definitions import Rule
from conceptlearn.core.example import Example
from conceptlearn.hypotheses import own_facts
from conceptlearn.learners.rules.covering import CoveringSearch
from conceptlearn.learners.rules.diagnosis import NO_NEGATIVES as NO_NEGATIVES
from conceptlearn.learners.rules.diagnosis import diagnose
from conceptlearn.learners.rules.language_bias import LanguageBias
from conceptlearn.learners.rules.mdl import Scorer
from conceptlearn.learners.rules.program_score import is_recursive
from conceptlearn.learners.rules.restarts import SearchRun
from conceptlearn.learners.rules.sampling import in_proportion, labels_of, sampled, unlabelled_tuples
from conceptlearn.learners.rules.search import SearchFactory as SearchFactory
from conceptlearn.learners.rules.search import SearchSpace
from conceptlearn.learners.rules.tuning import Tuning
from conceptlearn.logic.indexing import indexed
from conceptlearn.logic.verdicts import derived_by
from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.matching.index import Index
from conceptlearn.search.budget import Budget
from conceptlearn.search.trace import Step

_MAX_PASSES = 3
_MAX_ADDED = 500
"""Misjudged examples that join the sample for the next pass."""

_RECOUNT = 3
"""Running the rules on all the examples takes up to about so many times as long as indexing them."""


_BIAS_RELAXED = "No good rule was found within the bias, so constants and thresholds were allowed."


class Induction(NamedTuple):
    rules: list[Rule]
    """The concept's own rules with their counts, and then those of its helpers."""
    steps: list[Step]
    notes: list[str]


def induce_rules(
    concept: str,
    examples: Sequence[Example],
    background: Background,
    budget: Budget,
    search: SearchFactory = CoveringSearch,
    is_for_owl: bool = False,
    has_all_examples: bool = True,
    tuning: Tuning | None = None,
) -> Induction:
    """The shortest program that is found for the examples, of which at least one is positive.

    Raises `NoAnswer` if there is none. While more examples may come, only a contradiction does that.
    """
    inducer = _Inducer(concept, background, budget, search, is_for_owl, has_all_examples, tuning or Tuning())
    return inducer.induce(examples)


@dataclass
class _Inducer:
    concept: str
    background: Background
    budget: Budget
    search: SearchFactory
    is_for_owl: bool
    has_all_examples: bool
    tuning: Tuning
    notes: list[str] = field(default_factory=list)

    def induce(self, examples: Sequence[Example]) -> Induction:
        """Search a sample, and again with more of the examples that the program misjudges, as ID3's windowing does."""
        positive = labels_of(examples)
        chosen = np.concatenate([sampled(np.flatnonzero(positive)), sampled(np.flatnonzero(~positive))])
        whole = cache(partial(indexed, examples, self.background))
        if len(chosen) < len(examples):
            with self.budget.reserving(_RECOUNT):
                whole()
        for passes in range(1, _MAX_PASSES + 1):
            chosen = chosen[np.argsort(~positive[chosen], kind="stable")]
            searched = chosen
            space = self._space_for(examples_at(examples, chosen), int(positive[chosen].sum()))
            run = self._best_run(space)
            rules, covers = self._counted(run, examples, chosen, whole)
            wrong = np.logical_or.reduce([np.zeros_like(positive), *covers]) != positive
            is_misled = (
                passes == 1 and wrong[chosen].any() and wrong.sum() > positive.sum() and not self.budget.is_spent
            )
            if is_misled and len(fair := in_proportion(positive)) < len(chosen):
                chosen = fair  # the sample made a rare class look common, and the rules are worse than none
                continue
            if wrong[chosen].any() or not wrong.any() or self.budget.is_spent:
                break
            chosen = np.concatenate([chosen, sampled(np.flatnonzero(wrong), _MAX_ADDED)])
        counted = [
            replace(rule, right=int((cover & positive).sum()), rows=int(cover.sum()))
            for rule, cover in zip(rules, covers, strict=False)
        ]
        counted.sort(key=lambda rule: (is_recursive(rule), -(rule.right or 0)))
        if not self.budget.ran_out:
            self.notes += diagnose(run, wrong, searched, bool(rules), self.has_all_examples)
        steps = [*space.steps, *(Step("add-alternative", None, str(rule)) for rule in counted)]
        return Induction([*counted, *rules[len(covers) :]], steps, list(dict.fromkeys(self.notes)))

    def _space_for(self, examples: Sequence[Example], positives: int) -> SearchSpace:
        def language_of(these: Sequence[Example]) -> LanguageBias:
            index = indexed(these, background, self.concept)
            return LanguageBias(index, self.concept, len(these[0].args), {}, only_trees=self.is_for_owl)

        background, calls = self.background, self.budget.share(1)
        calls.limits = []
        if background.rules and examples[0].args and not any(example.facts for example in examples):
            from conceptlearn.learners.rules.grounding import with_calls_made

            background = with_calls_made(background, self.concept, examples, calls)
        language, negatives = language_of(examples), len(examples) - positives
        unlabelled, weight = unlabelled_tuples(language, examples, negatives)
        language = language_of([*examples, *unlabelled]) if unlabelled else language
        for clause in (*calls.limits, *(language.index.knowledge.limits if language.index.knowledge else ())):
            language.omit(clause)
        return SearchSpace(language, Scorer(positives, negatives, len(unlabelled), weight), self.budget, self.tuning)

    def _best_run(self, space: SearchSpace) -> SearchRun:
        """Ctrl-C ends the search as a time limit does."""
        best = SearchRun(space, self.search, self._space_for)
        try:
            best.run(self.budget)
            if other := best.relaxed():
                best = self._better(best, other)
                if best is other and not space.language.bias.can_declare_constants:
                    self.notes.append(_BIAS_RELAXED)
            if other := best.widened():
                best = self._better(best, other)
                best.widest = other.space
        except KeyboardInterrupt:
            self.budget.interrupt()
        return best

    def _better(self, first: SearchRun, second: SearchRun) -> SearchRun:
        share = second.space.budget
        second.run(self.budget)
        if share.ran_out:
            second.space.language.hit_limit("the time limit ended the search, so another run may give another model")
        return second if second.bits < self.tuning.clearly_better * first.bits else first

    def _counted(
        self, run: SearchRun, examples: Sequence[Example], chosen: Ints, whole: Callable[[], Index]
    ) -> tuple[list[Rule], list[Mask]]:
        """The program without any idle rule, and the examples that each of the concept's own rules covers.

        A program that holds of everything is none.
        """
        rules, index = run.program, run.space.index
        own = [rule for rule in rules if rule.name == self.concept]
        helpers = rules[len(own) :]
        is_plain = not helpers and not any(map(is_recursive, own))

        def covers_of(own: list[Rule]) -> list[Mask]:
            if is_plain and len(chosen) == len(examples) and self._has_all_facts(index):
                return [derived_by(index, [rule])[np.argsort(chosen)] for rule in own]
            running = whole() if is_plain else self._index_with(examples, [*own, *helpers])
            return [own_facts.predictions(running, [rule]) for rule in own]

        covers = dict(zip(own, covers_of(own), strict=True))
        covered = np.logical_or.reduce([np.zeros(len(examples), bool), *covers.values()])
        if covered.all() and not self._excludes_an_unlabelled_tuple(run, is_plain):
            return [], []
        covers = _without_idle_rules(covers, labels_of(examples), covers_of)
        used = set(predicates(condition for rule in covers for condition in rule.body))
        return [*covers, *(rule for rule in helpers if rule.name in used)], list(covers.values())

    def _excludes_an_unlabelled_tuple(self, run: SearchRun, is_plain: bool) -> bool:
        """The search may have seen only some facts of a background rule, so it is the rule itself that is asked."""
        index, rules = run.space.index, run.program
        unlabelled = np.arange(index.size)[run.space.scorer.classes[2]]
        if not len(unlabelled):
            return False
        if is_plain and self._has_all_facts(index):
            return not derived_by(index, rules)[unlabelled].all()
        running = self._index_with(examples_at(index.examples, unlabelled), rules)
        return not derived_by(running, [rule for rule in rules if rule.name == self.concept]).all()

    def _has_all_facts(self, index: Index) -> bool:
        """Whether the search's index answers as the background does, rather than from a part of its facts."""
        return index.background is self.background and not (index.knowledge and index.knowledge.limits)

    def _index_with(self, examples: Sequence[Example], rules: list[Rule]) -> Index:
        return indexed(examples, replace(self.background, rules=(*self.background.rules, *rules)))


def _without_idle_rules(
    covers: dict[Rule, Mask], positive: Mask, covers_of: Callable[[list[Rule]], list[Mask]]
) -> dict[Rule, Mask]:
    """A rule that covers no positive stays only as a base case from which some positive is derived.

    If it covers no example by itself, it is credited with those that would be lost without it.
    """
    nothing, credits = np.zeros_like(positive), {}
    for rule in [rule for rule, cover in covers.items() if not (cover & positive).any()]:
        others = [other for other in covers if other != rule]
        rest = covers_of(others)
        lost = np.logical_or.reduce(list(covers.values())) & ~np.logical_or.reduce([nothing, *rest])
        if not (lost & positive).any():
            covers = dict(zip(others, rest, strict=True))
        elif not covers[rule].any():
            credits[rule] = lost
    return covers | credits
