"""The default method for tables, and rules alone, on fixed folds.

    python -m benchmarks.table_accuracy FOLDER [--method rules] [--only NAME...]

FOLDER holds CSV tables whose last column is a class. Row i is in fold i mod 5. scikit-learn's tree runs beside them.
"""

import argparse
from collections import Counter
from pathlib import Path
from statistics import geometric_mean
from time import process_time

import numpy as np

import conceptlearn as cl
from benchmarks.trees import FOLDS, Result, mean, peer, score, truth
from conceptlearn.core.table import Table, Words


def compare(paths: list[Path], method: str | None) -> None:
    pairs = []
    for path in paths:
        table = cl.read(path).examples
        assert isinstance(table, Table)
        if not isinstance(table.outcome, Words):
            continue
        folds = [np.arange(len(table)) % FOLDS == fold for fold in range(FOLDS)]
        results, picked = [], Counter[str]()
        for is_held in folds:
            taught, held = table.take(~is_held), table.take(is_held)
            began = process_time()
            model = cl.learn(taught, method=method)
            seconds = process_time() - began
            results.append(Result(score(model.predict(held), truth(held)), model.size, seconds))
            picked[model.method] += 1
        pairs.append((mean(results), mean([peer("tree", table, fold) for fold in folds])))
        print(f"{path.stem:18} {pairs[-1][0]}   scikit-learn {pairs[-1][1]}   {dict(picked)}", flush=True)
    own, other = (mean(list(side)) for side in zip(*pairs, strict=True))
    share = geometric_mean(one.leaves / two.leaves for one, two in pairs)
    print(f"{f'mean of {len(pairs)}':18} {own}   scikit-learn {other}   {share:.2f} of its leaves")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--method")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME")
    given = parser.parse_args()
    compare([it for it in sorted(given.folder.glob("*.csv")) if not given.only or it.stem in given.only], given.method)
