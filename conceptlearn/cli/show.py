"""`conceptlearn show`"""

import os
from dataclasses import replace
from typing import Annotated

from cyclopts import Parameter

import conceptlearn as cl
from conceptlearn.cli.interrupts import stopping_at_ctrl_c
from conceptlearn.cli.options import DEFAULT_READING, File, FreeText, Negatives, Positives, Reading, read_and_warn
from conceptlearn.cli.output import note
from conceptlearn.core.errors import did_you_mean
from conceptlearn.core.table import Table
from conceptlearn.exporters.storage import Destination, FileKind
from conceptlearn.formats.in_memory import dataset_of_table
from conceptlearn.formats.target_selection import with_target
from conceptlearn.views.pictures.drawing import View, is_model
from conceptlearn.views.pictures.picture import ENDINGS, KINDS, Picture, format_of, graphviz

_MAX_COMPARED = 1000


def show(
    *files: File,
    output: Annotated[str, Parameter(name=["--output", "-o"])],
    view: View | None = None,
    example: list[str] | None = None,
    model: str | None = None,
    goal: FreeText = None,
    method: str | None = None,
    target: str | None = None,
    positive: FreeText = None,
    positives: Positives = None,
    negatives: Negatives = None,
    reading: Reading = DEFAULT_READING,
) -> None:
    """Draw a lesson's examples or a model's definition, or write a report.

    Example: `conceptlearn show examples/arch.concept --view steps -o arch.svg`

    Parameters
    ----------
    output
        The file to write: a picture as .svg, .png or .dot, or the report as .html.
    view
        What to draw instead: the examples, the learned definition, the steps, the version space or the taxonomy.
    example
        Draw only the example of this name. May be repeated.
    model
        A saved or hand-written model, whose verdicts are marked on the examples.
    goal
        Draw the proof of this goal, with its operational frontier.
    method
        The method to learn by, for a view or a report that needs a model.
    target
        The concept, a graph's class or a table's column. By default the only concept, or the last column.
    positive
        The class of a table to tell from all the others.
    """
    is_report = format_of(output, (*ENDINGS, ".html")) == "html"
    if is_report and (view or goal or example):
        raise cl.InputError("--view, --goal and --example are for a picture; the report has the whole lesson")
    destination = prepare_to_write(output, [*files, model, positives, negatives])
    loaded = None if model is None else cl.load(model)
    concept = target or (next(reversed(loaded.concepts), None) if loaded else None)
    how = reading.conventions(concept)
    data = read_and_warn(files, how, loaded.vocabulary if loaded else None, positives, negatives)
    if is_report:
        from conceptlearn.views.report.page import report_of, shows_examples

        is_rules_alone = data.background.rules and not (data.examples or target)
        loaded = loaded or (cl.load(data) if is_model(data) or is_rules_alone else None)
        with stopping_at_ctrl_c():
            page = report_of(data, loaded, method=method, target=target, positive=positive)
        destination.write(page)
        if shows_examples(page):
            note(f"{output} shows examples in full, so share it only where you would share the data.")
        return
    if loaded is None:
        data = _with_target(data, target, positive)
    if example:
        data = _named_examples(loaded.posed(data) if loaded else data, example)
    with stopping_at_ctrl_c():
        picture = cl.draw(data, view=view, model=loaded, goal=goal, method=method)
    picture.save(destination)


def prepare_to_write(output: str, inputs: list[str | None]) -> Destination:
    """Check, before the work is done, that the picture or report can be written."""
    format = format_of(output, (*ENDINGS, ".html"))
    destination = Destination(output, _kind(format)).checked(inputs)
    if format in ("svg", "png"):
        graphviz()
    if format != "dot":
        _load_fonts_quietly()
    return destination


def _kind(format: str) -> FileKind:
    if format in KINDS:
        return KINDS[format]
    from conceptlearn.views.report.page import REPORT

    return REPORT


def _load_fonts_quietly() -> None:
    """The first time that it is used, the Fontconfig in the wheel may complain of the system's settings."""
    errors = os.dup(2)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        Picture("digraph { fonts }")._repr_svg_()
    finally:
        os.dup2(errors, 2)
        os.close(errors)


def _with_target(data: cl.Dataset, target: str | None, positive: str | None) -> cl.Dataset:
    if target is None and positive is None:
        return data
    if isinstance(data.examples, Table):
        return dataset_of_table(with_target(data.examples, target or data.examples.concept, positive))
    if positive is not None:
        raise cl.InputError("--positive names a class of a table, and these files are not one table")
    if not (examples := [example for example in data.examples if example.concept == target]):
        raise cl.InputError(f"no example is of '{target}'{did_you_mean(target or '', data.concepts)}")
    return replace(data, examples=examples)


def _named_examples(data: cl.Dataset, wanted: list[str]) -> cl.Dataset:
    names = data.names
    if unknown := set(wanted).difference(names):
        name = min(unknown)
        raise cl.InputError(f"no example is called '{name}'{did_you_mean(name, names[:_MAX_COMPARED])}")
    return cl.Dataset([data.examples[at] for at, name in enumerate(names) if name in wanted], data.background)
