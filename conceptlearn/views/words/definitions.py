"""The sentences for each sort of definition that a model may hold."""

from collections.abc import Iterable, Iterator

from conceptlearn.core.decision import Decision, Leaf
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.learners.base import Learner
from conceptlearn.learners.rule_learner import RuleLearner
from conceptlearn.views.words import sentences
from conceptlearn.views.words.english import words


def in_words(definitions: Iterable[Learner | Decision], vocabulary: Vocabulary) -> Iterator[str]:
    for definition in definitions:
        if isinstance(definition, Decision):
            yield from sentences.of_decision(definition, vocabulary)
        else:
            yield from list(_learned(definition, vocabulary)) or [
                f"Nothing is known yet of {words(definition.concept)}."
            ]


def _learned(learner: Learner, vocabulary: Vocabulary) -> Iterator[str]:
    if learner.method in ("forest", "nearest"):
        # Neither has rules to read, so each prints as sentences about itself already.
        yield from (line.removeprefix("# ") for line in str(learner).splitlines())
        return
    for at, block in enumerate(learner.blocks):
        text = sentences.of_block(block, vocabulary)
        yield f"Or: {text[0].lower()}{text[1:]}" if at else text
    for rule in learner.printed if isinstance(learner, RuleLearner) else ():
        yield sentences.counted(sentences.of_rule(rule, vocabulary), Leaf(rule.name, rule.rows, rule.right))
    for decision in learner.decisions:
        yield from sentences.of_decision(decision, vocabulary)
    yield from (sentences.of_weights(weights, vocabulary) for weights in learner.weights)
