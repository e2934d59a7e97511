"""What a caller may say about files that do not say it themselves."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from conceptlearn.core.errors import InputError
from conceptlearn.core.vocabulary import Vocabulary

Format: TypeAlias = Literal[
    "concept", "csv", "tsv", "xlsx", "parquet", "arff", "json", "jsonl", "prolog",
    "rdf", "turtle", "trig", "ntriples", "nquads", "rdfxml", "jsonld",
]  # fmt: skip
Decimal: TypeAlias = Literal["point", "comma"]
DateOrder: TypeAlias = Literal["day-first", "month-first"]
Header: TypeAlias = Literal["yes", "no"]


@dataclass(frozen=True)
class Conventions:
    """`format` is that of standard input, and of any file whose ending does not tell.

    `concept` is what is to be learned or predicted: a column, or the name for lists of a graph's individuals.
    """

    encoding: str | None = None
    format: Format = "concept"
    decimal: Decimal | None = None
    dates: DateOrder | None = None
    header: Header | None = None
    concept: str | None = None

    def wanted_columns(self, known: Vocabulary | None) -> set[str]:
        """The target, and a model's attributes."""
        return {*(known.attributes if known else ()), *filter(None, [self.concept])}

    def __post_init__(self) -> None:
        for name, choices in ("format", Format), ("decimal", Decimal), ("dates", DateOrder), ("header", Header):
            if getattr(self, name) not in (None, *get_args(choices)):
                raise InputError(f"{name} must be one of {', '.join(get_args(choices))}, not '{getattr(self, name)}'")
