"""The traces that a caller gives, as files or in memory, each with the problem that it was made in."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from conceptlearn.core.errors import InputError
from conceptlearn.core.strips import Domain, Task
from conceptlearn.core.traces import Glimpse, Trace, true_in
from conceptlearn.formats.pddl import parse_problem
from conceptlearn.formats.pddl.traces import parse_traces
from conceptlearn.language.source import source_from_path
from conceptlearn.planning.actions.statics import unseen_predicates, with_static_facts
from conceptlearn.planning.actions.validation import checked, renamed_for

Given = Trace | Task | str | os.PathLike[str]

_DEFINES_A_PROBLEM = re.compile(r"(?:\s|;[^\r\n]*+)*+\(\s*define\s*\(\s*problem\b", re.IGNORECASE)
_ROLE_IN_A_NAME = re.compile(r"problem|prob|trajectory|traj|trace|[\W_]", re.IGNORECASE)


def loaded(domain: Domain, given: Iterable[Given], encoding: str | None) -> tuple[list[Trace], list[str]]:
    """The traces with their static facts, and what there is to say of them: each thing once, at its first place."""
    sources: list[list[Trace]] = []
    problems: list[Task] = []
    notes: dict[str, str] = {}
    for at, item in enumerate(given, 1):
        if isinstance(item, Task):
            problems.append(item)
        elif isinstance(item, Trace):
            sources.append([checked(domain, item, f"trace {at}")])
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
        own = _paired(names, problems)
    else:
        own = _beside(names, domain, encoding) if unseen_predicates(domain, traces) else [None] * len(names)
    each = [task and renamed_for(trace, task) for some, task in zip(sources, own, strict=True) for trace in some]
    traces, added = with_static_facts(domain, traces, each)
    if not any(own) and (unseen := unseen_predicates(domain, traces)):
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
    found: list[Task | None] = []
    for name in names:
        file = files.get((Path(name).parent, _stem(name)))
        text = source_from_path(file, encoding).text if file else ""
        found.append(parse_problem(text, domain, str(file)) if _DEFINES_A_PROBLEM.match(text) else None)
    return found


def _stem(file: str) -> str:
    """What the names of a problem and its trace share: `3_ferry` for `3_ferry_prob.pddl` and `3_ferry_traj`."""
    return " ".join(_ROLE_IN_A_NAME.sub(" ", Path(file).stem).lower().split())
