from itertools import combinations, permutations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import conceptlearn as cl
from tests import oracle
from tests.learners.test_version_space import described

DOMAINS = {"a": ["p", "q"], "b": ["r", "s", "t", "u"], "n": [0, 1, 2, 3]}
TAXONOMIES = [{}, {"rs": "rs", "rst": "rst"}, {"rs": "rs", "st": "st", "all": "rstu"}]
INSTANCES = list(product(*DOMAINS.values()))


def extents(name, taxonomy):
    """Every set of values that one attribute's conditions can allow."""
    values = DOMAINS[name]
    if name == "n":
        return {frozenset(range(low, high + 1)) for low in values for high in values if low <= high}
    kinds = [frozenset(members) for members in taxonomy.values()] if name == "b" else []
    return {frozenset(values), *(frozenset([value]) for value in values), *kinds}


def covers(hypothesis, row, possibly):
    if hypothesis is None:
        return False
    pairs = zip(hypothesis, row, DOMAINS.values(), strict=True)
    return all(len(allowed) == len(values) or (possibly if v == "?" else v in allowed) for allowed, v, values in pairs)


def text(taxonomy, rows):
    lines = ["attribute a: p, q; attribute b: r, s, t, u; attribute n: 0..3"]
    lines += [f"kind {kind}: {', '.join(members)}" for kind, members in taxonomy.items()]
    lines += ["kind rst: rs; " if "rst" in taxonomy else "kind all: rs, st"] * bool(taxonomy)
    return "\n".join(lines + [f"{label} c [a = {a}, b = {b}, n = {n}]" for label, (a, b, n) in rows])


def rows(unknowns):
    return st.tuples(*(st.sampled_from(values * 2 + ["?"] * unknowns) for values in DOMAINS.values()))


@settings(max_examples=250)
@given(st.sampled_from(TAXONOMIES), st.booleans(), st.data())
def test_rows_agree_with_listing_every_hypothesis(taxonomy, unknowns, data):
    labels = st.sampled_from(["positive", "negative", "negative"])
    lesson = data.draw(st.lists(st.tuples(labels, rows(unknowns)), min_size=1, max_size=6))
    lesson.append(("negative", data.draw(rows(False))))
    asks = data.draw(st.lists(rows(unknowns), min_size=6, max_size=6))
    space = [
        hypothesis
        for hypothesis in [None, *product(*(extents(name, taxonomy) for name in DOMAINS))]
        if all(covers(hypothesis, row, label == "positive") == (label == "positive") for label, row in lesson)
    ]
    read = cl.parse(text(taxonomy, [*lesson, *(("ask", row) for row in [*asks, *INSTANCES])]))
    if not space:
        with pytest.raises(cl.NoAnswer):
            cl.learn(read, method="version-space")
        return
    model = cl.learn(read, method="version-space")
    report, everything = model.report(), read.examples[-len(INSTANCES) :]
    assert report["count"] == len(space)
    sets = {frozenset(i for i in INSTANCES if covers(hypothesis, i, False)) for hypothesis in space} - {frozenset()}

    def extensions(texts):
        pairs = list(zip(INSTANCES, everything, strict=True))
        return {frozenset(i for i, e in pairs if oracle.holds(member, e, False)) for member in described(texts)}

    assert extensions(report["general"]) == {one for one in sets if not any(one < other for other in sets)}
    if None not in space:
        assert extensions(report["specific"]) == {one for one in sets if not any(other < one for other in sets)}
    questions = read.examples[len(lesson) : len(lesson) + len(asks)]
    for row, verdict, predicted in zip(asks, model.classify_all(questions), model.predict(questions), strict=True):
        yes, no = sum(covers(h, row, False) for h in space), sum(not covers(h, row, True) for h in space)
        assert verdict.answer == ("yes" if yes == len(space) else "no" if no == len(space) else "maybe"), row
        assert verdict.prediction == predicted == (yes > no)
        assert verdict.answer != "maybe" or verdict.reason.startswith(f"{yes} of the {len(space)} ")


FACTS = ["a: brick", "b: brick", "a: wedge", "b: wedge", "c: wedge", "on(a, b)", "on(b, c)", "on(c, a)", "a [k = x]"]


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.booleans(), st.sets(st.sampled_from(FACTS), min_size=1, max_size=5)), min_size=4, max_size=7)
)
def test_scenes_agree_with_trying_every_generalization_of_a_positive(scenes):
    lines = (
        f"{'positive' if label or not at else 'negative'} c {{ {'; '.join(sorted(facts))} }}"
        for at, (label, facts) in enumerate(scenes)
    )
    examples = list(cl.parse("kind block: brick, wedge\n" + "\n".join(lines)))
    lesson, facts = examples[:-2], sorted(scenes[0][1])
    said = {*facts, *(fact[:3] + "block" for fact in facts if ":" in fact)}
    conditions = [s.replace("(", "(?").replace(", ", ", ?") if "(" in s else f"?{s}" for s in sorted(said)]
    subsets = (subset for size in range(len(conditions) + 1) for subset in combinations(conditions, size))
    space = [
        hypothesis
        for hypothesis in described("; ".join(subset) or "anything" for subset in subsets)
        if all(oracle.holds(hypothesis, example, False) == example.label for example in lesson)
    ]
    if not space:
        with pytest.raises(cl.NoAnswer):
            cl.learn(lesson, method="version-space")
        return
    for order in list(permutations(lesson))[::17]:
        for example, verdict in zip(
            examples, cl.learn(order, method="version-space").classify_all(examples), strict=True
        ):
            votes = {oracle.holds(hypothesis, example, False) for hypothesis in space}
            assert verdict.answer == ("maybe" if len(votes) == 2 else "yes" if True in votes else "no")
