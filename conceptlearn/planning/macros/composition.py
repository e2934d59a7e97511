"""One action that stands for several steps: their conditions regressed to the start, and their net effect."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import combinations

from conceptlearn.core.strips import EQUAL, OBJECT, Action, Call, Domain, Types, bound
from conceptlearn.core.terms import Fact, Term, Variable, number, replaced

TermPair = tuple[Term, Term]


def compose(domain: Domain, steps: Sequence[Call]) -> Action | None:
    """The macro, or None if the steps cannot follow each other. It is sound only under `inequality_constraints`."""
    wanted: dict[Variable, list[Types]] = {}
    for step in steps:
        for arg, types in zip(step.args, domain.actions[step.name].parameters.values(), strict=True):
            if isinstance(arg, Variable):
                wanted.setdefault(arg, []).append(types)
    parameters = {variable: _common_types(domain, each) for variable, each in wanted.items()}
    body = _regressed(map(domain.ground, steps))
    if body is None or not all(parameters.values()):
        return None
    return replace(body, name="-".join(step.name for step in steps), parameters=parameters, steps=tuple(steps))


def inequality_constraints(domain: Domain, macro: Action, declared: Iterable[Types] = ()) -> list[TermPair]:
    """The pairs of terms that must name different objects, for the macro to do just what its steps do.

    Regression assumes that facts which are spelled differently are different. It is unsound only where a binding makes
    two of them equal, and then it is unsound under their most general unifier too, so only those are tried.
    `declared` has the types of each known object, since an object may have several.
    """
    kinds = [(OBJECT,), *((kind,) for kind in domain.types), *domain.constants.values(), *declared]

    def may_unify(variable: Variable, term: Term) -> bool:
        if not isinstance(term, Variable):
            return domain.fits(domain.constants[str(term)], macro.parameters[variable])
        return any(all(domain.fits(kind, macro.parameters[each]) for each in (variable, term)) for kind in kinds)

    steps = [domain.ground(step) for step in macro.steps]
    facts = dict.fromkeys(
        f for s in steps for f in s.needs + s.forbids + s.adds + s.deletes if f.link in domain.changing
    )
    unifiers = [m for a, b in combinations(facts, 2) if a.link == b.link and (m := _mgu(a, b, may_unify))]
    unsound = [unifier for unifier in unifiers if _is_unsound(domain, macro, unifier)]
    inequalities = list(dict.fromkeys(pair for unifier in sorted(unsound, key=len) for pair in _equated_pairs(unifier)))
    for pair in inequalities[::-1]:
        if all(
            any(other != pair and other in inequalities for other in _equated_pairs(unifier)) for unifier in unsound
        ):
            inequalities.remove(pair)
    return inequalities


def _equated_pairs(unifier: dict[Variable, Term]) -> list[TermPair]:
    """The pairs of terms that the unifier makes equal."""
    terms = sorted({*unifier, *unifier.values()}, key=str)
    return [(a, b) for a, b in combinations(terms, 2) if replaced(a, unifier) == replaced(b, unifier)]


def _regressed(steps: Iterable[Action]) -> Action | None:
    before: dict[Fact, bool] = {}
    after: dict[Fact, bool] = {}
    costs: list[Term] = []
    for step in steps:
        for fact, truth in _conditions(step):
            if fact.link == EQUAL and fact.args[0] == fact.args[1]:
                known = True
            else:
                known = after[fact] if fact in after else before.setdefault(fact, truth)
            if known != truth:
                return None
        after |= dict.fromkeys(step.deletes, False) | dict.fromkeys(step.adds, True)
        costs += step.costs
    return Action("", {}, *_by_truth(before), *_by_truth(after), _summed(costs))


def _summed(costs: Sequence[Term]) -> tuple[Term, ...]:
    """Add up the numeric costs, since some planners read only one cost of an action."""
    plain = [Decimal(str(cost)) for cost in costs if isinstance(cost, int | float)]
    rest = tuple(cost for cost in costs if not isinstance(cost, int | float))
    return (*rest, number(float(sum(plain)))) if plain else rest


def _conditions(action: Action) -> Iterator[tuple[Fact, bool]]:
    yield from ((fact, True) for fact in action.needs)
    yield from ((fact, False) for fact in action.forbids)


def _by_truth(facts: dict[Fact, bool]) -> tuple[tuple[Fact, ...], tuple[Fact, ...]]:
    return tuple(fact for fact in facts if facts[fact]), tuple(fact for fact in facts if not facts[fact])


def _is_unsound(domain: Domain, macro: Action, unifier: dict[Variable, Term]) -> bool:
    """Whether the macro, under the unifier, can apply and yet differ from its steps."""
    needs, forbids = bound(macro.needs, unifier), bound(macro.forbids, unifier)
    if _regressed([Action("", {}, needs, forbids)]) is None:
        return False
    truth = _regressed(domain.ground(step.bound(unifier)) for step in macro.steps)
    return truth is None or not set(truth.deletes).isdisjoint(bound(macro.adds, unifier))


def _mgu(first: Fact, second: Fact, may_unify: Callable[[Variable, Term], bool]) -> dict[Variable, Term] | None:
    """The most general unifier of two facts, or None. `may_unify` checks the types."""
    unifier: dict[Variable, Term] = {}
    for pair in zip(first.args, second.args, strict=True):
        kept, gone = (replaced(term, unifier) for term in pair)
        if kept == gone:
            continue
        if not isinstance(gone, Variable):
            kept, gone = gone, kept
        if not isinstance(gone, Variable) or not may_unify(gone, kept):
            return None
        unifier = {variable: kept if term == gone else term for variable, term in unifier.items()} | {gone: kept}
    return unifier


def _common_types(domain: Domain, wanted: Sequence[Types]) -> Types:
    """The widest types whose objects fit all of those wanted."""
    kinds = dict.fromkeys([OBJECT, *domain.types])
    fitting = [kind for kind in kinds if all(domain.fits((kind,), types) for types in wanted)]
    return tuple(k for k in fitting if not any(other != k and domain.fits((k,), (other,)) for other in fitting))
