"""The examples that a search sees: a sample of many, and unlabelled tuples where negatives are few."""

from collections.abc import Sequence
from itertools import product
from math import prod
from random import Random

import numpy as np

from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.core.terms import UNKNOWN, Term, sort_key
from conceptlearn.learners.rules.language_bias import LanguageBias
from conceptlearn.learners.rules.sorts import are_numbers
from conceptlearn.matching.arrays import NO_INTS, Ints, Mask, distinct

MAX_OF_A_CLASS = 2000

_MIN_KEPT = 100
_ENOUGH_NEGATIVES = 25
_MAX_UNLABELLED = 2000


def labels_of(examples: Sequence[Example]) -> Mask:
    return examples.labels == 1 if isinstance(examples, Table) else np.array([e.label for e in examples], bool)


def sampled(numbers: Ints, limit: int = MAX_OF_A_CLASS) -> Ints:
    return numbers if len(numbers) <= limit else np.sort(np.random.default_rng(0).choice(numbers, limit, replace=False))


def in_proportion(positive: Mask) -> Ints:
    """A sample of the negatives, with positives as rare among them as they are in all, or nearly."""
    negatives = sampled(np.flatnonzero(~positive))
    fair = int(positive.sum()) * len(negatives) // max(1, int((~positive).sum()))
    return np.concatenate([sampled(np.flatnonzero(positive), min(MAX_OF_A_CLASS, max(_MIN_KEPT, fair))), negatives])


def unlabelled_tuples(
    language: LanguageBias, examples: Sequence[Example], negatives: int
) -> tuple[list[Example], float]:
    """Tuples of the right sorts that have no label, if they are needed; and how many each stands for."""
    index, arity = language.index, len(language.head)
    if index.has_scene_facts or not arity or negatives >= (_ENOUGH_NEGATIVES if arity > 1 else 3):
        return [], 0
    domains = [sorted(_domain(language, at, examples) - {UNKNOWN}, key=sort_key) for at in range(arity)]
    known, total, random = {example.args for example in examples}, prod(map(len, domains)), Random(0)
    known.update(zip(*map(index.terms, index.stated(language.concept, arity).columns), strict=True))
    drawn = (
        product(*domains)
        if total <= _MAX_UNLABELLED + len(known)
        else (tuple(map(random.choice, domains)) for _ in range(_MAX_UNLABELLED))
    )
    found = [Example(language.concept, None, (), args) for args in dict.fromkeys(drawn) if args not in known]
    return found, max(1, total - len(known)) / max(1, len(found))


def _domain(language: LanguageBias, at: int, examples: Sequence[Example]) -> set[Term]:
    """What an argument might have been: anything of its sort. A class that no fact mentions has only its own values."""
    index, own = language.index, {example.args[at] for example in examples}
    roles = language.roles.get(language.head_sorts[language.head[at]], ())
    columns = [role.relation.columns[role.position] for role in roles]
    if not columns and not own.isdisjoint(index.background.names):
        is_numeric = not any(isinstance(term, str) for term in own)
        kinds = (index.relation(name, 1).columns[0] for name, arity in index.signatures if arity == 1)
        things = index.objects.columns[0][index.objects.world_rows]
        columns = [nodes for nodes in kinds if are_numbers(index, nodes)] if is_numeric else [things]
    return own.union(index.terms(distinct(np.concatenate([NO_INTS, *columns]))))
