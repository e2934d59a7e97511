"""The whole page: each concept's lesson and model, with the style and the script inside it."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from importlib.resources import files
from typing import Any
from xml.etree.ElementTree import Element, tostring

from conceptlearn.api import learn
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import NoAnswer
from conceptlearn.exporters.storage import FileKind
from conceptlearn.formats.in_memory import as_dataset
from conceptlearn.model import Model
from conceptlearn.model.tasks import lessons_of, without_ignored
from conceptlearn.views.report.definition import definition_section
from conceptlearn.views.report.gallery import Gallery
from conceptlearn.views.report.lesson import lesson_section
from conceptlearn.views.report.lesson_replay import Replay, replayed
from conceptlearn.views.report.markup import Content, clipped, tag

REPORT = FileKind("a report that conceptlearn wrote", r"<!DOCTYPE html>\s*<html[^\n]* · conceptlearn</title>".encode())

_MAX_NOTES = 20
_MAX_CULPRITS = 6
_MAX_MESSAGE_LENGTH = 4000


def report_of(data: Dataset, model: Model | None = None, **learn_options: Any) -> str:
    """The HTML of a report on the `model`, or else on what `learn` makes of the data with these options.

    A model's rules are counted on the data's examples or, if it has none, on those that the model keeps.
    A lesson that nothing fits is told up to the contradiction.

    >>> import conceptlearn as cl
    >>> "require-link" in cl.report_of(cl.parse("positive sweet [colour = red]; negative sweet [colour = green]"))
    True
    """
    data = as_dataset(data)
    try:
        model = learn(data, **learn_options) if model is None else model
    except NoAnswer as failure:
        return _failure_page(data, failure, learn_options)
    examples = data if len(data) else as_dataset(model.examples)
    notes = [tag("li", clipped(note, _MAX_MESSAGE_LENGTH)) for note in model.notes[:_MAX_NOTES]]
    about = [f"Method: {model.method}"] if model.method else []
    header = [tag("p.about", " · ".join([*about, *data.files[:5]])), tag("ul.notes", notes) if notes else None]
    return _page(model.concepts, header, _sections(model, examples))


def shows_examples(page: str) -> bool:
    """Whether a report holds any of the data, in a lesson or among the mistakes. No name can pass for these tags."""
    return any(
        start in page for start in ('<section class="lesson"', '<section class="failure"', '<ul class="mistakes"')
    )


def _sections(model: Model, data: Dataset) -> Iterator[Element]:
    gallery = Gallery()
    for number, concept in enumerate(model.concepts, 1):
        learned = model.definitions.learned.get(concept)
        is_lesson = learned is not None and learned.learner.tags.is_incremental and len(learned.store) > 0
        definition = definition_section(model, concept, data, is_lesson, gallery)  # first, to be sure of its picture
        if learned and is_lesson:
            yield lesson_section(replayed(learned, learned.task.examples, is_fitted=True), f"c{number}", gallery)
        yield definition


def _failure_page(data: Dataset, failure: NoAnswer, options: Mapping[str, Any]) -> str:
    replays, gallery = list(_until_refused(data, options)), Gallery()
    lessons = [lesson_section(replay, f"c{number}", gallery) for number, replay in enumerate(replays, 1)]
    named = [at for at, name in enumerate(data.names) if name in failure.examples][:_MAX_CULPRITS]
    culprits = tag("div.panes", (tag("pre", clipped(str(data.examples[at]), _MAX_MESSAGE_LENGTH)) for at in named))
    message = tag("p.lines", clipped(str(failure), _MAX_MESSAGE_LENGTH))
    why = tag("section.failure", tag("h2", "Nothing fits"), message, culprits)
    return _page([replay.concept for replay in replays] or data.concepts, None, [why, lessons])


def _until_refused(data: Dataset, options: Mapping[str, Any]) -> Iterator[Replay]:
    """With no model to say which examples were learned from, they are sorted into lessons as `learn` does it."""
    model, target, ignore = Model(options.get("method")), options.get("target"), options.get("ignore", ())
    if data.vocabulary.iris or options.get("resume") is not None:
        return
    parts = model.schema.for_learning(data, target, options.get("positive"))
    for lesson in lessons_of(without_ignored(parts, [ignore] if isinstance(ignore, str) else ignore), None):
        if lesson.labelled and (data.has_rows or target in (None, lesson.concept)):
            concept = model.selector.first_choice(lesson.concept, lesson.labelled, lesson.background)
            if concept.learner.tags.is_incremental:
                yield replayed(concept, lesson.labelled, is_fitted=False)


def _page(concepts: Sequence[str], header: Content, sections: Content) -> str:
    style, script = (files(__package__).joinpath(name).read_text("utf-8") for name in ("report.css", "report.js"))
    policy = f"default-src 'none'; img-src data:; style-src {_digest(style)}; script-src {_digest(script)}"
    title = clipped(", ".join(concepts), 200) or "No concept"
    head = tag(
        "head",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=f"{policy}; base-uri 'none'; form-action 'none'"),
        Element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("link", rel="icon", href="data:,"),
        tag("title", f"{title} · conceptlearn"),
        tag("style", style),
    )
    body = tag("body", tag("header", tag("h1", title), header), tag("main", sections), tag("script", script))
    return f"<!DOCTYPE html>\n{tostring(tag('html', head, body, lang='en'), 'unicode', method='html')}\n"


def _digest(source: str) -> str:
    """By which the policy admits this source and no other."""
    return f"'sha256-{b64encode(sha256(source.encode()).digest()).decode()}'"
