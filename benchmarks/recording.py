"""What the commands print, recorded so that two versions can be compared: `python -m benchmarks.recording OUT`.

Every method learns every bundled example, and each model is then classified, explained, drawn and exported.
With `--data FOLDER`, the benchmark tasks are recorded as well. With `--against EARLIER`, the run names each
case whose text differs from that recording, and compares the CPU times. It exits with 1 if any text differs.
"""

import argparse
import io
import json
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import chdir, redirect_stderr, redirect_stdout
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.timing import timed
from conceptlearn.cli import run

EXAMPLES = Path(__file__).parents[1] / "examples"
METHODS = [
    *("near-miss", "version-space", "current-best", "explain", "rules"),
    *("tree", "forest", "genetic", "perceptron", "nearest"),
]
LANGUAGES = "prolog", "sql", "python", "sparql", "owl", "rdfxml"
MODEL = "model.concept"
MAX_CHARACTERS = 40_000
"""Of a longer output, the rest is recorded as a hash."""

_DURATION = re.compile(r' *\b\d[\d,.]* m?s\b|"seconds": [\d.e-]+| +\d+\.\d\d$', re.MULTILINE)

Command = Sequence[object]


class Case(NamedTuple):
    """Commands that run in one folder. If the first fails, the others are skipped."""

    name: str
    commands: Sequence[Command]


def model_case(name: str, training: Command, test: Command, *options: object, is_thorough: bool = False) -> Case:
    commands: list[Command] = [["learn", *training, *options, "-o", MODEL], ["classify", MODEL, *test]]
    commands += [["words", MODEL], *(["export", MODEL, "--to", language] for language in LANGUAGES)]
    if is_thorough:
        commands += [
            ["learn", *training, *options, "--trace"],
            ["learn", *training, *options, "--json"],
            ["learn", *training, *options, "--memory", 8, "-o", "small.concept"],
            ["learn", *training, "--resume", "small.concept"],
            ["learn", *training, "--resume", MODEL],
            ["learn", *training, *options, "--forget"],
            ["classify", MODEL, *test, "--json"],
            ["support", MODEL, *training],
            ["show", MODEL, "-o", "model.dot"],
            ["show", *training, *options, "--view", "steps", "-o", "steps.dot"],
            ["show", *training, *options, "-o", "report.html"],
        ]
    return Case(name, commands)


def bundled_cases() -> Iterator[Case]:
    for path in sorted([*EXAMPLES.glob("*.concept"), EXAMPLES / "loans.csv"]):
        if path.suffix == ".csv" or re.search(r"^(positive|negative) ", path.read_text(), re.MULTILINE):
            for method in [None, *METHODS]:
                options = ["--method", method] if method else []
                yield model_case(
                    f"examples/{path.stem}-{method or 'default'}", [path], [path], *options, is_thorough=True
                )
            yield Case(f"examples/{path.stem}-evaluate", [["evaluate", path, "--folds", 2]])
        others = [["check", path], ["classify", path, path], ["words", path], ["export", path, "--to", "prolog"]]
        yield Case(f"examples/{path.stem}-as-model", others)
    courier = [EXAMPLES / f"courier{end}" for end in (".pddl", "-1.pddl", "-2.pddl", "-3.pddl", "-4.pddl")]
    commands: dict[str, Command] = {
        "advice": ["learn", EXAMPLES / "hearts.concept", "--target", "play"],
        "query": ["query", EXAMPLES / "safe-to-stack.concept", "--goal", "lighter(crate, ?y)", "--why"],
        "kinds": ["discover", "kinds", EXAMPLES / "pantry.csv"],
        "laws": ["discover", "laws", EXAMPLES / "pendulums.csv"],
        "conjectures": ["discover", "conjectures", EXAMPLES / "facts-numbers.concept"],
        "analogy": ["analogy", EXAMPLES / "analogy-water.concept", EXAMPLES / "analogy-heat.concept"],
        "actions": ["plan", "actions", courier[0], EXAMPLES / "courier.trace", EXAMPLES / "courier-log.jsonl"],
        "macros": ["plan", "macros", *courier[:4]],
        "adapt": ["plan", "adapt", courier[0], *courier[3:]],
    }
    yield from (Case(f"examples/{name}", [command]) for name, command in commands.items())


def benchmark_cases(data: Path) -> Iterator[Case]:
    for task in sorted(path.parent for path in data.glob("relations/*/train.pl")):
        training = [task / "bk.pl", task / "bias.pl", task / "train.pl"]
        yield model_case(f"relations/{task.name}", training, [task / "bk.pl", task / "test.pl"])
    for task in sorted(data.glob("programs/arc/0-*")):
        yield Case(f"arc/{task.name}", [["learn", task / "bk.pl", task / "bias.pl", task / "train.pl"]])
    for lesson in sorted(data.glob("everyday/*/train-1.concept")):
        yield model_case(f"everyday/{lesson.parent.name}", [lesson], [lesson.with_name("test.concept")])
    for lesson in sorted(data.glob("scenes/*-train.concept")):
        yield model_case(f"scenes/{lesson.stem}", [lesson], [str(lesson).replace("-train.", "-test.")])
    for table in sorted(data.glob("tables/*.csv")):
        yield model_case(f"tables/{table.stem}", [table], [table])
        for method in METHODS[4:] if table.stat().st_size < 20_000 else ():
            yield model_case(f"tables/{table.stem}-{method}", [table], [table], "--method", method)
    for listed in sorted(data.glob("kb/*/*/pos.txt"))[::3] + sorted(data.glob("kb/*/pos.txt")):
        suite = data / "kb" / listed.relative_to(data / "kb").parts[0]
        files = [min(suite.glob("*.owl")), listed, listed.with_name("neg.txt")]
        yield model_case(f"kb/{suite.name}-{listed.parent.name}", files, files[:1])


def transcript(case: Case) -> str:
    """Each command with its output and status, and then the files that the commands wrote."""
    parts = []
    with TemporaryDirectory() as folder, chdir(folder):
        for number, command in enumerate(case.commands):
            words = [str(_copied(word)) for word in command]
            with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as errors:
                status = run(words)
            parts += [f"$ {' '.join(words)}", _DURATION.sub("", output.getvalue() + errors.getvalue()), f"[{status}]"]
            if status and number == 0:
                break
        parts += [f"# {path}\n{path.read_text()}" for path in sorted(Path().iterdir()) if path.is_file()]
    return "\n".join(map(_shortened, parts))


def _copied(word: object) -> object:
    """An input is copied under a relative name, since outputs quote its path."""
    if not Path(str(word)).is_absolute():
        return word
    Path("in").mkdir(exist_ok=True)
    return shutil.copyfile(str(word), Path("in", Path(str(word)).name))


def _shortened(text: str) -> str:
    if len(text) <= MAX_CHARACTERS:
        return text
    return f"{text[:MAX_CHARACTERS]}\n... {sha256(text.encode()).hexdigest()}"


def compare(out: Path, earlier: Path, seconds: dict[str, float]) -> int:
    """Print what differs, and return the number of cases whose text does."""
    before = json.loads((earlier / "seconds.json").read_text())
    shared = [name for name in seconds if name in before]
    changed = [name for name in shared if (out / f"{name}.txt").read_text() != (earlier / f"{name}.txt").read_text()]
    for name in changed:
        print(f"differs: diff {earlier / name}.txt {out / name}.txt")
    for group in dict.fromkeys(name.split("/")[0] for name in shared):
        then, now = (sum(times[name] for name in shared if name.startswith(group)) for times in (before, seconds))
        print(f"{group}: {now:.1f} s, against {then:.1f} s")
    print(f"{len(changed)} of {len(shared)} cases differ")
    return len(changed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--against", type=Path)
    parser.add_argument("--only", default="", help="a regular expression for the names of the cases to run")
    arguments = parser.parse_args()
    seconds = {}
    for case in [*bundled_cases(), *(benchmark_cases(arguments.data.resolve()) if arguments.data else ())]:
        if re.search(arguments.only, case.name):
            text, seconds[case.name] = timed(lambda case=case: transcript(case))
            path = arguments.out / f"{case.name}.txt"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
    (arguments.out / "seconds.json").write_text(json.dumps(seconds, indent=0))
    sys.exit(bool(arguments.against and compare(arguments.out, arguments.against, seconds)))


if __name__ == "__main__":
    main()
