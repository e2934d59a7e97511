"""A lesson: its examples, or the steps by which a model learns from them."""

from collections.abc import Sequence
from itertools import islice

from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.model import Model
from conceptlearn.search.trace import Step
from conceptlearn.views.pictures.colours import AMBER
from conceptlearn.views.pictures.markup import Label, first_of, remark
from conceptlearn.views.pictures.models import model_panels
from conceptlearn.views.pictures.panels import composed
from conceptlearn.views.pictures.picture import Picture
from conceptlearn.views.pictures.scenes import failures, is_row, rows_panel, scene_panel

_MAX_SCENES, _MAX_ROWS, _MAX_STEPS, _MAX_CHANGES = 32, 40, 8, 5
_SCENE_ROOM, _MODEL_ROOM = 344, 413
"""The least widths in points, so that the panels of small steps line up."""


def examples_picture(examples: Sequence[Example], model: Model | None) -> Picture:
    shown = _evenly_spaced(examples, _MAX_ROWS)
    are_rows = len(shown) > 1 and all(map(is_row, shown))
    shown = shown if are_rows else _evenly_spaced(examples, _MAX_SCENES)
    notes = []
    if len(shown) < len(examples):
        notes.append(f"A sample: {len(shown)} of {len(examples):,} examples, evenly spaced.")
    verdicts = model.classify_all(shown) if model else []
    if are_rows:
        return composed([rows_panel(shown, verdicts)], notes)
    if model is None:
        panels = list(map(scene_panel, shown))
    else:
        panels = [scene_panel(it, failures(verdict), verdict) for it, verdict in zip(shown, verdicts, strict=True)]
    return composed(panels, notes, columns=4 if len(panels) > 9 else 3)


def steps_picture(examples: Sequence[Example], method: str | None) -> Picture:
    """A line for each example: the example with its difference marked, and the model after it."""
    taught = (example for example in examples if example.label is not None or example.origin)
    if not (shown := list(islice(taught, _MAX_STEPS + 1))):
        raise InputError("there are no steps to draw: no example is labelled")
    model, panels = Model(method), []
    for number, example in enumerate(shown[:_MAX_STEPS], 1):
        old = {line for block in model.blocks for line in block.lines}
        is_known = example.concept in model.concepts
        # A positive differs from the model before it. What is wrong with a negative is known only afterwards.
        marks = failures(model.classify(example)) if is_known and example.label else []
        steps = model.observe(example)
        if not example.label:
            marks = failures(model.classify(example))
        scene = scene_panel(example, marks)
        scene.caption[0] = scene.caption[0]._replace(words=f"{number}. {example.name}", room=_SCENE_ROOM)
        (after, *_), parts = model_panels(model, old or None)
        changes = [Label(_in_brief(step), AMBER, size=10, width=64) for step in steps]
        after.caption += first_of(changes, _MAX_CHANGES)
        if parts > 1:
            after.caption.append(remark(f"The first of {parts} parts."))
        after.caption[0] = after.caption[0]._replace(room=_MODEL_ROOM)
        panels += [scene, after]
    notes = [f"The first {_MAX_STEPS} steps. The report, as .html, has the rest."] if len(shown) > _MAX_STEPS else []
    return composed(panels, notes, columns=2)


def _in_brief(step: Step) -> str:
    return f"{step.operator}: " + step.change.strip().partition("\n")[0]


def _evenly_spaced(examples: Sequence[Example], limit: int) -> list[Example]:
    count = min(limit, len(examples))
    return [examples[at * (len(examples) - 1) // max(1, count - 1)] for at in range(count)]
