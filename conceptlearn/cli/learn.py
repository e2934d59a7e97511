"""`conceptlearn learn`"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from inspect import signature
from textwrap import indent
from time import perf_counter
from typing import Annotated, Any

from cyclopts import Parameter

import conceptlearn as cl
from conceptlearn.api import check_limits
from conceptlearn.cli.classify import verdict_line
from conceptlearn.cli.interrupts import INTERRUPTED, noticing_ctrl_c
from conceptlearn.cli.options import (
    DEFAULT_READING,
    File,
    FreeText,
    Json,
    Negatives,
    Output,
    Positives,
    Reading,
    read_and_warn,
    read_beside_stdin,
)
from conceptlearn.cli.output import note, note_saved_examples, print_json, progress_line
from conceptlearn.core.quoting import counted
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.exporters.storage import Destination
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.in_memory import as_dataset
from conceptlearn.formats.rdf.target_class import with_target_class
from conceptlearn.learners.base import name_and_place
from conceptlearn.parallel import on_cluster

_MAX_NAMED = 5
_MAX_ANSWERED = 10


def learn(
    *files: File,
    method: str | None = None,
    target: str | None = None,
    positive: FreeText = None,
    output: Output = None,
    resume: str | None = None,
    settings: Annotated[list[str] | None, Parameter(name="--set")] = None,
    ignore: list[str] | None = None,
    positives: Positives = None,
    negatives: Negatives = None,
    memory: int | None = None,
    forget: bool = False,
    time_limit: float | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
    seed: int = 0,
    trace: bool = False,
    words: bool = False,
    json: Json = False,
    reading: Reading = DEFAULT_READING,
) -> int:
    """Learn a definition from labelled examples, and print it.

    Examples on standard input are taken as they arrive, and the saved model is kept up to date.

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
        Save the model to this file. Only a saved model is replaced, and only by a run that ends well.
    resume
        Go on from this saved or hand-written model. If it is also the --output, it need not exist yet.
    settings
        One of the method's own options, as NAME=VALUE. May be repeated.
    ignore
        A column, attribute, kind or link to leave out. May be repeated.
    memory
        Keep and save up to so many examples (10,000 for a stream), so that any method can be resumed.
    forget
        When the concept changes, drop the examples from before the change.
    scheduler
        The address of a Dask cluster to work on.
    time_limit
        End the search after so many seconds.
    jobs
        How many cores a method may use. The result is the same.
    seed
        The seed of a method that uses chance.
    trace
        Tell what each example changed.
    words
        Print the definition as sentences.
    """
    began = perf_counter()
    destination = None if output is None else Destination(output).checked([*files, positives, negatives])
    is_in_place = destination is not None and resume is not None and os.path.realpath(resume) == destination.path
    if destination is not None and is_in_place and not destination.has_content:
        note(f"There is no model in {resume} yet, so a new one is started.")
        resume = None
    earlier = None if resume is None else cl.load(resume)
    known, how = earlier.vocabulary if earlier else None, reading.conventions(target)
    chosen: dict[str, Any] = {"method": method, "target": target, "positive": positive, "ignore": ignore or ()}
    chosen |= {"resume": earlier, "memory": memory, "seed": seed, "jobs": jobs, **method_options(settings or ())}
    check_limits(time_limit, jobs)
    stream = checkpoints = None
    told: set[str] = set()
    with _reporting_progress(trace and not json) as progress, on_cluster(scheduler), noticing_ctrl_c() as interrupted:
        beside = None if positives or negatives else _stream_background(files, how, known)
        if beside is not None or forget:
            from conceptlearn.cli.learn_stream import Checkpoints, run_stream

            data = read_and_warn(files, how, known, positives, negatives) if beside is None else beside
            checkpoints = None if destination is None else Checkpoints(destination, is_in_place)
            stream, was_stopped = run_stream(data, beside is not None, checkpoints, how, {**chosen, "forget": forget})
            if was_stopped and checkpoints is not None and checkpoints.is_aside:
                interrupted.set()  # a stream that a signal ended must not replace an unrelated model
            model, data = stream.model(trace=trace, time_limit=time_limit, progress=progress), stream.kept()
        else:
            data, chosen["target"] = with_target_class(read_and_warn(files, how, known, positives, negatives), target)
            told.update(map(str, data.warnings))
            left = time_limit and max(time_limit - (perf_counter() - began), min(time_limit, 0.01))
            model = cl.learn(data, time_limit=left, progress=progress, trace=trace, **chosen)
            if earlier is not None and earlier.memory and not data.has_rows:
                # Score on the model's own examples, which carry the background that was saved with them.
                data = as_dataset([*model.examples, *(example for example in data if example.label is None)])
    # All that can fail comes before the save, so that a run which fails leaves the file as it was.
    warnings = _leakage_warnings(data, model.concepts, ignore or ()) if data.vocabulary.iris else []
    text = model.in_words() if words else str(model)
    if json:
        record = _record(model, data, stream, began)
        if trace:
            record["trace"] = model.trace
        if words:
            record["words"] = text
    else:
        summary = list(_summary(model, data, stream))
    if destination is not None and interrupted.is_set():
        note(f"The run was interrupted, so nothing is saved in {destination.name}.")
    elif destination is not None:
        model.save(destination)
        note_saved_examples(model.saved_examples, destination.name)
        if checkpoints is not None:
            checkpoints.discard()
    note(*(it for it in model.notes if it not in told), *warnings)
    if json:
        print_json(record)
    else:
        print(f"{indent(model.trace, '# ')}\n\n{text}" if trace else text, flush=True)
        note(*summary)
    return INTERRUPTED if interrupted.is_set() else 0


@contextmanager
def _reporting_progress(is_tracing: bool) -> Iterator[Callable[[str], None] | None]:
    """Show progress on a terminal, and print the trace so far if learning finds no answer."""
    try:
        with progress_line() as progress:
            yield progress
    except cl.NoAnswer as error:
        if is_tracing and error.trace:
            print(indent(error.trace, "# "), flush=True)
        raise


def _stream_background(files: tuple[str, ...], how: Conventions, known: Vocabulary | None) -> cl.Dataset | None:
    """The data of the other files, if the examples can be taken from standard input as they arrive."""
    beside = read_beside_stdin(files, how, known)
    return None if beside is None or (beside.examples and beside.has_rows != (how.format != "concept")) else beside


def _record(model: cl.Model, data: cl.Dataset, stream: "cl.Stream | None", began: float) -> dict[str, object]:
    (examples, errors), rmse = model.score(data), model.rmse(data)
    record = {"method": model.method, "model": str(model), "size": model.size, "examples": examples, "errors": errors}
    record["seconds"] = round(perf_counter() - began, 3)
    if rmse is not None:
        record["rmse"] = rmse
    if stream is not None:
        record |= {"seen": stream.seen, "running_accuracy": stream.accuracy, "changes": stream.changes}
    return record | model.report()


def _wrong_names(model: cl.Model, data: cl.Dataset) -> str:
    """The examples that the model gets wrong, to follow their number. Rows and RDF data are not named."""
    if data.has_rows or data.vocabulary.iris:
        return ""
    triples = zip(data.examples, model.labels(data), model.predict(data).tolist(), strict=True)
    wrong = [it for it, label, said in triples if it.concept in model.concepts and label not in (None, said)]
    return f": {', '.join(map(name_and_place, wrong))}" if wrong else ""


def _summary(model: cl.Model, data: cl.Dataset, stream: "cl.Stream | None") -> Iterator[str]:
    (examples, errors), rmse = model.score(data), model.rmse(data)
    fit = counted(errors, "error") if rmse is None else f"root mean squared error {rmse:.4g}"
    if stream is not None and stream.accuracy is not None and rmse is None:
        yield f"Running accuracy (predict, then learn) over {counted(stream.seen, 'example')}: {stream.accuracy:.3f}."
    if stream is not None and stream.represented > len(data):
        yield f"On the {examples:,} examples that were kept of {stream.represented:,}: {fit}."
    else:
        yield f"{counted(examples, 'example')}, {fit}{_wrong_names(model, data) if 0 < errors <= _MAX_NAMED else ''}."
    questions = model.questions[:_MAX_ANSWERED]
    asked = questions if data.has_rows else [replace(question, background=data.background) for question in questions]
    for example, verdict in zip(questions, model.classify_all(asked), strict=True):
        yield verdict_line(example.name, verdict)
    if len(model.questions) > _MAX_ANSWERED:
        yield f"`classify` answers all {len(model.questions):,} questions."


def _leakage_warnings(data: cl.Dataset, concepts: Iterable[str], ignore: Sequence[str]) -> list[str]:
    """Check a graph for target leakage: its user did not pick its properties, and one may restate the label."""
    from conceptlearn.evaluation.sample import labelled_sample
    from conceptlearn.evaluation.target_leakage import target_leaks

    labelled = {example.concept for example in data if example.label is not None}
    samples = (labelled_sample(data, concept, None, ignore) for concept in concepts if concept in labelled)
    return [f"warning: {warning}" for sample in samples for warning in target_leaks(sample)]


def method_options(settings: Iterable[str]) -> dict[str, Any]:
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
