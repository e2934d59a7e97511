"""What each tuned number of the searches on tables earns: its mechanism is switched off, and the scores compared.

    python -m benchmarks.table_ablation list|tree|regression|subgroups [--only FIELD...] [--seeds N] [--folder FOLDER]

The tables are generated, or with `--folder` they are the CSV files there, row i in fold i mod 5. A score is the
percentage right, 100 R², or for subgroups the bits saved in coding the labels of 100 rows.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path
from time import process_time

import numpy as np

import conceptlearn as cl
from benchmarks.tables import print_heading, print_row
from conceptlearn.core.decision import Decision
from conceptlearn.core.table import Nominal, Numeric, Table
from conceptlearn.learners.rules.decision_list import rule_list
from conceptlearn.learners.rules.list_tuning import LIST_TUNING
from conceptlearn.learners.subgroups import SUBGROUP_TUNING, SizeLimits, with_subgroups
from conceptlearn.learners.trees.binning import binned
from conceptlearn.learners.trees.settings import TREE_TUNING, TreeSettings
from conceptlearn.learners.trees.tree import tree_of
from conceptlearn.matching.decisions import outcomes
from conceptlearn.matching.index import Index
from conceptlearn.search.budget import Budget

TEST_ROWS, MAX_ROWS_OF_A_FILE = 2000, 4000


class Columns:
    """Uniform numbers, a mostly zero one, one with unknown cells, codes, and names of few and of many values."""

    def __init__(self, random: np.random.Generator, rows: int) -> None:
        self.a, self.b, self.c = random.random((3, rows))
        self.skewed = np.where(random.random(rows) < 0.85, 0, 100 * random.random(rows))
        self.gappy = np.where(random.random(rows) < 0.2, np.nan, 5 + random.random(rows))
        self.code, self.few, self.twin = random.integers(5, size=(3, rows))
        self.many, self.other = random.integers(20, size=rows), 20 + random.integers(60, size=rows)

    def table(self, outcome: Nominal | Numeric) -> Table:
        numbers = {name: Numeric(getattr(self, name) * 1.0) for name in ("a", "b", "c", "skewed", "gappy", "code")}
        names = {name: nominal(getattr(self, name)) for name in ("few", "twin", "many", "other")}
        return Table.of({**numbers, **names, "y": outcome})


def nominal(codes: np.ndarray) -> Nominal:
    return Nominal(tuple(f"v{code}" for code in range(int(codes.max()) + 1)), codes.astype(np.int32))


CLASSES: list[Callable[[Columns], np.ndarray]] = [
    lambda x: (x.a > 0.37) & (x.b < 0.71) | (x.c > 0.83),
    lambda x: (x.a < 0.77) & (x.b > 0.21) & (x.c > 0.13) & (x.few != 1),
    lambda x: (x.a > 0.5) != (x.few < 2),
    lambda x: x.a + x.b > 1.1,
    lambda x: (x.skewed > 20) & (x.skewed < 70) | (x.a > 0.9),
    lambda x: ~(x.gappy < 5.6) & (x.a > 0.3),
    lambda x: (x.code == 2) | (x.code != 1) & (x.a > 0.7),
    lambda x: (x.many % 3 == 0) & (x.b > 0.2),
    lambda x: (x.a > x.b) & (x.c > 0.3),
    lambda x: (x.few == x.twin) | (x.a > 0.8),
    lambda x: np.where(x.a > 0.6, 4, x.many % 4),
    lambda x: (x.a > 0.3) * 1 + (x.b > 0.6) + 3 * (x.few > 2),
    lambda x: x.a > 2,
]
NUMBERS: list[Callable[[Columns], np.ndarray]] = [
    lambda x: 2.0 * (x.a > 0.4) + (x.b > 0.7),
    lambda x: 3 * x.a - 2 * x.b + 0.3 * x.c,
    lambda x: np.where(x.few < 2, 3 * x.a, 2 * x.b - x.c),
    lambda x: 2 * np.sin(np.pi * x.a * x.b) + 4 * (x.c - 0.5) ** 2,
    lambda x: x.many % 3 + x.a,
    lambda x: 2.0 * (x.code == 2) + (x.few == 1),
]
RISKS: list[Callable[[Columns], np.ndarray]] = [
    lambda x: np.where((x.a > 0.7) & (x.b > 0.7), 0.3, 0.01),
    lambda x: np.where((x.a > 0.53) & (x.b < 0.41) & (x.few < 2), 0.35, 0.02),
    lambda x: np.where((x.a > 0.87) | (x.few == 1) & (x.c < 0.4), 0.25, 0.01),
    lambda x: np.where((x.a > 0.5) != (x.b > 0.5), 0.15, 0.01),
    lambda x: np.where(x.a > 0.6, 0.4, 0.1),
    lambda x: 0.3 * x.a * x.b,
    lambda x: 0.15 + 0.2 * x.a,
    lambda x: 0.05 + 0 * x.a,
]


def generated(search: str, seeds: int) -> Iterator[tuple[Table, Table]]:
    """Training and test tables. Only the training rows are noisy, except where the target is a risk."""
    targets = {"regression": NUMBERS, "subgroups": RISKS}.get(search, CLASSES)
    sizes = (400, 3000) if search == "subgroups" else (60, 600)
    for seed, (target, rows, noise, _) in enumerate(product(targets, sizes, (0, 0.15), range(seeds))):
        random = np.random.default_rng(seed)
        columns, is_training = Columns(random, rows + TEST_ROWS), np.arange(rows + TEST_ROWS) < rows
        y, draws = target(columns), random.random(len(is_training))
        if search == "regression":
            table = columns.table(Numeric(y + 4 * noise * is_training * random.normal(size=len(y))))
        elif search == "subgroups":
            table = columns.table(nominal(draws < y))
        else:
            wrong = random.integers(max(2, int(y.max()) + 1), size=len(y))
            table = columns.table(nominal(np.where(is_training & (draws < 2 * noise), wrong, y)))
        yield table.take(is_training), table.take(~is_training)


def from_files(search: str, folder: Path) -> Iterator[tuple[Table, Table]]:
    for path in sorted(folder.glob("*.csv")):
        table = cl.read(path).examples
        if isinstance(table.outcome, Numeric) == (search == "regression"):
            table = table.take(np.arange(0, len(table), 1 + len(table) // MAX_ROWS_OF_A_FILE))
            for fold in range(5):
                is_test = np.arange(len(table)) % 5 == fold
                yield table.take(~is_test), table.take(is_test)


def tree(table: Table, tuning=TREE_TUNING) -> Decision:
    return tree_of(binned(table, tuning=tuning), TreeSettings(tuning=tuning)).decision()


usual_tree = cache(tree)


def subgroups(table: Table, tuning) -> Decision:
    return with_subgroups(usual_tree(table), table, Budget(), SizeLimits(), tuning)[0]


def score(search: str, decision: Decision, training: Table, test: Table) -> float:
    said, truth = outcomes(Index(test, test.background), decision), test.outcome
    if isinstance(truth, Numeric):
        return 100 * (1 - ((said.predictions - truth.amounts) ** 2).mean() / truth.amounts.var())
    if search != "subgroups":
        return 100 * (said.predictions == truth.as_array()).mean()
    counts = np.full((decision.leaves, len(truth.values)), 0.5)
    np.add.at(counts, (outcomes(Index(training, training.background), decision).leaves, training.outcome.codes), 1)
    lift = counts / counts.sum(axis=1, keepdims=True) / (counts.sum(axis=0) / counts.sum())
    return 100 * np.log2(lift[said.leaves, truth.codes]).mean()


LIST_OFF = {
    "choice_share": 1,
    "row_quantiles": 12,
    "value_quantiles": 0,
    "few_numbers": 0,
    "few_values": 2,
    "classes_with_sets": 0,
    "member_bits": 0,
    "negated_values": 0,
    "min_unknown_share": 1,
    "min_shared_values": 2,
    "min_shared_range": 2,
    "small_search": 0,
    "wide_beam": 2,
    "negative_weight": 1,
    "rows_for_full_test": 0,
    "evidence_per_bit": 0,
    "threshold_reach": 1,
    "false_positive_cost": 1,
}
TREE_OFF = {
    "few_numbers": 0,
    "classes_to_order_by": 1,
    "choice_price": 0,
    "repeats": 1,
    "tolerance": 0,
    "lucky_saving": 0,
}
REGRESSION_OFF = {
    "variance_per_bit": 0,
    "numeric_tolerance": 0,
    "ridge_penalties": (1e-7,),
    "linear_saving": 0,
    "step_handicap": 1.03,
    "slight_term": 0,
}
SUBGROUPS_OFF = {
    "rare_share": 0,
    "hidden_of_rare": 0,
    "hidden_of_common": 0,
    "min_hidden": 1,
    "min_lift": 0,
    "margin_bits": 0,
    "beam": 1,
    "patience": 1,
}
SEARCHES = {
    "list": (lambda table, tuning: rule_list(table, Budget(), tuning=tuning), LIST_TUNING, LIST_OFF),
    "tree": (tree, TREE_TUNING, TREE_OFF),
    "regression": (tree, TREE_TUNING, REGRESSION_OFF),
    "subgroups": (subgroups, SUBGROUP_TUNING, SUBGROUPS_OFF),
}


def compare(search: str, tasks: list[tuple[Table, Table]], only: list[str]) -> None:
    learn, usual, switched_off = SEARCHES[search]

    def run(tuning) -> tuple[list[Decision], np.ndarray, float]:
        began = process_time()
        decisions = [learn(training, tuning) for training, _ in tasks]
        seconds = process_time() - began
        scores = [score(search, decision, *task) for decision, task in zip(decisions, tasks, strict=True)]
        return decisions, np.array(scores), seconds

    def size(decisions: list[Decision]) -> str:
        return f"{np.mean([decision.size for decision in decisions]):.2f}"

    before, baseline, seconds = run(usual)
    print_heading("Setting", f"Changed of {len(tasks)}", "Score", "Size", "Seconds")
    print_row("as tuned", "", f"{baseline.mean():.2f}", size(before), f"{seconds:.1f}")
    for field in only or switched_off:
        after, scores, seconds = run(replace(usual, **{field: switched_off[field]}))
        changed, gains = sum(old != new for old, new in zip(before, after, strict=True)), scores - baseline
        gain = f"{gains.mean():+.3f} ± {gains.std() / len(gains) ** 0.5:.3f}"
        print_row(f"{field} = {switched_off[field]}", changed, gain, size(after), f"{seconds:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("search", choices=SEARCHES)
    parser.add_argument("--only", nargs="+", default=[], metavar="FIELD")
    parser.add_argument("--seeds", type=int, default=2)
    parser.add_argument("--folder", type=Path)
    given = parser.parse_args()
    tables = from_files(given.search, given.folder) if given.folder else generated(given.search, given.seeds)
    compare(given.search, list(tables), given.only)
