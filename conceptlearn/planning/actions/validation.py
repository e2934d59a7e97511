"""A trace checked against its domain and its problem. Facts and steps that a program made may be text."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from conceptlearn.core.errors import InputError, did_you_mean
from conceptlearn.core.strips import Call, Domain, Parameters, Task
from conceptlearn.core.terms import Fact, Term
from conceptlearn.core.traces import Glimpse, Observed, Trace, true_in


def checked(domain: Domain, trace: Trace, default_name: str) -> Trace:
    trace = replace(trace, name=trace.name or default_name)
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
        if not isinstance(state, Glimpse):
            return [state or ()]
        return [some for some in (state.true, state.false, state.unknown) if some is not None]

    def state(given: Observed) -> Observed:
        sets = [frozenset(map(facts.__getitem__, some)) for some in in_sets(given)]
        return Glimpse(*sets) if isinstance(given, Glimpse) else None if given is None else sets[0]

    def step(given: object) -> Call | None:
        return None if given is None else Call(*parts(given, "action", actions), getattr(given, "place", None))

    steps = list(map(step, trace.steps))
    written = set[object]().union(*(some for it in trace.states for some in in_sets(it)))
    facts = {it: Fact(*parts(it, "predicate", domain.predicates)) for it in sorted(written, key=repr)}
    return replace(trace, states=list(map(state, trace.states)), steps=steps)


def renamed_for(trace: Trace, problem: Task) -> Task:
    """The problem with its facts in the trace's spelling, since PDDL ignores letter case."""
    objects = {arg for step in trace.steps if step for arg in step.args}
    objects.update(arg for fact in set[Fact]().union(*map(true_in, trace.states)) for arg in fact.args)
    spelled = {str(name).lower(): name for name in objects}
    if missing := sorted(spelled.keys() - {name.lower() for name in problem.everything}):
        raise InputError(
            f"{trace.name}: '{spelled[missing[0]]}' is no object of {problem.file or problem.name}, "
            "so that is not this trace's problem"
        )
    init = (Fact(link, tuple(spelled.get(str(arg).lower(), arg) for arg in args)) for link, args in problem.init)
    return replace(problem, init=tuple(init))
