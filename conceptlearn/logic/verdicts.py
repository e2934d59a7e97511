"""The verdicts of rules: `yes` if one derives the example, `maybe` if that turns on an unknown, else `no`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from conceptlearn.core.definitions import Block, Line, Mark, Rule
from conceptlearn.core.description import Description
from conceptlearn.core.errors import InputError
from conceptlearn.core.verdict import Verdict
from conceptlearn.matching import verdicts
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.coverage import cover
from conceptlearn.matching.index import Index


@dataclass(frozen=True, eq=False)
class _RuleAsBlock(Block):
    """A rule as a block, in which every condition is a `must` and variables range freely."""

    @cached_property
    def whole(self) -> Description:
        return Description(self.head, self.marked(Mark.MUST), of_scene=False)


def derived_by(index: Index, rules: Sequence[Rule], among: Mask | None = None, possibly: bool = False) -> Mask:
    met = np.zeros(index.size, bool)
    for rule in rules:
        with index.strictly(partial(_fault, rule)):
            met |= cover(index, rule.description, possibly, ~met if among is None else among & ~met)
    return met


def _fault(rule: Rule, what: str) -> InputError:
    return InputError(f"in the rule for {rule.name}: {what}", rule.place)


def rule_verdicts(index: Index, rules: Sequence[Rule], among: Mask, noun: str = "rule") -> dict[int, Verdict]:
    derived_by(index, rules, among)  # for its errors: the closest attempts below forgive bad arithmetic
    blocks = [_RuleAsBlock(rule.name, rule.head, tuple(Line(Mark.MUST, c) for c in rule.body)) for rule in rules]
    bare = noun.removeprefix("the ")
    titles = [
        f" of {f'{noun} {number}' if len(rules) > 1 else f'the {bare}'}"
        + (f" (right on {rule.right:,} of {rule.rows:,})" if rule.right is not None else "")
        for number, rule in enumerate(rules, 1)
    ]
    return verdicts.verdicts(index, blocks, among, titles)
