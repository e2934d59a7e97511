"""`conceptlearn support`"""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import groupby

import conceptlearn as cl
from conceptlearn.cli.options import DEFAULT_READING, File, Json, Reading, read_and_warn
from conceptlearn.cli.output import print_json, printable
from conceptlearn.core.errors import did_you_mean
from conceptlearn.core.quoting import abridged

_MAX_NAMES = 8


def support(
    model: str, /, *files: File, condition: str = "", json: Json = False, reading: Reading = DEFAULT_READING
) -> None:
    """List the positives that meet each condition, and the negatives that it alone keeps out.

    Example: `conceptlearn support examples/tower.concept examples/tower.concept`

    Parameters
    ----------
    model
        A saved model. Without files, the examples are those that it keeps.
    condition
        Only the conditions that contain this text.
    """
    loaded = cl.load(model)
    how = reading.conventions(next(reversed(loaded.concepts), None))
    found = cl.support(loaded, read_and_warn(files, how, loaded.vocabulary) if files else None)
    chosen = [it for it in found if condition in it.condition]
    if condition and not chosen:
        hint = did_you_mean(condition, {it.condition for it in found})
        raise cl.InputError(f"{model}: no condition contains '{condition}'{hint}")
    if json:
        print_json(*map(asdict, chosen))
        return
    for (concept, part), supports in groupby(chosen, lambda it: (it.concept, it.part)):
        print(f"{concept}, {part}")
        for it in supports:
            print(f"  {it.condition}\n    met by {_some(it.positives)}\n    alone keeps out {_some(it.negatives)}")


def _some(names: Sequence[str]) -> str:
    return abridged(list(map(printable, names)), _MAX_NAMES) or "none"
