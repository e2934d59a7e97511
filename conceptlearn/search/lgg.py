"""Least general generalization (Plotkin 1970): from a search node to the most specific description of its positives.

Plotkin's lgg multiplies the examples' sizes. This one is greedy: it adds what keeps every positive, leaves out
what looks like clutter, and generalizes kinds and values with Winston's operators.
"""

from collections.abc import Iterator
from math import exp, log

import numpy as np

from conceptlearn.core.conditions import (
    Comparison,
    Condition,
    Kind,
    Link,
    Test,
    breadth,
    has_value,
    substituted,
    variables,
    variables_in,
)
from conceptlearn.core.definitions import Block, Line, Mark
from conceptlearn.core.description import Description
from conceptlearn.core.terms import IT, UNKNOWN, Term, Variable, sort_key
from conceptlearn.matching.arrays import distinct, places_in_run
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.coverage import cover
from conceptlearn.matching.index import Index
from conceptlearn.matching.planner import meets
from conceptlearn.matching.reasons import stated
from conceptlearn.matching.symbols import DATE, NUMBER
from conceptlearn.search.expansion import MAX_OBJECTS
from conceptlearn.search.node import Refinement, SearchNode
from conceptlearn.search.operators import both_ways, generalize, without_implied
from conceptlearn.search.refinement import RefinementOperator
from conceptlearn.search.significance import ENOUGH_TO_TELL
from conceptlearn.search.training_set import holds_own_name

MAX_SET = 12
_TIDY_SCENE = 6
"""Where the positives have about this many objects or fewer, none of them is taken for clutter."""


def least_general_generalization(refiner: RefinementOperator, node: SearchNode) -> Description:
    """The node's description with all that its examples have in common. They are all taken to be positives."""
    node = _Grower(refiner, node).grown()
    rows = _typical_rows(refiner, node)
    shared = [condition for subject in [IT, *node.variables] for condition in _shared(node, rows, subject)]
    conditions = without_implied([*node.conditions, *shared], node.index.vocabulary)
    return _with_constants(node.index, Description(node.head, tuple(conditions)))


class _Grower:
    """Adds the links, objects and traits that keep every example, the most surprising first."""

    def __init__(self, refiner: RefinementOperator, node: SearchNode) -> None:
        self.refiner, self.node, self.index = refiner, node, node.index
        self.examples = len(node.covered)
        sizes = np.bincount(self.index.scene_objects.scenes, minlength=self.index.size)[node.covered]
        self.alike = sizes.min() == sizes.max() and (sizes.min() <= _TIDY_SCENE or self.examples < ENOUGH_TO_TELL)
        self.tidy = self.alike or (sizes.min() <= _TIDY_SCENE and np.median(sizes) <= sizes.min() + 1)
        self.in_scene = self.index.node_set(self.index.scene_objects.columns[0], self.index.scene_objects.scenes)

    def grown(self) -> SearchNode:
        while wider := next(filter(None, map(self._applied, self._candidates())), None):
            self.node = wider
        return self.node

    def _candidates(self) -> Iterator[Refinement]:
        said = both_ways(self.node.conditions, self.index.vocabulary)
        ranked = [
            (family.family in ("component", "object"), -family.surprise[at], number, at, family)
            for number, family in enumerate(self.refiner.refinements(self.node))
            if family.family in ("link", "held link", "trait", "component", "object")
            for at in np.flatnonzero(family.kept[0] == self.examples).tolist()
        ]
        for *_, at, family in sorted(ranked, key=lambda entry: entry[:4]):
            refinement = family.refinement(at)
            if not isinstance(refinement.conditions[0], Comparison) and refinement.conditions[0] not in said:
                yield refinement
        if self.tidy and self.node.added_objects < MAX_OBJECTS:
            yield Refinement((), self.node.fresh_variables(1), surprise=-np.inf)

    def _may_be_clutter(self, refinement: Refinement, log_p: float) -> bool:
        used = {variable for condition in refinement.conditions for variable in variables(condition)}
        if not used <= set(refinement.fresh):
            return not self.tidy and log_p > -log(self.examples)
        # Clutter offers many an unlinked object, so one of those has to be rarer.
        is_first = self.tidy and not self.node.variables
        return not self.alike and not is_first and log_p > -log(20 * self.examples)

    def _applied(self, refinement: Refinement) -> SearchNode | None:
        # The logarithm of the chance that every example has such a match by accident.
        log_p = self.examples * log(1 - exp(-min(exp(-refinement.surprise), 30)))
        if refinement.fresh and self._may_be_clutter(refinement, log_p):
            return None
        node = self.node.refined(refinement)
        if len(node.covered) < self.examples or not node.says_more(node.among):
            return None
        # A world goes on for ever, so a step into it has to be unlikely by chance.
        if self.index.has_world and log_p > -3:
            table = node.table
            for variable in refinement.fresh:
                nodes, scenes = table[variable], table.scenes
                table = table.where(self.in_scene.has(nodes, scenes) | ~self.index.is_object.has(nodes, scenes))
            return node if len(distinct(table.goals)) == self.examples else None
        return node


def _typical_rows(refiner: RefinementOperator, node: SearchNode) -> Bindings:
    """For each example, the match that is most like the other examples' matches, and certain if any is."""
    table, traits = node.table, refiner.traits
    counts = np.diff(node.starts, append=len(table))
    if len(table) == len(counts):
        return table
    is_in_doubt = np.zeros(len(table), bool)
    for condition in node.conditions if node.index.has_unknowns else ():
        is_in_doubt |= ~meets(node.index, table, [condition], possibly=False)
    slots = [traits.slots(table[variable], table.scenes) for variable in node.variables]
    # Examples with one match, or else the first match of all, settle which way round a symmetry goes.
    weights = np.repeat(1 / counts**2, counts)
    weights[0] += weights.max()
    for _ in range(3):
        oddness = np.zeros(len(table))
        for slot in slots:
            held = traits.unpacked(traits.bits[slot])[:, : traits.asserted]
            oddness += held @ (1 - 2 * (weights @ held) / weights.sum())
            for amounts in traits.extremes[slot].T[::2]:
                if (
                    (known := np.isfinite(amounts)).any()
                    and (spread := np.ptp(amounts[known]))
                    and weights[known].any()
                ):
                    centre = np.average(amounts[known], weights=weights[known])
                    oddness += np.where(known, 2 * np.abs(amounts - centre) / spread, 0)
        order = np.lexsort((oddness.round(9), is_in_doubt, table.goals))
        chosen = order[places_in_run(table.goals) == 0]
        weights = np.zeros(len(table))
        weights[chosen] = 1
    return table.take(chosen)


def _shared(node: SearchNode, rows: Bindings, subject: Variable) -> Iterator[Condition]:
    """The first example's kinds and values for the subject, generalized to take in the others'."""
    index = node.index
    questions: list[Kind | Test] = [Kind(subject, frozenset())]
    attributes = (name for name, arity in index.signatures if arity == 2 and name in index.vocabulary.attributes)
    questions += [has_value(subject, name) for name in attributes]
    for question in questions:
        answers = stated(index, rows, question)
        first = next((values for values in answers if UNKNOWN not in values), [])
        if all(answers):
            yield from _generalized(index, rows, _asserting(index, question, first), answers)
    attribute_links = (c for c in node.conditions if isinstance(c, Link) and c.name in index.vocabulary.attributes)
    if subject != IT and not any(link.args[1:] == (subject,) for link in attribute_links):
        yield from _identity(node, rows, subject)


def _asserting(index: Index, question: Kind | Test, values: list[Term]) -> list[Condition]:
    if isinstance(question, Kind):
        return [Kind(question.subject, frozenset({str(kind)})) for kind in index.vocabulary.lowest(values)]
    named = (value for value in values if not holds_own_name(value))
    return [has_value(question.subject, question.attribute, value) for value in named]


def _generalized(index: Index, rows: Bindings, pending: list[Condition], answers: list[list[Term]]) -> list[Condition]:
    done: list[Condition] = []
    lowest_next = True
    while pending:
        condition = pending.pop(0)
        missed = [answers[row] for row in np.flatnonzero(~meets(index, rows, [condition], possibly=True)).tolist()]
        if not missed:
            done.append(condition)
        elif breadth(condition) < MAX_SET:
            # The two extremes close an interval in two steps.
            values = (min if lowest_next else max)(missed, key=lambda values: sort_key(values[0]))
            values = [value for value in values if not holds_own_name(value)]
            alone = Block("", (), (Line(Mark.USUALLY, condition),))
            _, wider = generalize(alone, condition, values, index.vocabulary, beside=done + pending)
            pending[:0] = wider.whole.conditions
            lowest_next = not lowest_next
    return done


def _identity(node: SearchNode, rows: Bindings, subject: Variable) -> Iterator[Condition]:
    """Which value or thing of the world the variable is, or between which numbers it lies."""
    index = node.index
    rows = rows.where(rows[subject] != index.unknown)
    nodes = rows[subject]
    if not len(nodes) or nodes.min() < index.private:
        return
    is_object = index.is_object.has(nodes, rows.scenes).any()
    terms = sorted(set(index.terms(nodes)), key=sort_key)
    is_individual = is_object and (subject in variables_in(*node.head) or terms[0] not in index.spoken_of)
    if len(terms) == 1 and not is_individual and not holds_own_name(terms[0]):
        yield Comparison(subject, "=", terms[0])
    elif not is_object and set(index.symbols.measure(index.symbols_of(nodes))[0].tolist()) in ({NUMBER}, {DATE}):
        yield from (Comparison(subject, ">=", terms[0]), Comparison(subject, "<=", terms[-1]))


def _with_constants(index: Index, description: Description) -> Description:
    """`on(?a, ?b); ?b = table` reads better as `on(?a, table)`, where that covers the same."""
    empty_scene = Bindings.start(np.array([index.size]), {})
    for condition in description.conditions:
        match condition:
            case Comparison(Variable() as variable, "=", str() | int() | float() as constant):
                if variable in variables_in(*description.head) or condition not in description.conditions:
                    continue
                rest = (substituted(c, {variable: constant}) for c in description.conditions if c != condition)
                telling = (c for c in rest if variables(c) or not meets(index, empty_scene, [c], possibly=False)[0])
                simpler = Description(description.head, tuple(telling))
                if all((cover(index, simpler, p) == cover(index, description, p)).all() for p in (False, True)):
                    description = simpler
    return description
