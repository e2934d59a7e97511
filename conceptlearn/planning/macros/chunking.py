"""When a macro is useful: the facts of the start and of the goal that its uses have in common."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

from conceptlearn.core.strips import ANYTHING, Action, Domain, Parameters, Supply, Types, bound, bracketed
from conceptlearn.core.terms import Fact, Term, Variable
from conceptlearn.planning.macros.composition import Pair, composed, kept_apart
from conceptlearn.planning.macros.sequences import Solved, Use, separate, sequences, unused

_MIN_USES = 3
_MAX_SEQUENCES = 60


class Cue(NamedTuple):
    """A fact that must be in the problem's start or goal."""

    supply: Supply
    args: tuple[Term, ...]

    @property
    def is_goal(self) -> bool:
        return self.supply.source == "goal"

    def __str__(self) -> str:
        return f"{bracketed(self.supply.predicate, self.args)} is in the {'goal' if self.is_goal else 'start'}"


@dataclass(frozen=True, eq=False)
class MacroChunk:
    """A macro, the pairs that make it sound, the cues that make it useful, and the uses that have those cues."""

    macro: Action
    apart: tuple[Pair, ...]
    cues: tuple[Cue, ...]
    uses: tuple[Use, ...]

    @property
    def saved(self) -> int:
        return len(self.uses) * (len(self.macro.steps) - 1)

    @property
    def reaches_goal(self) -> bool:
        return any(cue.is_goal for cue in self.cues)


def chunks(domain: Domain, solved: Sequence[Solved], notes: list[str]) -> Iterator[MacroChunk]:
    """The sequences that save most steps, each under a few choices of cues. `notes` gains any limit that is met."""
    found = sequences(domain, solved)
    saved = {steps: len(separate(uses)) * (len(steps) - 1) for steps, uses in found.items() if len(uses) >= _MIN_USES}
    if len(saved) > _MAX_SEQUENCES:
        notes.append(f"Of {len(saved):,} repeated sequences, only the {_MAX_SEQUENCES} most promising were tried.")
    declared = {types for task, _ in solved for types in task.everything.values()}
    given = [{"init": set(task.init), "goal": set(task.goal)} for task, _ in solved]
    for steps in sorted(saved, key=lambda steps: -saved[steps])[:_MAX_SEQUENCES]:
        macro = composed(domain, steps)
        if macro is None or set(macro.adds) <= set(macro.needs):
            continue
        apart, offered = tuple(kept_apart(domain, macro, declared)), _possible_cues(domain, macro)
        met = {use: frozenset(_met(offered, macro, use, given[use.plan])) for use in found[steps]}
        for cues in _choices(offered, list(met.values())):
            uses = separate([use for use in met if cues <= met[use]])
            if len(uses) >= _MIN_USES:
                yield MacroChunk(macro, apart, tuple(cue for cue in offered if cue in cues), tuple(uses))


def _possible_cues(domain: Domain, macro: Action) -> list[Cue]:
    """What it needs may come from the start, and what its last step achieves may be a goal."""
    needed = [fact for fact in macro.needs if fact.args and fact.link in domain.changing]
    achieved = [fact for fact in domain.ground(macro.steps[-1]).adds if fact.args and fact not in macro.needs]
    starts = [Cue(Supply("init", name), args) for name, args in needed]
    return starts + [Cue(Supply("goal", name), args) for name, args in achieved]


def _met(cues: Sequence[Cue], macro: Action, use: Use, given: dict[str, set[Fact]]) -> Iterator[Cue]:
    binding = dict(zip(macro.parameters, use.objects, strict=True))
    facts = bound((Fact(cue.supply.predicate, cue.args) for cue in cues), binding)
    return (cue for cue, fact in zip(cues, facts, strict=True) if fact in given[cue.supply.source])


def _choices(offered: Sequence[Cue], met: Sequence[frozenset[Cue]]) -> list[frozenset[Cue]]:
    """What is common to all the uses, to those that reach a goal, and to those with a cue that most have."""
    counts = Counter(cue for cues in met for cue in cues)
    telling = [cue for cue in offered if counts[cue] > (0 if cue.is_goal else len(met) / 2)]
    groups = [met, *([cues for cues in met if cue in cues] for cue in telling)]
    return list(dict.fromkeys(reduce(frozenset.intersection, group) for group in groups))


def with_macros(domain: Domain, chosen: Iterable[MacroChunk]) -> Domain:
    """The domain with the macros after its own actions, which so win ties, and the predicates of their guards."""
    predicates, supplied = dict(domain.predicates), dict(domain.supplied)
    taken = {name.lower() for name in (*predicates, *domain.actions, *domain.functions, *domain.types)}

    def guard(name: str, supply: Supply, parameters: Parameters, args: tuple[Term, ...]) -> Fact:
        known = (name for name in supplied if supplied[name] == supply and predicates[name] == parameters)
        name = next(known, None) or unused(name, taken)
        predicates[name], supplied[name] = parameters, supply
        return Fact(name, args)

    macros = {}
    for chunk in chosen:
        guards = [guard("-".join(supply), supply, predicates[supply.predicate], args) for supply, args in chunk.cues]
        for pair in chunk.apart:
            first, second = (_types(domain, chunk.macro, term) for term in pair)
            name = "-".join(dict.fromkeys(["distinct", *first, *second]))
            guards.append(guard(name, Supply("distinct"), {Variable("x"): first, Variable("y"): second}, pair))
        name = unused(chunk.macro.name, taken)
        macros[name] = replace(chunk.macro, name=name, needs=(*guards, *chunk.macro.needs))
    return replace(domain, predicates=predicates, supplied=supplied, actions={**domain.actions, **macros})


def _types(domain: Domain, macro: Action, term: Term) -> Types:
    return macro.parameters[term] if isinstance(term, Variable) else domain.constants.get(str(term), ANYTHING)
