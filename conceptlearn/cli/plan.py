"""`conceptlearn plan problem`, `plan expand` and `plan adapt`"""

from collections.abc import Iterable
from pathlib import Path

from conceptlearn import planning
from conceptlearn.cli.options import Encoding, Json
from conceptlearn.cli.output import note, print_json
from conceptlearn.core.errors import NoAnswer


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
