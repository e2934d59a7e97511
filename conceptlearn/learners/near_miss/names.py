"""Making a learned block read well: variables named after the lesson's objects, lines in a fixed order."""

import re
from collections import Counter
from dataclasses import replace
from itertools import chain, count
from typing import assert_never

from conceptlearn.core.conditions import Comparison, Condition, Count, Kind, Link, Not, OneOf, Test, all_variables
from conceptlearn.core.definitions import Block, Line
from conceptlearn.core.quantifiers import is_invented
from conceptlearn.core.terms import IT, Binding, Term, Variable
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.learners.near_miss.crowds import MEMBER
from conceptlearn.matching.coverage import witnesses
from conceptlearn.search.training_set import TrainingSet
from conceptlearn.search.variable_names import with_renamed_variables


def with_readable_names(training: TrainingSet, block: Block) -> Block:
    return renamed(block, readable_names(training, block), training.vocabulary)


def readable_names(training: TrainingSet, block: Block) -> Binding:
    """For each variable, the name of the object that it stands for in a typical positive, or else a letter."""
    names = _names(training, block)
    taken = {IT.name}
    letters = chain("xyzuvw", (f"x{i}" for i in count(7)))
    renaming: dict[Variable, Term] = {}

    def rename(variable: Variable, wish: str) -> None:
        name = next(name for name in chain([wish], (f"{wish}{i}" for i in count(2))) if name not in taken)
        taken.add(name)
        renaming[variable] = Variable(name)

    for variable in sorted(block.whole.variables, key=lambda variable: variable not in names):
        rename(variable, names.get(variable) or next(letters))
    for variable in all_variables(block.whole.conditions):
        if variable not in renaming and variable != IT and not is_invented(variable):
            rename(variable, next(it for it in letters if it not in taken) if variable == MEMBER else "other")
    return renaming


def renamed(block: Block, renaming: Binding, vocabulary: Vocabulary) -> Block:
    lines = (Line(mark, with_renamed_variables(condition, renaming)) for mark, condition in block.lines)
    return tidied(replace(block.substituted(renaming), lines=tuple(lines)), vocabulary)


def tidied(block: Block, vocabulary: Vocabulary) -> Block:
    lines = [Line(mark, tidied_condition(condition, vocabulary)) for mark, condition in block.lines]
    return replace(block, lines=tuple(sorted(dict.fromkeys(lines), key=lambda line: _order(line.condition))))


def _names(training: TrainingSet, block: Block) -> dict[Variable, str]:
    """The names of the objects in one positive: one with the commonest set of names, and the least clutter."""
    matches = witnesses(training.index, block.whole, True, training.positive)
    casts = []
    for example, binding in zip(matches.goals.tolist(), matches.spelled(training.index), strict=True):
        own = training.forms[example].names
        cast = {v: re.sub(r"\W", "_", str(own[term])) or "x" for v, term in binding.items() if term in own}
        casts.append((len(own), tuple(sorted(cast.values())), tuple(cast.items())))
    popularity = Counter(names for _, names, _ in casts)
    return dict(min(casts, key=lambda cast: (-popularity[cast[1]], cast))[2]) if casts else {}


def tidied_condition(condition: Condition, vocabulary: Vocabulary) -> Condition:
    """With a symmetric link's variables, and the options of a `one of`, in order."""
    match condition:
        case Link(name, (Variable() as one, Variable() as other)) if name in vocabulary.symmetric:
            return Link(name, (min(one, other), max(one, other)))
        case Not(conditions):
            return Not(tuple(tidied_condition(part, vocabulary) for part in conditions))
        case OneOf(options):
            tidy = (tuple(tidied_condition(part, vocabulary) for part in option) for option in options)
            return OneOf(tuple(sorted(tidy, key=lambda option: list(map(_order, option)))))
        case Link() | Kind() | Test() | Comparison() | Count():
            return condition
        case _:
            assert_never(condition)


def _order(condition: Condition) -> tuple[int, str, bool, str]:
    if isinstance(condition, Kind | Test):
        lower_first = str(condition).replace(" <", " ~")
        return 2, str(condition.subject), isinstance(condition, Test), lower_first
    return int(not isinstance(condition, Link)), "", isinstance(condition, OneOf), str(condition)
