"""A courier who is not told when its actions work, finds out by trying, and then plans.

Run with `python examples/acting_agent.py`, after `pip install pyperplan`.

Each action's precondition is a concept with a `Model` of its own, and each attempt is an example of it. The
agent asks `suggest` which attempt would teach it most, makes it, and gives the outcome to `observe`.
"""

import shlex
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path
from random import Random

import networkx as nx

import conceptlearn as cl
from conceptlearn import planning
from conceptlearn.planning import Call
from conceptlearn.planning.actions import Fact

HERE = Path(__file__).parent
PLANNER = f"{shlex.quote(sys.executable)} -m pyperplan -s gbf -H hff {{domain}} {{problem}}"
PATIENCE = 30
"""So many moves without a question end the exploring."""


class World:
    """Only this knows the true actions. It shows its state and its objects, and says whether an attempt worked."""

    def __init__(self, task: planning.Task) -> None:
        self._domain, self.state, self.of_type = task.domain, frozenset(task.init), task.of_type

    def attempt(self, step: Call) -> bool:
        action = self._domain.ground(step)
        if action.lacks(self.state):
            return False
        self.state = action.applied(self.state)
        return True


class Skill:
    """What the agent believes of one action."""

    def __init__(self, action: planning.Action, domain: planning.Domain) -> None:
        self.action = action
        self.features = dict(features_of(action, domain))
        self.model = cl.Model("version-space")
        self.adds: set[Fact] = set()
        self.deletes: set[Fact] = set()

    def facts(self, step: Call) -> Mapping[str, Fact]:
        """Each feature, said of a step's objects."""
        grounded = replace(self.action, needs=tuple(self.features.values())).on(step.args)
        return dict(zip(self.features, grounded.needs, strict=True))

    def example(self, step: Call, state: frozenset[Fact]) -> cl.Example:
        """A row that says which features hold."""
        row = {name: "yes" if fact in state else "no" for name, fact in self.facts(step).items()}
        return cl.Example.from_graph(nx.Graph(**row), concept=self.action.name, name=str(step))

    def is_sure(self, example: cl.Example) -> bool:
        return self.model.classify(example).answer == "yes"

    def revise(self, step: Call, before: frozenset[Fact], after: frozenset[Fact], worked: bool) -> None:
        self.model.observe(replace(self.example(step, before), label=worked))
        if len(set(step.args)) == len(step.args):  # else a changed fact might be either of two features
            facts = self.facts(step)
            self.adds |= {self.features[name] for name, fact in facts.items() if fact in after - before}
            self.deletes |= {self.features[name] for name, fact in facts.items() if fact in before - after}

    def learned(self) -> planning.Action:
        """It needs each fact that the model asks for, whether as `must` or as `usually`."""
        [block] = self.model.blocks
        asked = set(map(str, block.whole.conditions))
        needs = tuple(fact for name, fact in self.features.items() if f"[{name} = yes]" in asked)
        adds, deletes = tuple(sorted(self.adds)), tuple(sorted(self.deletes))
        return replace(self.action, needs=needs, adds=adds, deletes=deletes)


class Agent:
    def __init__(self, signatures: planning.Domain) -> None:
        self.signatures, self.random = signatures, Random(0)
        self.skills = {name: Skill(action, signatures) for name, action in signatures.actions.items()}

    def explore(self, world: World) -> None:
        """Experiment while a model has a question; else move on, by a step that is sure to work."""
        moves = 0
        while moves < PATIENCE:
            options = self._options(world)
            if step := self._experiment(options):
                moves = 0
                print(f"try {step}: {'it works' if self.attempt(world, step) else 'it fails'}")
            elif sure := [step for it, step in options.items() if self.skills[step.name].is_sure(it)]:
                moves += 1
                self.attempt(world, self.random.choice(sure))
            else:
                return

    def attempt(self, world: World, step: Call) -> bool:
        before = world.state
        worked = world.attempt(step)
        self.skills[step.name].revise(step, before, world.state, worked)
        return worked

    def domain(self) -> planning.Domain:
        return replace(self.signatures, actions={name: skill.learned() for name, skill in self.skills.items()})

    def _options(self, world: World) -> dict[cl.Example, Call]:
        """Every step that could be tried now, as an example without a label."""
        return {
            skill.example(step, world.state): step
            for name, skill in self.skills.items()
            for step in (Call(name, args) for args in product(*map(world.of_type, skill.action.parameters.values())))
        }

    def _experiment(self, options: Mapping[cl.Example, Call]) -> Call | None:
        """`suggest` may make up a state that the agent is not in. Then any attempt that is still a `maybe` will do."""
        fallback = None
        for name, skill in self.skills.items():
            asks = [example for example in options if example.concept == name]
            if not any(example.label for example in skill.model.examples):
                tried = {frozenset(example.facts) for example in skill.model.examples}
                fallback = fallback or next((options[ask] for ask in asks if frozenset(ask.facts) not in tried), None)
            elif (question := skill.model.suggest(asks)) in options:
                return options[question]
            else:
                verdicts = zip(asks, skill.model.classify_all(asks), strict=True)
                fallback = fallback or next((options[ask] for ask, it in verdicts if it.answer == "maybe"), None)
        return fallback


def features_of(action: planning.Action, domain: planning.Domain) -> Iterator[tuple[str, Fact]]:
    """Every fact about the action's parameters that the types allow, with a name such as `road_from_to`."""
    for predicate, places in domain.predicates.items():
        fitting = [[v for v, types in action.parameters.items() if domain.fits(types, it)] for it in places.values()]
        for args in product(*fitting):
            yield "_".join([predicate, *(arg.name for arg in args)]), Fact(predicate, args)


def main() -> None:
    truth = planning.read_domain(HERE / "courier.pddl")
    agent = Agent(planning.read_domain(HERE / "courier.pddl", bodies=False))
    agent.explore(World(planning.read_problem(HERE / "courier-1.pddl", truth)))
    print(f"\n{agent.domain()}\n")

    task = planning.read_problem(HERE / "courier-3.pddl", truth)
    world, run = World(task), planning.Planner(PLANNER).solve(replace(task, domain=agent.domain()))
    if run.plan is None:
        sys.exit(run.failure)
    for step in run.plan:
        print(f"do {step}")
        if not agent.attempt(world, step):
            sys.exit("That failed.")
    if lacking := task.lacks(world.state):
        sys.exit(f"The plan ended without {lacking}.")
    print(f"Every parcel of a new town is delivered, in {len(run.plan)} steps.")


if __name__ == "__main__":
    main()
