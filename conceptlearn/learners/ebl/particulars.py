"""What is true of the objects that meet a rule in one example.

A saved model keeps no examples, so a resumed learner may have nothing to compare a new one with.
The most cautious change is then to add, or to exclude, just what is like it.
"""

import numpy as np

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Condition, has_value, link
from conceptlearn.core.definitions import Rule
from conceptlearn.core.example import Example
from conceptlearn.core.terms import IT, UNKNOWN, Term, Variable
from conceptlearn.logic.indexing import indexed
from conceptlearn.logic.verdicts import rule_verdicts


def particulars(rule: Rule, example: Example, background: Background) -> tuple[Condition, ...]:
    """The objects' kinds, values and links, as conditions that the rule does not have yet."""
    binding = rule_verdicts(indexed([example], background), [rule], np.ones(1, bool))[0].binding
    cast: dict[Term, Variable] = {term: Variable(name) for name, term in binding.items() if isinstance(term, str)}
    cast[IT] = IT
    others: dict[tuple[str, int], Variable] = {}
    found: list[Condition] = []
    for name, args in (*example.facts, *background.world):
        if name == rule.name or UNKNOWN in args or (args and cast.keys().isdisjoint(args)):
            continue
        if len(args) == 2 and name in background.vocabulary.attributes:
            found += [has_value(cast[args[0]], name, args[1])] if args[0] in cast else []
            continue
        terms = list(args)
        for at, arg in enumerate(args):
            if isinstance(arg, str) and arg not in cast:
                terms[at] = others.setdefault((name, at), Variable(f"other_{len(others) + 1}"))
        found.append(link(name, *(cast.get(term, term) for term in terms)))
    return tuple(condition for condition in dict.fromkeys(found) if condition not in rule.body)
