"""The downward refinement operator, as a list of families. A smaller language is a shorter list.

Of two refinements that cover the same examples at the same cost the earlier is kept, so the order breaks ties.
"""

from collections.abc import Callable, Iterator, Sequence

from conceptlearn.learners.rules.attribute_refinement import tests
from conceptlearn.learners.rules.comparison_refinement import (
    compared_links,
    inequalities,
    meeting_links,
    repeated_variables,
    variable_comparisons,
)
from conceptlearn.learners.rules.components import Refinements
from conceptlearn.learners.rules.expansion import Expansion, LinkUse
from conceptlearn.learners.rules.link_refinement import links, lookahead, tests_on_new_variable
from conceptlearn.learners.rules.quantifier_refinement import quantifiers
from conceptlearn.learners.rules.wide_facts import tests_on_wide_fact

Refiner = Callable[[Expansion], Iterator[Refinements]]
"""Ways to add conditions to one component, each with exactly the examples that the result covers."""


def for_each_link(*refiners: Callable[[Expansion, LinkUse], Iterator[Refinements]]) -> Refiner:
    def refine(expansion: Expansion) -> Iterator[Refinements]:
        for use in expansion.ready_links:
            for refiner in refiners:
                yield from refiner(expansion, use)

    return refine


REFINERS: Sequence[Refiner] = (
    tests,
    variable_comparisons,
    links,
    for_each_link(lookahead(tests_on_new_variable, inequalities, repeated_variables), tests_on_wide_fact, quantifiers),
    meeting_links,
    compared_links,
)

OWL_REFINERS: Sequence[Refiner] = (tests, links, for_each_link(lookahead(tests_on_new_variable), quantifiers))
"""A class expression is a tree, so nothing relates two variables but the link that leads from one to the other."""
