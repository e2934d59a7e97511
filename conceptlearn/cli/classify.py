"""`conceptlearn classify`"""

import conceptlearn as cl
from conceptlearn.cli.options import Dates, Decimal, Encoding, File, Format, Json, read_and_warn
from conceptlearn.cli.output import note, print_json
from conceptlearn.core.spelling import quoted
from conceptlearn.formats.conventions import Conventions
from conceptlearn.formats.memory import start_of


def classify(
    model: str,
    /,
    *files: File,
    json: Json = False,
    encoding: Encoding = None,
    format: Format = "concept",
    decimal: Decimal = None,
    dates: Dates = None,
) -> None:
    """Answer yes, no or maybe for each example, with the reason.

    Example: `conceptlearn classify examples/tower.concept examples/tower.concept`

    Parameters
    ----------
    model
        A saved model, or a file with a hand-written `concept`.
    """
    loaded = cl.load(model)
    how = Conventions(encoding, format, decimal, dates, next(reversed(loaded.concepts), None))
    data = loaded.posed(read_and_warn(files, how, loaded.vocabulary))
    if not data.examples:
        raise cl.InputError("there are no examples to classify: write some that start with `ask`", start_of(data))
    verdicts = loaded.classify_all(data)
    if missing := loaded.missing_links(data):
        note(f"The model uses {', '.join(missing)}, of which the files have no fact. Is a file missing?")
    for name, label, verdict in zip(data.names, loaded.labels(data), verdicts, strict=True):
        if json:
            answer = {"example": name, "verdict": verdict.answer, "prediction": verdict.prediction}
            print_json(answer | {"label": label, "reason": verdict.reason})
        else:
            print(verdict_line(name, verdict))
    if not json and all(isinstance(verdict.prediction, bool | str) for verdict in verdicts):
        labelled, errors = loaded.score(data)
        if labelled:
            note(f"{labelled - errors:,} of {labelled:,} labels predicted.")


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
