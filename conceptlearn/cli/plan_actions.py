"""`conceptlearn plan actions`"""

from typing import Annotated

from cyclopts import Parameter

from conceptlearn.cli.options import Encoding, Json
from conceptlearn.cli.output import counted, note, print_json
from conceptlearn.core.errors import InputError
from conceptlearn.exporters.storage import DOMAIN_FILE, Destination


def actions(
    domain: str,
    /,
    *traces: str,
    output: Annotated[str | None, Parameter(name=["--output", "-o"])] = None,
    json: Json = False,
    encoding: Encoding = None,
) -> None:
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
    from conceptlearn.planning.actions import learn_actions

    if not traces:
        raise InputError("conceptlearn: give at least one trace after the domain; see --help")
    destination = None if output is None else Destination(output, DOMAIN_FILE).checked([domain, *traces])
    model = learn_actions(domain, traces, encoding=encoding)
    if destination is not None:
        destination.write(f"{model}\n")
    if json:
        print_json(model.report())
    elif output is None:
        print(model, flush=True)
    for text in model.notes:
        note(text)
    learned = len(model.domain.actions) - len(model.unseen)
    note(f"{counted(learned, 'action')} from {counted(model.steps, 'step')}, of which {model.failures:,} failed.")
