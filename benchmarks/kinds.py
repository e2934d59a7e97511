"""How well `discover kinds` recovers hidden classes, and what its kinds do for a learner.

python -m benchmarks.kinds TABLES
"""

import sys
from pathlib import Path
from time import process_time

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import conceptlearn as cl
from conceptlearn.core.table import Nominal, Numeric, Table
from conceptlearn.core.terms import UNKNOWN
from conceptlearn.discovery.kinds import find_kinds
from conceptlearn.discovery.kinds.mixture import EncodedRows

GOAL = ["zoo", "soybean", "vote", "iris", "wine"]
OTHERS = ["breast-w", "glass", "ionosphere", "mushroom", "splice", "credit-g", "hypothyroid"]
SEEDS = range(5)


def k_means(table, is_scaled):
    """Given the number of classes, on one-hot values, with unknowns at the mean."""
    lines = []
    for column in table.columns.values():
        if isinstance(column, Nominal):
            lines.append(EncodedRows.of([column], len(table)).points())
        elif not column.unknown.all():
            amounts = np.nan_to_num(column.amounts - np.nanmean(column.amounts))
            lines.append(amounts[:, None] / ((amounts.std() or 1) if is_scaled else 1))
    classes = table.outcome.codes
    runs = (KMeans(len(set(classes)), n_init=10, random_state=seed).fit_predict(np.hstack(lines)) for seed in SEEDS)
    return np.mean([adjusted_rand_score(classes, groups) for groups in runs])


def compare(folder, names, seeds):
    print("table        classes  kinds    ARI  k-means  unscaled  CPU s")
    scores = []
    for name in names:
        data = cl.read(folder / f"{name}.csv")
        table, start = data.examples, process_time()
        runs = [find_kinds(data, ignore=table.concept, seed=seed) for seed in seeds]
        seconds = (process_time() - start) / len(runs)
        ours = np.mean([adjusted_rand_score(table.outcome.codes, found.groups) for found in runs])
        scores.append((ours, k_means(table, True), k_means(table, False)))
        counts = f"{len(set(table.outcome.codes)):7} {np.mean([len(found.kinds) for found in runs]):6.1f}"
        print(f"{name:12} {counts} {ours:6.3f} {scores[-1][1]:8.3f} {scores[-1][2]:9.3f} {seconds:6.2f}")
    print("{:27} {:6.3f} {:8.3f} {:9.3f}\n".format("mean", *np.mean(scores, axis=0)))


def planted(chance, count):
    """Groups of unequal size in 4 numeric and 6 nominal columns, with 2 idle columns and a tenth of cells unknown."""
    truth = chance.choice(count, 600, p=chance.dirichlet(np.full(count, 4)))
    cells = {}
    for at in range(5):
        amounts = chance.normal(0, 4 * (at > 0), count)[truth] + chance.normal(size=len(truth))
        cells[f"x{at}"] = Numeric(np.where(chance.random(len(truth)) < 0.1, np.nan, amounts))
    for at in range(7):
        is_typical = chance.random(len(truth)) < 0.8 * (at > 0)
        codes = np.where(is_typical, chance.integers(4, size=count)[truth], chance.integers(4, size=len(truth)))
        codes = np.where(chance.random(len(truth)) < 0.1, 4, codes).astype(np.int32)
        cells[f"w{at}"] = Nominal((*"abcd", UNKNOWN), codes)
    return Table.of(cells), truth


def recover_planted():
    print("planted groups  number right    ARI")
    for count in 1, 2, 3, 5, 8, 12, 20:
        tables = [planted(np.random.default_rng(seed), count) for seed in SEEDS]
        runs = [(find_kinds(table), truth) for table, truth in tables]
        right = sum(len(found.kinds) == len(set(truth)) for found, truth in runs)
        score = np.mean([adjusted_rand_score(truth, found.groups) for found, truth in runs])
        print(f"{count:14} {right:8} of {len(runs)} {score:6.3f}")


def help_a_learner(folder):
    """A lesson names three animals of a class and three of others, and says nothing else about them."""
    table = cl.read(folder / "zoo.csv").examples
    names = Nominal(tuple(f"animal-{row}" for row in range(len(table))), np.arange(len(table), dtype=np.int32))
    kinds = str(find_kinds(Table.of({"name": names, **table.columns})))
    print("\nzoo by name: balanced accuracy on the animals that the lesson leaves out")
    for method in "near-miss", "version-space":
        scores = {"": [], kinds: []}
        for code in np.flatnonzero(table.outcome.counts >= 8):
            truth = table.outcome.codes == code
            for chance in map(np.random.default_rng, SEEDS):
                shown = [row for side in (truth, ~truth) for row in chance.choice(np.flatnonzero(side), 3, False)]
                unseen = np.setdiff1d(np.arange(len(table)), shown)
                lesson = [f"{'positive' if truth[row] else 'negative'} c [is = animal-{row}]" for row in shown]
                asked = cl.parse("\n".join(f"ask c [is = animal-{row}]" for row in unseen))
                for beside, found in scores.items():
                    try:
                        said = cl.learn(cl.parse("\n".join([beside, *lesson])), method=method).predict(asked)
                    except cl.NoAnswer:
                        said = np.zeros(len(unseen), bool)
                    found.append((said[truth[unseen]].mean() + 1 - said[~truth[unseen]].mean()) / 2)
        print(f"{method:14} alone {np.mean(scores['']):.3f}, with the kinds {np.mean(scores[kinds]):.3f}")


if __name__ == "__main__":
    tables = Path(sys.argv[1])
    compare(tables, GOAL, SEEDS)
    compare(tables, OTHERS, SEEDS[:1])
    recover_planted()
    help_a_learner(tables)
