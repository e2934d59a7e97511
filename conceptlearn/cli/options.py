"""The parameters that several commands share."""

from typing import Annotated, Literal

from cyclopts import Parameter

from conceptlearn import Dataset, read
from conceptlearn.cli.output import note
from conceptlearn.core.errors import InputError
from conceptlearn.core.vocabulary import Vocabulary

File = Annotated[str, Parameter(allow_leading_hyphen=True, help="Read as one data set; `-` is standard input.")]
Encoding = Annotated[str | None, Parameter(help="The files' encoding, if not UTF-8, UTF-16 or Windows-1252.")]
Format = Annotated[Literal["concept"], Parameter(help="The kind of data on standard input.")]
Json = Annotated[bool, Parameter(help="Print JSON.")]


def refuse_unknown_options(files: tuple[str, ...]) -> None:
    """`-` is a file, so the parser lets any word with a leading hyphen through as one."""
    if option := next((file for file in files if file.startswith("-") and file != "-"), None):
        raise InputError(f"conceptlearn: unknown option {option}; see --help")


def read_and_warn(files: tuple[str, ...], encoding: str | None, known: Vocabulary | None = None) -> Dataset:
    refuse_unknown_options(files)
    data = read(files, encoding=encoding, known=known)
    for warning in data.warnings:
        note(str(warning))
    return data
