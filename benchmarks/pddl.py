"""Read each domain and its problems, have a planner solve what is written back, and adapt the plans by analogy."""

import random
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

from benchmarks.tables import print_heading, print_row
from benchmarks.timing import timed
from conceptlearn.core.terms import Fact
from conceptlearn.planning import Planner, Task, adapt, read_domain, read_problem, states


def disguised(task: Task) -> Task:
    """The same problem, with other names and in another order."""
    chance = random.Random(0)
    names = {name: f"o{n}" for n, name in enumerate(chance.sample(list(task.objects), len(task.objects)))}

    def renamed(facts: tuple[Fact, ...]) -> tuple[Fact, ...]:
        shuffled = chance.sample(facts, len(facts))
        return tuple(Fact(link, tuple(names.get(arg, arg) for arg in args)) for link, args in shuffled)

    objects = {new: task.objects[old] for old, new in names.items()}
    return replace(task, objects=objects, init=renamed(task.init), goal=renamed(task.goal), amounts={})


def measure(folder: Path, planner: Planner) -> None:
    domain = read_domain(folder / "domain.pddl")
    files = sorted(set(folder.glob("*.pddl")) - {folder / "domain.pddl"})
    tasks, reading = timed(lambda: [read_problem(file, domain) for file in files])
    solved = [(task, run.plan) for task in tasks if (run := planner.solve(task)).plan is not None]
    for task, plan in solved:
        states(task, plan)
    adapted, adapting = timed(lambda: sum(adapt(task, plan, disguised(task)).is_solved for task, plan in solved))
    print_row(folder.name, len(tasks), f"{reading:.3f}", len(solved), adapted, f"{adapting:.2f}")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="has a folder for each domain, with domain.pddl and its problems")
    parser.add_argument("--planner", required=True)
    parser.add_argument("--time-limit", type=float, default=120)
    arguments = parser.parse_args()
    print_heading("Domain", "Problems read", "Seconds", "Solved as written back", "Adapted when renamed", "Seconds")
    for file in sorted(arguments.folder.glob("*/domain.pddl")):
        measure(file.parent, Planner(arguments.planner, arguments.time_limit))


if __name__ == "__main__":
    main()
