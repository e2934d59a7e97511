"""What each tuned number of the rule search earns: `python -m benchmarks.ablation [NAME ...]`.

Each mechanism is switched off in turn on the generated tasks where it may matter, and scored on unseen examples.
The tasks are planted scenes, and random worlds whose tuples are labelled by a known program. Every figure repeats.
"""

import argparse
import re
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from math import inf
from random import Random
from statistics import mean
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

import conceptlearn as cl
from benchmarks.planted import lesson
from conceptlearn.core.conditions import size
from conceptlearn.core.errors import NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.learners.genetic.evolution import Evolution
from conceptlearn.learners.genetic.tuning import GeneticTuning
from conceptlearn.learners.rules.effort import MAX_WORK, Effort
from conceptlearn.learners.rules.induction import induce_rules
from conceptlearn.learners.rules.search import SearchSpace
from conceptlearn.learners.rules.tuning import Tuning
from conceptlearn.logic.indexing import indexed
from conceptlearn.logic.verdicts import derived_by
from conceptlearn.search.budget import Budget

WORK = MAX_WORK // 8
"""The limit of one search, so that the whole takes minutes. The tasks are small to match."""


class Switch(NamedTuple):
    """The value that switches a mechanism off, and a regular expression for the tasks that it is tried on."""

    off: object
    tasks: str = "^(chain|cycle|older|long|cases|exception)$|(none|long), noisy|scenes"


RECURSIVE = "^(inherited|line|male ancestor)$|(line|ancestor),"
POOR = "^(chain|cycle|scenes 2)|exception, few"
GENETIC = "^(has none|long|cases)$|scenes 1"

SWITCHES = {
    "patience": Switch(1),
    "cheap_share": Switch(0, "few positives|^count$|^wide|^cases$|^long$"),
    "shortening_work": Switch(0, "^(has|count|older|wide)|^cases$"),
    "overtime": Switch(0),
    "many_rules": Switch(inf, "^(cases|exception|inherited|grandparent)$"),
    "leads": Switch(0),
    "pair_leads": Switch(0),
    "unexplored": Switch(0),
    "first_unexplored": Switch(Tuning.unexplored),
    "max_negated_length": Switch(0, "^has|^exception$"),
    "max_quantified_length": Switch(-1, "^has only|^count"),
    "wide_fact_tests": Switch(0, "^wide"),
    "lenient_weight": Switch(1000, "noisy|scenes 2"),
    "negative_weights": Switch((1000,)),
    "plain_width": Switch(0),
    "extra_depth": Switch(0, "^long|scenes"),
    "shortlist": Switch(10**9),
    "idle_rules": Switch(1),
    "reuse_share": Switch(10**9),
    "schema_bases": Switch(0, RECURSIVE),
    "closure_bonus": Switch(0, "^line"),
    "memorizing_bits": Switch(0, "positives only"),
    "few_of_a_class": Switch(0, "few positives"),
    "poor_share": Switch(inf, POOR),
    "clearly_better": Switch(1, POOR),
    "complement_work": Switch(0, "^exception|^cases$"),
}
"""By the field of `Tuning`. `much_better` goes with `overtime`."""

GENETIC_SWITCHES = {
    "crossover": Switch(0, GENETIC),
    "new_rule": Switch(0, GENETIC),
    "patience": Switch(2, GENETIC),
    "refined": Switch(0, GENETIC),
    "drawn": Switch(1, GENETIC),
    "max_new_rule_length": Switch(2, GENETIC),
}
"""By the field of `GeneticTuning`. `refinement_interval` goes with `refined`."""

PROGRAMS = {
    "chain": "f(?x) if mother(?x, ?y), mother(?y, ?z), knows(?z, ?w), ?w: k0",
    "cycle": "f(?x) if knows(?x, ?y), knows(?y, ?z), knows(?z, ?w), mother(?w, ?y)",
    "has only": "f(?x) if ?x: k0, not { knows(?x, ?y); not ?y: k1 }",
    "has none": "f(?x) if not { knows(?x, ?y); mother(?y, ?z); ?z: k2 }",
    "count": "f(?x) if at least 2 ?y { knows(?x, ?y); ?y: k3 }",
    "older": "f(?x) if knows(?x, ?y), age(?x, ?a), age(?y, ?b), ?a < ?b, ?y: k4",
    "long": "f(?x) if " + ", ".join(f"?x: common{n}" for n in range(8)),
    "cases": "|".join(f"f(?x) if ?x: k{n}, ?x: k{n + 1}, not ?x: k{(n + 3) % 6}" for n in range(5)),
    "exception": "f(?x) if not { ?x: k0; ?x: k1; ?x: k2 }, not { ?x: k3; ?x: k4; ?x: k5 }",
    "wide fact": "f(?x) if bought(?x, item0, shop1, day2)",
    "inherited": "f(?x) if ?x: k0, ?x: k1, ?x: k2|f(?x) if mother(?x, ?y), f(?y)",
    "line": "f(?x, ?y) if mother(?x, ?y)|f(?x, ?y) if mother(?x, ?z), f(?z, ?y)",
    "grandparent": "p(?x, ?y) if mother(?x, ?y)|p(?x, ?y) if father(?x, ?y)|f(?x, ?y) if p(?x, ?z), p(?z, ?y)",
    "male ancestor": "f(?x, ?y) if father(?x, ?y), ?y: k0|f(?x, ?y) if mother(?x, ?z), f(?z, ?y)",
}


class Task(NamedTuple):
    name: str
    train: cl.Dataset
    test: cl.Dataset


class Result(NamedTuple):
    accuracy: float
    size: int
    work: int


def world(random: Random, people: int, program: str) -> Iterator[str]:
    """People of six kinds who know one another, with such other facts as the program mentions."""
    for n in range(people):
        yield from (f"p{n}: k{k}" for k in range(6) if random.random() < 0.5)
        yield from (f"knows(p{n}, p{(n + random.randint(1, 12)) % people})" for _ in range(random.randint(1, 3)))
        for parent in "mother", "father":
            if parent in program and n % 40 >= 6:
                yield f"{parent}(p{n}, p{n - random.randint(2, 6)})"
        if "common" in program:
            yield from (f"p{n}: common{k}" for k in range(8) if random.random() < 0.87)
        if "age" in program:
            yield f"age(p{n}, {random.randint(1, 9000) / 100})"
        for _ in range(30 if "bought" in program else 0):
            yield f"bought(p{n}, item{random.randrange(4)}, shop{random.randrange(4)}, day{random.randrange(4)})"


def labelled_world(seed: int, program: str, positives: int, negatives: int, noise: float = 0) -> cl.Dataset:
    """At most so many examples of each class, in a world of their own."""
    random, people = Random(seed), 240
    rules = [f"rule {rule}" for rule in program.split("|")]
    background = cl.parse("\n".join([*world(random, people, program), *rules])).background
    own = [rule for rule in background.rules if rule.name == "f"]
    tuples = [(f"p{n}",) for n in range(people)]
    if len(own[0].head) == 2:
        tuples = [(f"p{n}", f"p{m}") for n in range(people) for m in range(max(0, n - 25), n)]
    examples = [Example("f", None, (), args) for args in random.sample(tuples, len(tuples))]
    truth = derived_by(indexed(examples, background), own)
    chosen = [*np.flatnonzero(truth)[:positives], *np.flatnonzero(~truth)[:negatives]]
    examples = [replace(examples[at], label=bool(truth[at]) != (random.random() < noise)) for at in chosen]
    return cl.Dataset(examples, replace(background, rules=()))


def tasks(seed: int) -> Iterator[Task]:
    for number, (name, program) in enumerate(PROGRAMS.items(), seed):
        test = labelled_world(-number - 1, program, 200, 200)
        yield Task(name, labelled_world(number, program, 100, 140), test)
        variants = {"noisy": (100, 140, 0.1), "positives only": (40, 0), "few positives": (6, 80)}
        variant = list(variants)[number % len(variants)]
        yield Task(f"{name}, {variant}", labelled_world(number, program, *variants[variant]), test)
    for number, noise in enumerate([0, 0, 0.1], seed):
        planted = lesson(number, 150, 150, differences=3, noise=noise)
        yield Task(f"scenes {number}", planted.train, planted.test)


def result(task: Task, **options: object) -> Result:
    """The balanced accuracy, the size of the program, and the work of all the searches."""
    examples, test = list(task.train.examples), list(task.test.examples)
    concept = examples[0].concept
    spy = patch.object(SearchSpace, "__init__", autospec=True, side_effect=SearchSpace.__init__)
    with spy as made, patch.object(Effort, "usual", return_value=Effort(work=WORK)):
        try:
            rules = induce_rules(concept, examples, task.train.background, Budget(), **options).rules
        except NoAnswer:
            rules = []
    index = indexed(test, replace(task.test.background, rules=tuple(rules)))
    predicted = derived_by(index, [rule for rule in rules if rule.name == concept])
    labels = np.array([example.label for example in test])
    accuracy = (predicted[labels].mean() + (~predicted[~labels]).mean()) / 2
    work = sum(call.args[0].work for call in made.call_args_list)
    return Result(float(accuracy), sum(1 + size(rule.body) for rule in rules), work)


@cache
def tasks_by_name(seed: int) -> dict[str, Task]:
    return {task.name: task for task in tasks(seed)}


def result_with(seed: int, is_genetic: bool, changes: dict[str, Any], task: str) -> Result:
    if is_genetic:
        search = partial(Evolution, seed=0, population=40, generations=150, tuning=GeneticTuning(**changes))
        return result(tasks_by_name(seed)[task], search=search)
    return result(tasks_by_name(seed)[task], tuning=Tuning(**changes))


def row(name: str, usual: list[Result], without: list[Result]) -> str:
    old, new = (Result(*map(mean, zip(*results, strict=True))) for results in (usual, without))
    changes = f"{new.accuracy - old.accuracy:+.3f} | {new.size - old.size:+.1f} | {new.work / old.work - 1:+.0%}"
    return f"| `{name}` | {len(usual)} | {changes} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the mechanisms to switch off, if not all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--genetic", action="store_true", help="those of the genetic search")
    parser.add_argument("--all-tasks", action="store_true", help="try each mechanism on every task")
    parser.add_argument("--verbose", action="store_true", help="list the tasks whose accuracy or size changes")
    parser.add_argument("--jobs", type=int, default=1)
    options = parser.parse_args()
    switches = GENETIC_SWITCHES if options.genetic else SWITCHES
    usual: dict[str, Result] = {}
    print("| Without | Tasks | Accuracy | Size | Work |\n|---|--:|--:|--:|--:|")
    with ProcessPoolExecutor(options.jobs) as pool:
        for name in options.names or switches:
            off, pattern = switches[name]
            chosen = [task for task in tasks_by_name(options.seed) if options.all_tasks or re.search(pattern, task)]
            new = [task for task in chosen if task not in usual]
            run = partial(result_with, options.seed, options.genetic)
            usual |= zip(new, pool.map(partial(run, {}), new), strict=True)
            without = list(pool.map(partial(run, {name: off}), chosen))
            print(row(name, [usual[task] for task in chosen], without), flush=True)
            for task, after in zip(chosen, without, strict=True):
                if options.verbose and after[:2] != (before := usual[task])[:2]:
                    print(
                        f"    {task}: {before.accuracy:.3f} to {after.accuracy:.3f}, size {before.size} to {after.size}"
                    )


if __name__ == "__main__":
    main()
