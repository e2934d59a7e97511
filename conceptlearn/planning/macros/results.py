"""What `learn_macros` returns, and its report."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field

from conceptlearn.core.strips import Domain

_MAX_SHOWN = 8


@dataclass(frozen=True)
class Macro:
    """A candidate and its counts. One that was rejected has a `reason`.

    `ground_actions` are those that it adds to one problem. `work` is the share of the counted work that is left with
    it. Either is None if the candidate was rejected before that count.
    """

    name: str
    steps: tuple[str, ...]
    when: tuple[str, ...]
    distinct: tuple[str, ...]
    uses: int
    steps_saved: int
    ground_actions: int | None
    work: float | None
    reason: str | None

    def __str__(self) -> str:
        lines = [f"Rejected {self.name}: {self.reason}" if self.reason else f"Kept {self.name}", " ".join(self.steps)]
        if self.when:
            lines.append(f"when {' and '.join(self.when)}")
        if self.distinct:
            lines.append(f"only if {' and '.join(self.distinct)}")
        counts = f"uses {self.uses:,}, steps saved {self.steps_saved:,}"
        if self.ground_actions is not None:
            counts += f", ground actions +{self.ground_actions:,}"
        if self.work is not None:
            counts += f", work {self.work:.0%}"
        return "\n  ".join([*lines, counts])


@dataclass(frozen=True)
class Gain:
    """The planner's total seconds on some problems, without the macros and with them."""

    problems: int
    seconds_before: float
    seconds_after: float
    timeouts_before: int
    timeouts_after: int

    @property
    def factor(self) -> float:
        return self.seconds_before / self.seconds_after

    def __str__(self) -> str:
        before = _timing(self.seconds_before, self.timeouts_before)
        after = _timing(self.seconds_after, self.timeouts_after)
        timed = f"The planner, on {self.problems} of the problems"
        return f"{timed}: {before} without macros, {after} with them: {self.factor:.2f} times as fast."


def _timing(seconds: float, timeouts: int) -> str:
    return f"{seconds:.2f} s ({timeouts} out of time)" if timeouts else f"{seconds:.2f} s"


@dataclass(frozen=True)
class Macros:
    """The new `domain`, and why. `ground_actions` are those of the largest problem counted, without macros."""

    domain: Domain = field(repr=False)
    kept: tuple[Macro, ...]
    rejected: tuple[Macro, ...] = field(repr=False)
    plans: int
    steps: int
    ground_actions: int
    gain: Gain | None = None
    notes: tuple[str, ...] = ()

    def report(self) -> dict[str, object]:
        """Plain data, for JSON."""
        return {
            "domain": str(self.domain),
            "plans": self.plans,
            "steps": self.steps,
            "ground_actions": self.ground_actions,
            "kept": list(map(asdict, self.kept)),
            "rejected": list(map(asdict, self.rejected)),
            "gain": self.gain and {**asdict(self.gain), "factor": self.gain.factor},
        }

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        yield f"Plans {self.plans:,}, steps {self.steps:,}, ground actions {self.ground_actions:,}."
        yield from map(str, self.kept + self.rejected[:_MAX_SHOWN])
        if len(self.rejected) > _MAX_SHOWN:
            yield f"Rejected {len(self.rejected) - _MAX_SHOWN:,} more."
        if not self.kept:
            yield "No macro is worth its cost, so the domain is as it was."
        elif self.gain:
            yield str(self.gain)
