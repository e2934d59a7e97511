"""Every accuracy is that of `predict`, so each benchmark also checks that `classify` gives the same, with reasons."""

import conceptlearn as cl
from benchmarks.timing import timed
from conceptlearn.formats.in_memory import Examples


def seconds_to_classify(model: cl.Model, data: Examples) -> float:
    """The CPU time of `classify_all`. The run stops if a verdict differs from `predict`, or has no reason."""
    verdicts, seconds = timed(lambda: model.classify_all(data))
    for number, (verdict, prediction) in enumerate(zip(verdicts, model.predict(data).tolist(), strict=True), 1):
        if verdict.prediction != prediction or not verdict.reason:
            raise SystemExit(f"example {number} is predicted to be {prediction!r}, but is classified as {verdict!r}")
    return seconds
