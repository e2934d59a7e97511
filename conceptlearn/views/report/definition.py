"""A model as a page's section: each rule in plain words, with its counts and the examples that it gets wrong."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from conceptlearn.core.dataset import Dataset
from conceptlearn.core.decision import Path
from conceptlearn.core.definitions import Block, Rule
from conceptlearn.core.quoting import counted
from conceptlearn.core.terms import Term
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.model import Model
from conceptlearn.views.report.gallery import Gallery
from conceptlearn.views.report.markup import Content, clipped, tag
from conceptlearn.views.report.scores import Mistake, PartScore, Scores, scores_of
from conceptlearn.views.words import sentences

_MAX_RULE_LENGTH = 2000
_MAX_EXAMPLE_LENGTH = 600
_MAX_MODEL_LENGTH = 50_000


def definition_section(model: Model, concept: str, data: Dataset, is_lesson: bool, gallery: Gallery) -> Element:
    scores = scores_of(model, concept, data)
    own = model if model.concepts == [concept] else model.definitions.hypothesis(concept)
    text = clipped(str(own), _MAX_MODEL_LENGTH)
    whole = tag("details", tag("summary", "The whole model as text"), tag("pre", text))
    if not scores.parts:
        whole.set("open", "")
    settled = "It is worked out from all the examples together, so it may differ from the model after the last one."
    return tag(
        "section.definition",
        tag("h2", f"The settled model of {concept}" if is_lesson else f"The model of {concept}"),
        tag("p.about", settled) if is_lesson else None,
        tag("p", _counts(scores.whole, scores, "In all,")) if scores.whole.examples else None,
        _parts(scores, concept, model.vocabulary, gallery),
        _rest(scores),
        whole,
    )


def _parts(scores: Scores, concept: str, vocabulary: Vocabulary, gallery: Gallery) -> Iterator[Content]:
    if scores.decision and len(scores.parts) > 1:
        yield gallery.picture(scores.decision, "The rules below, drawn as a tree")
        yield tag("p", "The first rule that an example meets decides.")
    for number, (part, tally) in enumerate(scores.parts, 1):
        is_block = isinstance(part, Block)
        title = (
            "Definition" if is_block and len(scores.parts) == 1 else f"{'Alternative' if is_block else 'Rule'} {number}"
        )
        is_counted = scores.whole.examples and not (isinstance(part, Rule) and part.name != concept)
        is_drawn = isinstance(part, Block) and part.whole.variables
        yield tag(
            "article.part",
            tag("h3", title),
            tag("p.words", clipped(_in_words(part, scores, vocabulary), _MAX_RULE_LENGTH)),
            tag(
                "div.panes",
                tag("pre", clipped(str(part), _MAX_RULE_LENGTH)),
                gallery.picture(part, f"{title}, drawn") if is_drawn else None,
            ),
            [
                tag("p", _counts(tally, scores, "It decides" if scores.decision else "It covers")),
                _mistakes(tally, scores),
            ]
            if is_counted
            else None,
        )
    if scores.unlisted:
        yield tag("p", f"Not listed: {counted(scores.unlisted, 'more rule')}.")


def _in_words(part: Block | Rule | Path, scores: Scores, vocabulary: Vocabulary) -> str:
    if isinstance(part, Block):
        return sentences.of_block(part, vocabulary)
    if isinstance(part, Rule):
        return sentences.of_rule(part, vocabulary)
    assert scores.decision
    return sentences.of_path(part, scores.decision, vocabulary)


def _rest(scores: Scores) -> Element | None:
    if not scores.rest.wrong:
        return None
    title = "The other examples" if scores.parts else "Mistakes"
    counts = tag("p", _counts(scores.rest, scores, "That leaves")) if scores.parts else None
    return tag("article.part", tag("h3", title), counts, _mistakes(scores.rest, scores))


def _counts(tally: PartScore, scores: Scores, opening: str) -> Content:
    examples = f"{opening} {counted(tally.examples, 'example')}"
    if not tally.examples:
        return f"{examples}."
    if scores.is_numeric:
        return f"{examples}, with a root mean squared error of {tally.rmse:.4g}."
    right = tally.examples - tally.wrong
    bar = tag("span.bar", tag("progress", value=str(right), max=str(tally.examples)), aria_hidden="true")
    return [f"{examples}: {right:,} right, {tally.wrong:,} wrong. ", bar]


def _mistakes(tally: PartScore, scores: Scores) -> Element | None:
    if not tally.wrong:
        return None
    shown = len(tally.mistakes)
    title = f"{counted(tally.wrong, 'example')} that it gets wrong"
    if scores.is_numeric:
        title = f"{counted(shown, 'example')} furthest off"
    elif shown < tally.wrong:
        title = f"The first {shown} of the {tally.wrong:,} examples that it gets wrong"
    return tag("details", tag("summary", title), tag("ul.mistakes", map(_mistake, tally.mistakes)))


def _mistake(mistake: Mistake) -> Element:
    told = f" is {_said(mistake.label)}, but the model says {_said(mistake.prediction)}."
    # A row of many classes is neither positive nor negative, so it prints as a question.
    text = clipped(str(mistake.example).removeprefix("ask "), _MAX_EXAMPLE_LENGTH)
    return tag("li", tag("b", clipped(mistake.example.name, 120)), clipped(told, 300), tag("pre", text))


def _said(value: Term | None) -> str:
    if isinstance(value, bool):
        return "positive" if value else "negative"
    return f"{value:.6g}" if isinstance(value, float) else str(value)
