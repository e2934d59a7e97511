"""Concepts and conjectures from facts alone, after Lenat's AM."""

from conceptlearn.discovery.conjectures.finding import find_conjectures
from conceptlearn.discovery.conjectures.results import Conjecture, Conjectures, Invention

__all__ = ["Conjecture", "Conjectures", "Invention", "find_conjectures"]
