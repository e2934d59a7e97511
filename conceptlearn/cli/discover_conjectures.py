"""`conceptlearn discover conjectures`"""

from conceptlearn.cli.options import Dates, Decimal, Encoding, File, Format, Header, Json, read_and_warn
from conceptlearn.cli.output import note, print_json
from conceptlearn.formats.conventions import Conventions


def conjectures(
    *files: File,
    top: int = 20,
    json: Json = False,
    encoding: Encoding = None,
    format: Format = "concept",
    decimal: Decimal = None,
    dates: Dates = None,
    header: Header = None,
) -> None:
    """Invent concepts from facts alone, and say what seems to hold among them.

    Example: `conceptlearn discover conjectures examples/facts-numbers.concept`

    Parameters
    ----------
    top
        How many conjectures to print.
    """
    from conceptlearn.discovery.conjectures import find_conjectures

    found = find_conjectures(read_and_warn(files, Conventions(encoding, format, decimal, dates, header), None), top=top)
    for sentence in found.notes:
        note(sentence)
    if json:
        for record in found.records():
            print_json(record)
    else:
        print(found)
