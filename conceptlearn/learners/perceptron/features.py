"""Inputs for scenes and tuples: the parts that the rule search finds, each met or not."""

from collections.abc import Sequence

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.example import Example
from conceptlearn.core.terms import Term
from conceptlearn.core.weights import Input
from conceptlearn.learners.rules.finishing import readable
from conceptlearn.learners.rules.language import Language
from conceptlearn.learners.rules.sampling import labels_of, sampled
from conceptlearn.learners.rules.scoring import Scorer
from conceptlearn.learners.rules.searching import Search
from conceptlearn.learners.tabulating import picked
from conceptlearn.logic.indexing import indexed
from conceptlearn.search.budget import Budget
from conceptlearn.search.naming import lettered

_MOST_FEATURES = 12


def features(
    examples: Sequence[Example], background: Background, budget: Budget
) -> tuple[tuple[Term, ...], list[Input]]:
    """The head, and on it the parts of the best rules and those that go most with the label."""
    positive, first = labels_of(examples), examples[0]
    chosen = np.concatenate([sampled(np.flatnonzero(positive)), sampled(np.flatnonzero(~positive))])
    index, positive = indexed(picked(examples, chosen), background, first.concept), positive[chosen]
    language = Language(index, first.concept, len(first.args), {})
    bodies: list[tuple[int, ...]] = []
    search = Search(language, Scorer(int(positive.sum()), int((~positive).sum()), 0), budget)
    if positive.any() and not positive.all():
        search.run()
        bodies = [*search.best.bodies] * (len(search.best.bodies) > 1)
        bodies += [(part,) for body in search.best.bodies for part in body] + _telling(search)
    rules = [(search.rule(body), readable(search.rule(body))) for body in dict.fromkeys(bodies) if body]
    # The inputs share one head, so a rule that put a constant there keeps its comparison instead.
    head = readable(search.rule(())).head
    found = (neat.body if neat.head == head else lettered(raw).body for raw, neat in rules)
    return head, list(dict.fromkeys(found))


def _telling(search: Search) -> list[tuple[int, ...]]:
    parts, scorer = search.parts, search.scorer
    if not len(parts):
        return []
    found, admitted, _ = search.assembler.counts(parts.covers, search.assembler.everything)
    gaps = np.abs(found / scorer.positives - admitted / scorer.negatives)
    worth = np.where(parts.is_twin | (parts.sizes > 2), 0, gaps / np.sqrt(parts.bits))
    return [(at,) for at in np.argsort(-worth, kind="stable")[:_MOST_FEATURES].tolist() if worth[at] > 0]
