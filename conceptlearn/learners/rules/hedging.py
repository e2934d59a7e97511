"""In a short lesson, the shortest rule that fits may leave out what no negative happened to test."""

from collections.abc import Iterator
from dataclasses import replace
from math import log

import numpy as np

from conceptlearn.core.conditions import Condition, Link, substituted
from conceptlearn.core.definitions import Rule
from conceptlearn.core.terms import Variable
from conceptlearn.learners.rules.language import Language
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.coverage import cover, witnesses
from conceptlearn.search.luck import ENOUGH_TO_TELL, TOO_REGULAR
from conceptlearn.search.traits import SUBJECT, denial

_FEW_NEGATIVES = 50
_SHORTEST = 4
_MOST_TRIED = 8


def hedged(language: Language, positives: int, negatives: int, rule: Rule) -> Rule:
    """The rule with one more trait, if its positives all have it and that is too regular to be luck."""
    index = language.index
    if negatives >= _FEW_NEGATIVES or len(rule.body) < _SHORTEST:
        return rule
    covered = cover(index, rule.description) & (np.arange(index.size) < positives)
    if covered.sum() < ENOUGH_TO_TELL:
        return rule
    for usual, _, trait in sorted(_regular_traits(language, rule, covered), key=lambda found: found[:2])[:_MOST_TRIED]:
        longer = replace(rule, body=(*rule.body, trait))
        if trait not in rule.body and cover(index, longer.description, among=covered).sum() == covered.sum():
            # Where one match has the trait and another lacks it, as with a father and a mother, it shows nothing.
            lacking = replace(rule, body=(*rule.body, denial(trait)))
            if (covered & ~cover(index, lacking.description, among=covered)).sum() * log(usual) < TOO_REGULAR:
                return longer
    return rule


def _regular_traits(language: Language, rule: Rule, covered: Mask) -> Iterator[tuple[float, str, Condition]]:
    """The traits of most positives' matches that few things in the same place of a link have."""
    index, traits = language.index, language.traits
    matches, count = witnesses(index, rule.description, among=covered), int(covered.sum())
    for link in [condition for condition in rule.body if isinstance(condition, Link)]:
        for at, arg in enumerate(link.args):
            if isinstance(arg, Variable) and arg in matches.columns and arg not in rule.head:
                others = index.relation(link.name, len(link.args), False)
                usual, mine = (
                    traits.unpacked(traits.bits[traits.slots(nodes, scenes)])[:, : len(traits.stated)].mean(axis=0)
                    for nodes, scenes in [(others.columns[at], others.scenes), (matches[arg], matches.scenes)]
                )
                for number in np.flatnonzero((mine > 0.5) & (usual > 0) & ~language.is_constant).tolist():
                    if count * log(usual[number]) < TOO_REGULAR:
                        trait = substituted(traits.stated[number], {SUBJECT: arg})
                        yield float(usual[number]), str(trait), trait
