"""A hypothesis as English sentences."""

from collections.abc import Iterator

from conceptlearn.core.decision import Leaf
from conceptlearn.core.english import words
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.hypotheses.base import Hypothesis
from conceptlearn.views.words import sentences


def in_words(hypothesis: Hypothesis, vocabulary: Vocabulary) -> list[str]:
    if hypothesis.is_summarized:
        return [line.removeprefix("# ") for line in str(hypothesis).splitlines()]
    return list(_sentences(hypothesis, vocabulary)) or [f"Nothing is known yet of {words(hypothesis.concept)}."]


def _sentences(hypothesis: Hypothesis, vocabulary: Vocabulary) -> Iterator[str]:
    statements = hypothesis.statements
    for at, block in enumerate(statements.blocks):
        text = sentences.of_block(block, vocabulary)
        yield f"Or: {text[0].lower()}{text[1:]}" if at else text
    for rule in hypothesis.printed_rules:
        yield sentences.counted(sentences.of_rule(rule, vocabulary), Leaf(rule.name, rule.rows, rule.right))
    for decision in statements.decisions:
        yield from sentences.of_decision(decision, vocabulary)
    for weights in statements.weights:
        yield sentences.of_weights(weights, vocabulary)
