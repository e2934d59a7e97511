"""`conceptlearn classify`"""

import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice, repeat
from typing import Any

import conceptlearn as cl
from conceptlearn.cli.findings import Findings, Survey
from conceptlearn.cli.options import (
    DEFAULT_READING,
    File,
    Json,
    Reading,
    read_and_warn,
    read_beside_stdin,
    refuse_unknown_options,
)
from conceptlearn.cli.output import note, print_json, printable
from conceptlearn.core.errors import Place
from conceptlearn.core.verdict import Answer, record_of
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.in_memory import start_of

Record = dict[str, Any]

_NAMES_AT_A_TIME = 10_000


def classify(
    model: str,
    /,
    *files: File,
    jobs: int = 1,
    scheduler: str | None = None,
    json: Json = False,
    reading: Reading = DEFAULT_READING,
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
    how = reading.conventions(next(reversed(loaded.concepts), None))
    report = _Report(loaded, json)
    if (jobs != 1 or scheduler is not None) and "-" not in files:
        refuse_unknown_options(files)
        report.answer_in_parallel(files, how, jobs, scheduler)
        start: Place | None = Place(files[0])
    elif (beside := _stream_background(files, how, loaded)) is not None:
        from conceptlearn.cli.classify_stream import answer_as_they_arrive

        answer_as_they_arrive(loaded, beside, how, report.answer_batch)
        start = Place("<stdin>")
    else:
        data = loaded.posed(read_and_warn(files, how, loaded.vocabulary))
        start = start_of(data)
        if data.examples:
            report.answer_whole(data)
    report.finish(start)


class _Report:
    """Prints verdicts as they are found, and at the end the warnings and the score of the whole input."""

    def __init__(self, model: cl.Model, json: bool) -> None:
        self._model, self._json = model, json
        self._survey = Survey(is_scored=not json)
        self._findings: Findings | None = None

    def answer_whole(self, data: cl.Dataset) -> None:
        self._findings = self._survey(self._model, data)
        self._findings.check(start_of(data))
        self._print(self._records(data))

    def answer_batch(self, data: cl.Dataset, skipped: int) -> None:
        """A stream may never end, so facts that it seems to lack are mentioned at once."""
        self._print(islice(self._records(data), skipped, None))
        is_first = self._findings is None
        self._add(findings := self._survey(self._model, data))
        if is_first and findings.lacks_facts:
            note("<stdin>: warning: no facts have been given so far, and what is not stated is taken as false")

    def answer_in_parallel(self, files: tuple[str, ...], how: Conventions, jobs: int, scheduler: str | None) -> None:
        from conceptlearn.many_files import classified

        records = classified(self._model, files, how, jobs, scheduler, note, self._survey, self._add)
        held = []
        for record in records:  # Until a part with facts comes, the files may yet be refused.
            held.append(record)
            if self._findings is not None and not self._findings.lacks_facts:
                return self._print(chain(held, records))

    def finish(self, start: Place | None) -> None:
        if self._findings is None:
            raise cl.InputError(f"there are no examples to classify: write {_how_to_ask(self._model)}", start)
        self._findings.check(start)
        note(*self._findings.notes())

    def _add(self, findings: Findings) -> None:
        if self._findings is None:
            self._findings = findings
        else:
            self._findings.add(findings)

    def _records(self, data: cl.Dataset) -> Iterator[Record]:
        labels = self._model.labels(data) if self._json else repeat(None, len(data))
        return map(record_of, _names(data), labels, self._model.classify_each(data))

    def _print(self, records: Iterable[Record]) -> None:
        for it in records:
            if self._json:
                print_json(it)
            else:
                sys.stdout.write(f"{_line(it['example'], it['verdict'], it['prediction'], it['reason'])}\n")
        sys.stdout.flush()


def _names(data: cl.Dataset) -> Iterator[str]:
    """The examples' names, without holding those of a million rows at once."""
    for start in range(0, len(data), _NAMES_AT_A_TIME):
        yield from cl.Dataset(data.examples[start : start + _NAMES_AT_A_TIME]).names


def _how_to_ask(model: cl.Model) -> str:
    heads = {it.name: it.head for it in model.rules} | {it.concept: it.head for it in model.blocks}
    if concept := next(filter(heads.get, reversed(model.concepts)), None):
        return f"lines such as `ask {concept}({', '.join(['NAME'] * len(heads[concept]))})` in a .concept file"
    return "some that start with `ask`"


def _stream_background(files: tuple[str, ...], how: Conventions, model: cl.Model) -> cl.Dataset | None:
    """The data of the other files, if they hold only background for the examples on standard input."""
    beside = read_beside_stdin(files, how, model.vocabulary)
    if beside is None or beside.examples:
        return None
    note(*beside.warnings)
    return beside


def verdict_line(name: str, verdict: cl.Verdict) -> str:
    return _line(name, verdict.answer, verdict.prediction, verdict.reason)


def _line(name: str, answer: Answer | None, prediction: object, reason: str) -> str:
    said = ("yes" if prediction else "no") if isinstance(prediction, bool) else printable(str(prediction))
    if answer == "maybe":
        said = f"maybe (best guess: {said})"
    elif answer not in (None, said.lower()):
        said = f"{answer} ({said})"
    return f"{printable(name)}: {said}: {reason}"
