"""The rule learner, from examples to a counted program and the reasons for what it cannot fit."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, ClassVar

import numpy as np

from conceptlearn.core.conditions import predicates, variables_in
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError, NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.core.verdict import Verdict
from conceptlearn.learners.base import Start
from conceptlearn.learners.ruled import RuleLearner
from conceptlearn.learners.rules import complement, owl
from conceptlearn.learners.rules.finishing import finished, readable
from conceptlearn.learners.rules.hedging import hedged
from conceptlearn.learners.rules.language import Language
from conceptlearn.learners.rules.reasons import reasons_for, twins
from conceptlearn.learners.rules.recursion import shorter_by_reuse
from conceptlearn.learners.rules.sampling import in_proportion, labels_of, sampled, strangers
from conceptlearn.learners.rules.scoring import Scorer
from conceptlearn.learners.rules.searching import Search
from conceptlearn.learners.tabulating import picked
from conceptlearn.logic.indexing import indexed
from conceptlearn.logic.verdicts import derived_by, rule_verdicts
from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.matching.index import Index
from conceptlearn.search.record import Step

_MOST_PASSES = 3
_MOST_ADDED = 500
_FEW_POSITIVES = 8
_RECOUNT = 3
"""Running the rules on all the examples takes up to about so many times as long as indexing them."""


class Rules(RuleLearner):
    method = "rules"
    options: ClassVar[Mapping[str, Any]] = owl.OPTIONS

    @property
    def own(self) -> list[Rule]:
        return [rule for rule in self.rules if rule.name == self.concept]

    @property
    def _is_for_owl(self) -> bool:
        return bool(self.chosen.get("language") == "owl")

    @property
    def as_background(self) -> list[Rule]:
        return self.rules

    def predictions(self, index: Index, among: Mask | None) -> Mask:
        """The rules were scored by what they derive, so a `maybe` is guessed false."""
        return derived_by(index, self.own, among)

    def verdicts(self, index: Index, among: Mask) -> dict[int, Verdict]:
        found = rule_verdicts(index, self.own, among)
        return {at: replace(verdict, prediction=verdict.answer == "yes") for at, verdict in found.items()}

    def _learned(self, examples: Sequence[Example], rules: list[Rule]) -> tuple[list[Rule], list[Step]]:
        if rules:
            raise InputError(f"the rules for {self.concept} keep no examples, so learn them afresh from all the files")
        positive = labels_of(examples)
        if not positive.any():
            return [], []
        if self._is_for_owl:
            owl.check_examples(self.concept, examples, has_negatives=not positive.all())
        if positive.all() and any(example.facts for example in picked(examples, np.arange(min(len(examples), 100)))):
            return self._what_they_share(examples), []
        chosen = np.concatenate([sampled(np.flatnonzero(positive)), sampled(np.flatnonzero(~positive))])
        whole = cache(partial(indexed, examples, self.background))
        if len(chosen) < len(examples):
            with self.budget.reserving(_RECOUNT):
                whole()
        for passes in range(1, _MOST_PASSES + 1):
            chosen = chosen[np.argsort(~positive[chosen], kind="stable")]
            search = self._search_on(picked(examples, chosen), int(positive[chosen].sum()))
            rules = self._program(search)
            covers = self._covers(rules, examples, search, chosen, whole)
            wrong = np.logical_or.reduce([np.zeros_like(positive), *covers]) != positive
            is_misled = (
                passes == 1 and wrong[chosen].any() and wrong.sum() > positive.sum() and not self.budget.is_spent
            )
            if is_misled and len(fair := in_proportion(positive)) < len(chosen):
                chosen = fair  # the sample made a rare class look common, and the rules are worse than none
                continue
            if wrong[chosen].any() or not wrong.any() or self.budget.is_spent:
                break
            chosen = np.concatenate([chosen, sampled(np.flatnonzero(wrong), _MOST_ADDED)])
        counted = [
            replace(r, right=int((c & positive).sum()), rows=int(c.sum())) for r, c in zip(rules, covers, strict=False)
        ]
        counted.sort(key=lambda rule: (self.concept in predicates(rule.body), -(rule.right or 0)))
        self._account_for(search, wrong[chosen], bool(rules))
        steps = [Step("add-alternative", None, str(rule)) for rule in counted]
        return [*counted, *rules[len(covers) :]], steps

    def _search_on(self, examples: Sequence[Example], positives: int) -> Search:
        def language_of(these: Sequence[Example]) -> Language:
            index = indexed(these, background, self.concept)
            return Language(index, self.concept, len(these[0].args), {}, only_trees=self._is_for_owl)

        background = self.background
        if background.rules and examples[0].args and not any(example.facts for example in examples):
            from conceptlearn.learners.rules.calling import with_calls_made

            background = with_calls_made(background, self.concept, examples, self.budget)
        language, negatives = language_of(examples), len(examples) - positives
        unlabelled, weight = strangers(language, examples, negatives)
        language = language_of([*examples, *unlabelled]) if unlabelled else language
        return Search(language, Scorer(positives, negatives, len(unlabelled), weight), self.budget)

    def _program(self, search: Search) -> list[Rule]:
        """Ctrl-C ends the search as a time limit does."""
        rules = None
        try:
            search.run()
            search = _if_exact(search) or search
            if not self.budget.is_spent:
                found = [search.rule(body) for body in search.best.bodies]
                rules = finished(search.index, search.scorer, found, only_trees=self._is_for_owl)
                rules = rules if self._is_for_owl else shorter_by_reuse(search, rules)
                rules = self._by_the_negatives(search, rules) or rules
                if len(rules) == 1 and not search.errors and not search.scorer.strangers:
                    rules = [hedged(search.language, search.scorer.positives, search.scorer.negatives, rules[0])]
        except KeyboardInterrupt:
            self.budget.interrupt()
        rules = [search.rule(body) for body in search.best.bodies] if rules is None else rules
        return [readable(rule, search.language.bias) for rule in rules]

    def _by_the_negatives(self, search: Search, rules: list[Rule]) -> list[Rule]:
        """One rule that denies a program for the negatives, if that program is the shorter."""
        is_as_searched = len(rules) == len(search.best.bodies) and self.concept not in predicates(
            condition for rule in rules for condition in rule.body
        )
        if type(search) is not Search or not is_as_searched or not complement.is_worth_trying(search):
            return []
        scorer = search.scorer
        turned = picked(search.index.examples, np.roll(np.arange(search.index.size), scorer.negatives))
        other = self._search_on(turned, scorer.negatives)
        other.run()
        if not other.best.bodies or not all(other.best.bodies) or other.best.bits >= search.best.bits:
            return []
        found = finished(other.index, other.scorer, [*map(other.rule, other.best.bodies)], only_trees=self._is_for_owl)
        found = [readable(rule) for rule in found]
        return (
            [complement.denied(found)]
            if all(
                rule.body and len(rule.head) == len(variables_in(*rule.head)) and rule.head == found[0].head
                for rule in found
            )
            else []
        )

    def _covers(
        self, rules: list[Rule], examples: Sequence[Example], search: Search, chosen: Ints, whole: Callable[[], Index]
    ) -> list[Mask]:
        """What each of the concept's own rules covers, as printed. `whole` gives the index of all the examples."""
        own = [rule for rule in rules if rule.name == self.concept]
        is_plain = {rule.name for rule in rules}.isdisjoint(name for rule in rules for name in predicates(rule.body))
        if is_plain and len(chosen) == len(examples) and search.index.background is self.background:
            return [derived_by(search.index, [rule])[np.argsort(chosen)] for rule in own]
        known = self.background
        index = whole() if is_plain else indexed(examples, replace(known, rules=(*known.rules, *rules)))
        return [derived_by(index, [rule]) for rule in own]

    def _what_they_share(self, examples: Sequence[Example]) -> list[Rule]:
        """Scenes have no strangers to compare with, so positives alone give their most specific description."""
        from conceptlearn.learners.near_miss.learner import NearMiss

        learner = NearMiss(Start(self.concept, self.background))
        learner.learn(picked(examples, sampled(np.arange(len(examples)))), self.background, self.budget, trace=False)
        return [readable(block.as_rule(block.whole)) for block in learner.blocks]

    def _account_for(self, search: Search, wrong: Mask, has_rules: bool) -> None:
        reasons = list(reasons_for(search, wrong)) if wrong.any() and not self.budget.ran_out else []
        if not has_rules and not self.budget.ran_out:
            why = reasons or ["no rule tells the positives from the negatives better than chance would"]
            raise NoAnswer(
                f"no rule for {self.concept} was found: {'; '.join(why)}", [twin.name for twin in twins(search, wrong)]
            )
        for reason in reasons:
            self._note(f"Not every example is fitted: {reason}.")


def _if_exact(failed: Search) -> Search | None:
    """A few positives cost so little to list that no rule pays. One rule that fits them all is still an answer."""
    if failed.best.bodies or failed.scorer.positives > _FEW_POSITIVES or failed.budget.is_spent:
        return None
    search = Search(failed.language, failed.scorer.trusting(), failed.budget)
    search.run()
    return search if len(search.best.bodies) == 1 and not search.errors else None
