"""Definitions in plain words. The `.concept` text stays the exact one."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from string import ascii_uppercase

from conceptlearn.core.conditions import Comparison, Condition, Count, Link, OneOf, inner, variables_in
from conceptlearn.core.decision import Decision, Formula, Leaf, Path
from conceptlearn.core.definitions import Block, Mark, Rule
from conceptlearn.core.description import Description
from conceptlearn.core.english import a, listed, sentence, value, words
from conceptlearn.core.terms import Term, Variable
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.core.weights import Measure, Weights
from conceptlearn.search.operators import without_implied
from conceptlearn.views.words.clauses import Speaker

_THERE_IS = re.compile(r"there (is|are) ")
_HEAVIEST = 5
_MAX_CLAUSE = 110
"""In characters. What is longer is easier to read as a list."""
_REMARKS = {
    Mark.MUST: "",
    Mark.EXPECTED: " (usual, and without it the guess is no)",
    Mark.USUALLY: " (usual, but not shown to matter)",
}


def of_block(block: Block, vocabulary: Vocabulary) -> str:
    """What decides and then, in a sentence of its own, what is only usual.

    >>> import conceptlearn as cl
    >>> [block] = cl.parse("concept pile { must on(?a, ?b); must ?a: cup; usually ?b: tray }").blocks
    >>> print(of_block(block, Vocabulary()))
    A pile has a cup that is on a thing. Usually it has a cup that is on a tray.
    """
    if _is_quantified(block):
        return _of_quantified(block, vocabulary)
    whole, musts = (without_implied(it, vocabulary) for it in (block.whole.conditions, block.marked(Mark.MUST)))
    whole = [c for c in whole if not (isinstance(c, OneOf) and any({*option} <= {*whole} for option in c.options))]
    if set(whole) == set(musts):
        return _definition(block, whole, vocabulary)
    if not musts:
        return f"{_definition(block, whole, vocabulary)} All of this is usual; nothing has been shown to matter."
    # The `must` lines are said again only where they tell which objects the usual ones are about.
    usual = [condition for condition in whole if condition not in musts]
    is_of_objects = set(block.whole.keeping(usual).variables) != set(variables_in(*block.head))
    text = _spoken(block.whole.keeping(whole if is_of_objects else usual), vocabulary)
    if not block.head and (there := _THERE_IS.match(text)):
        text = f"it has {text[there.end() :]}"
    if block.marked(Mark.EXPECTED):
        text += "; without some of this the guess is no"
    return f"{_definition(block, musts, vocabulary)} {sentence(f'usually {text}')}"


def _definition(block: Block, conditions: Sequence[Condition], vocabulary: Vocabulary) -> str:
    description = block.whole.keeping(conditions)
    spoken = _spoken(description, vocabulary)
    if not block.head and (there := _THERE_IS.match(spoken)):
        text = f"{a(words(block.concept))} has {spoken[there.end() :]}"
    else:
        text = _claim(block.concept, block.head, spoken)
    linked = {term for condition in conditions if isinstance(condition, Link) for term in condition.args}
    if len(description.variables) > 1 and not linked.issuperset(description.variables):
        text += "; these are different things"
    return sentence(text)


def _of_quantified(block: Block, vocabulary: Vocabulary) -> str:
    """Each line is a sentence by itself. More than a short sentence's worth become a list."""

    def spoken(*conditions: Condition) -> str:
        return _spoken(Description(block.head, conditions), vocabulary)

    def item(condition: Condition, remark: str) -> str:
        text = spoken(condition)
        if isinstance(condition, OneOf) and len(text) > _MAX_CLAUSE:
            return f"- one of these{remark}:" + "".join(f"\n  - {spoken(*option)}" for option in condition.options)
        return f"- {text}{remark}"

    clauses = [spoken(condition) for _, condition in block.lines]
    is_plain = all(mark is Mark.MUST for mark, _ in block.lines)
    is_short = len(clauses) <= 2 and sum(map(len, clauses)) <= _MAX_CLAUSE
    if is_plain and (is_short or (len(clauses) == 1 and not isinstance(block.lines[0].condition, OneOf))):
        return sentence(
            _claim(block.concept, block.head, ("; and " if _has_lists(*clauses) else ", and ").join(clauses))
        )
    items = [item(condition, _REMARKS[mark]) for mark in Mark for condition in block.marked(mark)]
    opening = _claim(block.concept, block.head, "all of these hold" if items[1:] else "this holds")
    return "\n".join([f"{sentence(opening)[:-1]}:", *items])


def _is_quantified(block: Block) -> bool:
    """Whether it has a quantifier or an aggregate, and chooses no object beyond its arguments."""

    def has_quantifier(condition: Condition) -> bool:
        is_one = isinstance(condition, Count) or (isinstance(condition, Comparison) and bool(condition.aggregates))
        return is_one or any(map(has_quantifier, inner(condition)))

    whole = block.whole
    return whole.variables == variables_in(*block.head) and any(map(has_quantifier, whole.conditions))


def of_rule(rule: Rule, vocabulary: Vocabulary) -> str:
    return sentence(_claim(rule.name, rule.head, _said(rule.body, rule.head, vocabulary)))


def of_path(path: Path, decision: Decision, vocabulary: Vocabulary) -> str:
    """One path of a decision as a sentence, which assumes that the paths before it did not apply."""
    of = f" of {_things(decision.head)}" if len(decision.head) > 1 else ""
    outcome = f"{words(decision.target)}{of} is {_outcome(path.leaf)}"
    if not path.conditions:
        return sentence(f"{'otherwise,' if path.passed else 'in every case,'} {outcome}")
    return sentence(
        f"if {_said(without_implied(path.conditions, vocabulary), decision.head, vocabulary)}, then {outcome}"
    )


def of_decision(decision: Decision, vocabulary: Vocabulary) -> Iterator[str]:
    paths = decision.rules()
    if len(paths) > 2:
        yield "The first of these that applies decides."
    yield from (counted(of_path(path, decision, vocabulary), path.leaf) for path in paths)


def of_weights(weights: Weights, vocabulary: Vocabulary) -> str:
    def spoken(on: Measure | tuple[Condition, ...]) -> str:
        return f"{words(on.attribute)} is high" if isinstance(on, Measure) else _said(on, weights.head, vocabulary)

    def force(weight: float, on: object) -> float:
        return abs(weight * (on.spread if isinstance(on, Measure) and on.spread else 1))

    heaviest = sorted(weights.terms, key=lambda term: -force(*term))[:_HEAVIEST]
    claim = (
        f"{words(weights.target)} is {value(weights.favoured)}"
        if weights.favoured
        else f"it is {a(words(weights.target))}"
    )
    sides = [
        (side, [spoken(on) for weight, on in heaviest if (weight > 0) == is_for])
        for side, is_for in [("for", True), ("against", False)]
    ]
    told = [f"What counts most {side} it: {'; '.join(reasons)}." for side, reasons in sides if reasons]
    return " ".join([sentence(f"a sum of weights decides whether {claim}"), *told])


def counted(text: str, leaf: Leaf) -> str:
    return f"{text[:-1]} ({leaf.counts})." if leaf.counts else text


def _said(conditions: Sequence[Condition], head: Sequence[Term], vocabulary: Vocabulary) -> str:
    return _spoken(Description(tuple(head), tuple(conditions), of_scene=False), vocabulary)


def _spoken(description: Description, vocabulary: Vocabulary) -> str:
    first, *others = Speaker(description, vocabulary, _labels(description.head)).clauses() or [""]
    return (
        "; ".join([first, *others[:-1], *(f"and {last}" for last in others[-1:])])
        if _has_lists(first, *others)
        else listed([first, *others])
    )


def _has_lists(*clauses: str) -> bool:
    return any(" and " in clause or "either " in clause or "," in clause or " that " in clause for clause in clauses)


def _labels(head: Sequence[Term]) -> dict[Term, str]:
    if len(head) == 1 and isinstance(head[0], Variable):
        return {head[0]: "it"}
    return {variable: ascii_uppercase[at % 26] + "'" * (at // 26) for at, variable in enumerate(variables_in(*head))}


def _things(head: Sequence[Term]) -> str:
    labels = _labels(head)
    return listed(re.sub(r"\?\w+", lambda it: labels.get(Variable(it[0][1:]), it[0]), value(term)) for term in head)


def _claim(concept: str, head: Sequence[Term], body: str) -> str:
    if len(head) > 1 or (head and not isinstance(head[0], Variable)):
        claim = f"{words(concept)} holds of {_things(head)}"
    else:
        claim = f"{'something' if head else 'an example'} counts as {words(concept)}"
    return f"{claim} if {body}" if body else f"{claim} in every case"


def _outcome(leaf: Leaf) -> str:
    if isinstance(leaf.value, Formula):
        addends = (
            f"{'minus' if it.weight < 0 else 'plus'} {abs(it.weight)} times {words(it.attribute)}"
            for it in leaf.value.addends
        )
        return " ".join([f"about {leaf.value.constant}", *addends])
    return value(leaf.value) if isinstance(leaf.value, str) else f"about {leaf.value}"
