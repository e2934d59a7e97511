"""`conceptlearn discover kinds`, `discover laws` and `discover conjectures`"""

from conceptlearn.cli.options import DEFAULT_READING, File, Json, Reading, read_and_warn
from conceptlearn.cli.output import note, print_json
from conceptlearn.core.errors import NoAnswer


def kinds(
    *files: File,
    ignore: tuple[str, ...] = (),
    labels: str | None = None,
    names: str | None = None,
    seed: int = 0,
    json: Json = False,
    reading: Reading = DEFAULT_READING,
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

    data = read_and_warn(files, reading.conventions())
    found = find_kinds(data, ignore=ignore, labels=labels, names=names, seed=seed)
    note(*found.notes)
    if json:
        print_json(found.record())
    else:
        print(found)


def laws(*files: File, trace: bool = False, json: Json = False, reading: Reading = DEFAULT_READING) -> None:
    """Find the numeric laws that a table of measurements obeys, the simplest first.

    Example: `conceptlearn discover laws examples/pendulums.csv`

    Parameters
    ----------
    trace
        Show the terms that were formed on the way.
    """
    from conceptlearn.discovery.laws import find_laws

    data = read_and_warn(files, reading.conventions())
    tell = note if json else print
    try:
        found = find_laws(data)
    except NoAnswer as failure:
        if trace:
            tell(failure.trace)
        raise
    if trace:
        tell(found.trace + "\n")
    note(*found.notes)
    if json:
        print_json(*found.records())
    else:
        print(found)


def conjectures(*files: File, top: int = 20, json: Json = False, reading: Reading = DEFAULT_READING) -> None:
    """Invent concepts from facts alone, and say what seems to hold among them.

    Example: `conceptlearn discover conjectures examples/facts-numbers.concept`

    Parameters
    ----------
    top
        How many conjectures to print.
    """
    from conceptlearn.discovery.conjectures import find_conjectures

    found = find_conjectures(read_and_warn(files, reading.conventions()), top=top)
    note(*found.notes)
    if json:
        print_json(*found.records())
    else:
        print(found)
