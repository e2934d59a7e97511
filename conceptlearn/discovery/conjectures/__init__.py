"""Concepts and conjectures from facts alone, after Lenat's AM."""

from conceptlearn.discovery.conjectures.results import Conjecture, Conjectures, Invention
from conceptlearn.discovery.conjectures.search import find_conjectures

__all__ = ["Conjecture", "Conjectures", "Invention", "find_conjectures"]
