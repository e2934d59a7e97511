"""The search works on bits that it computes by shortcuts, so they are checked against the matcher."""

from random import Random

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import conceptlearn as cl
from conceptlearn.core.conditions import inner
from conceptlearn.learners.rules.covering import CoveringSearch
from conceptlearn.learners.rules.language_bias import LanguageBias
from conceptlearn.learners.rules.mdl import Scorer
from conceptlearn.learners.rules.owl import has_cycle
from conceptlearn.learners.rules.search import SearchSpace
from conceptlearn.learners.rules.tuning import Tuning
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.coverage import cover
from conceptlearn.search.budget import Budget

DECLARED = "link near: symmetric\nkind block: brick, wedge\n"


def scene(random, names, unknowns):
    def value(*values):
        return "?" if unknowns and random.random() < 0.15 else random.choice(values)

    said = [
        f"{name}: {random.choice(['brick', 'wedge', 'ball'])} [colour = {value(*'rgby')}, size = {value(1, 2, 3.5)}]"
        for name in names
    ]
    for link, arity in ("on", 2), ("near", 2), ("between", 3):
        said += [
            f"{link}({', '.join(random.choices(names, k=arity))})" for _ in range(random.randrange(len(names) + 1))
        ]
    return "; ".join(said)


def lesson(seed, arity, in_scenes, unknowns):
    random, names = Random(seed), [f"o{n}" for n in range(4 if in_scenes else 9)]
    text = DECLARED + ("" if in_scenes else scene(random, names, unknowns))
    for label in ["positive"] * 6 + ["negative"] * 6:
        args = f"({', '.join(random.choices(names, k=arity))})" if arity else ""
        text += f"\n{label} c{args}" + (f" {{ {scene(random, names, unknowns)} }}" if in_scenes else "")
    return cl.parse(text)


@settings(max_examples=40, deadline=None)
@given(st.integers(0, 10**6), st.integers(0, 2), st.booleans(), st.booleans(), st.booleans())
def test_each_component_covers_what_its_conditions_do(seed, arity, in_scenes, unknowns, only_trees):
    data = lesson(seed, arity, in_scenes or not arity, unknowns)
    examples = list(data.examples)
    index, positives = indexed(examples, data.background, "c"), sum(example.label for example in examples)
    language = LanguageBias(index, "c", arity, {}, only_trees := only_trees and arity == 1)
    search = SearchSpace(language, Scorer(positives, len(examples) - positives, 0), Budget(), Tuning())
    CoveringSearch(search, 1_000_000).run()
    components = search.components
    numbers = Random(seed).sample(range(len(components)), min(len(components), 1000))
    groups = [number for number in numbers if any(map(inner, components[number].added))]
    for number in {*numbers[:100], *groups[:100]}:
        rule = search.rule((number,))
        assert not (only_trees and has_cycle(rule)), str(rule)
        assert np.array_equal(components.unpacked(components.covers[:, number]), cover(index, rule.description)), str(
            rule
        )
