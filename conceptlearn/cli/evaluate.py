"""`conceptlearn evaluate`"""

from dataclasses import replace
from inspect import signature
from typing import Annotated

from cyclopts import Parameter

import conceptlearn as cl
from conceptlearn.cli.learn import method_options
from conceptlearn.cli.options import DEFAULT_READING, File, FreeText, Json, Negatives, Positives, Reading, read_and_warn
from conceptlearn.cli.output import note, print_json, progress_line


def evaluate(
    *files: File,
    method: list[str] | None = None,
    folds: str | None = None,
    test: Annotated[list[str] | None, Parameter(allow_leading_hyphen=True)] = None,
    curve: bool = False,
    plot: str | None = None,
    target: str | None = None,
    positive: FreeText = None,
    ignore: list[str] | None = None,
    settings: Annotated[list[str] | None, Parameter(name="--set")] = None,
    positives: Positives = None,
    negatives: Negatives = None,
    time_limit: float | None = None,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    json: Json = False,
    reading: Reading = DEFAULT_READING,
) -> int:
    """Measure how well methods predict examples that they have not learned from.

    Example: `conceptlearn evaluate pets.csv --method rules --method tree --curve`

    Parameters
    ----------
    method
        A method to try, or `default`. May be repeated.
    folds
        How many stratified folds (5 by default), or `loo` to leave one example out at a time.
    test
        Test on this file instead of on folds. May be repeated.
    curve
        Also learn from a half, a quarter and so on of the training examples.
    plot
        Save the curve as a .svg, .png or .dot file. It implies --curve.
    target
        The concept, a graph's class or a table's column. By default the only concept, or the last column.
    positive
        The class of a table to tell from all the others.
    ignore
        A column, attribute, kind or link to leave out. May be repeated.
    settings
        An option of the methods that have it, as NAME=VALUE. May be repeated.
    time_limit
        End each model's search after so many seconds.
    seed
        The seed of the folds, and of a method that uses chance.
    jobs
        Learn the models in so many processes. The result is the same.
    scheduler
        Learn them on the Dask cluster whose scheduler is at this address.
    """
    options, how = method_options(settings or ()), reading.conventions(target)
    if reserved := options.keys() & signature(cl.evaluate).parameters.keys():
        raise cl.InputError(f"'{min(reserved)}' is not one of a method's own options; see `evaluate --help`")
    if plot is not None:
        from conceptlearn.cli.show import prepare_to_write
        from conceptlearn.views.pictures.picture import format_of

        format_of(plot)
        prepare_to_write(plot, [*files, *(test or ()), positives, negatives])
    data = read_and_warn(files, how, None, positives, negatives)
    if data.saved.methods and (test or len(files) > 1):
        advice = "to score a saved model, use `classify MODEL FILE...`"
        raise cl.InputError(f"`evaluate` learns its own models, but one of the files is a saved model; {advice}")
    how = replace(how, concept=target or next(iter(data.concepts), None))
    with progress_line() as progress:
        evaluation = cl.evaluate(
            data,
            method=method,
            folds=folds,
            test=read_and_warn(tuple(test), how, data.vocabulary) if test else None,
            curve=curve or plot is not None,
            target=target,
            positive=positive,
            ignore=ignore or (),
            seed=seed,
            time_limit=time_limit,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
            **options,
        )
    note(*evaluation.notes, *(f"warning: {warning}" for warning in evaluation.warnings))
    if json:
        print_json(evaluation.report())
    else:
        print(evaluation)
    has_answer = any(result.has_answer for result in evaluation.results)
    if plot is not None and has_answer:
        cl.draw(evaluation).save(plot)
    return 0 if has_answer else 1
