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
from conceptlearn.logic.indexing import indexed
from conceptlearn.logic.verdicts import derived_by
from conceptlearn.matching.arrays import Mask
from conceptlearn.search.budget import Budget

_PARTS_A_CLASS = 40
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
    sides = list(_sides(table))
    for done, wanted in enumerate(sides):
        search = run_feature_search(table, wanted, background, budget.share(1 / (len(sides) - done + 1)))
        best = pruned_program(search.index, search.scorer, [search.rule(body) for body in search.best.bodies])
        telling = [
            at
            for at in discriminating_components(search)
            if not known.isdisjoint(predicates(search.components[at].conditions))
        ]
        shortest = sorted(telling, key=search.components.bits.__getitem__)
        parts = chain(*search.best.bodies, shortest[:_PARTS_A_CLASS], telling[:_PARTS_A_CLASS])
        rules |= dict.fromkeys(map(readable, [*best, *(search.rule((at,)) for at in parts)]))
    index, flags = indexed(table, background), dict[bytes, Flag]()
    for rule in sorted(rules, key=lambda rule: size(rule.body)):
        if not known.isdisjoint(predicates(rule.body)) and table.concept not in predicates(rule.body):
            met = derived_by(index, [rule])
            flags.setdefault(np.packbits(met).tobytes(), Flag(rule.body, met))
    return [flag for flag in flags.values() if flag.met.any() and not flag.met.all()]


def _sides(table: Table) -> Iterator[Mask]:
    """The rows of each class, or those above each of a few quantiles of a number."""
    outcome = table.outcome
    assert outcome is not None
    if isinstance(outcome, Nominal):
        sides = [outcome.codes == code for code in np.flatnonzero(outcome.counts)]
    else:
        sides = [outcome.amounts > cut for cut in np.unique(np.quantile(outcome.amounts, _QUANTILES))]
    return (side for side in sides if side.any() and not side.all())
