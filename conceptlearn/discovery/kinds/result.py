"""The kinds that were found, and their text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from conceptlearn.core.definitions import Rule
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.terms import Term, spell
from conceptlearn.matching.arrays import Ints

_WIDTH = 90


@dataclass(eq=False)
class FoundKind:
    """`rows` are the places of its instances in the data, and the counts are of what its `rules` cover.

    `members` are the names directly under it. `values` are the kinds of an attribute's values that go with it.
    """

    rows: Ints
    subkinds: list[FoundKind] = field(default_factory=list)
    name: str = ""
    members: list[Term] = field(default_factory=list)
    values: dict[str, list[Term]] = field(default_factory=dict)
    rules: tuple[Rule, ...] = ()
    true_positives: int = 0
    false_positives: int = 0


def preorder(kinds: Iterable[FoundKind]) -> Iterator[FoundKind]:
    """These kinds, each followed by all that are under it."""
    for kind in kinds:
        yield kind
        yield from preorder(kind.subkinds)


@dataclass(frozen=True, eq=False)
class Kinds:
    """The top-level `kinds`, largest first. `str()` is `.concept` text, to be read beside a lesson.

    With a `root`, nothing has a name to be listed by, so the rules are stated, and say what belongs to each kind.
    Things that `are_in_world` are given their kinds as facts too, since only values and kinds climb the tree.
    """

    kinds: list[FoundKind]
    noun: str
    notes: list[str]
    root: str | None = None
    are_in_world: bool = False

    @property
    def groups(self) -> list[int]:
        """For each row or object, the place of its kind in `kinds`."""
        groups = np.zeros(sum(len(kind.rows) for kind in self.kinds), np.int64)
        for number, kind in enumerate(self.kinds):
            groups[kind.rows] = number
        return list(groups.tolist())

    def record(self) -> dict[str, object]:
        """What `--json` prints."""
        return {"text": str(self), "groups": self.groups, "names": [kind.name for kind in self.kinds]}

    def __str__(self) -> str:
        things = f"{sum(len(kind.rows) for kind in self.kinds):,} {self.noun}s"
        if len(self.kinds) == 1:
            return f"# The {things} are all of one kind: no grouping explains them better than none."
        top = [f"# {len(self.kinds)} kinds among {things}."]
        if self.root:
            top.append(_declaration(self.root, [kind.name for kind in self.kinds]))
        return "\n\n".join(["\n".join(top), *("\n".join(self._lines(kind, "")) for kind in self.kinds)])

    def _lines(self, kind: FoundKind, indent: str) -> Iterator[str]:
        count = f"1 {self.noun}" if len(kind.rows) == 1 else f"{len(kind.rows):,} {self.noun}s"
        fit = f"covers {kind.true_positives:,} of them and {kind.false_positives:,} of the rest"
        lines = [f"# {spell_name(kind.name)}: {count}; " + (f"the rule {fit}" if kind.rules else "no short rule fits")]
        lines += [f"{'' if self.root else '# '}{rule}" for rule in kind.rules]
        if under := [*(subkind.name for subkind in kind.subkinds), *kind.members]:
            lines.append(_declaration(kind.name, under))
        if self.are_in_world and kind.members:
            lines.append(f"{_listed(kind.members)}: {spell_name(kind.name)}")
        lines += [_declaration(name, values) for name, values in kind.values.items()]
        yield from (indent + line.replace("\n", f"\n{indent}") for line in lines)
        for subkind in kind.subkinds:
            yield from self._lines(subkind, f"{indent}  ")


def _declaration(name: str, members: Iterable[Term]) -> str:
    return f"kind {spell_name(name)}: {_listed(members)}"


def _listed(members: Iterable[Term]) -> str:
    """A line may break after a comma."""
    lines: list[str] = []
    for word in map(spell, members):
        if lines and len(lines[-1]) + len(word) < _WIDTH:
            lines[-1] += f", {word}"
        else:
            lines.append(word)
    return ",\n    ".join(lines)
