"""Action models learned from clean, noisy and partly observed traces, against the true domains.

Run with `python -m benchmarks.actions TRACES [--problems FOLDER --planner COMMAND]`. TRACES has a folder for each
domain, with `domain.pddl` and files named `*_traj`; FOLDER has one of problems for each, of which the first three
are planned for. Replay is cross-validated: each fifth of the traces, clean, is replayed by a model of the rest.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from random import Random

from benchmarks.tables import print_heading, print_row
from benchmarks.timing import typical_seconds
from conceptlearn.core.errors import InputError
from conceptlearn.core.strips import Domain, State
from conceptlearn.core.terms import Fact
from conceptlearn.planning import Planner, read_domain, read_problem, states
from conceptlearn.planning.actions import Glimpse, Trace, learn_actions, read_traces

FOLDS, PROBLEMS = 5, 3
Damage = Callable[[State, Sequence[Fact], Random], State | Glimpse]


def dropped(rate: float) -> Damage:
    return lambda state, facts, random: frozenset(fact for fact in sorted(state) if random.random() >= rate)


def flipped(rate: float) -> Damage:
    return lambda state, facts, random: state ^ {fact for fact in facts if random.random() < rate}


def glimpsed(rate: float) -> Damage:
    def damage(state: State, facts: Sequence[Fact], random: Random) -> Glimpse:
        seen = {fact for fact in facts if random.random() < rate}
        return Glimpse(seen & state, seen - state)

    return damage


DAMAGES = {
    "clean": dropped(0),
    "2% dropped": dropped(0.02),
    "10% dropped": dropped(0.1),
    "2% flipped": flipped(0.02),
    "10% flipped": flipped(0.1),
    "30% seen": glimpsed(0.3),
}


def damaged(domain: Domain, trace: Trace, damage: Damage, random: Random) -> Trace:
    """A trace gives no types, so an object is taken to have those of the places in which it is seen."""
    uses = [(args, domain.predicates[link]) for link, args in frozenset().union(*trace.states)]
    uses += [(step.args, domain.actions[step.name].parameters) for step in trace.steps]
    typed = {pair for args, parameters in uses for pair in zip(args, parameters.values(), strict=True)}
    facts = []
    for link, parameters in domain.predicates.items():
        places = [{name for name, types in typed if domain.fits(types, wanted)} for wanted in parameters.values()]
        facts += [Fact(link, args) for args in product(*map(sorted, places))]
    return replace(trace, states=[damage(state, facts, random) for state in trace.states])


def replays(domain: Domain, trace: Trace) -> int:
    steps = zip(map(domain.ground, trace.steps), trace.states, trace.states[1:], strict=False)
    return sum(not step.lacks(before) and step.applied(before) == after for step, before, after in steps)


def solves(learned: Domain, true: Domain, problem: Path, planner: Planner) -> bool:
    task = read_problem(problem, true)
    plan = planner.solve(replace(task, domain=learned)).plan
    try:
        return plan is not None and bool(states(task, plan))
    except InputError:
        return False


def measured(folder: Path, damage: Damage, options: argparse.Namespace) -> Counter[str]:
    true, random = read_domain(folder / "domain.pddl"), Random(options.seed)
    clean = [trace for file in sorted(folder.glob("*_traj")) for trace in read_traces(file, true)]
    traces = [damaged(true, trace, damage, random) for trace in clean]
    model = learn_actions(true, traces)
    counts = Counter(steps=model.steps, odd=len(model.contradictions))
    for name in true.actions.keys() - set(model.unseen):
        right, found = true.actions[name], model.domain.actions[name]
        counts.update(true=len(right.needs), found=len(found.needs), kept=len({*right.needs} & {*found.needs}))
        counts.update(wrong=len({*found.adds} - {*right.adds}) + len({*found.deletes} - {*right.deletes}))
    for fold in range(FOLDS):
        rest = learn_actions(true, [trace for at, trace in enumerate(traces) if at % FOLDS != fold])
        counts.update(replayed=sum(replays(rest.domain, trace) for trace in clean[fold::FOLDS]))
    for problem in sorted((options.problems / folder.name).glob("*.pddl"))[:PROBLEMS] if options.problems else ():
        counts.update(problems=1, solved=solves(model.domain, true, problem, Planner(options.planner, 20)))
    return counts


def print_counts(name: str, counts: Counter[str]) -> None:
    print_row(
        name,
        f"{counts['kept']} of {counts['true']}",
        f"{counts['kept'] / counts['found']:.2f}",
        counts["wrong"],
        f"{counts['replayed'] / counts['steps']:.1%}",
        f"{counts['solved']} of {counts['problems']}",
        counts["odd"],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", type=Path)
    parser.add_argument("--problems", type=Path)
    parser.add_argument("--planner", default="pyperplan -s gbf -H hff {domain} {problem}")
    parser.add_argument("--only", nargs="+", choices=DAMAGES, default=DAMAGES)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--each", action="store_true", help="print a row for each domain too")
    options = parser.parse_args()
    folders = sorted(file.parent for file in options.traces.glob("*/domain.pddl"))
    print_heading("Traces", "Preconditions kept", "Precision", "Wrong effects", "Replayed", "Valid plans", "Named")
    for name in options.only:
        results = {folder.name: measured(folder, DAMAGES[name], options) for folder in folders}
        for domain, counts in results.items() if options.each else ():
            print_counts(f"{name}: {domain}", counts)
        print_counts(name, sum(results.values(), Counter()))
    runs = [partial(learn_actions, folder / "domain.pddl", sorted(folder.glob("*_traj"))) for folder in folders]
    print(f"\nCPU seconds to read and learn every domain: {sum(typical_seconds(run, 3) for run in runs):.2f}")


if __name__ == "__main__":
    main()
