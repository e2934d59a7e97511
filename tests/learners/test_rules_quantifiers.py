"""Counts, "only", denied programs, and the search that keeps within OWL."""

from random import Random

import pytest

import conceptlearn as cl


def families(is_member, count=120, noise=0):
    chance, lines = Random(1), []
    for n in range(count):
        jobs = [chance.choice(["doctor", "doctor", "smith", "poet"]) for _ in range(chance.randint(0, 4))]
        lines += [f"p{n}: person", *(f"child(p{n}, c{n}x{at}); c{n}x{at}: {job}" for at, job in enumerate(jobs))]
        lines.append(f"{'positive' if is_member(jobs) != (chance.random() < noise) else 'negative'} proud(p{n})")
    return cl.parse("\n".join(lines))


@pytest.mark.parametrize(
    ("is_member", "body"),
    [
        (lambda jobs: "poet" not in jobs, "not { child(?a, ?b); ?b: poet }"),
        (lambda jobs: set(jobs) <= {"doctor"}, "not { child(?a, ?b); not ?b: doctor }"),
        (lambda jobs: jobs.count("doctor") >= 2, "at least 2 ?b: doctor { child(?a, ?b) }"),
        (lambda jobs: len(jobs) <= 2, "at most 2 ?b { child(?a, ?b) }"),
    ],
)
@pytest.mark.parametrize("language", ["full", "owl"])
def test_what_is_said_of_all_the_children(is_member, body, language):
    [rule] = cl.learn(families(is_member), language=language).rules
    assert rule == cl.parse(f"rule proud(?a) if {body}").background.rules[0]


def test_only_holds_because_there_is_none():
    model = cl.learn(families(lambda jobs: set(jobs) <= {"doctor"}))
    verdict = model.classify(cl.parse("ann: person; ask proud(ann)").examples[0])
    assert verdict.answer == "yes"
    assert "holds because there is no child(ann, ?b)" in verdict.reason


def test_scenes_are_counted_too():
    chance, lines = Random(2), []
    for _ in range(80):
        colours = [chance.choice(["red", "blue"]) for _ in range(chance.randint(2, 7))]
        scene = "; ".join(f"o{at}: {colour}" for at, colour in enumerate(colours))
        lines.append(f"{'positive' if colours.count('red') >= 4 else 'negative'} bright {{ {scene} }}")
    assert str(cl.learn(cl.parse("\n".join(lines)), method="rules")).startswith("rule bright if at least 4 ?a: red")


def test_a_cycle_is_left_out_for_owl():
    chance = Random(3)
    pairs = {(chance.randrange(40), chance.randrange(40)) for _ in range(260)}
    mutual = {a for a, b in pairs if (b, a) in pairs}
    lines = [f"likes(p{a}, p{b})" for a, b in sorted(pairs)]
    data = cl.parse("\n".join(lines + [f"{'positive' if n in mutual else 'negative'} glad(p{n})" for n in range(40)]))
    assert str(cl.learn(data)).startswith("rule glad(?a) if likes(?a, ?b), likes(?b, ?a)")
    try:
        assert "likes(?a, ?b), likes(?b, ?a)" not in str(cl.learn(data, language="owl"))
    except cl.NoAnswer as error:
        assert "no rule for glad" in str(error)
