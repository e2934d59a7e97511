"""Trees and forests beside scikit-learn's.

    python -m benchmarks.trees FOLDER [--method tree|forest] [--only NAME...]
    python -m benchmarks.trees --speed

FOLDER holds CSV tables whose last column is the target. Row i is in fold i mod 5. A score is accuracy, or R².
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, geometric_mean
from time import process_time
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import conceptlearn as cl
from benchmarks.classifying import seconds_to_classify
from conceptlearn.core.table import Nominal, Numeric, Table

FOLDS = 5
PEERS = {
    "tree": (DecisionTreeClassifier, DecisionTreeRegressor),
    "forest": (RandomForestClassifier, RandomForestRegressor),
}


class Result(NamedTuple):
    score: float
    leaves: float
    seconds: float

    def __str__(self) -> str:
        return f"{self.score:7.4f} size {self.leaves:<9,.0f} {self.seconds:7.3f} s"


def truth(table: Table) -> NDArray[Any]:
    assert table.outcome is not None
    return table.outcome.as_array()


def score(said: NDArray[Any], own: NDArray[Any]) -> float:
    if own.dtype == object:
        return float((said == own).mean())
    return float(1 - ((said - own) ** 2).sum() / ((own - own.mean()) ** 2).sum())


def ours(method: str, table: Table, is_held: NDArray[np.bool_]) -> Result:
    taught, held = table.take(~is_held), table.take(is_held)
    began = process_time()
    model = cl.learn(taught, method=method)
    seconds = process_time() - began
    seconds_to_classify(model, held)
    return Result(score(model.predict(held), truth(held)), model.size, seconds)


def peer(method: str, table: Table, is_held: NDArray[np.bool_]) -> Result:
    """It gets a dummy column for each value."""
    columns = [
        it.amounts[:, None] if isinstance(it, Numeric) else it.codes[:, None] == np.arange(len(it.values))
        for it in table.columns.values()
    ]
    cells, own = np.hstack(columns).astype(float), truth(table)
    model = PEERS[method][own.dtype != object](random_state=0)
    began = process_time()
    model.fit(cells[~is_held], own[~is_held])
    seconds = process_time() - began
    leaves = sum(tree.get_n_leaves() for tree in getattr(model, "estimators_", [model]))
    return Result(score(model.predict(cells[is_held]), own[is_held]), leaves, seconds)


def mean(results: list[Result]) -> Result:
    return Result(*map(fmean, zip(*results, strict=True)))


def compare(paths: list[Path], method: str) -> None:
    pairs: dict[str, list[tuple[Result, Result]]] = {}
    for path in paths:
        table = cl.read(path).examples
        assert isinstance(table, Table)
        folds = [np.arange(len(table)) % FOLDS == fold for fold in range(FOLDS)]
        own, other = (mean([run(method, table, fold) for fold in folds]) for run in (ours, peer))
        pairs.setdefault("classes" if isinstance(table.outcome, Nominal) else "numbers", []).append((own, other))
        print(f"{path.stem:18} {own}   scikit-learn {other}", flush=True)
    for kind, found in pairs.items():
        own, other = (mean(list(side)) for side in zip(*found, strict=True))
        share = geometric_mean(one.leaves / two.leaves for one, two in found)
        print(f"{f'mean of {len(found)}, {kind}':18} {own}   scikit-learn {other}   {share:.2f} of its leaves")


def large_tables(rows: int) -> Iterator[tuple[str, NDArray[Any], NDArray[Any]]]:
    yield "clusters", *make_classification(rows, 20, n_informative=10, random_state=0)
    random = np.random.default_rng(0)
    cells = random.random((rows, 20))
    boxes = ((cells[:, 0] > 0.3137) & (cells[:, 1] < 0.7219)) | (cells[:, 2] > 0.9043)
    yield "boxes", cells, boxes
    yield "noisy boxes", cells, boxes ^ (random.random(rows) < 0.1)
    yield "a slope", cells, cells[:, :5].sum(axis=1) > 2.5


def race(taught: int = 200_000, held: int = 50_000) -> None:
    for name, cells, labels in large_tables(taught + held):
        columns = {f"x{at}": Numeric(np.ascontiguousarray(line)) for at, line in enumerate(cells.T)}
        table = Table.of({**columns, "label": Nominal(("no", "yes"), labels.astype(np.int32))}, "yes")
        own, other = (run("tree", table, np.arange(len(table)) >= taught) for run in (ours, peer))
        print(f"{name:12} {own}   scikit-learn {other}   {other.seconds / own.seconds:.1f} times as fast", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--method", choices=PEERS, default="tree")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME")
    parser.add_argument("--speed", action="store_true")
    given = parser.parse_args()
    if given.speed:
        race()
    elif given.folder:
        compare([it for it in sorted(given.folder.glob("*.csv")) if it.stem in (given.only or [it.stem])], given.method)
    else:
        parser.error("give a folder, or --speed")
