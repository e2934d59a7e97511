"""`conceptlearn plan macros`"""

import os
from typing import Annotated

from cyclopts import Parameter

from conceptlearn import planning
from conceptlearn.cli.options import Encoding, Json
from conceptlearn.cli.output import note, print_json
from conceptlearn.exporters.storage import DOMAIN_FILE, Destination


def macros(
    domain: str,
    /,
    *problems: str,
    output: Annotated[str | None, Parameter(name=["--output", "-o"])] = None,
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
    for text in result.notes:
        note(text)
    if json:
        print_json(result.report())
    elif output is not None:
        print(result)
    else:
        print(result.domain, flush=True)
        note(str(result))
