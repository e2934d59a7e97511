"""A rule for each kind, learned from its things against all the others."""

from collections.abc import Iterable, Mapping

import numpy as np

from conceptlearn.core.columns import Column, Nominal
from conceptlearn.core.conditions import Condition, substituted
from conceptlearn.core.definitions import Rule
from conceptlearn.core.table import Table
from conceptlearn.core.terms import IT, Variable
from conceptlearn.discovery.kinds.result import FoundKind
from conceptlearn.learners.rules.combine import Shape
from conceptlearn.learners.rules.components import Components
from conceptlearn.learners.rules.decision_list import combiner_for, finished_rule
from conceptlearn.learners.rules.sampling import sampled
from conceptlearn.learners.rules.table_refinement import table_components
from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.matching.coverage import cover
from conceptlearn.matching.index import Index

_MAX_ROWS = 3000
_SHAPE = Shape(max_rules=3, width=2, depth=5)
_THING = Variable("thing")


def describe(kinds: Iterable[FoundKind], columns: Mapping[str, Column], groups: Ints) -> None:
    """The search sees a sample of a long table. The counts are of every row."""
    # No column has an empty name, so the target cannot hide one.
    table = Table.of({**columns, "": Nominal(("",), np.zeros(len(groups), np.int32))})
    seen = sampled(np.arange(len(table)), _MAX_ROWS)
    sample, index = table.take(seen), Index(table, table.background)
    components = table_components(sample, groups[seen], compares=False)
    if not len(components):
        return
    for kind in kinds:
        inside, covered = np.zeros((2, len(table)), bool)
        inside[kind.rows] = True
        for body in _bodies(sample, components, inside[seen]):
            # Moving the cuts can leave a rule with nothing to add.
            added = cover(index, Rule("", (), body).description, among=~covered)
            if np.count_nonzero(added & inside) > np.count_nonzero(added & ~inside):
                kind.rules += (Rule(kind.name, (_THING,), tuple(substituted(part, {IT: _THING}) for part in body)),)
                covered |= added
        kind.true_positives, kind.false_positives = int((covered & inside).sum()), int((covered & ~inside).sum())


def _bodies(table: Table, components: Components, wanted: Mask) -> list[tuple[Condition, ...]]:
    """The conditions of a few rules that together cover the wanted rows, widest first."""
    if wanted.all() or not wanted.any():
        return []
    everyone = np.ones(len(table), bool)
    positives, negatives = components.packed(np.array([wanted, ~wanted]))
    combiner = combiner_for(components, positives, negatives, _SHAPE)
    program = combiner.revised(combiner.program([]), 2, lambda: True)[0]
    rules = [finished_rule(table, components, body, wanted, everyone) for body in program.bodies if body]
    return [body for body, _ in sorted(rules, key=lambda rule: -np.count_nonzero(rule[1] & wanted))]
