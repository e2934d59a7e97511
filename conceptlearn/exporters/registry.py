"""The languages that a model can be written in, by name."""

from collections.abc import Callable
from importlib import import_module

from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError, did_you_mean

Exporter = Callable[[Dataset], str]
"""Takes what a saved model holds, without its examples. Raises `InputError` for what it cannot say."""

EXPORTERS = {
    "prolog": ("prolog.program", "program_of"),
    "sql": ("sql", "expression_of"),
    "python": ("python", "module_of"),
    "sparql": ("sparql_owl.sparql", "query_of"),
    "owl": ("sparql_owl.owl", "ontology_of"),
    "rdfxml": ("sparql_owl.rdfxml", "document_of"),
}
"""Each language's module and function. A run imports only the one that it uses."""


def exporter_for(language: str) -> Exporter:
    if language not in EXPORTERS:
        hint = did_you_mean(language, EXPORTERS) or f"; the languages are {', '.join(EXPORTERS)}"
        raise InputError(f"there is no export to '{language}'{hint}")
    module, name = EXPORTERS[language]
    exporter: Exporter = getattr(import_module(f"conceptlearn.exporters.{module}"), name)
    return exporter
