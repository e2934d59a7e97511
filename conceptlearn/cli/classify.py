"""`conceptlearn classify`"""

import sys
from itertools import islice

import conceptlearn as cl
from conceptlearn.cli.options import (
    Dates,
    Decimal,
    Encoding,
    File,
    Format,
    Header,
    Json,
    beside_a_stream,
    read_and_warn,
    refuse_unknown_options,
)
from conceptlearn.cli.output import note, print_json
from conceptlearn.core.errors import Place
from conceptlearn.core.spelling import quoted
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.memory import start_of
from conceptlearn.formats.spellings import listed


def classify(
    model: str,
    /,
    *files: File,
    jobs: int = 1,
    scheduler: str | None = None,
    json: Json = False,
    encoding: Encoding = None,
    format: Format = "concept",
    decimal: Decimal = None,
    dates: Dates = None,
    header: Header = None,
) -> None:
    """Answer yes, no or maybe for each example, with the reason.

    Examples on standard input are answered as they arrive.

    Example: `conceptlearn classify examples/tower.concept examples/tower.concept`

    Parameters
    ----------
    model
        A saved model, or a file with a hand-written `concept`.
    jobs
        How many cores to classify many files on, a part at a time.
    scheduler
        The address of a Dask cluster to do that on.
    """
    loaded = cl.load(model)
    how = Conventions(encoding, format, decimal, dates, header, next(reversed(loaded.concepts), None))
    if (jobs != 1 or scheduler is not None) and "-" not in files:
        return _classify_apart(loaded, files, how, jobs, scheduler, json)
    report = _Report(loaded, json)
    if (beside := _beside_a_stream(files, how, loaded)) is not None:
        from conceptlearn.cli.classify_stream import answer_as_they_arrive

        answer_as_they_arrive(loaded, beside, how, report.answer)
        start: Place | None = Place("<stdin>")
    else:
        data = loaded.posed(read_and_warn(files, how, loaded.vocabulary))
        start = start_of(data)
        if data.examples:
            _check_that_facts_are_given(loaded, data)
            report.answer(data)
    report.finish(start)


def _classify_apart(
    model: cl.Model, files: tuple[str, ...], how: Conventions, jobs: int, scheduler: str | None, json: bool
) -> None:
    from conceptlearn.many_files import classified

    refuse_unknown_options(files)
    for record in classified(model, files, how, jobs, scheduler, lambda warning: note(str(warning))):
        if json:
            print_json(record)
        else:
            print(
                verdict_line(record["example"], cl.Verdict(record["verdict"], record["prediction"], record["reason"]))
            )


def _check_that_facts_are_given(model: cl.Model, data: cl.Dataset) -> None:
    """What is unstated is false, so a forgotten file or a misspelt name would get a confident `no`."""
    if data.has_rows or data.vocabulary.iris or any(example.facts or not example.args for example in data):
        return
    world = data.background.world
    if not world and (missing := model.missing_links(data)):
        message = f"the model asks about {', '.join(missing)}, but the files have only examples and no facts"
        raise cl.InputError(f"{message}; give the file of facts too", start_of(data))
    unmentioned = {arg for example in data for arg in example.args if isinstance(arg, str)}
    unmentioned.difference_update(arg for fact in world for arg in fact.args)
    if world and unmentioned and not data.background.rules:
        note(f"No fact mentions {listed(sorted(unmentioned))}. Is a name misspelt, or a file missing?")


class _Report:
    """Prints verdicts as they are found, and at the end what is to be said of them all."""

    def __init__(self, model: cl.Model, json: bool) -> None:
        self._model, self._json = model, json
        self._missing: list[str] | None = None
        self._is_counted = not json
        self._labelled = self._errors = 0

    def answer(self, data: cl.Dataset, skipped: int = 0) -> None:
        model = self._model
        verdicts = model.classify_all(data)
        for name, label, verdict in islice(zip(data.names, model.labels(data), verdicts, strict=True), skipped, None):
            if self._json:
                answer = {"example": name, "verdict": verdict.answer, "prediction": verdict.prediction}
                print_json(answer | {"label": label, "reason": verdict.reason})
            else:
                print(verdict_line(name, verdict))
        sys.stdout.flush()
        if self._missing != []:
            self._missing = [link for link in model.missing_links(data) if link in (self._missing or [link])]
        self._is_counted &= all(isinstance(verdict.prediction, bool | str) for verdict in verdicts)
        if self._is_counted:
            labelled, errors = model.score(data)
            self._labelled += labelled
            self._errors += errors

    def finish(self, start: Place | None) -> None:
        if self._missing is None:
            raise cl.InputError(f"there are no examples to classify: write {_how_to_ask(self._model)}", start)
        if self._missing:
            note(f"The model uses {', '.join(self._missing)}, of which the files have no fact. Is a file missing?")
        if self._is_counted and self._labelled:
            note(f"{self._labelled - self._errors:,} of {self._labelled:,} labels predicted.")


def _how_to_ask(model: cl.Model) -> str:
    heads = {it.name: it.head for it in model.rules} | {it.concept: it.head for it in model.blocks}
    for concept in filter(heads.get, reversed(model.concepts)):
        return f"lines such as `ask {concept}({', '.join(['NAME'] * len(heads[concept]))})` in a .concept file"
    return "some that start with `ask`"


def _beside_a_stream(files: tuple[str, ...], how: Conventions, model: cl.Model) -> cl.Dataset | None:
    """What the other files say, if they are only the background of examples that come on standard input."""
    beside = beside_a_stream(files, how, model.vocabulary)
    if beside is None or beside.examples:
        return None
    for warning in beside.warnings:
        note(str(warning))
    return beside


def verdict_line(name: str, verdict: cl.Verdict) -> str:
    prediction = verdict.prediction
    said = ("yes" if prediction else "no") if isinstance(prediction, bool) else _printable(str(prediction))
    if verdict.answer == "maybe":
        said = f"maybe (best guess: {said})"
    elif verdict.answer not in (None, said.lower()):
        said = f"{verdict.answer} ({said})"
    return f"{_printable(name)}: {said}: {verdict.reason}"


def _printable(text: str) -> str:
    return text if text.isprintable() else quoted(text)
