"""Macro-operators: sequences from plans, compiled into single actions that save a planner work."""

from conceptlearn.planning.macros.learner import learn_macros
from conceptlearn.planning.macros.results import Gain, Macro, Macros

__all__ = ["Gain", "Macro", "Macros", "learn_macros"]
