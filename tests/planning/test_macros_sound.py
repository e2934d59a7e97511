"""A macro against its own steps, on random domains, in every binding and in the states that matter."""

from dataclasses import replace
from itertools import product

from hypothesis import given, settings
from hypothesis import strategies as st

from conceptlearn.core.strips import EQUAL, Action, Call, Domain, Task
from conceptlearn.core.terms import Fact, Variable
from conceptlearn.planning import expanded, learn_macros, parse_domain, prepared, states
from conceptlearn.planning.execution import why_inapplicable
from conceptlearn.planning.macros.candidates import MacroCandidate, with_macros
from conceptlearn.planning.macros.composition import compose, inequality_constraints
from conceptlearn.planning.macros.grounding import Grounder

TYPES = {"thing": ("object",), "box": ("thing",), "room": ("object",)}
OBJECTS = {"b": ("box",), "c": ("box",), "d": ("box",), "t": ("thing",), "r": ("room",)}
X, Y = Variable("x"), Variable("y")
PREDICATES = {"flag": {}, "mark": {X: ("object",)}, "tie": {X: ("object",), Y: ("object",)}}
EMPTY = Domain("random", TYPES, {"k": ("box",)}, PREDICATES)
KINDS = [("object",), ("thing",), ("box",), ("box", "room")]


def facts(rng, terms, most, links=("flag", "mark", "mark", "tie", "tie")):
    names = rng.choices(links, k=rng.randint(0, most))
    return tuple(dict.fromkeys(Fact(n, tuple(rng.choices(terms, k=len(PREDICATES.get(n, "xy"))))) for n in names))


def random_domain(rng):
    actions, terms = {}, [X, X, Y, Y, "k"]
    for name in "pqr":
        parameters = {X: rng.choice(KINDS), Y: rng.choice(KINDS)}
        needs, forbids = facts(rng, terms, 2), facts(rng, terms, 1, ("mark", "tie", EQUAL))
        costs = (rng.randint(1, 5),)
        actions[name] = Action(name, parameters, needs, forbids, facts(rng, terms, 2), facts(rng, terms, 2), costs)
    return replace(EMPTY, actions=actions)


def random_chunk(rng, domain):
    while True:
        terms = [*map(Variable, "abc"), *(["k"] if rng.random() < 0.3 else [])]
        steps = [Call(rng.choice("pqr"), tuple(rng.choices(terms, k=2))) for _ in range(rng.randint(2, 4))]
        if macro := compose(domain, steps):
            return MacroCandidate(macro, tuple(inequality_constraints(domain, macro)), (), ())
        domain.actions.update(random_domain(rng).actions)
        vars(domain).pop("changing", None)


def calls(task, action):
    return [Call(action.name, args) for args in product(*map(task.of_type, action.parameters.values()))]


def disagreements(domain, candidate):
    """The bindings in which the macro applies, but its steps fail or end elsewhere."""
    faster = with_macros(domain, [candidate])
    task = prepared(Task("any", domain, OBJECTS), faster)
    for call in calls(task, faster.actions[candidate.macro.name]):
        macro, steps = faster.ground(call), expanded([call], faster)
        needs = {fact for fact in macro.needs if fact.link in PREDICATES}
        touched = {fact for step in map(domain.ground, steps) for fact in step.forbids + step.adds + step.deletes}
        # Facts do not interact, so the emptiest and the fullest state stand for all.
        for facts_held in needs, needs | touched - set(macro.forbids):
            state = start = frozenset({*task.init, *facts_held})
            if why_inapplicable(task, call, start) is None:
                stuck = False
                for step in steps:
                    stuck |= why_inapplicable(task, step, state) is not None
                    state = domain.ground(step).applied(state)
                if stuck or state != macro.applied(start):
                    yield call


seeds = st.randoms(use_true_random=True)


@settings(max_examples=200)
@given(seeds)
def test_a_macro_applies_only_where_its_steps_do_with_the_same_result(rng):
    domain = random_domain(rng)
    candidate = random_chunk(rng, domain)
    assert list(disagreements(domain, candidate)) == []
    assert candidate.macro.costs == (sum(domain.actions[step.name].costs[0] for step in candidate.macro.steps),)


@settings(max_examples=80)
@given(seeds)
def test_each_guard_is_needed(rng):
    domain = random_domain(rng)
    candidate = random_chunk(rng, domain)
    for pair in candidate.inequalities:
        assert any(
            disagreements(
                domain, replace(candidate, inequalities=tuple(p for p in candidate.inequalities if p != pair))
            )
        )


@settings(max_examples=60)
@given(seeds)
def test_ground_actions_are_counted_as_a_plain_loop_counts_them(rng):
    domain = random_domain(rng)
    candidate = random_chunk(rng, domain)
    domain = replace(domain, actions={n: replace(a, adds=(), deletes=()) for n, a in domain.actions.items()})
    task = Task("any", domain, OBJECTS, facts(rng, [*OBJECTS, "k"], 20))
    ready = prepared(task, with_macros(domain, [candidate]))
    found = [c for c in calls(ready, candidate.macro) if why_inapplicable(ready, c, set(ready.init)) is None]
    assert len(found) == Grounder(task).count(candidate) <= Grounder(task).tuples(candidate)


@settings(max_examples=20)
@given(seeds)
def test_any_plan_can_be_learned_from(rng):
    domain = random_domain(rng)
    task = Task("walk", domain, OBJECTS, facts(rng, [*OBJECTS, "k"], 12))
    state, plan = frozenset(task.init), []
    every = [call for action in domain.actions.values() for call in calls(task, action)]
    while len(plan) < 12 and (possible := [call for call in every if why_inapplicable(task, call, state) is None]):
        plan.append(rng.choice(possible))
        state = domain.ground(plan[-1]).applied(state)
    task = replace(task, goal=tuple(sorted(state - set(task.init))))
    faster = learn_macros(domain, [task] * 3, plans=[plan] * 3).domain
    assert domain.actions.items() <= faster.actions.items()
    assert states(prepared(task, faster), plan)
    assert str(parse_domain(str(faster))) == str(faster)
