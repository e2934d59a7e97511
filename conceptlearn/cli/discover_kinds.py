"""`conceptlearn discover kinds`"""

from typing import Annotated

from cyclopts import Parameter

from conceptlearn.cli.options import Dates, Decimal, Encoding, File, Format, Header, Json, read_and_warn
from conceptlearn.cli.output import note, print_json
from conceptlearn.formats.conventions import Conventions


def kinds(
    *files: File,
    ignore: Annotated[tuple[str, ...], Parameter(negative=())] = (),
    labels: str | None = None,
    names: str | None = None,
    seed: int = 0,
    json: Json = False,
    encoding: Encoding = None,
    format: Format = "concept",
    decimal: Decimal = None,
    dates: Dates = None,
    header: Header = None,
) -> None:
    """Group rows, or the objects of scenes, and write the groups as `kind` declarations.

    Example: `conceptlearn discover kinds examples/pantry.csv`

    Parameters
    ----------
    ignore
        A column or attribute to leave out. Give it once for each.
    labels
        A column whose few known values name the groups.
    names
        The column that says what each row is called. By default, text that differs in every row.
    seed
        Another seed starts the search from other rows.
    """
    from conceptlearn.discovery.kinds import find_kinds

    data = read_and_warn(files, Conventions(encoding, format, decimal, dates, header), None)
    found = find_kinds(data, ignore=ignore, labels=labels, names=names, seed=seed)
    for sentence in found.notes:
        note(sentence)
    if json:
        print_json(found.record())
    else:
        print(found)
