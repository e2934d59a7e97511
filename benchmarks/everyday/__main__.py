"""Learn everyday concepts from a few scenes, and score the predictions and the firm verdicts on 200 others.

A verdict is firm if it is yes or no. A lesson that raises an error counts as accuracy 0.5, with no firm verdicts.
Seconds are the CPU time of learning. The held-out set is for a final score: never tune on it.
"""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import conceptlearn as cl
from benchmarks.everyday import development, held_out, large, questions, scoring
from benchmarks.everyday.tasks import LESSON_SIZE, GeneratedTask, Task, read_folder, write_folder
from benchmarks.tables import print_heading, print_row

SETS = {"development": development.CONCEPTS, "held-out": held_out.CONCEPTS}
CURVE = (4, 0), (8, 0), (12, 0), (20, 0), (40, 0), (40, 1)
"""The number of examples, and how many of their labels are wrong."""

Result = TypeVar("Result", scoring.Outcome, questions.Dialogue)


def score(tasks: Sequence[Task], numbers: range, size: int, wrong_labels: int) -> list[scoring.Outcome]:
    print_heading("Concept", *scoring.TITLES)
    return _table(tasks, numbers, lambda task, n: scoring.outcome(task, n, size, wrong_labels), scoring.summary)


def curve(tasks: Sequence[Task], numbers: range) -> list[scoring.Outcome]:
    print_heading("Examples", "Wrong labels", *scoring.TITLES)
    outcomes = []
    for size, wrong_labels in CURVE:
        row = [scoring.outcome(task, number, size, wrong_labels) for task in tasks for number in numbers]
        print_row(size, wrong_labels, *scoring.summary(row))
        outcomes += row
    return outcomes


def ask(tasks: Sequence[Task], numbers: range, way: str) -> list[questions.Dialogue]:
    dialogues = []
    if way != "pool" and isinstance(tasks[0], GeneratedTask):
        print_heading("Made-up questions", *questions.TITLES)
        dialogues += _table(tasks, numbers, questions.made_up, questions.summary)
    if way != "made-up":
        print_heading("Questions from a pool", *questions.TITLES)
        dialogues += _table(tasks, numbers, questions.from_pool, questions.summary)
    return dialogues


def time_large(tasks: Sequence[Task], numbers: range) -> list[scoring.Outcome]:
    outcomes = []
    for size in large.SIZES:
        print_heading(f"From {size} large scenes", *scoring.TITLES)
        outcomes += _table(tasks, numbers, lambda task, n, size=size: scoring.outcome(task, n, size), scoring.summary)
    return outcomes


def _table(
    tasks: Sequence[Task],
    numbers: range,
    run: Callable[..., Result],
    summary: Callable[[Sequence[Result]], Iterable[str]],
) -> list[Result]:
    results = []
    for task in tasks:
        row = [run(task, number) for number in numbers]
        print_row(task.name, *summary(row))
        results += row
    print_row("all", *summary(results))
    print()
    return results


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="python -m benchmarks.everyday", description=__doc__)
    parser.add_argument("set", nargs="?", default="development", help="development (the default), held-out or a folder")
    parser.add_argument("--only", default="", metavar="REGEX", help="the concepts whose names match")
    parser.add_argument("--lessons", type=int, default=3, metavar="N", help="for each concept (default: 3)")
    parser.add_argument("--examples", type=int, default=LESSON_SIZE, metavar="N", help="in a lesson (default: 20)")
    parser.add_argument("--wrong-labels", type=int, default=0, metavar="N", help="in a lesson (default: 0)")
    parser.add_argument("--show", action="store_true", help="print the learned definitions")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--curve", action="store_true", help="from 4 to 40 examples, and 40 with a wrong label")
    mode.add_argument(
        "--questions",
        nargs="?",
        const="both",
        choices=("both", "made-up", "pool"),
        help=f"count the labels, the first two included, that suggest needs to reach {questions.GOAL}",
    )
    mode.add_argument("--large", action="store_true", help="time lessons of 20 and 40 large scenes")
    mode.add_argument("--write", type=Path, metavar="DIR", help="write the set as a folder, and learn nothing")
    return parser


def _tasks(parser: ArgumentParser, options: Namespace) -> list[Task]:
    if options.large:
        tasks = [GeneratedTask(concept, large.TEST_SIZE) for concept in large.CONCEPTS]
    elif options.set in SETS:
        tasks = [GeneratedTask(concept) for concept in SETS[options.set]]
    elif not Path(options.set, "meanings.tsv").is_file():
        parser.error(f"{options.set} is neither {' nor '.join(SETS)}, nor a folder with a meanings.tsv")
    elif options.write or options.questions == "made-up":
        parser.error("--write and made-up questions need a generated set, not a folder")
    else:
        tasks = read_folder(Path(options.set))
    try:
        chosen = [task for task in tasks if re.search(options.only, task.name)]
    except re.error as error:
        parser.error(f"--only takes a regular expression: {error}")
    return chosen or parser.error(f"no concept's name matches {options.only!r}")


def main(arguments: Sequence[str] | None = None) -> None:
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.lessons < 1 or options.examples < 1 or not 0 <= options.wrong_labels <= options.examples:
        parser.error("there must be a lesson with an example, and no more wrong labels than examples")
    if (options.curve or options.questions or options.large) and options.examples != LESSON_SIZE:
        parser.error("--curve, --questions and --large set the number of examples themselves")
    if (options.curve or options.questions or options.large or options.write) and options.wrong_labels:
        parser.error("--wrong-labels does not go with --curve, --questions, --large or --write")
    tasks, numbers = _tasks(parser, options), range(1, options.lessons + 1)
    if options.write:
        write_folder(tasks, options.write, options.lessons, options.examples)
        return
    # The first use of the learner imports it, which is start-up and is not to be timed.
    cl.learn(cl.parse("positive warm { a: cup [heat = 5] }; negative warm { a: cup [heat = 1] }"))
    if options.curve:
        results = curve(tasks, numbers)
    elif options.questions:
        results = ask(tasks, numbers, options.questions)
    elif options.large:
        results = time_large(tasks, numbers)
    else:
        results = score(tasks, numbers, options.examples, options.wrong_labels)
    meanings = {task.name: task.meaning for task in tasks}
    for result in results:
        if result.error:
            print(f"failed: {result.lesson}: {result.error}")
        elif options.show:
            meaning = meanings[result.lesson.rpartition(", lesson ")[0]]
            print(f"# {result.lesson}: {meaning} (accuracy {result.accuracy:.3f})\n{result.definition.rstrip()}\n")


if __name__ == "__main__":
    main()
