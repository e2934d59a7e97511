"""Candidate macros: repeated sequences, each restricted to the initial and goal facts that its uses share.

The restrictions are outer entanglements (Chrpa, Vallati and McCluskey 2014). They keep a macro's instances few.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

from conceptlearn.core.strips import ANYTHING, Action, Domain, Parameters, Supply, Types, bound, bracketed
from conceptlearn.core.terms import Fact, Term, Variable
from conceptlearn.planning.macros.composition import TermPair, compose, inequality_constraints
from conceptlearn.planning.macros.sequences import Occurrence, SolvedTask, claim_name, lifted_sequences, non_overlapping
from conceptlearn.planning.macros.settings import MacroSettings


class Entanglement(NamedTuple):
    """A fact that must be in the problem's initial state, or in its goal."""

    supply: Supply
    args: tuple[Term, ...]

    @property
    def is_goal(self) -> bool:
        return self.supply.source == "goal"

    def __str__(self) -> str:
        return f"{bracketed(self.supply.predicate, self.args)} is in the {'goal' if self.is_goal else 'start'}"


@dataclass(frozen=True, eq=False)
class MacroCandidate:
    """A macro, the inequalities that make it sound, its entanglements, and the uses that satisfy those."""

    macro: Action
    inequalities: tuple[TermPair, ...]
    entanglements: tuple[Entanglement, ...]
    uses: tuple[Occurrence, ...]

    @property
    def saved(self) -> int:
        return len(self.uses) * (len(self.macro.steps) - 1)

    @property
    def reaches_goal(self) -> bool:
        return any(entanglement.is_goal for entanglement in self.entanglements)


def macro_candidates(
    domain: Domain, solved: Sequence[SolvedTask], settings: MacroSettings, notes: list[str]
) -> Iterator[MacroCandidate]:
    """The sequences that save most steps, each with a few sets of entanglements. A limit that is met adds a note."""
    occurrences = lifted_sequences(domain, solved, settings)
    repeated = {steps: uses for steps, uses in occurrences.items() if len(uses) >= settings.min_uses}
    saved = {steps: len(non_overlapping(uses)) * (len(steps) - 1) for steps, uses in repeated.items()}
    if len(saved) > (limit := settings.max_sequences):
        notes.append(f"Of {len(saved):,} repeated sequences, only the {limit} most promising were tried.")
    declared = {types for task, _ in solved for types in task.everything.values()}
    given = [{"init": set(task.init), "goal": set(task.goal)} for task, _ in solved]
    for steps in sorted(saved, key=lambda steps: -saved[steps])[:limit]:
        macro = compose(domain, steps)
        if macro is None or set(macro.adds) <= set(macro.needs):
            continue
        inequalities, possible = tuple(inequality_constraints(domain, macro, declared)), _possible(domain, macro)
        met = {use: frozenset(_met(possible, macro, use, given[use.plan])) for use in repeated[steps]}
        for chosen in _choices(possible, list(met.values())):
            uses = non_overlapping([use for use in met if chosen <= met[use]])
            if len(uses) >= settings.min_uses:
                yield MacroCandidate(macro, inequalities, tuple(it for it in possible if it in chosen), tuple(uses))


def _possible(domain: Domain, macro: Action) -> list[Entanglement]:
    """A precondition may be entangled with the initial state, and an effect of the last step with the goal."""
    needed = [fact for fact in macro.needs if fact.args and fact.link in domain.changing]
    achieved = [fact for fact in domain.ground(macro.steps[-1]).adds if fact.args and fact not in macro.needs]
    starts = [Entanglement(Supply("init", name), args) for name, args in needed]
    return starts + [Entanglement(Supply("goal", name), args) for name, args in achieved]


def _met(
    possible: Sequence[Entanglement], macro: Action, use: Occurrence, given: dict[str, set[Fact]]
) -> Iterator[Entanglement]:
    binding = dict(zip(macro.parameters, use.objects, strict=True))
    facts = bound((Fact(it.supply.predicate, it.args) for it in possible), binding)
    return (it for it, fact in zip(possible, facts, strict=True) if fact in given[it.supply.source])


def _choices(possible: Sequence[Entanglement], met: Sequence[frozenset[Entanglement]]) -> list[frozenset[Entanglement]]:
    """The entanglements shared by all uses, and by the uses that have each goal or majority entanglement."""
    counts = Counter(it for of_use in met for it in of_use)
    frequent = [it for it in possible if counts[it] > (0 if it.is_goal else len(met) / 2)]
    groups = [met, *([of_use for of_use in met if it in of_use] for it in frequent)]
    return list(dict.fromkeys(reduce(frozenset.intersection, group) for group in groups))


def with_macros(domain: Domain, chosen: Iterable[MacroCandidate]) -> Domain:
    """The domain with the macros and their guards' predicates. The macros come last, so that they lose ties."""
    predicates, supplied = dict(domain.predicates), dict(domain.supplied)
    taken = {name.lower() for name in (*predicates, *domain.actions, *domain.functions, *domain.types)}

    def guard(name: str, supply: Supply, parameters: Parameters, args: tuple[Term, ...]) -> Fact:
        known = (name for name in supplied if supplied[name] == supply and predicates[name] == parameters)
        name = next(known, None) or claim_name(name, taken)
        predicates[name], supplied[name] = parameters, supply
        return Fact(name, args)

    macros = {}
    for candidate in chosen:
        guards = [
            guard("-".join(supply), supply, predicates[supply.predicate], args)
            for supply, args in candidate.entanglements
        ]
        for pair in candidate.inequalities:
            first, second = (_types(domain, candidate.macro, term) for term in pair)
            name = "-".join(dict.fromkeys(["distinct", *first, *second]))
            guards.append(guard(name, Supply("distinct"), {Variable("x"): first, Variable("y"): second}, pair))
        name = claim_name(candidate.macro.name, taken)
        macros[name] = replace(candidate.macro, name=name, needs=(*guards, *candidate.macro.needs))
    return replace(domain, predicates=predicates, supplied=supplied, actions={**domain.actions, **macros})


def _types(domain: Domain, macro: Action, term: Term) -> Types:
    return macro.parameters[term] if isinstance(term, Variable) else domain.constants.get(str(term), ANYTHING)
