"""`conceptlearn discover laws`"""

from conceptlearn.cli.options import Dates, Decimal, Encoding, File, Format, Header, Json, read_and_warn
from conceptlearn.cli.output import note, print_json
from conceptlearn.core.errors import NoAnswer
from conceptlearn.formats.conventions import Conventions


def laws(
    *files: File,
    trace: bool = False,
    json: Json = False,
    encoding: Encoding = None,
    format: Format = "concept",
    decimal: Decimal = None,
    dates: Dates = None,
    header: Header = None,
) -> None:
    """Find the numeric laws that a table of measurements obeys, the simplest first.

    Example: `conceptlearn discover laws examples/pendulums.csv`

    Parameters
    ----------
    trace
        Show the terms that were formed on the way.
    """
    from conceptlearn.discovery.laws import find_laws

    data = read_and_warn(files, Conventions(encoding, format, decimal, dates, header), None)
    tell = note if json else print
    try:
        found = find_laws(data)
    except NoAnswer as failure:
        if trace:
            tell(failure.trace)
        raise
    if trace:
        tell(found.trace + "\n")
    for sentence in found.notes:
        note(sentence)
    if json:
        for record in found.records():
            print_json(record)
    else:
        print(found)
