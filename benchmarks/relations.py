"""The rule learner on relational tasks, beside Popper and Aleph: `python -m benchmarks.relations FOLDER`.

Each task is a folder with Popper's `bk.pl` and `bias.pl`, and examples in `train.pl` and `test.pl`.
Each of our models also goes through `classify`, and the run stops if that fails or differs from `predict`.
A peer's figures come from `FOLDER/peers.tsv`, unless its command is given, and it is timed in this run.
"""

import argparse
import csv
import json
import os
import re
import shlex
import signal
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from statistics import geometric_mean, mean
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Timer
from typing import NamedTuple, TypeVar

LIMIT = 60
GRACE = 15
"""Seconds after the limit, for a learner to print what it has before it is killed."""

Value = TypeVar("Value")


class Process(NamedTuple):
    output: str
    errors: str
    status: int
    seconds: float
    megabytes: float


class Cost(NamedTuple):
    seconds: float
    megabytes: float


class Result(NamedTuple):
    seconds: float
    megabytes: float
    accuracy: float
    size: int
    found: float | None = None
    """When Popper first logged its last program, by the clock."""
    remark: str = ""
    classifying: Cost | None = None
    """Of `classify` on the test examples, with their reasons."""


def measured(command: Sequence[str], folder: Path) -> Process:
    """The CPU time and peak memory of a whole process."""
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        child = subprocess.Popen(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=errors, start_new_session=True
        )

        def kill() -> None:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)

        timer = Timer(LIMIT + GRACE, kill)
        timer.start()
        try:
            _, status, usage = os.wait4(child.pid, 0)
        except BaseException:
            kill()
            raise
        finally:
            timer.cancel()
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return Process(output.read(), errors.read(), child.returncode, usage.ru_utime + usage.ru_stime, megabytes)


def apart(work: Callable[..., Value], *args: object) -> Value:
    """Works in another process: a child's peak memory starts from its parent's, so this one has to stay small."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(work, *args).result()


def scored(model_files: Sequence[Path], task: Path) -> tuple[float, int]:
    """The balanced accuracy on the test examples, and the size of the rules in the last file."""
    import conceptlearn as cl
    from conceptlearn.core.conditions import size

    data, written = cl.read(task / "bk.pl", task / "test.pl"), cl.read(model_files)
    rules = [r for r in (*written.saved.learned, *written.background.rules) if r.place.file == str(model_files[-1])]
    predicted = cl.load(written).predict(data).tolist() if rules else [False] * len(data)
    right: dict[bool | None, list[bool]] = {}
    for example, prediction in zip(data.examples, predicted, strict=True):
        right.setdefault(example.label, []).append(prediction == example.label)
    return mean(map(mean, right.values())), sum(1 + size(rule.body) for rule in rules)


def classified(model: Path, task: Path) -> Cost:
    files = [str(task / "bk.pl"), str(task / "test.pl")]
    process = measured([sys.executable, "-m", "conceptlearn", "classify", str(model), *files, "--json"], model.parent)
    if process.status:
        raise SystemExit(f"classify on {task.name} ended with status {process.status}: {process.errors[-500:]}")
    import conceptlearn as cl  # only now, or it would count towards that process's memory

    records = list(map(json.loads, process.output.splitlines()))
    if [record["prediction"] for record in records] != cl.load(model).predict(cl.read(files)).tolist():
        raise SystemExit(f"classify differs from predict on {task.name}")
    if not all(record["reason"] for record in records):
        raise SystemExit(f"classify gave a verdict with no reason on {task.name}")
    return Cost(process.seconds, process.megabytes)


def failed(process: Process, who: str) -> Result:
    print(f"{who} ended with status {process.status}: {process.errors[-500:]}", file=sys.stderr)
    return Result(process.seconds, process.megabytes, 0.5, 0, remark="failed")


def ours(task: Path, scratch: Path, with_bias: bool) -> Result:
    files = [str(task / name) for name in ("bk.pl", "bias.pl", "train.pl") if with_bias or name != "bias.pl"]
    model = scratch / "model.concept"
    process = measured([sys.executable, "-m", "conceptlearn", "learn", *files, "--json", "-o", str(model)], scratch)
    if process.status:
        return failed(process, f"conceptlearn on {task.name}")
    accuracy, _ = apart(scored, [model], task)
    size, classifying = json.loads(process.output)["size"], apart(classified, model, task)
    return Result(process.seconds, process.megabytes, accuracy, size, classifying=classifying)


def peer_result(process: Process, program: str, task: Path, scratch: Path, found: float | None = None) -> Result:
    """Every program is scored by the same engine."""
    called = {f"{name}/{args.count(',') + 1}" for name, args in re.findall(r"\b([a-z]\w*)\(([^()]*)\)", program)}
    (scratch / "peer.pl").write_text("".join(f":- dynamic {one}.\n" for one in sorted(called)) + program)
    accuracy, size = apart(scored, [task / "bk.pl", scratch / "peer.pl"], task)
    return Result(process.seconds, process.megabytes, accuracy, size, found, "killed" if process.status < 0 else "")


def is_noisy(task: Path) -> bool:
    return task.name.startswith(("noisy-", "sml-"))


def popper(command: str, task: Path, scratch: Path) -> Result:
    for name, source in ("bk.pl", "bk.pl"), ("bias.pl", "bias.pl"), ("exs.pl", "train.pl"):
        (scratch / name).write_bytes((task / source).read_bytes())
    options = ["--timeout", str(LIMIT), *["--noisy"] * is_noisy(task)]
    process = measured([*shlex.split(command), str(scratch), *options], scratch)
    logged = re.findall(r"([\d.]+)s New best hypothesis:\n.*\n((?:[\d.]+s [a-z].*\.\n)+)", process.errors)
    final = re.findall(r"([\d.]+)s \*+ SOLUTION \*+\n.*\n((?:[\d.]+s [a-z].*\.\n)+)", process.errors)
    if process.status > 0 and not logged:
        return failed(process, f"Popper on {task.name}")
    # Its last new program: it may end by logging the best one again, or an earlier and worse one.
    first_logged: dict[frozenset[str], float] = {}
    for seconds, lines in logged or final:
        first_logged.setdefault(frozenset(re.findall(r"(?m)^[\d.]+s (.*\n)", lines)), float(seconds))
    program = next(reversed(first_logged), frozenset[str]())
    return peer_result(process, "".join(sorted(program)), task, scratch, first_logged.get(program))


def aleph_task(task: Path) -> str:
    """Popper's bias as modes. By default the first argument is the input; if nothing gives it, any other is."""
    import conceptlearn as cl
    from conceptlearn.core.prolog_syntax import spell_term
    from conceptlearn.core.terms import Compound

    data = cl.read(task / "bias.pl", task / "train.pl")
    bias = data.background.bias
    head = bias.heads[0]

    def types(predicate: tuple[str, int]) -> Sequence[str]:
        return bias.types.get(predicate, ["any"] * predicate[1])

    def mode(predicate: tuple[str, int], inputs: Sequence[int]) -> str:
        args = (("+" if at in inputs else "-") + type for at, type in enumerate(types(predicate)))
        return f"{predicate[0]}({', '.join(args)})"

    goals = ["use_module(library(aleph))", "aleph", "style_check(-discontiguous)", "aleph_set(verbosity, 0)"]
    goals += [f"aleph_set(clauselength, {(bias.max_body or 6) + 1})", "aleph_set(i, 3)"]
    if is_noisy(task):
        goals += [f"aleph_set(noise, {len(data) // 20})", "aleph_set(minpos, 2)"]
    goals.append(f"modeh(1, {mode(head, range(head[1]))})")
    reached = set(types(head))
    for _ in bias.body:
        reached.update(type for one in bias.body if reached.issuperset(types(one)[:1]) for type in types(one))
    for one in sorted(bias.body | ({head} if bias.recursion else set())):
        places = [0] if reached.issuperset(types(one)[:1]) else range(one[1])
        ways = [bias.inputs[one]] if one in bias.inputs else [[at] for at in places]
        goals += [f"modeb(*, {mode(one, inputs)})" for inputs in ways]
        goals.append(f"determination({head[0]}/{head[1]}, {one[0]}/{one[1]})")
    lines = [*(f":- {goal}." for goal in goals), ":- begin_bg.", (task / "bk.pl").read_text(), ":- end_bg."]
    for word, label in ("pos", True), ("neg", False):
        examples = (f"{spell_term(Compound(e.concept, e.args))}." for e in data.examples if e.label is label)
        lines += [f":- begin_in_{word}.", *examples, f":- end_in_{word}."]
    return "\n".join(lines) + _ALEPH_RUN


_ALEPH_RUN = f"""
report :-
    catch(call_with_time_limit({LIMIT}, induce(_)), time_limit_exceeded, true),
    format("~n% The program~n"),
    forall('$aleph_global'(theory, theory(_, _, Clause, _, _)), portray_clause(Clause)).
:- initialization(report, main).
"""


def aleph(command: str, task: Path, scratch: Path) -> Result:
    (scratch / "task.pl").write_text(apart(aleph_task, task))
    process = measured([*shlex.split(command), str(scratch / "task.pl")], scratch)
    _, reported, program = process.output.rpartition("% The program\n")
    if not reported and process.status >= 0:
        return failed(process, f"Aleph on {task.name}")
    return peer_result(process, program if reported else "", task, scratch)


def recorded(folder: Path) -> dict[str, dict[str, Result]]:
    """By task, then by peer."""
    results: dict[str, dict[str, Result]] = {}
    text = (folder / "peers.tsv").read_text() if (folder / "peers.tsv").exists() else ""
    for row in csv.DictReader(text.splitlines(), delimiter="\t"):
        results.setdefault(row["task"], {})[row["peer"]] = Result(
            *(float(row[name]) for name in ("cpu_s", "peak_mb", "test_balanced_accuracy")),
            int(row["literals"]),
            float(row["found_s"]) if row["found_s"] else None,
            "" if row["finished"] == "yes" else row["finished"],
        )
    return results


COLUMNS = {"ours": "conceptlearn", "unbiased": "no bias", "popper": "Popper", "aleph": "Aleph"}


def cells(result: Result | None) -> str:
    if result is None:
        return " | | |"
    found = "" if result.found is None else f" (found {result.found:.1f})"
    seconds = f"{result.seconds:.2f}{found} {result.remark}".strip()
    return f"{seconds} | {result.megabytes:.0f} | {result.accuracy:.3f} | {result.size}"


def classifying_cells(results: Iterable[Result]) -> str:
    """The most that any of these results' models took."""
    costs = [result.classifying for result in results if result.classifying is not None]
    return f"{max(it.seconds for it in costs):.2f} | {max(it.megabytes for it in costs):.0f}" if costs else " |"


def summary(tasks: Sequence[dict[str, Result]]) -> list[str]:
    lines = []
    for key, title in COLUMNS.items():
        if not (rows := [row for row in tasks if key in row]):
            continue
        seconds = geometric_mean(row[key].seconds for row in rows)
        line = f"- {title}: {seconds:.2f} s, accuracy {mean(row[key].accuracy for row in rows):.3f}"
        if key in ("popper", "aleph"):
            line += f"; {geometric_mean(row[key].seconds / row['ours'].seconds for row in rows):.1f} times ours"
            line += f", and faster on {sum(row[key].seconds < row['ours'].seconds for row in rows)} of {len(rows)}"
        if found := [row[key].found / row["ours"].seconds for row in rows if row[key].found]:
            line += f"; {geometric_mean(found):.1f} times ours to the moment it found its answer"
        lines.append(line)
    peers = [[it.accuracy for key, it in row.items() if key not in ("ours", "unbiased")] for row in tasks]
    if all(peers):
        lines.append(f"- The best peer run on each task: accuracy {mean(map(max, peers)):.3f}")
    if costs := [it.classifying for row in tasks for it in row.values() if it.classifying is not None]:
        seconds, (longest, largest) = geometric_mean(it.seconds for it in costs), map(max, zip(*costs, strict=True))
        lines.append(f"- classify: {seconds:.2f} s; at most {longest:.2f} s and {largest:.0f} MB")
    return lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--tasks", nargs="+", metavar="NAME", help="only these; a name may hold `*`")
    parser.add_argument("--popper", metavar="COMMAND", help="is given a task's folder and Popper's options")
    parser.add_argument("--aleph", metavar="COMMAND", help="a swipl that finds library(aleph); is given one file")
    options = parser.parse_args()
    tasks = sorted({bk.parent for name in options.tasks or ["*"] for bk in options.folder.glob(f"{name}/bk.pl")})
    if not tasks:
        parser.error(f"no such task in {options.folder}")
    peers, rows = recorded(options.folder), []
    titles = " | ".join(f"{title}: CPU s | MB | accuracy | size" for title in COLUMNS.values())
    print(f"| Task | {titles} | classify: CPU s | MB |")
    print("|---" + "|--:" * (4 * len(COLUMNS) + 2) + "|")
    for task in tasks:
        with TemporaryDirectory() as name:
            scratch = Path(name)
            row = peers.get(task.name, {}) | {"ours": ours(task, scratch, True), "unbiased": ours(task, scratch, False)}
            row |= {"popper": popper(options.popper, task, scratch)} if options.popper else {}
            row |= {"aleph": aleph(options.aleph, task, scratch)} if options.aleph else {}
        rows.append(row)
        learning = " | ".join(cells(row.get(key)) for key in COLUMNS)
        print(f"| {task.name} | {learning} | {classifying_cells(row.values())} |", flush=True)
    print("\nGeometric means of CPU seconds, and means of balanced test accuracy:\n")
    print("\n".join(summary(rows)))


if __name__ == "__main__":
    main()
