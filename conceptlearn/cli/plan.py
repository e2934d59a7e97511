"""`conceptlearn plan actions`, `plan macros`, `plan problem`, `plan expand` and `plan adapt`"""

import os
from collections.abc import Iterable
from pathlib import Path

from conceptlearn import planning
from conceptlearn.cli.options import Encoding, Json, Output
from conceptlearn.cli.output import note, print_json
from conceptlearn.core.errors import InputError, NoAnswer
from conceptlearn.core.quoting import counted
from conceptlearn.exporters.storage import DOMAIN_FILE, Destination


def problem(domain: str, problem: str, /, *, encoding: Encoding = None) -> None:
    """Print a problem as a domain with macros needs it.

    Example: `conceptlearn plan problem faster.pddl p07.pddl > p07-faster.pddl`

    Parameters
    ----------
    domain
        What `plan macros` wrote.
    problem
        A problem of the original domain.
    """
    faster = planning.read_domain(domain, encoding=encoding)
    print(planning.prepared(planning.read_problem(problem, faster, encoding=encoding), faster))


def expand(domain: str, plan: str, /, *, encoding: Encoding = None) -> None:
    """Print a plan in the original actions.

    Example: `conceptlearn plan expand faster.pddl p07-faster.pddl.soln`

    Parameters
    ----------
    domain
        What `plan macros` wrote.
    plan
        A plan that may use its macros.
    """
    faster = planning.read_domain(domain, encoding=encoding)
    _print_steps(planning.expanded(planning.read_plan(plan, faster, encoding=encoding), faster))


def adapt(
    domain: str,
    solved: str,
    new: str,
    /,
    *,
    plan: str | None = None,
    planner: str | None = None,
    time_limit: float = 60,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Adapt a solved problem's plan to a similar problem. The status is 1 if the steps printed do not solve it.

    Example: `conceptlearn plan adapt courier.pddl courier-3.pddl courier-4.pddl`

    Parameters
    ----------
    domain
        The domain of both problems.
    solved
        The solved problem.
    new
        The problem to solve.
    plan
        The solved problem's plan; by default, the `.plan` file beside it.
    planner
        A command with `{domain}` and `{problem}`, to go on from where the replay stops.
    time_limit
        The seconds that the planner may take.
    """
    finisher = None if planner is None else planning.Planner(planner, time_limit)
    actions = planning.read_domain(domain, encoding=encoding)
    old, task = (
        planning.prepared(planning.read_problem(it, actions, encoding=encoding), actions) for it in (solved, new)
    )
    result = planning.adapt(
        old, planning.read_plan(plan or Path(solved).with_suffix(".plan"), old, encoding=encoding), task
    )
    if renamed := [f"{name} = {other}" for name, other in result.mapping.items() if name != other]:
        note(f"Aligned: {', '.join(renamed)}.")
    for change in result.changes:
        note(f"{change[0].upper()}{change[1:]}.")
    if result.stop:
        note(f"The replay stops {result.stop}.")
    steps, unmet = result.plan, result.unmet
    if unmet and finisher:
        done, run = steps, finisher.solve(result.rest)
        if run.plan is None and steps:
            done, run = [], finisher.solve(task)
        if run.plan is None:
            note(f"{new}: {run.failure}")
        else:
            steps, unmet = [*done, *run.plan], []
            planning.states(task, steps)
            note(f"The planner found {len(run.plan)} of the {len(steps)} steps.")
    if json:
        found = {"plan": list(map(str, steps)), "mapping": result.mapping, "changes": result.changes}
        print_json({**found, "stop": result.stop or None, "unmet": unmet})
    else:
        _print_steps(steps)
    if unmet:
        raise NoAnswer(f"Still to reach: {' '.join(unmet)}")


def _print_steps(steps: Iterable[object]) -> None:
    for step in steps:
        print(step)


def actions(domain: str, /, *traces: str, output: Output = None, json: Json = False, encoding: Encoding = None) -> None:
    """Learn the preconditions and effects of actions from traces.

    Example: `conceptlearn plan actions examples/courier.pddl examples/courier.trace -o learned.pddl`

    Parameters
    ----------
    domain
        A PDDL domain, for its types, predicates and actions' parameters.
    traces
        States and the steps between them, in brackets, JSON Lines or CSV; and problems, for their static facts.
    output
        Save the learned domain to this file. By default it is printed.
    """

    if not traces:
        raise InputError("conceptlearn: give at least one trace after the domain; see --help")
    destination = None if output is None else Destination(output, DOMAIN_FILE).checked([domain, *traces])
    model = planning.learn_actions(domain, traces, encoding=encoding)
    if destination is not None:
        destination.write(f"{model}\n")
    if json:
        print_json(model.report())
    elif output is None:
        print(model, flush=True)
    note(*model.notes)
    learned = len(model.domain.actions) - len(model.unseen)
    note(f"{counted(learned, 'action')} from {counted(model.steps, 'step')}, of which {model.failures:,} failed.")


def macros(
    domain: str,
    /,
    *problems: str,
    output: Output = None,
    planner: str | None = None,
    time_limit: float = 10,
    json: Json = False,
    encoding: Encoding = None,
) -> None:
    """Learn macros from small problems' plans, so that a planner solves large ones faster.

    Example: `conceptlearn plan macros courier.pddl courier-1.pddl courier-2.pddl courier-3.pddl -o faster.pddl`

    Parameters
    ----------
    domain
        The PDDL domain.
    problems
        Small problems. The plan for each is the `.plan` file beside it, or else the planner's.
    output
        Write the new domain to this file. By default it is printed.
    planner
        A command with `{domain}` and `{problem}`: it finds missing plans, times the gain, and may veto a macro.
    time_limit
        The seconds that each run of the planner may take.
    """
    inputs = [domain, *problems, *(f"{os.path.splitext(problem)[0]}.plan" for problem in problems)]
    destination = None if output is None else Destination(output, DOMAIN_FILE).checked(inputs)
    result = planning.learn_macros(domain, problems, planner=planner, time_limit=time_limit, encoding=encoding)
    if destination is not None:
        # A macro's own comments mark the file as one that a later run may replace.
        mark = "" if result.kept else f"; Steps learned from: {result.steps:,}. No macro was kept.\n"
        destination.write(f"{result.domain}\n{mark}")
    note(*result.notes)
    if json:
        print_json(result.report())
    elif output is not None:
        print(result)
    else:
        print(result.domain, flush=True)
        note(str(result))
