"""Static facts, which no action changes. Many planners write them in the first state alone, or only in the problem."""

from collections.abc import Collection, Iterator, Sequence, Set
from dataclasses import replace
from itertools import pairwise

from conceptlearn.core.strips import Call, Domain, Task
from conceptlearn.core.terms import Fact
from conceptlearn.core.traces import Glimpse, Observed, Trace, true_in


def with_static_facts(
    domain: Domain, traces: Sequence[Trace], problems: Sequence[Task | None]
) -> tuple[list[Trace], list[str]]:
    """The traces with their static facts in every state, and notes on what was added. Each trace may have a problem."""
    changing = _changing_predicates(traces)
    omitted = _omitted_predicates(domain, traces, changing)
    is_clean = bool(omitted) and not any(any(_unexplained_losses(domain, trace, 1)) for trace in traces)
    completed, from_start, from_problem = [], set[Fact](), set[Fact]()
    for trace, problem in zip(traces, problems, strict=True):
        first_only = _first_only(trace) if omitted else frozenset()
        static = {fact for fact in first_only if fact.link in omitted}
        if is_clean:
            # Some planners also drop the unchanging facts of a predicate that changes, such as where a shelf stands.
            static |= first_only.intersection(_unexplained_losses(domain, trace, 0, 1))
        listed = _predicates(trace.states) | changing if problem else set()
        unlisted = {fact for fact in (problem.init if problem else ()) if fact.link not in listed}
        from_start |= static
        from_problem |= unlisted
        completed.append(_holding_throughout(trace, static | unlisted))
    notes = [
        f"Facts of {', '.join(sorted({fact.link for fact in facts}))} stand only in {where}, and are taken to hold"
        " throughout."
        for facts, where in [(from_start, "a trace's first state"), (from_problem, "the problem")]
        if facts
    ]
    return completed, notes


def unseen_predicates(domain: Domain, traces: Sequence[Trace]) -> list[str]:
    """The predicates of which no state has a true fact."""
    seen = _predicates([state for trace in traces for state in trace.states])
    return [name for name in domain.predicates if name not in seen]


def _predicates(states: Sequence[Observed]) -> set[str]:
    return {fact.link for fact in set[Fact]().union(*map(true_in, states))}


def _changing_predicates(traces: Sequence[Trace]) -> set[str]:
    """The predicates that some trace shows to change: a fact of theirs comes true, or goes false after a later step."""
    changing: set[str] = set()
    for trace in traces:
        complete = [state for state in trace.states if _is_complete(state)]
        states = list(map(true_in, complete))
        for at in range(1, len(states)):
            changed = states[at] - states[0] if at == 1 else states[at] ^ states[at - 1]
            changing.update(fact.link for fact in changed)
    return changing


def _omitted_predicates(domain: Domain, traces: Sequence[Trace], changing: Collection[str]) -> set[str]:
    """The predicates whose facts vanish after a first state because the traces do not repeat them.

    A step can delete only facts about its own arguments, so the loss of any other fact shows such a predicate. Once
    one is found, facts lost in a first step also count as omitted if the same action later succeeds without them.
    """
    omitted: set[str] = set()
    suspected: set[str] = set()
    for trace in traces:
        gone = {fact.link for fact in _first_only(trace)}.difference(changing)
        if gone:
            gone -= _predicates(trace.states[1:])
            omitted |= gone.intersection(fact.link for fact in _unexplained_losses(domain, trace, 0, 1))
            first, *later = trace.steps
            successes = {step.name for at, step in enumerate(later, 1) if step and at not in trace.failed}
            if first is None or first.name in successes:
                suspected |= gone
    return omitted | suspected if omitted else set()


def _is_complete(state: Observed) -> bool:
    """Whether the state is closed-world: a fact that it does not mention is false."""
    return state is not None and not (isinstance(state, Glimpse) and state.unknown is None)


def _first_only(trace: Trace) -> frozenset[Fact]:
    """The facts of the first state that no later state lists. Empty unless some later state is complete."""
    if not any(map(_is_complete, trace.states[1:])):
        return frozenset()
    return true_in(trace.states[0]).difference(*map(true_in, trace.states[1:]))


def _unexplained_losses(domain: Domain, trace: Trace, start: int, stop: int | None = None) -> Iterator[Fact]:
    """The facts that vanish between two complete states, though no step between could have deleted them.

    `start` and `stop` slice the pairs of consecutive complete states.
    """
    complete = [at for at, state in enumerate(trace.states) if _is_complete(state)]
    for before, after in list(pairwise(complete))[start:stop]:
        steps = [trace.steps[at] for at in range(before, after) if at not in trace.failed]
        for fact in true_in(trace.states[before]) - true_in(trace.states[after]):
            if not any(_may_change(step, fact, domain) for step in steps):
                yield fact


def _may_change(step: Call | None, fact: Fact, domain: Domain) -> bool:
    return step is None or all(arg in step.args or arg in domain.constants for arg in fact.args)


def _holding_throughout(trace: Trace, facts: Set[Fact]) -> Trace:
    def completed(state: Observed) -> Observed:
        if isinstance(state, Glimpse):
            return replace(state, true=true_in(state).union(facts - state.false))
        return None if state is None else true_in(state).union(facts)

    return replace(trace, states=list(map(completed, trace.states))) if facts else trace
