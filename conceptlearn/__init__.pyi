from .api import check, export, learn, load, query, read
from .core.dataset import Dataset
from .core.definitions import Block, Mark
from .core.errors import ConceptError, InputError, NoAnswer
from .core.example import Example
from .core.table import Table
from .core.verdict import Verdict
from .evaluation.cross_validation import evaluate
from .evaluation.results import Evaluation
from .evaluation.support import Support, support
from .language import parse
from .logic.solver import Solver
from .model import Model
from .search.operators import (
    add_link,
    climb_tree,
    close_interval,
    drop_link,
    enlarge_set,
    forbid_link,
    require_link,
    require_one_of,
)
from .search.trace import Step
from .streams import Stream
from .teaching.dialogue import Teaching
from .views.pictures.drawing import draw
from .views.report import report_of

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
