"""The order in which an attempt fills a description's variables, and where it looks for their objects.

A reader follows a rule outwards from the example: the train's cars, and then those cars' loads. So a variable's
candidates come from its links to variables that lie nearer to the head, and not from the rest of the world.
"""

from collections.abc import Collection, Iterator, Set
from itertools import count, permutations
from typing import NamedTuple

from conceptlearn.core.conditions import Comparison, Condition, Kind, Link, OneOf, Test, variables_in
from conceptlearn.core.terms import IT, Variable
from conceptlearn.matching.alignment import PartialMatcher


class VariableChoice(NamedTuple):
    """One variable's turn. Conditions go by their numbers.

    A candidate meets one of the `suppliers` or, `in_scene`, is any object of the example's scene.
    The `guides` are its other links to earlier variables. It is never the same as one of its `rivals`.
    """

    variable: Variable
    suppliers: list[int]
    guides: list[int]
    in_scene: bool
    rivals: list[Variable]


def choices(matcher: PartialMatcher, bound: Collection[Variable]) -> list[VariableChoice]:
    """A choice for each part that is not `bound`, depth first, so that a branch is judged before the next begins."""
    index, of_scene = matcher.index, matcher.description.of_scene
    depths = {} if of_scene and index.has_scene_facts else _depths(matcher, bound)
    known, found = {IT, *bound}, []
    free = [variable for variable in matcher.parts if variable not in known]
    nearer = {
        variable: {
            other for at in matcher.about[variable] for other in matcher.reads[at] if depths.get(other, depth) < depth
        }
        for variable, depth in depths.items()
        if variable in free
    }
    while free:
        ready = (variable for variable in free if nearer.get(variable, known) <= known)
        variable = max(ready, key=lambda v: (depths.get(v, -1), *_priority(matcher, v, known)))
        leading = _leading(matcher, variable, known)
        suppliers = _leading(matcher, variable, {IT, *nearer[variable]}) if variable in nearer else leading
        in_scene = variable not in nearer and variable not in matcher.values
        if not suppliers and of_scene:
            in_scene = variable not in matcher.values
        elif not suppliers and not in_scene:
            suppliers = _describing(matcher, variable)
            in_scene = not suppliers and variable not in matcher.values
        guides = [at for at in leading if at not in suppliers and matcher.is_listed(matcher.conditions[at])]
        found.append(VariableChoice(variable, suppliers, guides, in_scene, _rivals(matcher, variable)))
        known.add(variable)
        free.remove(variable)
    return found


def _depths(matcher: PartialMatcher, bound: Collection[Variable]) -> dict[Variable, int]:
    """How many links lie between each variable and the head, by breadth-first search.

    A variable that no link reaches is left out if the example has a scene. In a world it starts a search of its own.
    """
    depths = dict.fromkeys([IT, *bound], 0)
    for depth in count(1):
        rest = [variable for variable in matcher.parts if variable not in depths]
        reached = [variable for variable in rest if _leading(matcher, variable, depths.keys())]
        if not reached and (not rest or matcher.index.has_scene_facts):
            break
        depths |= dict.fromkeys(reached or [max(rest, key=lambda v: _priority(matcher, v, depths.keys()))], depth)
    return depths


def _priority(matcher: PartialMatcher, variable: Variable, known: Set[Variable]) -> tuple[bool, int, bool, bool, int]:
    """Of the variables that could be filled next, the most promising has the greatest of these."""
    _, links, conditions = matcher.ties(variable, known)
    is_led_to = bool(_leading(matcher, variable, known))
    return is_led_to, links, variable not in matcher.values, bool(_describing(matcher, variable)), conditions


def _leading(matcher: PartialMatcher, variable: Variable, known: Set[Variable]) -> list[int]:
    """The conditions that lead from the known variables to this one."""
    return [at for at in matcher.about[variable] if _leads(matcher, at, variable, known)]


def _leads(matcher: PartialMatcher, at: int, variable: Variable, known: Set[Variable]) -> bool:
    condition = matcher.conditions[at]
    if isinstance(condition, Comparison):
        sides = permutations([condition.left, condition.right])
        needs = (matcher.reads[at].intersection(variables_in(other)) for one, other in sides if one == variable)
        return condition.sign == "=" and any(needed <= known for needed in needs)
    if not isinstance(condition, Link):
        return False
    if matcher.is_listed(condition):
        return not known.isdisjoint(variables_in(*condition.args))
    # A program may not run backwards, so it is asked only for its last argument, or for what nothing else gives.
    unknown = matcher.reads[at] - known
    if unknown == {variable} and condition.args[-1] == variable:
        return True
    return all(matcher.about[one][0] == at and not _describing(matcher, one) for one in unknown)


def _describing(matcher: PartialMatcher, variable: Variable) -> list[int]:
    """The conditions whose facts list candidates for the variable, with nothing else known."""
    mine = ((at, matcher.conditions[at]) for at in matcher.about[variable])
    return [at for at, it in mine if isinstance(it, Link | Kind | Test | OneOf) and not matcher.index.asks(it)]


def _rivals(matcher: PartialMatcher, variable: Variable) -> list[Variable]:
    """The variables that must differ from this one, and that draw on the same facts: two children of one parent.

    To a reader, an attempt with the same child twice is no attempt. What is missing is a second child.
    """
    others = (
        [it for it in matcher.parts if it != variable] if matcher.description.of_scene else _unequal(matcher, variable)
    )
    mine = [matcher.conditions[at] for at in matcher.about[variable]]
    return [
        other
        for other in others
        if any(
            _are_interchangeable(one, variable, matcher.conditions[at], other)
            for one in mine
            for at in matcher.about[other]
        )
    ]


def _unequal(matcher: PartialMatcher, variable: Variable) -> Iterator[Variable]:
    for at in matcher.about[variable]:
        match matcher.conditions[at]:
            case Comparison(Variable() as left, "!=", Variable() as right) if len(matcher.reads[at]) == 2:
                yield right if left == variable else left


def _are_interchangeable(one: Condition, variable: Variable, other: Condition, rival: Variable) -> bool:
    if isinstance(one, Kind) and isinstance(other, Kind):
        return one.kinds == other.kinds
    if not isinstance(one, Link) or not isinstance(other, Link):
        return False
    if (one.name, len(one.args)) != (other.name, len(other.args)):
        return False
    pairs = list(zip(one.args, other.args, strict=True))
    return (variable, rival) in pairs and any(first == second for first, second in pairs)
