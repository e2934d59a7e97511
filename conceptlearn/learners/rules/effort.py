"""The limits on one search for rules, and the wider ones of a second attempt."""

from __future__ import annotations

from dataclasses import dataclass, replace
from math import ceil, sqrt

MAX_WORK = 60_000_000
"""About a second. Work counts the cells of tables and the words of bits that have been gone over."""

MAX_MATCHES = 4_000_000
"""Of one link from one component, with any effort. They take about half a gigabyte."""

_WORK_A_FACT = 300
_MAX_WIDENING = 16


@dataclass(frozen=True)
class Effort:
    """The defaults keep the common search quick. Each is named to the user if it leaves examples unfitted."""

    work: int = MAX_WORK
    idle_work: int = 0
    """How long the search goes on without a gain, once its usual patience has run out."""
    matches: int = 120_000
    """How many matches a link may give a component. A link may always give as many as it has facts."""
    fan_out: int = 60
    """How many matches a link may give, on average, for each that the component has."""
    modes: int = 48
    """The ways to fill in the arguments of one link."""
    paired_links: int = 63
    """The links from a component that are tried in pairs, to see whether they lead to the same thing."""
    compared_links: int = 32
    """The links from a component whose numbers are compared in pairs."""
    beam: int = 3
    """The partial rules that are extended at each step."""
    kept_components: int = 600
    """The new components that are kept from one expansion."""
    rows: int = 24
    """The matches of a component for each example, past which it forgets variables or is not joined to another."""
    set_members: int = 32
    rare_constants: int = 32
    """The rare constants that are offered for one variable."""
    variables: int = 12
    conditions: int = 20
    rules: int = 60
    programs: int = 60
    """The recursive programs that are judged by running them."""
    slow_programs: int = 4
    """How many of those may derive a great many facts."""
    derived_facts: int = 6_000_000
    unites_sorts: bool = False
    """Whether any shared value makes two argument positions one sort."""

    @classmethod
    def usual(cls, facts: int) -> Effort:
        return cls(work=max(MAX_WORK, _WORK_A_FACT * facts))

    def widened(self, seconds: float | None) -> Effort:
        """With a time limit, the clock bounds the work, and a tenth of the limit may pass without a gain.

        Only a time limit widens the beam and what it chooses from, since within a fixed work width would cost depth.
        """
        times = min(_MAX_WIDENING, 1 + ceil(sqrt(seconds / 10))) if seconds else 1
        return replace(
            self,
            work=max(2 * self.work, int(MAX_WORK * (seconds or 0))),
            idle_work=max(MAX_WORK // 4, int(MAX_WORK * (seconds or 0) / 10)),
            matches=MAX_MATCHES if seconds else MAX_MATCHES // 8,
            fan_out=MAX_MATCHES,
            modes=1000,
            paired_links=500,
            compared_links=128,
            beam=times * self.beam,
            kept_components=times * self.kept_components,
            rows=times * self.rows,
            set_members=4 * times * self.set_members,
            rare_constants=4 * times * self.rare_constants,
            variables=24,
            conditions=40,
            rules=500,
            programs=300,
            slow_programs=12 if seconds else self.slow_programs,
            derived_facts=20_000_000 if seconds else self.derived_facts,
        )
