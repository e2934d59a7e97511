"""The parameters that several commands share."""

import os
from dataclasses import asdict, dataclass
from typing import Annotated

from cyclopts import Parameter

import conceptlearn as cl
from conceptlearn.cli.output import note
from conceptlearn.core.errors import InputError
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.formats import conventions

File = Annotated[str, Parameter(allow_leading_hyphen=True, help="Read as one data set; `-` is standard input.")]
Encoding = Annotated[str | None, Parameter(help="The files' encoding, if not UTF-8, UTF-16 or Windows-1252.")]
Format = Annotated[conventions.Format, Parameter(help="The kind of standard input, or of a file with no known ending.")]
Decimal = Annotated[conventions.Decimal | None, Parameter(help="A table's decimal mark, where it is in doubt.")]
Dates = Annotated[conventions.DateOrder | None, Parameter(help="The order of a table's dates, where it is in doubt.")]
Header = Annotated[conventions.Header | None, Parameter(help="Whether a table's first row names its columns.")]
Positives = Annotated[str | None, Parameter(help="A file that lists a graph's positive individuals, one a line.")]
Negatives = Annotated[str | None, Parameter(help="A file that lists a graph's negative individuals.")]
Json = Annotated[bool, Parameter(help="Print JSON.")]
Output = Annotated[str | None, Parameter(name=["--output", "-o"])]
FreeText = Annotated[str | None, Parameter(allow_leading_hyphen=True)]


@Parameter(name="*")
@dataclass(frozen=True)
class Reading:
    """The options of every command that reads data."""

    encoding: Encoding = None
    format: Format = "concept"
    decimal: Decimal = None
    dates: Dates = None
    header: Header = None

    def conventions(self, concept: str | None = None) -> conventions.Conventions:
        return conventions.Conventions(**asdict(self), concept=concept)


DEFAULT_READING = Reading()


def refuse_unknown_options(files: tuple[str, ...]) -> None:
    """`-` is a file, so the parser lets any word with a leading hyphen through as one."""
    if option := next((file for file in files if file.startswith("-") and file != "-"), None):
        raise InputError(f"conceptlearn: unknown option {option}; see --help")


def read_and_warn(
    files: tuple[str, ...],
    how: conventions.Conventions,
    known: Vocabulary | None = None,
    positives: str | None = None,
    negatives: str | None = None,
) -> "cl.Dataset":
    refuse_unknown_options(files)
    data = cl.read(files, known=known, positives=positives, negatives=negatives, **asdict(how))
    from conceptlearn.formats.files import check_settled

    check_settled(data)
    note(*data.warnings)
    return data


def read_beside_stdin(
    files: tuple[str, ...], how: conventions.Conventions, known: Vocabulary | None
) -> "cl.Dataset | None":
    """The data of the other files, if the last is standard input and can be streamed. RDF cannot be."""
    if files[-1:] != ("-",) or (known and known.iris):
        return None
    from conceptlearn.formats.files import read_files
    from conceptlearn.formats.streaming import STREAMED

    # Files that turn out to hold more are read again, which a pipe cannot be.
    if how.format not in STREAMED or not all(map(os.path.isfile, files[:-1])):
        return None
    beside = read_files(files[:-1], how, known)
    return None if beside.vocabulary.iris else beside
