"""The examples that a search sees: a sample of many, and strangers where negatives are few."""

from collections.abc import Sequence
from itertools import product
from math import prod
from random import Random

import numpy as np

from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.core.terms import UNKNOWN, Term, sort_key
from conceptlearn.learners.rules.language import Language
from conceptlearn.matching.arrays import Ints, Mask, distinct

MOST_OF_A_CLASS = 2000

_FEWEST_KEPT = 100
_ENOUGH_NEGATIVES = 25
_MOST_STRANGERS = 2000


def labels_of(examples: Sequence[Example]) -> Mask:
    return examples.labels == 1 if isinstance(examples, Table) else np.array([e.label for e in examples], bool)


def sampled(numbers: Ints, most: int = MOST_OF_A_CLASS) -> Ints:
    return numbers if len(numbers) <= most else np.sort(np.random.default_rng(0).choice(numbers, most, replace=False))


def in_proportion(positive: Mask) -> Ints:
    """A sample of the negatives, with positives as rare among them as they are in all, or nearly."""
    negatives = sampled(np.flatnonzero(~positive))
    fair = int(positive.sum()) * len(negatives) // max(1, int((~positive).sum()))
    return np.concatenate([sampled(np.flatnonzero(positive), min(MOST_OF_A_CLASS, max(_FEWEST_KEPT, fair))), negatives])


def strangers(language: Language, examples: Sequence[Example], negatives: int) -> tuple[list[Example], float]:
    """Tuples of the right sorts that have no label, if they are needed; and how many each stands for."""
    index, arity = language.index, len(language.head)
    if index.has_scene_facts or not arity or negatives >= (_ENOUGH_NEGATIVES if arity > 1 else 3):
        return [], 0
    domains: list[list[Term]] = []
    for at, sort in enumerate(language.head_sorts.values()):
        columns = [role.relation.columns[role.position] for role in language.roles.get(sort, ())]
        nodes = np.concatenate(columns) if columns else index.objects.columns[0]
        terms = {*index.terms(distinct(nodes)), *(example.args[at] for example in examples)} - {UNKNOWN}
        domains.append(sorted(terms, key=sort_key))
    known, total, random = {example.args for example in examples}, prod(map(len, domains)), Random(0)
    drawn = (
        product(*domains)
        if total <= _MOST_STRANGERS + len(known)
        else (tuple(map(random.choice, domains)) for _ in range(_MOST_STRANGERS))
    )
    found = [Example(language.concept, False, (), args) for args in dict.fromkeys(drawn) if args not in known]
    return found, (total - len(known)) / max(1, len(found))
