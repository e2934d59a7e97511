"""Structure mapping, after Falkenhainer, Forbus and Gentner (1989)."""

from conceptlearn.discovery.analogy.structure_mapping import Analogy, find_analogy

__all__ = ["Analogy", "find_analogy"]
