"""PDDL in: STRIPS with types, constants, equality, negative preconditions and action costs."""

from conceptlearn.formats.pddl.domains import parse_domain, read_domain
from conceptlearn.formats.pddl.plans import parse_plan, read_plan
from conceptlearn.formats.pddl.problems import parse_problem, read_problem

__all__ = ["parse_domain", "parse_plan", "parse_problem", "read_domain", "read_plan", "read_problem"]
