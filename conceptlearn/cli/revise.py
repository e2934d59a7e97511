"""`conceptlearn revise`"""

from typing import Annotated

from cyclopts import Parameter

import conceptlearn as cl
from conceptlearn.cli.interrupts import stopping_at_ctrl_c
from conceptlearn.cli.options import Output
from conceptlearn.cli.output import note_saved_examples
from conceptlearn.exporters.storage import Destination


def revise(
    model: str,
    /,
    *,
    retract: Annotated[list[str] | None, Parameter(allow_leading_hyphen=True)] = None,
    relabel: list[str] | None = None,
    output: Output = None,
) -> None:
    """Retract or relabel examples that a saved model keeps, and print what it then says.

    Example: `conceptlearn revise arch-model.concept --retract not-arch-3 --relabel arch-4=negative`

    Parameters
    ----------
    model
        The saved model. It is changed in place, unless there is an --output.
    retract
        The name of an example to forget. May be repeated.
    relabel
        NAME=LABEL, where the label is positive, negative, or a table's class. May be repeated.
    output
        Save the model to this file instead.
    """
    if not retract and not relabel:
        raise cl.InputError("give --retract NAME or --relabel NAME=LABEL; `support` lists the examples' names")
    loaded = cl.load(model)
    destination = Destination(output or model).checked()
    with stopping_at_ctrl_c():
        for name in retract or ():
            loaded.retract(name)
        for change in relabel or ():
            name, sign, label = change.rpartition("=")
            if not sign:
                raise cl.InputError(f"--relabel takes NAME=LABEL, not '{change}'")
            loaded.relabel(name, label)
    loaded.save(destination.name)  # by name, so that the model notices a writer that came since it was loaded
    note_saved_examples(loaded.saved_examples, destination.name)
    print(loaded)
