"""Every method and command on a small input, a usual one and one ten times as large: `python -m benchmarks.whole`.

`api`, `commands`, `estimators` or `start` picks one table, and further words pick the rows that hold them all.
"""

import os
import resource
import shutil
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from importlib.resources import files
from math import nan
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

import conceptlearn as cl
from benchmarks import inputs
from benchmarks.analogy import planted
from benchmarks.relations import LIMIT, measured
from benchmarks.timing import timed, typical_seconds

MAX_GROWTH = 12
_NOTICEABLE_SECONDS, _NOTICEABLE_MEGABYTES = 0.25, 50
"""A ratio of smaller figures is mostly noise."""

_CONJUNCTIVE = "near-miss", "version-space", "current-best"
_FOR_CLASSES = "default", "rules", "tree", "forest", "perceptron", "nearest"
_ALL = *_FOR_CLASSES, *_CONJUNCTIVE, "genetic"


class Shape(NamedTuple):
    text: Callable[[int], str]
    ending: str
    small: int
    usual: int
    methods: tuple[str, ...] = ()

    @property
    def sizes(self) -> tuple[int, int, int]:
        return self.small, self.usual, 10 * self.usual


SHAPES = {
    "scenes": Shape(inputs.scenes, ".concept", 20, 500, _ALL),
    "crowds": Shape(inputs.crowds, ".concept", 5, 200, _ALL),
    "world": Shape(inputs.world, ".concept", 60, 3000, _ALL),
    "theory": Shape(inputs.theory, ".concept", 5, 500, ("explain",)),
    "long": Shape(inputs.long_table, ".csv", 40, 3000, _ALL),
    "wide": Shape(inputs.wide_table, ".csv", 4, 100, _ALL),
    "classes": Shape(inputs.many_classes, ".csv", 4, 20, _FOR_CLASSES),
    "measurements": Shape(inputs.measurements, ".csv", 30, 2000),
    "trace": Shape(inputs.wandering, ".trace", 30, 2000),
    "problem": Shape(lambda size: inputs.round_of_parcels(size)[0], ".pddl", 3, 30),
    "plan": Shape(lambda size: inputs.round_of_parcels(size)[1], ".plan", 3, 30),
    "base": Shape(lambda size: planted(2000, 6, True, size, 4 * size)[0], ".concept", 6, 30),
    "target": Shape(lambda size: planted(2000, 6, True, size, 4 * size)[1], ".concept", 6, 30),
}

COMMANDS = [
    *(f"learn {{{shape}}} -o {shape}.model.concept" for shape in SHAPES if SHAPES[shape].methods),
    *(f"classify {shape}.model.concept {{{shape}}}" for shape in SHAPES if SHAPES[shape].methods),
    *(f"check {{{shape}}}" for shape in ("scenes", "world", "long", "wide")),
    *(f"evaluate {{{shape}}} --folds 3" for shape in ("scenes", "world", "long", "classes")),
    *(f"support {shape}.model.concept {{{shape}}}" for shape in ("scenes", "world", "long", "classes")),
    *(f"show {{{shape}}} -o page.html" for shape in ("scenes", "crowds", "long")),
    *(f"show {{{shape}}} -o picture.svg" for shape in ("scenes", "crowds")),
    "learn {scenes} --trace",
    "learn {scenes} --forget",
    "learn {long} --forget",
    "learn {measurements} --method tree",
    "revise scenes.model.concept --retract train-1 -o revised.concept",
    "words classes.model.concept",
    "export classes.model.concept --to sql",
    "export classes.model.concept --to python",
    "export world.model.concept --to prolog",
    "query {world} --goal parent(?a,?b),parent(?b,?c),?a:woman",
    "query {theory} --goal liftable(?x) --why",
    "discover kinds {long}",
    "discover kinds {wide}",
    "discover kinds {scenes}",
    "discover laws {measurements}",
    "discover conjectures {world}",
    "analogy {base} {target}",
    "plan actions courier.pddl {trace}",
    "plan macros courier.pddl {problem} -o macros.pddl",
    "plan problem macros.pddl {problem}",
    "plan expand macros.pddl {plan}",
    "plan adapt courier.pddl {problem} {problem}",
]

Costs = dict[str, float]
"""CPU seconds by stage, and under `MB` the growth of the process's peak memory."""


def write_inputs(root: Path) -> list[Path]:
    """A folder for each of the three sizes."""
    folders = [root / name for name in ("small", "usual", "large")]
    for at, folder in enumerate(folders):
        folder.mkdir()
        shutil.copy(str(files("conceptlearn.examples") / "courier.pddl"), folder)
        for name, shape in SHAPES.items():
            (folder / file_of(name)).write_text(shape.text(shape.sizes[at]))
    return folders


def file_of(shape: str) -> str:
    return f"{'problem' if shape == 'plan' else shape}{SHAPES[shape].ending}"


def life_of_a_model(path: Path, method: str) -> Costs:
    costs: Costs = {}
    saved = path.with_name("saved.concept")
    data, costs["read"] = timed(lambda: cl.read(path))
    model, costs["learn"] = timed(lambda: cl.learn(data, method=None if method == "default" else method))
    _, costs["print"] = timed(lambda: str(model))
    _, costs["save"] = timed(lambda: model.save(saved))
    loaded, costs["load"] = timed(lambda: cl.load(saved))
    _, costs["predict"] = timed(lambda: loaded.predict(data))
    some = [data.examples[at] for at in range(5)]
    costs["classify one"] = median(timed(lambda one=one: loaded.classify(one))[1] for one in some)
    costs["observe one"] = median(timed(lambda one=one: model.observe(one))[1] for one in some[:3])
    return costs


def life_of_an_estimator(path: Path, name: str) -> Costs:
    import pandas as pd
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    from conceptlearn import sklearn

    frame = pd.read_csv(path)
    rows, labels, estimator = frame.iloc[:, :-1], frame.iloc[:, -1], getattr(sklearn, name)()
    peer = DecisionTreeRegressor() if "Regressor" in name else DecisionTreeClassifier()
    return {
        "fit": timed(lambda: estimator.fit(rows, labels))[1],
        "predict": timed(lambda: estimator.predict(rows))[1],
        "predict one": typical_seconds(lambda: estimator.predict(rows[:1]), 5),
        "scikit-learn's tree": timed(lambda: peer.fit(pd.get_dummies(rows), labels))[1],
    }


def _give_up(*_: object) -> None:
    raise TimeoutError(f"over {LIMIT} s")


def _warmed(life: Callable[[Path, str], Costs], small: Path, path: Path, name: str) -> Costs:
    with suppress(cl.ConceptError):
        life(small, name)
    signal.signal(signal.SIGALRM, _give_up)
    signal.alarm(LIMIT)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    costs = life(path, name)
    return costs | {"MB": (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 2**10}


def in_new_processes(life: Callable[[Path, str], Costs], paths: list[Path], name: str) -> list[Costs]:
    """Each process first does the small job, so that imports are not counted. A job that fails has no figures."""
    costs: list[Costs] = []
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for path in paths:
            try:
                costs.append(pool.submit(_warmed, life, paths[0], path, name).result())
            except (cl.ConceptError, TimeoutError) as error:
                print(f"{path.parent.name} {path.stem}, {name}: {str(error).splitlines()[0]}", file=sys.stderr)
                costs.append({})
    return costs


def cell(name: str, figures: list[float]) -> str:
    """The three figures; bold where the last grew too much."""
    is_memory = name == "MB"
    text = " / ".join(
        f"{figure:.0f}" if is_memory else f"{1000 * figure:,.{int(figure < 0.01)}f}" for figure in figures
    )
    floor = _NOTICEABLE_MEGABYTES if is_memory else _NOTICEABLE_SECONDS
    return f"**{text}**" if figures[2] > max(floor, MAX_GROWTH * figures[1]) else text


def print_table(rows: Iterator[tuple[str, list[Costs]]]) -> None:
    for number, (title, costs) in enumerate(rows):
        names = max(costs, key=len)
        if not number:
            print(f"\n| ms: small / usual / large | {' | '.join(names)} |\n|---|{'--:|' * len(names)}")
        cells = (cell(name, [it.get(name, nan) for it in costs]) for name in names)
        print(f"| {title} | {' | '.join(cells)} |", flush=True)


def api(folders: list[Path], is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, list[Costs]]]:
    for shape in SHAPES:
        paths = [folder / file_of(shape) for folder in folders]
        for method in SHAPES[shape].methods:
            if is_wanted(title := f"{shape}, {method}"):
                yield title, in_new_processes(life_of_a_model, paths, method)


def estimators(folders: list[Path], is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, list[Costs]]]:
    pairs = [(shape, name) for shape in ("long", "wide", "classes") for name in ("RuleClassifier", "TreeClassifier")]
    for shape, name in [*pairs, ("measurements", "TreeRegressor")]:
        if is_wanted(title := f"{shape}, {name}"):
            yield title, in_new_processes(life_of_an_estimator, [folder / file_of(shape) for folder in folders], name)


def commands(folders: list[Path], is_wanted: Callable[[str], bool]) -> Iterator[tuple[str, list[Costs]]]:
    for command in filter(is_wanted, COMMANDS):
        words = command.format_map({shape: file_of(shape) for shape in SHAPES}).split()
        runs = [measured([sys.executable, "-m", "conceptlearn", *words], folder) for folder in folders]
        failures = "".join(f" (status {run.status}: {run.errors[-80:].strip()})" for run in runs if run.status)
        yield f"`{' '.join(words)}`{failures}", [{"process": run.seconds, "MB": run.megabytes} for run in runs]


def start(runs: int = 21) -> None:
    """Learning the arch, beside importing the libraries. The two take turns, so that both meet the same load."""
    both = ["-c", "import numpy, networkx, lark"], ["-m", "conceptlearn", "learn", "examples/arch.concept"]
    turns = [[measured([sys.executable, *words], Path.cwd()).seconds for words in both] for _ in range(runs)]
    imports, arch = map(median, zip(*turns, strict=True))
    print(f"\nThe arch: {arch:.3f} s. NumPy, networkx and Lark: {imports:.3f} s. Ratio: {arch / imports:.2f}")


def main(table: str = "", *words: str) -> None:
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if table in ("", "start"):
        start()
    with TemporaryDirectory() as root:
        with ProcessPoolExecutor(1) as pool:  # a child's peak memory starts from its parent's
            folders = pool.submit(write_inputs, Path(root)).result()
        for rows in (rows for rows in (api, estimators, commands) if table in ("", rows.__name__)):
            print_table(rows(folders, lambda title: all(word in title for word in words)))


if __name__ == "__main__":
    main(*sys.argv[1:])
