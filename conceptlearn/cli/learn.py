"""`conceptlearn learn`"""

import os
from textwrap import indent
from time import perf_counter
from typing import Annotated

from cyclopts import Parameter

import conceptlearn as cl
from conceptlearn.cli.classify import verdict_line
from conceptlearn.cli.options import Encoding, File, Format, Json, read_and_warn
from conceptlearn.cli.output import counted, note, print_json

_MOST_ANSWERED = 10


def learn(
    *files: File,
    method: str | None = None,
    target: str | None = None,
    output: Annotated[str | None, Parameter(name=["--output", "-o"])] = None,
    resume: str | None = None,
    time_limit: float | None = None,
    jobs: int = 1,
    seed: int = 0,
    trace: bool = False,
    json: Json = False,
    encoding: Encoding = None,
    format: Format = "concept",
) -> None:
    """Learn a definition from labelled examples, and print it.

    Example: `conceptlearn learn examples/arch.concept --trace -o arch-model.concept`

    Parameters
    ----------
    method
        How to learn. By default the method that suits the data is picked.
    target
        The concept to learn. By default, every one.
    output
        Save the model to this file.
    resume
        Go on from this saved or hand-written model.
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
    _refuse_to_overwrite(output, files)
    earlier = None if resume is None else cl.load(resume)
    data = read_and_warn(files, encoding, earlier.vocabulary if earlier else None)
    model = cl.learn(
        data, method=method, target=target, resume=earlier, time_limit=time_limit, trace=trace, seed=seed, jobs=jobs
    )
    if output is not None:
        model.save(output)
    for text in model.notes:
        note(text)
    examples, errors = model.score(data)
    if json:
        record = {"method": model.method, "model": str(model), "size": model.size, "examples": examples}
        record |= {"errors": errors, "seconds": round(perf_counter() - began, 3)}
        print_json(record | ({"trace": model.trace} if trace else {}))
        return
    print(f"{indent(model.trace, '# ')}\n\n{model}" if trace else model, flush=True)
    note(f"{counted(examples, 'example')}, {counted(errors, 'error')}.")
    questions = [e for e in data.examples if e.label is None and e.concept in model.concepts]
    for example, verdict in zip(questions, model.classify_all(questions[:_MOST_ANSWERED]), strict=False):
        note(verdict_line(example, verdict))
    if len(questions) > _MOST_ANSWERED:
        note(f"`classify` answers all {len(questions):,} questions.")


def _refuse_to_overwrite(output: str | None, files: tuple[str, ...]) -> None:
    if output and os.path.isfile(output) and any(os.path.exists(f) and os.path.samefile(f, output) for f in files):
        raise cl.InputError(f"{output}: the model would overwrite one of the files that it is learned from")
