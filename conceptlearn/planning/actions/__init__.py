"""Action models learned from traces."""

from conceptlearn.core.terms import Fact
from conceptlearn.core.traces import Glimpse, Trace
from conceptlearn.formats.pddl.traces import parse_traces, read_traces
from conceptlearn.planning.actions.contradictions import Contradiction
from conceptlearn.planning.actions.learner import ActionModel, learn_actions

__all__ = ["ActionModel", "Contradiction", "Fact", "Glimpse", "Trace", "learn_actions", "parse_traces", "read_traces"]
