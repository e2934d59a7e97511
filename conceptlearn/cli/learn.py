"""`conceptlearn learn`"""

import sys
from collections.abc import Iterable, Sequence
from inspect import signature
from textwrap import indent
from time import perf_counter
from typing import Annotated, Any

from cyclopts import Parameter

import conceptlearn as cl
from conceptlearn.classes import aimed_at_class
from conceptlearn.cli.classify import verdict_line
from conceptlearn.cli.options import (
    Dates,
    Decimal,
    Encoding,
    File,
    Format,
    Json,
    Negatives,
    Positives,
    read_and_warn,
    refuse_to_overwrite,
)
from conceptlearn.cli.output import counted, note, print_json, show_progress
from conceptlearn.formats.conventions import Conventions

_MOST_ANSWERED = 10


def learn(
    *files: File,
    method: str | None = None,
    target: str | None = None,
    positive: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    output: Annotated[str | None, Parameter(name=["--output", "-o"])] = None,
    resume: str | None = None,
    settings: Annotated[list[str] | None, Parameter(name="--set", negative=())] = None,
    ignore: Annotated[list[str] | None, Parameter(negative=())] = None,
    positives: Positives = None,
    negatives: Negatives = None,
    time_limit: float | None = None,
    jobs: int = 1,
    seed: int = 0,
    trace: bool = False,
    json: Json = False,
    encoding: Encoding = None,
    format: Format = "concept",
    decimal: Decimal = None,
    dates: Dates = None,
) -> None:
    """Learn a definition from labelled examples, and print it.

    Example: `conceptlearn learn examples/arch.concept --trace -o arch-model.concept`

    Parameters
    ----------
    method
        How to learn. By default the method that suits the data is picked.
    target
        The concept to learn, a graph's class or a table's column. By default every concept, or the last column.
    positive
        The class of a table to define, where its words (yes, true, 1, positive) do not say.
    output
        Save the model to this file.
    resume
        Go on from this saved or hand-written model.
    settings
        One of the method's own options, as NAME=VALUE. May be repeated.
    ignore
        A column, attribute, kind or link to leave out. May be repeated.
    time_limit
        End the search after so many seconds.
    jobs
        How many cores a method may use. The result is the same.
    seed
        The seed of a method that uses chance.
    trace
        Tell what each example changed.
    """
    began = perf_counter()
    refuse_to_overwrite(output, filter(None, [*files, positives, negatives]))
    earlier = None if resume is None else cl.load(resume)
    how = Conventions(encoding, format, decimal, dates, target)
    data = read_and_warn(files, how, earlier.vocabulary if earlier else None, positives, negatives)
    data, target = aimed_at_class(data, target)
    try:
        model = cl.learn(
            data,
            method=method,
            target=target,
            positive=positive,
            resume=earlier,
            time_limit=time_limit and max(time_limit - (perf_counter() - began), min(time_limit, 0.01)),
            progress=show_progress if sys.stderr.isatty() else None,
            trace=trace,
            seed=seed,
            jobs=jobs,
            ignore=ignore or (),
            **options_in(settings or ()),
        )
    except cl.NoAnswer as error:
        if trace and error.trace and not json:
            print(indent(error.trace, "# "), flush=True)
        raise
    finally:
        if sys.stderr.isatty():
            show_progress("")
    if output is not None:
        model.save(output)
    for text in (*model.notes, *(_giveaways(data, model.concepts, ignore or ()) if data.vocabulary.iris else ())):
        note(text)
    (examples, errors), deviation = model.score(data), model.rmse(data)
    if json:
        record = {"method": model.method, "model": str(model), "size": model.size, "examples": examples}
        record |= {"errors": errors, "seconds": round(perf_counter() - began, 3)}
        record |= {} if deviation is None else {"rmse": deviation}
        print_json(record | model.report() | ({"trace": model.trace} if trace else {}))
        return
    print(f"{indent(model.trace, '# ')}\n\n{model}" if trace else model, flush=True)
    fit = counted(errors, "error") if deviation is None else f"root mean squared error {deviation:.4g}"
    note(f"{counted(examples, 'example')}, {fit}.")
    questions = model.questions
    for example, verdict in zip(
        questions[:_MOST_ANSWERED], model.classify_all(questions[:_MOST_ANSWERED]), strict=True
    ):
        note(verdict_line(example.name, verdict))
    if len(questions) > _MOST_ANSWERED:
        note(f"`classify` answers all {len(questions):,} questions.")


def _giveaways(data: cl.Dataset, concepts: Iterable[str], ignore: Sequence[str]) -> list[str]:
    """A graph has many properties that its user did not pick, and one may restate the label."""
    from conceptlearn.evaluation.giveaways import giveaways
    from conceptlearn.evaluation.sample import sample_of

    labelled = {example.concept for example in data if example.label is not None}
    samples = (sample_of(data, concept, None, ignore) for concept in concepts if concept in labelled)
    return [f"warning: {warning}" for sample in samples for warning in giveaways(sample)]


def options_in(settings: Iterable[str]) -> dict[str, Any]:
    """The method's options, from the words after `--set`."""
    options = {}
    for setting in settings:
        name, sign, value = setting.partition("=")
        name = name.strip().replace("-", "_")
        if not sign or not name:
            raise cl.InputError(f"--set takes NAME=VALUE, not '{setting}'")
        if name in signature(cl.learn).parameters:
            raise cl.InputError(f"'{name}' is not one of a method's own options; see `learn --help`")
        options[name] = value
    return options
