"""The traces that a caller gives, as files or in memory, each checked against its domain and its problem."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from conceptlearn.core.errors import InputError, did_you_mean
from conceptlearn.core.strips import Call, Domain, Parameters, Task
from conceptlearn.core.terms import Fact, Term
from conceptlearn.core.traces import Glimpse, Observed, Trace, true_in
from conceptlearn.formats.pddl import parse_problem
from conceptlearn.formats.pddl.traces import parse_traces
from conceptlearn.language.source import source_from_path
from conceptlearn.planning.actions.statics import unseen_predicates, with_static_facts

TraceSource = Trace | Task | str | os.PathLike[str]

_DEFINES_A_PROBLEM = re.compile(r"(?:\s|;[^\r\n]*+)*+\(\s*define\s*\(\s*problem\b", re.IGNORECASE)
_ROLE_IN_A_NAME = re.compile(r"problem|prob|trajectory|traj|trace|[\W_]", re.IGNORECASE)


def load_traces(domain: Domain, given: Iterable[TraceSource], encoding: str | None) -> tuple[list[Trace], list[str]]:
    """The traces with their static facts, and notes on them. A note that recurs is given once, at its first place."""
    sources: list[list[Trace]] = []
    problems: list[Task] = []
    notes: dict[str, str] = {}
    for at, item in enumerate(given, 1):
        if isinstance(item, Task):
            problems.append(item)
        elif isinstance(item, Trace):
            sources.append([_validated(domain, item, f"trace {at}")])
        elif not isinstance(item, str | os.PathLike):
            raise InputError(f"expected a Trace or a path, not a {type(item).__name__}")
        elif _DEFINES_A_PROBLEM.match((source := source_from_path(item, encoding)).text):
            problems.append(parse_problem(source.text, domain, source.name))
        elif read := parse_traces(source.text, domain, source.name):
            sources.append(read)
        else:
            notes[source.name] = f"{source.name}: this holds no step."
    traces = [trace for some in sources for trace in some]
    for note in (note for trace in traces for note in trace.notes):
        notes.setdefault(note.split(": ", 1)[-1], note)
    if _lists_only_true_facts(traces):
        notes["closed"] = (
            "No state says that any fact is false, so a fact that a state does not list is taken as false."
        )
        traces = [
            replace(it, states=[None if state is None else true_in(state) for state in it.states]) for it in traces
        ]
    names = [some[0].name for some in sources]
    if problems:
        paired = _paired(names, problems)
    else:
        paired = _beside(names, domain, encoding) if unseen_predicates(domain, traces) else [None] * len(names)
    per_trace = [
        task and _respelled_for(trace, task) for some, task in zip(sources, paired, strict=True) for trace in some
    ]
    traces, added = with_static_facts(domain, traces, per_trace)
    if not any(paired) and (unseen := unseen_predicates(domain, traces)):
        added.append(
            f"No state has a fact of {', '.join(unseen)}. If such facts stand only in the problems, give those too."
        )
    return traces, [*notes.values(), *added]


def _lists_only_true_facts(traces: Sequence[Trace]) -> bool:
    """Whether every state is partial and denies nothing. Read as partial, such states could show no effect at all."""
    states = [state for trace in traces for state in trace.states if state is not None]
    return bool(states) and all(isinstance(it, Glimpse) and not it.false and it.unknown is None for it in states)


def _paired(names: Sequence[str], problems: Sequence[Task]) -> list[Task | None]:
    """Each file's problem: the only one, else the one that is named like it, else the one in its position."""
    if len(problems) == 1:
        return [problems[0]] * len(names)
    named = {_stem(problem.file): problem for problem in problems if problem.file}
    if len(named) == len(problems) and all(_stem(name) in named for name in names):
        return [named[_stem(name)] for name in names]
    if len(problems) != len(names):
        raise InputError(
            f"there are {len(problems):,} problems for {len(names):,} files of traces; give one problem for all, "
            "or one for each, in the same order or under the same name"
        )
    return list(problems)


def _beside(names: Sequence[str], domain: Domain, encoding: str | None) -> list[Task | None]:
    """The problem that lies beside each file and is named like it, as `p1.pddl` is for `p1.trace`."""
    folders = {Path(name).parent for name in names if os.path.isfile(name)}
    files = {(folder, _stem(file.name)): file for folder in folders for file in sorted(folder.glob("*.pddl"))}
    problems: list[Task | None] = []
    for name in names:
        file = files.get((Path(name).parent, _stem(name)))
        text = source_from_path(file, encoding).text if file else ""
        problems.append(parse_problem(text, domain, str(file)) if _DEFINES_A_PROBLEM.match(text) else None)
    return problems


def _stem(file: str) -> str:
    """What the names of a problem and its trace share: `3_ferry` for `3_ferry_prob.pddl` and `3_ferry_traj`."""
    return " ".join(_ROLE_IN_A_NAME.sub(" ", Path(file).stem).lower().split())


def _validated(domain: Domain, trace: Trace, default_name: str) -> Trace:
    """The trace with any text parsed into facts and steps. Raises `InputError` if one is not the domain's."""
    trace = replace(trace, name=trace.name or default_name)
    actions = {name: action.parameters for name, action in domain.actions.items()}
    spelled = {name.lower(): name for name in domain.constants}

    def parsed(given: object, what: str, signatures: Mapping[str, Parameters]) -> tuple[str, tuple[Term, ...]]:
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
        if given is None:
            return None
        sets = [frozenset(map(facts.__getitem__, some)) for some in in_sets(given)]
        return Glimpse(*sets) if isinstance(given, Glimpse) else sets[0]

    def step(given: object) -> Call | None:
        return None if given is None else Call(*parsed(given, "action", actions), getattr(given, "place", None))

    steps = list(map(step, trace.steps))
    written = set[object]().union(*(some for it in trace.states for some in in_sets(it)))
    facts = {it: Fact(*parsed(it, "predicate", domain.predicates)) for it in sorted(written, key=repr)}
    return replace(trace, states=list(map(state, trace.states)), steps=steps)


def _respelled_for(trace: Trace, problem: Task) -> Task:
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
