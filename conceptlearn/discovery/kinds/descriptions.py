"""A rule for each kind, learned from its things against all the others."""

from collections.abc import Iterable, Mapping

import numpy as np

from conceptlearn.core.columns import Column, Nominal
from conceptlearn.core.conditions import Condition, substituted
from conceptlearn.core.definitions import Rule
from conceptlearn.core.table import Table
from conceptlearn.core.terms import IT, Variable
from conceptlearn.discovery.kinds.result import FoundKind
from conceptlearn.learners.rules.combine import Combiner, Shape
from conceptlearn.learners.rules.components import Components
from conceptlearn.learners.rules.decision_list import sharpened
from conceptlearn.learners.rules.mdl import Scorer
from conceptlearn.learners.rules.sampling import sampled
from conceptlearn.learners.rules.table_refinement import table_components
from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.matching.coverage import cover
from conceptlearn.matching.index import Index
from conceptlearn.search.folds import FEW_ROWS

_MAX_ROWS = 3000
_SHAPE = Shape(most_rules=3, width=2, plain_width=0, depth=5)
_THING = Variable("thing")


def describe(kinds: Iterable[FoundKind], columns: Mapping[str, Column], groups: Ints) -> None:
    """The search sees a sample of a long table. The counts are of every row."""
    # No column has an empty name, so the target cannot hide one.
    table = Table.of({**columns, "": Nominal(("",), np.zeros(len(groups), np.int32))})
    seen = sampled(np.arange(len(table)), _MAX_ROWS)
    sample, index = table.take(seen), Index(table, table.background)
    parts = table_components(sample, groups[seen], compares=False)
    for kind in kinds if len(parts) else ():
        inside, covered = np.zeros((2, len(table)), bool)
        inside[kind.rows] = True
        for body in _bodies(sample, parts, inside[seen]):
            # Moving the cuts can leave a rule with nothing to add.
            added = cover(index, Rule("", (), body).description, among=~covered)
            if np.count_nonzero(added & inside) > np.count_nonzero(added & ~inside):
                kind.rules += (Rule(kind.name, (_THING,), tuple(substituted(part, {IT: _THING}) for part in body)),)
                covered |= added
        kind.covered, kind.strangers = int((covered & inside).sum()), int((covered & ~inside).sum())


def _bodies(table: Table, parts: Components, wanted: Mask) -> list[tuple[Condition, ...]]:
    """The conditions of a few rules that together cover the wanted rows, widest first."""
    if wanted.all() or not wanted.any():
        return []
    everyone = np.ones(len(table), bool)
    scorer = Scorer(int(wanted.sum()), int((~wanted).sum()), 0)
    scorer = scorer.trusting() if len(table) < FEW_ROWS else scorer
    assembler = Combiner(parts, scorer, parts.packed(np.array([wanted, ~wanted, ~everyone])), _SHAPE)
    program = assembler.revised(assembler.program([]), 2, lambda: True)[0]
    found = [sharpened(table, parts, body, wanted, everyone) for body in program.bodies if body]
    return [body for body, _ in sorted(found, key=lambda rule: -np.count_nonzero(rule[1] & wanted))]
