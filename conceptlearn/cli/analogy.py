"""`conceptlearn analogy`"""

from conceptlearn.cli.options import Dates, Decimal, Encoding, File, Format, Header, Json, read_and_warn
from conceptlearn.cli.output import note, print_json
from conceptlearn.core.errors import InputError
from conceptlearn.formats.conventions import Conventions


def analogy(
    base: File,
    target: File,
    /,
    *,
    json: Json = False,
    encoding: Encoding = None,
    format: Format = "concept",
    decimal: Decimal = None,
    dates: Dates = None,
    header: Header = None,
) -> None:
    """Map a familiar description onto a new one, and say what carries over.

    Example: `conceptlearn analogy examples/analogy-water.concept examples/analogy-heat.concept`
    """
    from conceptlearn.discovery.analogy import find_analogy

    if base == target == "-":
        raise InputError("conceptlearn: standard input can be the base or the target, but not both")
    how = Conventions(encoding, format, decimal, dates, header)
    found = find_analogy(read_and_warn((base,), how, None), read_and_warn((target,), how, None))
    for text in found.notes:
        note(text)
    if json:
        print_json(found.record())
    else:
        print(found)
