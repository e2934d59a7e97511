"""Discovery without labels: kinds, laws, conjectures and analogies."""

from typing import TYPE_CHECKING

from conceptlearn.lazy import names_on_demand

if TYPE_CHECKING:
    from conceptlearn.discovery.analogy import find_analogy
    from conceptlearn.discovery.conjectures import find_conjectures
    from conceptlearn.discovery.kinds import find_kinds
    from conceptlearn.discovery.laws import find_laws

__all__ = ["find_analogy", "find_conjectures", "find_kinds", "find_laws"]

if not TYPE_CHECKING:
    __getattr__, __dir__ = names_on_demand(globals(), [f"discovery.{name.removeprefix('find_')}" for name in __all__])
