"""Kinds found without labels, after AUTOCLASS."""

from conceptlearn.discovery.kinds.clustering import find_kinds
from conceptlearn.discovery.kinds.result import Kinds

__all__ = ["Kinds", "find_kinds"]
