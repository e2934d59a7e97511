"""The rule learner on knowledge bases: `python -m benchmarks.knowledge FOLDER`.

The folder holds `family`, `lymphography`, `animals` and `mutagenesis`, each an ontology with its problems as
`pos.txt` and `neg.txt`. F1 is of the positive class, over the test examples of five folds together. Seconds and
megabytes are the CPU time and peak memory of a whole `conceptlearn learn` on all the examples.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from statistics import mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.relations import Process, apart, measured

SUITES = ("family", "lymphography", "animals", "mutagenesis", "million")
PLANTED = "a Manager who works for a Bank, knows at least 2 Engineers, and is aged 30 to 55"

_COMMAND = (sys.executable, "-m", "conceptlearn")
_SPACE = "http://example.org/"
_TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
_SUBCLASS = "<http://www.w3.org/2000/01/rdf-schema#subClassOf>"
_INTEGER = "<http://www.w3.org/2001/XMLSchema#integer>"
_TRIPLES_A_PERSON = 8
_MARKED = 1000


class Problem(NamedTuple):
    title: str
    graph: Path
    examples: Path
    options: tuple[str, ...] = ()

    @property
    def arguments(self) -> list[str]:
        return [str(self.graph), str(self.examples / "pos.txt"), str(self.examples / "neg.txt"), *self.options]


def problems(folder: Path, suite: str) -> Iterator[Problem]:
    graph = folder / suite / ("family-benchmark.owl" if suite == "family" else f"{suite}.owl")
    for examples in sorted(path.parent for path in (folder / suite).rglob("pos.txt")):
        title = examples.relative_to(folder).as_posix()
        yield Problem(title, graph, examples)
        if suite == "mutagenesis":
            yield Problem(f"{title}, without `act`", graph, examples, ("--ignore", "act"))


def learned(arguments: Sequence[str]) -> Process:
    process = measured([*_COMMAND, "learn", *arguments], Path.cwd())
    if process.status > 1:
        sys.exit(process.errors)
    return process


def f1(arguments: Sequence[str]) -> float:

    output = subprocess.run(
        [*_COMMAND, "evaluate", *arguments, "--folds", "5", "--json"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        check=True,
    ).stdout
    report = json.loads(output)
    confusion, yes = report["results"][0]["confusion"], report["classes"].index(True)
    return float(2 * confusion[yes][yes] / (sum(confusion[yes]) + sum(line[yes] for line in confusion)))


def write_graph(folder: Path, triples: int) -> None:
    """People and firms as N-Triples, with `PLANTED` examples to learn from, and others in `test.concept`."""
    random, people = Random(0), triples // _TRIPLES_A_PERSON
    below = {"Person": ("Manager", "Engineer", "Clerk"), "Firm": ("Bank", "Shop", "Mill")}
    jobs, trades = random.choices(below["Person"], k=people), random.choices(below["Firm"], k=people // 50)
    members: dict[bool, list[str]] = {True: [], False: []}
    with (folder / "graph.nt").open("w") as graph:
        graph.writelines(f"<{_SPACE}{kind}> {_SUBCLASS} <{_SPACE}{top}> .\n" for top in below for kind in below[top])
        graph.writelines(f"<{_SPACE}f{firm}> {_TYPE} <{_SPACE}{trade}> .\n" for firm, trade in enumerate(trades))
        for person, job in enumerate(jobs):
            firm, age = random.randrange(len(trades)), random.randint(18, 70)
            known = random.sample(range(people), random.randint(0, 8))
            said = [
                f"{_TYPE} <{_SPACE}{job}>",
                f"<{_SPACE}worksFor> <{_SPACE}f{firm}>",
                f"<{_SPACE}livesIn> <{_SPACE}town{random.randrange(200)}>",
                f'<{_SPACE}age> "{age}"^^{_INTEGER}',
                *(f"<{_SPACE}knows> <{_SPACE}p{other}>" for other in known),
            ]
            graph.writelines(f"<{_SPACE}p{person}> {rest} .\n" for rest in said)
            engineers = sum(jobs[other] == "Engineer" for other in known)
            is_member = job == "Manager" and trades[firm] == "Bank" and engineers >= 2 and 30 <= age <= 55
            members[is_member].append(f"p{person}")
    for name, start in ("train", 0), ("test", 1):
        lines = (
            f"{word} planted({person})\n"
            for word, label in (("positive", True), ("negative", False))
            for person in members[label][start::2][:_MARKED]
        )
        (folder / f"{name}.concept").write_text("".join(lines))


def unseen_f1(model: Path, graph: Path, test: Path) -> float:
    import conceptlearn as cl
    from benchmarks.classifying import seconds_to_classify

    data, loaded = cl.read(graph, test), cl.load(model)
    seconds_to_classify(loaded, data)
    pairs = list(zip(loaded.predict(data).tolist(), (e.label for e in data.examples), strict=True))
    return 2 * pairs.count((True, True)) / sum(map(sum, pairs))


def tell(title: str, score: float, process: Process, with_rules: bool) -> None:
    definition = process.output.partition("\n# The background")[0]
    rules = [line for line in definition.splitlines() if line.startswith("rule ")]
    print(f"| {title} | {score:.3f} | {process.seconds:.2f} | {process.megabytes:.0f} | {len(rules)} |", flush=True)
    if with_rules:
        print(process.output, file=sys.stderr)


def million(options: Sequence[str], with_rules: bool) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        apart(write_graph, folder, 1_000_000)
        graph, model = folder / "graph.nt", folder / "model.concept"
        process = learned([str(graph), str(folder / "train.concept"), "-o", str(model), *options])
        tell("a million triples", apart(unseen_f1, model, graph, folder / "test.concept"), process, with_rules)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=SUITES)
    parser.add_argument("--owl", action="store_true", help="keep the search within what OWL can say")
    parser.add_argument("--rules", action="store_true", help="print each definition on standard error")
    chosen = parser.parse_args()
    options = ["--set", "language=owl"] * chosen.owl
    print("| Problem | Test F1 | CPU s | MB | Rules |\n|---|--:|--:|--:|--:|")
    for suite in chosen.suites:
        if suite == "million":
            million(options, chosen.rules)
            continue
        scores = []
        for problem in problems(chosen.folder, suite):
            scores.append(f1([*problem.arguments, *options]))
            tell(problem.title, scores[-1], learned([*problem.arguments, *options]), chosen.rules)
        if suite in ("family", "animals"):
            print(f"| {suite}, mean | {mean(scores):.3f} | | | |")


if __name__ == "__main__":
    main()
