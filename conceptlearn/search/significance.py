"""How likely it is that all the positives meet a condition by chance alone."""

from collections.abc import Sequence
from math import log

import numpy as np

from conceptlearn.core.conditions import Condition, Kind, Link, Test, breadth, variables
from conceptlearn.core.terms import IT
from conceptlearn.matching.arrays import distinct
from conceptlearn.matching.index import Index
from conceptlearn.matching.properties import holders

TOO_REGULAR = log(1e-5)
"""Below this log p-value, a condition is believed although no negative has shown that it matters.

It is strict because a description has many conditions, each fitted to the same positives.
"""

ENOUGH_TO_TELL = 10
"""With fewer positives than this, a regularity cannot be told from chance."""


def is_insignificant(condition: Condition, log_p: float, positives: int) -> bool:
    """Whether most things meet a condition, and there are enough positives to see that it says nothing."""
    common = log(0.9 if breadth(condition) == 1 else 0.7)
    return positives >= ENOUGH_TO_TELL and log_p > common and positives * log_p > TOO_REGULAR


def is_memorized(condition: Condition, positives: int) -> bool:
    """Whether it is a list in which nearly every positive has a value of its own. Two may be a choice."""
    return breadth(condition) >= max(3, 0.75 * positives)


def log_chance(index: Index, condition: Condition, among: Sequence[Condition]) -> float:
    """The logarithm of the chance that things picked at random meet the condition."""
    objects = max(1, len(index.objects))
    if isinstance(condition, Kind | Test):
        if isinstance(condition, Kind):
            nodes, scenes = index.objects.columns[0], index.objects.scenes
        else:
            relation = index.relation(condition.attribute, 2)
            alike = (relation.columns[0] < index.size) == (condition.subject == IT)
            nodes, scenes = relation.columns[0][alike], relation.scenes[alike]
        held = holders(index, condition, possibly=True).has(nodes, scenes)
        # The object that plays the part in each scene is no sample of chance, where there are others.
        # But a set or an interval was cut to fit those very objects, so it gets no such allowance.
        players = len(distinct(scenes[held])) if len(nodes) >= 2 * index.size and breadth(condition) == 1 else 0
        share = (int(np.count_nonzero(held)) - players + 1) / (len(nodes) - players + 1)
        linked = {IT, *(variable for other in among if isinstance(other, Link) for variable in variables(other))}
        # A part that no link pins down can be played by any of the spare objects.
        spare = 1 if condition.subject in linked else len(index.scene_objects) / index.size - len(linked) + 1
        return log(1 - (1 - share) ** max(1, spare))
    if isinstance(condition, Link) and condition.args:
        facts = len(index.relation(condition.name, len(condition.args))) + 1
        elsewhere = {v for other in among if isinstance(other, Link) and other != condition for v in variables(other)}
        ends = set(variables(condition)) - elsewhere
        if not ends:
            return min(0, log(facts / objects / max(1, len(index.scene_objects) / index.size)))
        traits = [c for c in among if isinstance(c, Kind | Test) and c.subject in ends and breadth(c) == 1]
        return min(0, log(facts / objects) + sum(log_chance(index, trait, among) for trait in traits))
    return 0
