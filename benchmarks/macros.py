"""Macros from each domain's first five problems, and a planner's CPU time on the rest, without and with them.

Run with `python -m benchmarks.macros FOLDER`. It holds a folder for each domain, with `domain.pddl`, problems named
`p*.pddl` from small to large, and `.plan` files for the first five. A run that reaches the cap counts as the cap.
"""

import argparse
import os
import resource
import shlex
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path
from statistics import geometric_mean
from typing import Any, NamedTuple

from benchmarks.tables import print_heading, print_row
from benchmarks.timing import timed
from conceptlearn.planning import Domain, expanded, learn_macros, parse_plan, prepared, read_domain, read_problem

PYPERPLAN = f"{shlex.quote(sys.executable)} -m pyperplan -s gbf -H hff {{domain}} {{problem}}"
TRAINING = 5


class Outcome(NamedTuple):
    seconds: float
    plan: str | None


def solve(command: str, domain: str, problem: str, seed: int, cap: int) -> Outcome:
    """One run on these texts. The plan is read from `{problem}.soln`."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "domain.pddl").write_text(domain)
        Path(folder, "problem.pddl").write_text(problem)
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(
            shlex.split(command.format(domain="domain.pddl", problem="problem.pddl")),
            cwd=folder,
            env={**os.environ, "PYTHONHASHSEED": str(seed)},
            capture_output=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (cap, cap)),
        )
        after, plan = resource.getrusage(resource.RUSAGE_CHILDREN), Path(folder, "problem.pddl.soln")
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        return Outcome(min(seconds, cap), plan.read_text()) if plan.exists() else Outcome(cap, None)


@cache
def pyperplan_task(problem: Path) -> Any:
    """The original problem as pyperplan reads and grounds it, if it can."""
    from pyperplan.grounding import ground
    from pyperplan.pddl.parser import Parser

    parser = Parser(str(problem.with_name("domain.pddl")), str(problem))
    with suppress(Exception):
        return ground(parser.parse_problem(parser.parse_domain()), remove_irrelevant_operators=False)


def is_valid(problem: Path, steps: list[str]) -> bool:
    task = pyperplan_task(problem)
    operators, state = {operator.name: operator for operator in task.operators}, task.initial_state
    for step in map(str.lower, steps):
        if step not in operators or not operators[step].applicable(state):
            return False
        state = operators[step].apply(state)
    return bool(task.goal_reached(state))


def compare(problems: list[Path], faster: Domain, options: argparse.Namespace) -> tuple[float, list[str]]:
    """The geometric mean of the gain, and the other cells of a row."""
    original = problems[0].with_name("domain.pddl")
    pairs, verdicts, lengths = [], [], []
    for problem, seed in product(problems, options.seeds):
        task = prepared(read_problem(problem, read_domain(original)), faster)
        old = solve(options.planner, original.read_text(), problem.read_text(), seed, options.cap)
        new = solve(options.planner, str(faster), str(task), seed, options.cap)
        pairs.append((old, new))
        if new.plan is not None:
            steps = list(map(str, expanded(parse_plan(new.plan, faster), faster)))
            verdicts += [is_valid(problem, steps)] if pyperplan_task(problem) else []
            lengths += [len(steps) / len(parse_plan(old.plan, faster))] if old.plan else []
    sides = list(zip(*pairs, strict=True))
    before, after = (geometric_mean(run.seconds for run in side) for side in sides)
    solved = " → ".join(str(sum(run.plan is not None for run in side)) for side in sides)
    length = f"{geometric_mean(lengths):.2f}" if lengths else ""
    cells = [f"{before:.2f}", f"{after:.2f}", f"{before / after:.2f}", f"{solved} of {len(pairs)}"]
    return before / after, [*cells, length, f"{sum(verdicts)} of {len(verdicts)}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--planner", default=PYPERPLAN, help="a command with {domain} and {problem}")
    parser.add_argument("--veto", action="store_true", help="learn with the planner too")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3], help="the planner's hash seeds")
    parser.add_argument("--cap", type=int, default=10, help="CPU seconds for each run")
    options = parser.parse_args()
    print_heading("Domain", "Macros", "Learning s", "Without s", "With s", "Gain", "Solved", "Plan length", "Valid")
    gains = []
    for domain in sorted(options.folder.glob("*/domain.pddl")):
        problems = sorted(domain.parent.glob("p*.pddl"))
        if options.planner == PYPERPLAN and not pyperplan_task(problems[0]):
            continue
        vetoer = options.planner if options.veto else None
        result, seconds = timed(lambda: learn_macros(domain, problems[:TRAINING], planner=vetoer))  # noqa: B023
        gain, cells = compare(problems[TRAINING:], result.domain, options)
        gains.append(gain)
        print_row(domain.parent.name, len(result.kept), f"{seconds:.1f}", *cells)
    print(f"\nGeometric mean of the gains: {geometric_mean(gains):.2f}; the least: {min(gains):.2f}")


if __name__ == "__main__":
    main()
