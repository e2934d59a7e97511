"""Symmetry breaking: variables that could change places take their objects in rising order.

This spares a tightly linked group, such as players who all know each other, from being tried in every order.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from conceptlearn.core.conditions import Condition, Link, substituted, variables
from conceptlearn.core.terms import Variable
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.index import Index
from conceptlearn.matching.steps import Distinct, Filter, PlanStep


def in_rising_order(
    index: Index, case: Sequence[Condition], free: Collection[Variable], steps: Sequence[PlanStep]
) -> list[PlanStep]:
    """A scene's plan, which now finds only one order of each class of interchangeable variables."""
    about = {variable: [it for it in case if variable in variables(it)] for variable in free}
    said = {*case, *_reversed_links(case, index.vocabulary.symmetric)}

    def can_swap(one: Variable, other: Variable) -> bool:
        return all(substituted(it, {one: other, other: one}) in said for it in (*about[one], *about[other]))

    ordered: list[PlanStep] = []
    for step in steps:
        ordered.append(step)
        # Such a step follows each variable's last join, and lists the earlier variables in order.
        if isinstance(step, Distinct) and (variable := step.reads[0]) in free:
            twins = (it for it in reversed(step.reads[1:]) if it in free and can_swap(it, variable))
            if twin := next(twins, None):
                ordered.append(Filter([twin, variable], partial(_rises, twin, variable)))
    return ordered


def _reversed_links(case: Sequence[Condition], symmetric: Collection[str]) -> Iterator[Link]:
    return (
        Link(it.name, it.args[::-1])
        for it in case
        if isinstance(it, Link) and it.name in symmetric and len(it.args) == 2
    )


def _rises(one: Variable, other: Variable, table: Bindings) -> Mask:
    return table[one] <= table[other]
