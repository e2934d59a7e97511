"""The part of the Lark transformer for `target`, `predict` and `weights`. Each method is named after its rule."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from conceptlearn.core.decision import MAX_CASES_DEPTH, Addend, Case, Decision, Formula, Leaf, Target
from conceptlearn.core.terms import Number, Term
from conceptlearn.core.weights import Measure, Weight, Weights
from conceptlearn.language.condition_transformer import Conditions, ConditionTransformer, Tokens
from conceptlearn.language.statements import (
    DecisionStatement,
    Named,
    SkippedStatement,
    TargetDeclaration,
    WeightsStatement,
)
from conceptlearn.language.tokens import Token, shown

Counts: TypeAlias = tuple[Number, Number | None]


class _CaseList(NamedTuple):
    """The cases in a pair of braces, and how many levels they make."""

    cases: tuple[Case, ...]
    depth: int


class _WrittenCase(NamedTuple):
    case: Case
    at: int
    depth: int


class DecisionTransformer(ConditionTransformer):
    """A `predict` with a fault in its shape is a `SkippedStatement`, since no `Decision` can hold it."""

    member = threshold = ConditionTransformer._only
    classes = ConditionTransformer._all

    def number_target(self, column: Token) -> TargetDeclaration:
        return TargetDeclaration(Target(column.value), column.at)

    def class_target(self, column: Token, classes: Tokens, positive: Token | None) -> TargetDeclaration:
        names = tuple(dict.fromkeys(map(spelling_of, classes)))
        chosen = None if positive is None else spelling_of(positive)
        if positive is not None and chosen not in names:
            self.page.error(positive.at, f"{shown(positive.value)} is not among the classes of {shown(column.value)}")
        return TargetDeclaration(Target(column.value, names, chosen), column.at)

    def decision(self, keyword: Token, head: Token, run: _CaseList) -> DecisionStatement | SkippedStatement:
        if run.depth > MAX_CASES_DEPTH and not self.has_gaps:
            self.page.error(keyword.at, f"the cases are nested too deeply: the limit is {MAX_CASES_DEPTH} levels")
        if run.depth > MAX_CASES_DEPTH or self.has_gaps or not run.cases:
            return SkippedStatement()
        target, args = name_and_args(head)
        return DecisionStatement(Decision(target, run.cases, args, self.page.place(keyword.at)), self.notes, head.at)

    def cases(self, _opening: Token, *parts: _WrittenCase | Token) -> _CaseList:
        written = [part for part in parts if isinstance(part, _WrittenCase)]
        last = next((i for i, part in enumerate(written) if not part.case.conditions), None)
        depth = 1 + max((part.depth for part in written), default=0)
        if last is None and not self.has_gaps:
            self.page.error(parts[-1].at, "these cases need an 'else' as their last, for when no other is met")
        elif last is not None and written[last + 1 :]:
            self.page.error(written[last + 1].at, "this case is never reached, for it comes after an 'else'")
        is_sound = last == len(written) - 1 and all(part.case.then for part in written)
        return _CaseList(tuple(part.case for part in written) if is_sound else (), depth)

    def if_case(self, keyword: Token, conditions: Conditions, *rest: Token | Leaf | _CaseList) -> _WrittenCase:
        then = rest[-1]
        assert not isinstance(then, Token)  # only the keyword `then` is one
        if isinstance(then, Leaf):
            return _WrittenCase(Case(conditions, then), keyword.at, 0)
        return _WrittenCase(Case(conditions, then.cases), keyword.at, then.depth)

    def else_case(self, keyword: Token, then: Leaf | _CaseList) -> _WrittenCase:
        return self.if_case(keyword, (), then)

    def plain_leaf(self, value: Token, counts: Counts | None) -> Leaf:
        self.notes.leaves.append(Named(spelling_of(value), value.at))
        return Leaf(value.value, *counts or ())

    def formula_leaf(self, formula: Token, counts: Counts | None) -> Leaf:
        self.notes.leaves.append(Named("", formula.at))
        return Leaf(formula.value, *counts or ())

    def formula(self, first: Token, *rest: Token) -> Token:
        constant, addends = (first.value, []) if first.type == "NUMERAL" else (0, [first.value])
        for sign, addend in zip(rest[::2], rest[1::2], strict=True):
            addends.append(addend.value._replace(weight=-addend.value.weight) if sign.value == "-" else addend.value)
        return Token("FORMULA", Formula(constant, tuple(addends)), first.at)

    def addend(self, weight: Token, name: Token, fallback: Token | None) -> Token:
        self._note_test(name)
        self.notes.weighted.append(Named(name.value, name.at))
        return Token("ADDEND", Addend(weight.value, name.value, fallback.value if fallback else None), weight.at)

    def row_count(self, rows: Token) -> Counts:
        if rows.value < 0:
            self.page.error(rows.at, "a count of rows is 0 or more")
        return rows.value, None

    def right_count(self, right: Token, rows: Token) -> Counts:
        if not 0 <= right.value <= rows.value:
            self.page.error(right.at, "the rows that are right number from 0 up to all the rows")
        return rows.value, right.value

    def weights(self, head: Token, favoured: Token | None, *lines: Weight | Token) -> WeightsStatement:
        thresholds = [line for line in lines if isinstance(line, Token)]
        for extra in thresholds[1:]:
            self.page.error(extra.at, "these weights already have a threshold")
        name = None
        if favoured is not None:
            name = spelling_of(favoured)
            self.notes.leaves.append(Named(name, favoured.at))
        (target, args), terms = name_and_args(head), tuple(line for line in lines if isinstance(line, Weight))
        threshold = thresholds[0].value if thresholds else 0
        defined = Weights(target, name, terms, threshold, args, self.page.place(head.at))
        return WeightsStatement(defined, self.notes, head.at)

    def measure_weight(self, addend: Token, spread: Token | None) -> Weight:
        if spread is not None and spread.value <= 0:
            self.page.error(spread.at, "a spread is above 0")
        amount, attribute, fallback = addend.value
        return Weight(amount, Measure(attribute, fallback, spread.value if spread else None))

    def condition_weight(self, amount: Token, conditions: Conditions) -> Weight:
        return Weight(amount.value, conditions)


def name_and_args(head: Token) -> tuple[str, tuple[Term, ...]]:
    """A head's name and arguments."""
    return (head.value.functor, head.value.args) if head.type == "CALL" else (head.value, ())


def spelling_of(word: Token) -> str:
    """A class is text, so one that looks like a number keeps its digits as written."""
    return word.text if word.type == "NUMERAL" else str(word.value)
