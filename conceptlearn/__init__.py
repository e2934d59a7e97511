"""Learn readable definitions from examples."""

from typing import TYPE_CHECKING

from conceptlearn.api import check, export, learn, load, query, read
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.definitions import Block, Mark
from conceptlearn.core.errors import ConceptError, InputError, NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.core.verdict import Verdict
from conceptlearn.language import parse
from conceptlearn.model import Model
from conceptlearn.search.operators import (
    add_link,
    climb_tree,
    close_interval,
    drop_link,
    enlarge_set,
    forbid_link,
    require_link,
    require_one_of,
)
from conceptlearn.search.record import Step

if TYPE_CHECKING:
    from conceptlearn.logic.solver import Solver

__all__ = [
    "Block",
    "ConceptError",
    "Dataset",
    "Example",
    "InputError",
    "Mark",
    "Model",
    "NoAnswer",
    "Solver",
    "Step",
    "Table",
    "Verdict",
    "add_link",
    "check",
    "climb_tree",
    "close_interval",
    "drop_link",
    "enlarge_set",
    "export",
    "forbid_link",
    "learn",
    "load",
    "parse",
    "query",
    "read",
    "require_link",
    "require_one_of",
]


def __getattr__(name: str) -> "type[Solver]":
    """The prover is slow to import, and most runs never use it."""
    if name != "Solver":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from conceptlearn.logic.solver import Solver

    return Solver
