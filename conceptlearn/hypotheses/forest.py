"""Decision trees that vote on a class, or whose numbers are averaged."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.quoting import spell_name
from conceptlearn.core.terms import Term, number
from conceptlearn.core.verdict import Verdict
from conceptlearn.hypotheses.decision import DecisionTree
from conceptlearn.matching import decisions
from conceptlearn.matching.arrays import Ints, Mask
from conceptlearn.matching.index import Index

_MAX_SHOWN = 20
_IMPORTANCE = "importance of "
"""How a saved model's settings name a feature's share."""


def importances_in(settings: Mapping[str, Term]) -> dict[str, float]:
    return {
        name.removeprefix(_IMPORTANCE): share
        for name, share in settings.items()
        if name.startswith(_IMPORTANCE) and isinstance(share, int | float)
    }


@dataclass(frozen=True, eq=False)
class Forest(DecisionTree):
    """`importances` gives each feature's share of the gain of all the splits, largest first."""

    importances: Mapping[str, float] = field(default_factory=dict)

    is_summarized = True

    @property
    def settings(self) -> Mapping[str, Term]:
        return {_IMPORTANCE + name: number(share) for name, share in self.importances.items()}

    def report(self) -> dict[str, object]:
        return {"trees": len(self.decisions), "importances": dict(self.importances)}

    @cached_property
    def _ballots(self) -> tuple[list[str], list[Ints]]:
        """The classes and, for each tree, the place among them of each leaf's class."""
        places = {name: at for at, name in enumerate(self.classes.classes)}
        ballots = [[places.setdefault(str(it.value), len(places)) for it in tree.outcomes] for tree in self.decisions]
        return list(places), list(map(np.array, ballots))

    def outcomes(self, index: Index, among: Mask | None) -> NDArray[Any]:
        if not self.decisions:
            return super().outcomes(index, among)
        if self.target and not self.target.classes:
            return self._amounts(index, among)[0]
        classes, votes = self._votes(index, among)
        return np.asarray(np.array(classes, object)[votes.argmax(axis=1)])

    def _class_verdicts(self, index: Index, among: Mask) -> dict[int, Verdict]:
        asked, count = np.flatnonzero(among).tolist() if self.decisions else [], len(self.decisions)
        if self.target and not self.target.classes and asked:
            mean, low, high = (line.tolist() for line in self._amounts(index, among))
            reason = f"the mean of {count} trees, which say from {{:.6g}} to {{:.6g}}"
            return {at: Verdict(None, number(mean[at]), reason.format(low[at], high[at])) for at in asked}
        classes, votes = self._votes(index, among)
        found = {}
        for at in asked:
            first, *others = (it for it in np.argsort(-votes[at], kind="stable")[:3] if votes[at, it])
            reason = f"{votes[at, first]} of {count} trees vote for {spell_name(classes[first])}"
            reason += "".join(f", {votes[at, other]} for {spell_name(classes[other])}" for other in others)
            found[at] = Verdict(decisions.answer_for(classes[first], self.classes), classes[first], reason)
        return found

    def _votes(self, index: Index, among: Mask | None) -> tuple[list[str], Ints]:
        """A line for each example. The classes come commonest first, which settles a tie."""
        classes, ballots = self._ballots
        votes = np.zeros((index.size, len(classes)), np.int64)
        for ballot, leaves in zip(ballots, decisions.leaves_in(index, self.decisions, among), strict=True):
            votes[np.arange(index.size), ballot[leaves]] += 1
        return classes, votes

    def _amounts(self, index: Index, among: Mask | None) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """The mean, the least and the most that the trees say."""
        said = np.array([decisions.outcomes(index, tree, among).predictions for tree in self.decisions])
        low, high = said.min(axis=0), said.max(axis=0)
        return np.clip((said / len(said)).sum(axis=0), low, high), low, high

    def __str__(self) -> str:
        if not self.decisions:
            return super().__str__()
        lines = [f"{len(self.decisions):,} trees with {self.size:,} leaves vote on {spell_name(self.concept)}."]
        if self.importances:
            lines.append("Each feature's share of the gain:")
        for name, share in list(self.importances.items())[:_MAX_SHOWN]:
            lines.append(f"  {share:6.1%}  {' '.join(name.splitlines())}")
        if len(self.importances) > _MAX_SHOWN:
            lines.append(f"  and {len(self.importances) - _MAX_SHOWN:,} more")
        return "\n".join(f"# {line}" for line in lines)
