"""A tree's nodes written as the cases of a `predict` block.

The `else` is a split's largest branch, so it takes the values that no training row had there, and the cases
nest only as deep as the logarithm of the rows.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from conceptlearn.core.conditions import (
    Compared,
    Condition,
    IsUnknown,
    OneOf,
    Test,
    all_variables,
    has_value,
    variables_in,
)
from conceptlearn.core.decision import MAX_CASES_DEPTH, Case, Decision, Leaf, spell_conjunction
from conceptlearn.core.definitions import Rule
from conceptlearn.core.terms import IT, Term, Variable
from conceptlearn.learners.sample_weights import printed_weight
from conceptlearn.learners.trees.binning import MET, BinnedTable, Feature
from conceptlearn.learners.trees.nodes import Nodes
from conceptlearn.learners.trees.settings import TreeSettings
from conceptlearn.matching.arrays import Mask
from conceptlearn.search.thresholds import tree_threshold
from conceptlearn.search.variable_names import lettered, with_renamed_variables

Conditions = tuple[Condition, ...]

MAX_NESTING = MAX_CASES_DEPTH - 10
_MAX_SET_IN_A_CHAIN = 8
"""A larger set of values reads better as a case of its own."""


class Writer:
    """In a pruned binary tree, splits in a row whose side branches all end in one class become one case."""

    def __init__(
        self, data: BinnedTable, nodes: Nodes, is_split: Mask, leaf: Callable[[int], Leaf], settings: TreeSettings
    ) -> None:
        self.data, self.nodes, self.leaf = data, nodes, leaf
        self.has_every_value = settings.split == "values"
        self.joins = settings.prune and bool(data.classes) and not self.has_every_value
        self._has_flags = any(feature.type == "flag" for feature in data.features)
        splits = nodes.splits
        self._branches: list[int] = (splits.branches * is_split).tolist()
        self._first: list[int] = nodes.first_child.tolist()
        self._largest: list[int] = nodes.largest_child.tolist()
        self._parent: list[int] = nodes.parent.tolist()
        self._feature: list[int] = splits.feature.tolist()
        self._gaps: list[tuple[float, float]] = list(zip(splits.low.tolist(), splits.high.tolist(), strict=True))
        self._bins: dict[int, list[int]] = {}
        at, bins = divmod(splits.keys, data.width)
        kept = is_split[at]
        for child, one in zip((nodes.first_child[at] + splits.branch)[kept].tolist(), bins[kept].tolist(), strict=True):
            self._bins.setdefault(child, []).append(one)
        self._tests: dict[tuple[object, ...], Conditions] = {}
        self._was_too_deep = False

    def decision(self, root: int) -> Decision:
        return Decision(self.data.concept, self._cases(root, 1, ()), self.data.head)

    def limits(self, trees: Sequence[Decision]) -> Iterator[str]:
        """A sentence for each limit that kept the trees that it wrote from fitting their rows."""
        if self._was_too_deep:
            yield f"A branch was ended at the limit of {MAX_NESTING} nested cases."
        if self.data.omission and any(leaf.right != leaf.rows for tree in trees for leaf in tree.outcomes):
            yield self.data.omission

    def _cases(self, node: int, depth: int, above: Conditions) -> tuple[Case, ...]:
        cases: list[Case] = []
        while children := self.children(node := self._past_single_branches(node)):
            if self.joins and depth < MAX_NESTING // 2 and (chain := self._chain(node, depth, above)):
                return (*cases, *chain)
            last = self._otherwise(node)
            for child in children:
                if child != last:
                    test = self._with_fresh_variables(self.test(child), above)
                    cases.append(Case(test, self._then(child, depth, above + test)))
            if last is None:
                return (*cases, Case((), Leaf(self.leaf(node).value, 0)))
            if self.has_every_value:
                return (*cases, Case((), self._then(last, depth, above)))
            node = last
        return (*cases, Case((), self.leaf(node)))

    def children(self, node: int) -> range:
        return range(self._first[node], self._first[node] + self._branches[node])

    def test(self, child: int) -> Conditions:
        """What sends a row to this child. None can be written for the rows that fail a flag."""
        node, bins = self._parent[child], self._bins.get(child, [])
        low, high = self._gaps[node]
        is_low = child == self._first[node]
        key = (self._feature[node], *bins, *((is_low, low, high) if low < high else ()))
        feature = self.data.features[self._feature[node]]
        if feature.type == "flag":
            return feature.conditions if bins == [MET] else ()
        if key not in self._tests:
            if low < high:
                assert feature.column is not None
                bound = feature.column.term(tree_threshold(low, high, feature.column.is_date))
                test = Test(IT, feature.name, Compared("<=" if is_low else ">", bound))
            elif bins == [0]:
                test, bins = Test(IT, feature.name, IsUnknown()), []
            else:
                test = has_value(IT, feature.name, *(feature.values[one - 1] for one in bins if one))
            self._tests[key] = _or_unknown(test, bins)
        return self._tests[key]

    def way(self, child: int) -> str:
        """The child's test in words, also for one that is an `else`."""
        node = self._parent[child]
        low, high = self._gaps[node]
        if self._feature_at(node).type == "numeric" and not low < high and self._bins[child] != [0]:
            return f"{self._feature_at(node).name} is known"
        return spell_conjunction(self.test(child))

    def _past_single_branches(self, node: int) -> int:
        while self._branches[node] == 1:
            node = self._first[node]
        return node

    def _with_fresh_variables(self, test: Conditions, above: Conditions) -> Conditions:
        return _standardized_apart(test, above, self.data.head) if self._has_flags else test

    def _then(self, node: int, depth: int, above: Conditions) -> Leaf | tuple[Case, ...]:
        node = self._past_single_branches(node)
        if self._branches[node] and depth < MAX_NESTING:
            return self._cases(node, depth + 1, above)
        self._was_too_deep |= bool(self._branches[node])
        return self.leaf(node)

    def _otherwise(self, node: int) -> int | None:
        """The child that is the `else`. With a branch a value, those that no row has here get one of their own."""
        feature, children = self._feature_at(node), self.children(node)
        low, high = self._gaps[node]
        if feature.type == "flag":
            return next(child for child in children if self._bins[child] != [MET])
        if feature.type == "nominal" and self.has_every_value:
            is_whole = sum(self._bins[child] != [0] for child in children) == len(feature.values)
            return self._largest[node] if is_whole else None
        if not low < high and (feature.type != "nominal" or any(self._bins[child] == [0] for child in children)):
            # One number, or the unknown values, against all the rest.
            return max(children, key=lambda child: (self._bins[child] != [0], len(self._bins[child])))
        return self._largest[node]

    def _feature_at(self, node: int) -> Feature:
        return self.data.features[self._feature[node]]

    def _chain(self, node: int, depth: int, above: Conditions) -> tuple[Case, Case] | None:
        """Two or more splits in a row whose side branches are leaves of one class, as one case and an `else`."""
        ends = (child for child in self.children(node) if not self._branches[child])
        if (end := next(ends, None)) is None:
            return None
        value = self.leaf(end).value
        conditions: list[Condition] = []
        sides: list[Leaf] = []
        while len(children := self.children(node)) == 2:
            side = next((it for it in children if not self._branches[it] and self.leaf(it).value == value), None)
            if side is None or not (test := self._short_test(side, onward := sum(children) - side)):
                break
            test = self._with_fresh_variables(test, (*above, *conditions))
            conditions = [old for old in conditions if not _is_tightened(old, test[0])] + list(test)
            sides, node = [*sides, self.leaf(side)], onward
        if len(sides) < 2:
            return None
        rest = Leaf(
            value, printed_weight(sum(it.rows or 0 for it in sides)), printed_weight(sum(it.right or 0 for it in sides))
        )
        return Case(tuple(conditions), self._then(node, depth, (*above, *conditions))), Case((), rest)

    def _short_test(self, side: int, child: int) -> Conditions:
        """A short test that tells the child from its sibling `side`, if there is one."""
        feature, (low, high) = self._feature_at(self._parent[child]), self._gaps[self._parent[child]]
        own, others = self._bins.get(child, []), self._bins.get(side, [])
        if feature.type == "flag" or low < high or own == [0]:
            return self.test(child)
        if others == [0] and feature.type != "nominal":
            return ()
        if len(others) == 1 < len(own) and others != [0] and not self._has_flags:
            return _or_unknown(Test(IT, feature.name, Compared("!=", feature.values[others[0] - 1])), own)
        return self.test(child) if len(own) <= _MAX_SET_IN_A_CHAIN else ()


def _standardized_apart(
    conditions: Sequence[Condition], used: Sequence[Condition], head: Sequence[Term]
) -> tuple[Condition, ...]:
    """The conditions with variables of their own, since each test stands alone but nested cases share theirs."""
    shared = {IT, *variables_in(*head)}
    own = [variable for variable in dict.fromkeys(all_variables(tuple(conditions))) if variable not in shared]
    if not own:
        return tuple(conditions)
    marked: dict[Variable, Term] = {it: it if it in shared else Variable(f"#{it.name}") for it in (*shared, *own)}
    body = tuple(with_renamed_variables(condition, marked) for condition in conditions)
    return lettered(Rule("", (), body), {*shared, *all_variables(tuple(used))}).body


def _or_unknown(test: Test, bins: list[int]) -> Conditions:
    return (OneOf(((test,), (Test(IT, test.attribute, IsUnknown()),))) if 0 in bins[:1] else test,)


def _is_tightened(old: Condition, new: Condition) -> bool:
    """A later bound on the same side of the same column is the tighter one."""
    match old, new:
        case Test(_, one, Compared(sign)), Test(_, other, Compared(later)):
            return old.subject == new.subject == IT and one == other and sign == later != "!="
    return False
