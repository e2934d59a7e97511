"""A trace that a program made, checked against the domain. Its facts and steps may be text, as a planner has them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from conceptlearn.core.errors import InputError, did_you_mean
from conceptlearn.core.strips import Call, Domain, Parameters
from conceptlearn.core.terms import Fact, Term
from conceptlearn.core.traces import Glimpse, Observed, Trace


def checked(domain: Domain, trace: Trace) -> Trace:
    actions = {name: action.parameters for name, action in domain.actions.items()}
    spelled = {name.lower(): name for name in domain.constants}

    def parts(given: object, what: str, signatures: Mapping[str, Parameters]) -> tuple[str, tuple[Term, ...]]:
        if isinstance(given, str) and (words := given.strip().removeprefix("(").removesuffix(")").split()):
            name = next((name for name in signatures if name.lower() == words[0].lower()), words[0])
            args: tuple[Term, ...] = tuple(spelled.setdefault(word.lower(), word) for word in words[1:])
        elif isinstance(given, Call | Fact):
            name, args = given.name if isinstance(given, Call) else given.link, given.args
        else:
            raise InputError(f"{trace.name}: expected Facts and Calls, or text such as '(at box hall)', not {given!r}")
        if name not in signatures:
            raise InputError(f"{trace.name}: unknown {what} '{name}'{did_you_mean(name, signatures)}")
        if len(args) != (count := len(signatures[name])) or not all(isinstance(arg, str) for arg in args):
            raise InputError(f"{trace.name}: '{name}' takes the objects' names, {count} in all, not {args}")
        return name, args

    def in_sets(state: Observed) -> list[Iterable[object]]:
        return [state.true, state.false] if isinstance(state, Glimpse) else [state or ()]

    def state(given: Observed) -> Observed:
        sets = [frozenset(map(facts.__getitem__, some)) for some in in_sets(given)]
        return Glimpse(*sets) if isinstance(given, Glimpse) else None if given is None else sets[0]

    steps = [Call(*parts(it, "action", actions), getattr(it, "place", None)) for it in trace.steps]
    written = set[object]().union(*(some for it in trace.states for some in in_sets(it)))
    facts = {it: Fact(*parts(it, "predicate", domain.predicates)) for it in sorted(written, key=repr)}
    return replace(trace, states=list(map(state, trace.states)), steps=steps)
