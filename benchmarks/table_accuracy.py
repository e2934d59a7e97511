"""The default method for tables, and rules alone, on fixed folds.

    python -m benchmarks.table_accuracy FOLDER [--method rules] [--only NAME...] [--ripper]

FOLDER holds CSV tables whose last column is a class. Row i is in fold i mod 5. scikit-learn's tree runs beside them
or, with `--ripper`, wittgenstein's RIPPER, which has to be installed and takes only tables of two classes.
"""

import argparse
from collections import Counter
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from numpy.typing import NDArray

import conceptlearn as cl
from benchmarks.classifying import seconds_to_classify
from benchmarks.timing import timed
from benchmarks.trees import FOLDS, Result, mean, peer, score, truth
from conceptlearn.core.table import Nominal, Table


def ripper(table: Table, is_held: NDArray[np.bool_]) -> Result:
    """It learns rules for the rarer class. Its size counts rules and conditions, as ours does."""
    frame = import_module("pandas").DataFrame(
        {name: it.as_array().astype(str if isinstance(it, Nominal) else float) for name, it in table.columns.items()}
    )
    names, counts = np.unique(truth(table), return_counts=True)
    is_rare = truth(table) == names[counts.argmin()]
    model = import_module("wittgenstein").RIPPER(random_state=0)
    _, seconds = timed(partial(model.fit, frame[~is_held], is_rare[~is_held], pos_class=True))
    right = np.array(model.predict(frame[is_held])) == is_rare[is_held]
    return Result(float(right.mean()), 1 + model.ruleset_.count_rules() + model.ruleset_.count_conds(), seconds)


def compare(paths: list[Path], method: str | None, with_ripper: bool) -> None:
    pairs = []
    name, rival = ("RIPPER", ripper) if with_ripper else ("scikit-learn", partial(peer, "tree"))
    for path in paths:
        table = cl.read(path).examples
        assert isinstance(table, Table)
        if not isinstance(table.outcome, Nominal) or (with_ripper and len(table.outcome.values) != 2):
            continue
        folds = [np.arange(len(table)) % FOLDS == fold for fold in range(FOLDS)]
        results, picked = [], Counter[str]()
        for is_held in folds:
            taught, held = table.take(~is_held), table.take(is_held)
            model, seconds = timed(partial(cl.learn, taught, method=method))
            results.append(Result(score(model.predict(held), truth(held)), model.size, seconds))
            seconds_to_classify(model, held)
            picked[model.method] += 1
        pairs.append((mean(results), mean([rival(table, fold) for fold in folds])))
        print(f"{path.stem:18} {pairs[-1][0]}   {name} {pairs[-1][1]}   {dict(picked)}", flush=True)
    own, other = (mean(list(side)) for side in zip(*pairs, strict=True))
    share = geometric_mean(one.leaves / two.leaves for one, two in pairs)
    print(f"{f'mean of {len(pairs)}':18} {own}   {name} {other}   {share:.2f} of its size")
    print(f"{geometric_mean(two.seconds / one.seconds for one, two in pairs):.2f} times its speed")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--method")
    parser.add_argument("--only", nargs="+", default=[], metavar="NAME")
    parser.add_argument("--ripper", action="store_true")
    given = parser.parse_args()
    tables = [it for it in sorted(given.folder.glob("*.csv")) if not given.only or it.stem in given.only]
    compare(tables, given.method, given.ripper)
