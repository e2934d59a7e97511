"""`conceptlearn classify`"""

import conceptlearn as cl
from conceptlearn.cli.options import Encoding, File, Format, Json, read_and_warn
from conceptlearn.cli.output import note, print_json
from conceptlearn.core.spelling import quoted
from conceptlearn.model import start_of


def classify(
    model: str, /, *files: File, json: Json = False, encoding: Encoding = None, format: Format = "concept"
) -> None:
    """Answer yes, no or maybe for each example, with the reason.

    Example: `conceptlearn classify examples/tower.concept examples/tower.concept`

    Parameters
    ----------
    model
        A saved model, or a file with a hand-written `concept`.
    """
    loaded = cl.load(model)
    data = read_and_warn(files, encoding, loaded.vocabulary)
    if not data.examples:
        raise cl.InputError("there are no examples to classify: write some that start with `ask`", start_of(data))
    verdicts = loaded.classify_all(data)
    if missing := loaded.missing_links(data):
        note(f"The model uses {', '.join(missing)}, of which the files have no fact. Is a file missing?")
    for example, verdict in zip(data.examples, verdicts, strict=True):
        if json:
            answer = {"example": example.name, "verdict": verdict.answer, "prediction": verdict.prediction}
            print_json(answer | {"label": example.label, "reason": verdict.reason})
        else:
            print(verdict_line(example, verdict))
    pairs = [(e.label, v.prediction) for e, v in zip(data.examples, verdicts, strict=True) if e.label is not None]
    if pairs and not json:
        note(f"{sum(label == predicted for label, predicted in pairs):,} of {len(pairs):,} labels predicted.")


def verdict_line(example: cl.Example, verdict: cl.Verdict) -> str:
    name = example.name if example.name.isprintable() else quoted(example.name)
    guess = f" (best guess: {'yes' if verdict.prediction else 'no'})" if verdict.answer == "maybe" else ""
    return f"{name}: {verdict.answer}{guess}: {verdict.reason}"
