"""Background knowledge as further columns of a table: propositionalization (Kramer, Lavrač and Flach 2001).

The rule learner's search tells each class from the rest, and the descriptions that it finds become flags.
"""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Condition, predicates, size
from conceptlearn.core.definitions import Rule
from conceptlearn.core.table import Nominal, Table
from conceptlearn.learners.rules.features import discriminating_components, run_feature_search
from conceptlearn.learners.rules.pruning import pruned_program, readable
from conceptlearn.learners.rules.search import SearchSpace
from conceptlearn.logic.indexing import indexed
from conceptlearn.logic.verdicts import derived_by
from conceptlearn.matching.arrays import Mask
from conceptlearn.search.budget import Budget

_COMPONENTS_PER_CLASS = 80
"""More give the learner more choice, and more chances to fit noise."""
_QUANTILES = 0.2, 0.4, 0.6, 0.8


class Flag(NamedTuple):
    conditions: tuple[Condition, ...]
    met: Mask


def background_flags(table: Table, background: Background, budget: Budget) -> list[Flag]:
    """Descriptions that use the background and tell some rows apart, the shortest first."""
    known = {*(rule.name for rule in background.rules), *(fact.link for fact in background.world)}
    known = (known | background.functions.keys()) - {table.concept}
    if not known:
        return []
    rules: dict[Rule, None] = {}
    targets = list(_one_against_rest(table))
    for done, wanted in enumerate(targets):
        search = run_feature_search(table, wanted, background, budget.share(1 / (len(targets) - done + 1)))
        best = pruned_program(search.index, search.scorer, [search.rule(body) for body in search.best.bodies])
        ranked = [
            at
            for at in discriminating_components(search)
            if not known.isdisjoint(predicates(search.components[at].conditions))
        ]
        promising = promising_components(search, ranked, _COMPONENTS_PER_CLASS)
        rules |= dict.fromkeys(map(readable, [*best, *(search.rule((at,)) for at in promising)]))
    index, flags = indexed(table, background), dict[bytes, Flag]()
    for rule in sorted(rules, key=lambda rule: size(rule.body)):
        if not known.isdisjoint(predicates(rule.body)) and table.concept not in predicates(rule.body):
            met = derived_by(index, [rule])
            flags.setdefault(np.packbits(met).tobytes(), Flag(rule.body, met))
    return [flag for flag in flags.values() if flag.met.any() and not flag.met.all()]


def promising_components(search: SearchSpace, ranked: list[int], count: int) -> list[int]:
    """Those of the best rules, and `count` of the `ranked` ones: half the shortest, and half the first."""
    shortest = sorted(ranked, key=search.components.bits.__getitem__)
    return list(dict.fromkeys(chain(*search.best.bodies, shortest[: count // 2], ranked[: count // 2])))


def _one_against_rest(table: Table) -> Iterator[Mask]:
    """The rows of each class, or those above each of a few quantiles of a number."""
    outcome = table.outcome
    assert outcome is not None
    if isinstance(outcome, Nominal):
        targets = [outcome.codes == code for code in np.flatnonzero(outcome.counts)]
    else:
        targets = [outcome.amounts > cut for cut in np.unique(np.quantile(outcome.amounts, _QUANTILES))]
    return (target for target in targets if target.any() and not target.all())
