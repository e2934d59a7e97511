"""Judging an example without its own fact, where the background states facts of the concept itself.

A recursive rule may use those facts, but `friend(a, b)` must not follow from `friend(b, a)` if that only follows
from `friend(a, b)`. This is leave-one-out, done by group testing: many facts are hidden at once, and an example
that is still derived did not need its own.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from conceptlearn.core.conditions import Condition, Count, Link, inner, predicates
from conceptlearn.core.definitions import Rule
from conceptlearn.core.verdict import Verdict
from conceptlearn.logic.verdicts import derived_by, rule_verdicts
from conceptlearn.matching.arrays import Ints, Mask, distinct, distinct_rows
from conceptlearn.matching.index import Index


def predictions(index: Index, rules: Sequence[Rule], among: Mask | None = None) -> Mask:
    """The examples that some of the concept's rules derive."""
    derived = derived_by(index, rules, among)
    return derived & ~_circular(index, rules, derived)


def verdicts(index: Index, rules: Sequence[Rule], among: Mask) -> dict[int, Verdict]:
    """The rules were scored by what they derive, so a `maybe` is guessed false."""
    found = rule_verdicts(index, rules, among)
    derived = np.zeros(index.size, bool)
    derived[[at for at, verdict in found.items() if verdict.answer == "yes"]] = True
    if (circular := _circular(index, rules, derived)).any():
        with _hiding(index, rules[0], circular):
            found |= rule_verdicts(index, rules, circular)
    return {at: replace(verdict, prediction=verdict.answer == "yes") for at, verdict in found.items()}


def _circular(index: Index, rules: Sequence[Rule], derived: Mask) -> Mask:
    """Those of the `derived` examples that need their own fact."""
    recursive = [rule for rule in rules if rule.name in predicates(rule.body)]
    if not recursive or not len(index.stated(rules[0].name, len(rules[0].head))):
        return np.zeros(index.size, bool)
    examples, facts = _numbered(index, rules[0])
    doubted: Mask = derived & np.isin(examples, facts)
    doubted &= ~derived_by(index, [rule for rule in rules if rule not in recursive], doubted)

    def clear(group: Mask) -> None:
        if (hidden := group & doubted).any():
            with _hiding(index, rules[0], hidden):
                doubted[derived_by(index, recursive, hidden)] = False

    # Any two facts differ in some bit of their numbers, so one of these groups hides the first but not the second.
    numbers = distinct(examples[doubted]).searchsorted(examples)
    for bit in range(max(1, int(numbers[doubted].max(initial=0)).bit_length())):
        for value in 0, 1:
            clear(numbers >> bit & 1 == value)
    if not _is_linear(index, rules[0].name):
        for number in distinct(examples[doubted]):
            clear(examples == number)
    return doubted


def _is_linear(index: Index, concept: str) -> bool:
    """Whether each derivation rests on at most one stated fact of the concept."""
    for rule in index.background.rules:
        calls = list(predicates(rule.body)).count(concept)
        if calls > 1 or (calls and (rule.name != concept or _gathers(rule.body, concept))):
            return False
    return True


def _gathers(conditions: Sequence[Condition], concept: str) -> bool:
    """Whether a count or a chain may use several facts of the concept at once."""
    return any(
        concept in predicates([it])
        if isinstance(it, Count) or (isinstance(it, Link) and it.repeated)
        else _gathers(inner(it), concept)
        for it in conditions
    )


def _numbered(index: Index, rule: Rule) -> tuple[Ints, Ints]:
    """A number for each example and for each stated fact of its concept: the same for the same arguments."""
    stated = index.stated(rule.name, len(rule.head))
    arguments = index.arguments(len(rule.head), np.arange(index.size))
    numbers = distinct_rows(arguments.plus(stated).columns or [np.zeros(len(arguments) + len(stated), np.int64)])[1]
    examples = np.full(index.size, -1)
    examples[arguments.scenes] = numbers[: len(arguments)]
    return examples, numbers[len(arguments) :]


@contextmanager
def _hiding(index: Index, rule: Rule, hidden: Mask) -> Iterator[None]:
    """Within this, the facts of the `hidden` examples are not stated."""
    from conceptlearn.logic.knowledge import Knowledge

    known, signature = index.knowledge, (rule.name, len(rule.head))
    examples, facts = _numbered(index, rule)
    index.assume(*signature, index.stated(*signature).where(~np.isin(facts, examples[hidden])))
    if isinstance(known, Knowledge):
        index.knowledge = Knowledge(index, known.theory, known.most_facts, known.charge)
    try:
        yield
    finally:
        index.knowledge = known
        index.assume(*signature, None)
