"""What was found. It prints as `.concept` text: the conjectures as comments, and the concepts as rules."""

from collections.abc import Sequence
from dataclasses import dataclass

from conceptlearn.core.conditions import Condition
from conceptlearn.core.definitions import Rule
from conceptlearn.core.terms import Term, spell

Case = tuple[Term, ...]
_CASES_SHOWN = 6


@dataclass(frozen=True)
class Conjecture:
    """`support` counts the cases of both sides. An equivalence has `exceptions` on either side."""

    conclusion: tuple[Condition, ...]
    premise: tuple[Condition, ...]
    is_equivalence: bool
    support: int
    exceptions: tuple[Case, ...]
    interest: float
    remark: str = ""

    def __str__(self) -> str:
        sides = (", ".join(map(str, side)) for side in (self.conclusion, self.premise))
        return (" exactly when " if self.is_equivalence else " if ").join(sides)

    @property
    def evidence(self) -> str:
        against = _listed(self.exceptions, "exception") if self.exceptions else "no exceptions"
        return "; ".join(filter(None, [self.remark, f"{self.support:,} cases", against]))


@dataclass(frozen=True)
class Invention:
    rule: Rule
    cases: tuple[Case, ...]

    def __str__(self) -> str:
        return f"{self.rule}\n  # {_listed(self.cases, 'case')}"


@dataclass(frozen=True)
class Conjectures:
    """Both lists have the most interesting first."""

    conjectures: tuple[Conjecture, ...]
    concepts: tuple[Invention, ...]
    notes: tuple[str, ...] = ()

    def __str__(self) -> str:
        lines = ["# Conjectures" if self.conjectures else "# No conjecture stands out from chance."]
        for number, conjecture in enumerate(self.conjectures, 1):
            lines += [f"# {number:2}. {conjecture}", f"#       {conjecture.evidence}"]
        if self.concepts:
            lines += ["", "# Invented concepts", *map(str, self.concepts)]
        return "\n".join(lines)

    def records(self) -> list[dict[str, object]]:
        """What `--json` prints: an object for each conjecture, then one for each concept."""
        records: list[dict[str, object]] = [
            {
                "type": "equivalence" if one.is_equivalence else "implication",
                "text": str(one),
                "support": one.support,
                "exceptions": _plain(one.exceptions),
                "interest": round(one.interest, 4),
            }
            for one in self.conjectures
        ]
        return records + [
            {"type": "concept", "text": str(one.rule), "name": one.rule.name, "cases": _plain(one.cases)}
            for one in self.concepts
        ]


def _plain(cases: Sequence[Case]) -> list[list[object]]:
    return [[term if isinstance(term, str | int | float) else spell(term) for term in case] for case in cases]


def _listed(cases: Sequence[Case], noun: str) -> str:
    shown = [spell(case[0]) if len(case) == 1 else f"({', '.join(map(spell, case))})" for case in cases[:_CASES_SHOWN]]
    if len(cases) > _CASES_SHOWN:
        shown.append("…")
    return f"{len(cases):,} {noun}{'s' if len(cases) > 1 else ''}: {', '.join(shown)}"
