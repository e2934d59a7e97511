"""The languages that a model can be written in, by name, and what their exporters are given."""

from collections.abc import Callable, Mapping, Sequence
from pkgutil import resolve_name
from typing import NamedTuple

from conceptlearn.core.background import Background
from conceptlearn.core.decision import Target
from conceptlearn.core.errors import InputError, did_you_mean
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.hypotheses.base import Hypothesis


class ExportedModel(NamedTuple):
    hypotheses: Sequence[Hypothesis]
    background: Background
    targets: Mapping[str, Target]

    @property
    def vocabulary(self) -> Vocabulary:
        return self.background.vocabulary

    @property
    def by_concept(self) -> dict[str, Hypothesis]:
        return {hypothesis.concept: hypothesis for hypothesis in self.hypotheses}


Exporter = Callable[[ExportedModel], str]
"""Raises `InputError` for what its language cannot say."""

EXPORTERS = {
    "prolog": "prolog.program:program_of",
    "sql": "sql:expression_of",
    "python": "python:module_of",
    "sparql": "sparql_owl.sparql:query_of",
    "owl": "sparql_owl.owl:ontology_of",
    "rdfxml": "sparql_owl.rdfxml:document_of",
}
"""Each language's function. A run imports only the one that it uses."""


def exporter_for(language: str) -> Exporter:
    if language not in EXPORTERS:
        hint = did_you_mean(language, EXPORTERS) or f"; the languages are {', '.join(EXPORTERS)}"
        raise InputError(f"there is no export to '{language}'{hint}")
    exporter: Exporter = resolve_name(f"conceptlearn.exporters.{EXPORTERS[language]}")
    return exporter
