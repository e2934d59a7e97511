from .analogy import find_analogy
from .conjectures import find_conjectures
from .kinds import find_kinds
from .laws import find_laws

__all__ = ["find_analogy", "find_conjectures", "find_kinds", "find_laws"]
