"""Learn readable definitions from examples.

A name is imported when it is first used, so that a run loads only what it needs.
"""

from typing import TYPE_CHECKING

from conceptlearn.lazy import names_on_demand

if TYPE_CHECKING:
    from conceptlearn.api import check, export, learn, load, query, read
    from conceptlearn.core.dataset import Dataset
    from conceptlearn.core.definitions import Block, Mark
    from conceptlearn.core.errors import ConceptError, InputError, NoAnswer
    from conceptlearn.core.example import Example
    from conceptlearn.core.table import Table
    from conceptlearn.core.verdict import Verdict
    from conceptlearn.evaluation.evaluating import evaluate
    from conceptlearn.evaluation.results import Evaluation
    from conceptlearn.language import parse
    from conceptlearn.logic.solver import Solver
    from conceptlearn.model import Model
    from conceptlearn.pictures.drawing import draw
    from conceptlearn.report import report_of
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
    from conceptlearn.streams import Stream
    from conceptlearn.supporting import Support, support
    from conceptlearn.teaching import Teaching

__all__ = [
    "Block",
    "ConceptError",
    "Dataset",
    "Evaluation",
    "Example",
    "InputError",
    "Mark",
    "Model",
    "NoAnswer",
    "Solver",
    "Step",
    "Stream",
    "Support",
    "Table",
    "Teaching",
    "Verdict",
    "add_link",
    "check",
    "climb_tree",
    "close_interval",
    "draw",
    "drop_link",
    "enlarge_set",
    "evaluate",
    "export",
    "forbid_link",
    "learn",
    "load",
    "parse",
    "query",
    "read",
    "report_of",
    "require_link",
    "require_one_of",
    "support",
]

_MODULES = [
    "core.dataset",
    "core.definitions",
    "core.errors",
    "core.example",
    "core.table",
    "core.verdict",
    "api",
    "language",
    "model",
    "search.operators",
    "search.record",
    "logic.solver",
    "supporting",
    "streams",
    "evaluation.evaluating",
    "pictures.drawing",
    "teaching",
    "report",
]

if not TYPE_CHECKING:
    __getattr__, __dir__ = names_on_demand(globals(), _MODULES)
