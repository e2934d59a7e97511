"""`conceptlearn analogy`"""

from conceptlearn.cli.options import DEFAULT_READING, File, Json, Reading, read_and_warn
from conceptlearn.cli.output import note, print_json
from conceptlearn.core.errors import InputError


def analogy(base: File, target: File, /, *, json: Json = False, reading: Reading = DEFAULT_READING) -> None:
    """Map a familiar description onto a new one, and say what carries over.

    Example: `conceptlearn analogy examples/analogy-water.concept examples/analogy-heat.concept`
    """
    from conceptlearn.discovery.analogy import find_analogy

    if base == target == "-":
        raise InputError("conceptlearn: standard input can be the base or the target, but not both")
    how = reading.conventions()
    found = find_analogy(read_and_warn((base,), how), read_and_warn((target,), how))
    note(*found.notes)
    if json:
        print_json(found.record())
    else:
        print(found)
