"""How many questions a planted concept takes from one positive, against random labelled examples.

python -m benchmarks.teaching [--seeds 100 110] [--cap 80] [--suite tidy] [--labels asked]
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from statistics import median

import conceptlearn as cl
from benchmarks.planted import Planted, lesson
from conceptlearn.core.saved_model import SavedModel

GOAL = 0.97
SUITES = {"tidy": (0, 1), "cluttered": (5, 1), "alternative": (0, 2)}
"""The clutter and the number of alternatives."""
_STRIDE = 5


def asked(planted: Planted, cap: int) -> tuple[int, float]:
    """How many of its own questions reach the goal (one more than the cap if none do), and the accuracy then."""
    model, accuracy = cl.learn([_first_positive(planted)], method="near-miss"), 0.0
    for count, answer in zip(range(1, cap + 1), answers(planted, model), strict=False):
        model.observe(answer)
        if (accuracy := _accuracy(model, planted)) >= GOAL:
            return count, accuracy
    return cap + 1, accuracy


def answers(planted: Planted, model: cl.Model) -> Iterator[cl.Example]:
    """The scripted teacher: the model's questions, labelled by the planted concept."""
    truth = cl.load(cl.Dataset((), planted.train.background, SavedModel(blocks=tuple(planted.concepts))))
    while question := model.suggest():
        yield replace(question, label=bool(truth.predict([question])[0]))


def drawn(planted: Planted, cap: int) -> tuple[int, float]:
    """The same for random examples: tried every few, and then one by one within the stride that got there."""
    first, accuracy = _first_positive(planted), 0.0
    others = [example for example in planted.train if example is not first]

    def after(count: int) -> float:
        return _accuracy(cl.learn([first, *others[:count]], method="near-miss"), planted)

    for end in range(_STRIDE, cap + 1, _STRIDE):
        if (accuracy := after(end)) >= GOAL:
            sooner = ((count, after(count)) for count in range(end - _STRIDE + 1, end))
            return next((pair for pair in sooner if pair[1] >= GOAL), (end, accuracy))
    return cap + 1, accuracy


def _first_positive(planted: Planted) -> cl.Example:
    return next(example for example in planted.train if example.label)


def _accuracy(model: cl.Model, planted: Planted) -> float:
    examples, errors = model.score(planted.test)
    return (examples - errors) / examples


def main() -> None:
    ways = {"asked": asked, "drawn": drawn}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=[100, 110], metavar=("FROM", "BELOW"))
    parser.add_argument("--cap", type=int, default=80)
    parser.add_argument("--suite", choices=SUITES, action="append")
    parser.add_argument("--labels", choices=ways, action="append")
    arguments = parser.parse_args()
    cap, each = arguments.cap, arguments.cap // 2 + 1
    for suite in arguments.suite or SUITES:
        clutter, alternatives = SUITES[suite]
        lessons = [lesson(seed, each, each, clutter, alternatives=alternatives) for seed in range(*arguments.seeds)]
        for way in arguments.labels or ways:
            counts, accuracies = zip(*(ways[way](planted, cap) for planted in lessons), strict=True)
            print(
                f"{suite}, {way}: {sum(count <= cap for count in counts)} of {len(counts)} reach {GOAL}; "
                f"median labels {f'over {cap}' if median(counts) > cap else median(counts)}; "
                f"median last accuracy {median(accuracies):.3f}; each {' '.join(map(str, counts))}",
                flush=True,
            )


if __name__ == "__main__":
    main()
