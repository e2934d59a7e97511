"""Structure mapping: the textbook's cases, the rules of matching, and the search against brute force."""

import json
import os
import subprocess
import sys
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import conceptlearn as cl
from benchmarks.analogy import measure, planted
from conceptlearn.cli.analogy import analogy
from conceptlearn.discovery.analogy import assignment, find_analogy, match_hypotheses

EXAMPLES = Path(__file__).parents[2] / "examples"


def bundled(base, target):
    return find_analogy(*(cl.read(EXAMPLES / f"analogy-{name}.concept") for name in (base, target)))


def between(base, target):
    return find_analogy(cl.parse(base), cl.parse(target))


def inferred(found):
    return found.record()["inferences"]


def test_heat_flows_like_water(capsys):
    analogy(str(EXAMPLES / "analogy-water.concept"), str(EXAMPLES / "analogy-heat.concept"), json=True)
    assert json.loads(capsys.readouterr().out) == {
        "mapping": {"beaker": "coffee", "vial": "ice_cube", "water": "heat", "pipe": "bar", "pressure": "temperature"},
        "inferences": ["cause(greater(temperature(coffee), temperature(ice_cube)), flow(coffee, ice_cube, heat, bar))"],
        "score": round(3 / 7, 4),
    }


def test_a_number_and_a_text_that_look_alike_stay_apart():
    assert between('r(1, "1")\nr("1", c)', "r(x, y)\nr(y, z)").mapping == {"1": "x", '"1"': "y", "c": "z"}


def test_the_nucleus_is_heavier_but_not_hotter():
    found = bundled("sun", "atom")
    assert found.mapping == {"sun": "nucleus", "planet": "electron", "mass": "mass"}
    why = "cause(and(greater(mass(nucleus), mass(electron)), attracts(nucleus, electron)), revolves(electron, nucleus))"
    assert why in inferred(found)
    assert "temperature" not in str(found)


def test_a_proof_about_segments_becomes_one_about_angles():
    found = bundled("segments", "angles")
    assert found.functions == {"length": "measure", "segment": "angle"}
    bac, cad, dae, bad, cae = (f"measure(angle(a{x}, a{y}))" for x, y in ["bc", "cd", "de", "bd", "ce"])
    sums = f"equal(plus({bac}, {cad}), plus({cad}, {dae}))"
    assert inferred(found) == [
        f"by_adding(equal({bac}, {dae}), {sums})",
        f"by_joining(and(between(ab, ac, ad), between(ac, ad, ae)), {sums}, equal({bad}, {cae}))",
    ]


def test_a_system_beats_more_numerous_loose_facts():
    base = "cause(p(a, b), q(b, a)); r(a, b); s(a, b); t(a, b)"
    assert between(base, "cause(p(x, y), q(y, x)); r(u, v); s(u, v); t(u, v)").mapping == {"a": "x", "b": "y"}


def test_attributes_and_names_only_settle_ties():
    assert between("on(a, b); a [colour = red]", "on(u, v); on(x, y); x [colour = red]").things["a"] == "x"
    assert between("on(a, y)", "on(u, v); on(x, y)").things["a"] == "x"
    assert between("on(a, b); a: big & red & hot", "on(u, v); v: big & red & hot").things["a"] == "u"


def test_inferences_follow_a_chain_and_make_up_what_is_lacking():
    base = "cause(p(a, b), q(b, c)); cause(q(b, c), r(c, 3)); hotter(a, b)"
    assert inferred(between(base, "p(x, new_c)")) == [
        "cause(p(x, new_c), q(new_c, new_new_c))",
        "cause(q(new_c, new_new_c), r(new_new_c, 3))",
    ]


def test_the_denial_of_a_stated_fact_is_not_inferred():
    assert inferred(between("on(a, b); not(likes(a, b))", "on(x, y); likes(x, y)")) == []


def test_symmetric_links_and_conjunctions_match_either_way_round():
    base = "link near: symmetric\ncause(and(near(a, b), p(a, b)), q(a, b))"
    found = between(base, "cause(and(p(x, y), near(y, x)), q(x, y))")
    assert (found.mapping, found.inferences, found.score) == ({"a": "x", "b": "y"}, (), 1)


def test_one_scene_is_a_description():
    assert between("positive arch { on(a, b) }", "ask arch [size = 2] { on(x, y) }").mapping == {"a": "x", "b": "y"}


@pytest.mark.parametrize(
    ("base", "target"),
    [
        ("a: red [size = 2]", "x: red [size = 2]"),
        ("likes(a, b)", "hates(x, y)"),
        ("likes(a, a)", "likes(x, y)"),
        ("cause(p(a, b), q(a, b))", "cause(r(x, y), s(x, y))"),
        ("greater(mass(a), mass(b))", "less(mass(x), mass(y))"),
    ],
)
def test_no_analogy(base, target):
    with pytest.raises(cl.NoAnswer, match="no relation in common"):
        between(base, target)


@pytest.mark.parametrize(
    ("base", "target", "cause"),
    [
        ("# nothing", "on(x, y)", "the base is empty"),
        ("on(a, b)", "kind block: brick", "the target is empty"),
        ("positive c { on(a, b) }\nnegative c { on(b, b) }", "on(x, y)", "the base has 2 examples"),
    ],
)
def test_bad_input(base, target, cause):
    with pytest.raises(cl.InputError, match=cause):
        between(base, target)


def test_limits_are_told(monkeypatch):
    base, target, _ = planted(0, 1, False, things=20, facts=20)
    monkeypatch.setattr(assignment, "_MAX_GUESSES", 1)
    assert "met its limit" in between(base, target).notes[0]
    monkeypatch.setattr(match_hypotheses, "MAX_CELLS", 100)
    with pytest.raises(cl.InputError, match="too large"):
        between(base, target)


def links(things):
    return st.sets(st.tuples(st.sampled_from("pq"), st.sampled_from(things), st.sampled_from(things)), max_size=10)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(links("abcd"), links("vwxyz"))
def test_small_cases_match_as_much_as_brute_force(base, target):
    base, target = base | {("p", "a", "b")}, target | {("p", "x", "y")}

    def matched(mapping):
        return sum((name, mapping.get(one), mapping.get(other)) in target for name, one, other in base)

    found = between(*("\n".join("{}({}, {})".format(*link) for link in sorted(side)) for side in (base, target)))
    assert len(set(found.things.values())) == len(found.things)
    assert matched(found.things) == max(
        matched(dict(zip("abcd", way, strict=True))) for way in permutations("vwxyz", 4)
    )


@pytest.mark.parametrize("is_nested", [False, True])
@pytest.mark.parametrize("names", [1, 30])
def test_a_damaged_copy_of_a_large_structure(names, is_nested):
    assert measure(*planted(0, names, is_nested))[0] >= 0.95


@pytest.mark.parametrize("form", ["next({0}{1}, {0}{2})", "link next: symmetric; next({0}{2}, {0}{1})"])
def test_a_long_chain_of_links_that_all_look_alike(form):
    found = between(
        *("\n".join(form.format(side, n + by, n + by + 1) for n in range(30)) for side, by in [("a", 0), ("x", 7)])
    )
    assert (found.score, found.notes) == (1, ())


def test_attributes_tell_many_like_parts_apart():
    found = between(*("\n".join(f"on({top}{n}, {top}-{n}); {top}{n}: kind{n}" for n in range(20)) for top in "ax"))
    assert found.things == {f"a{end}{n}": f"x{end}{n}" for n in range(20) for end in ["", "-"]}


def test_the_same_answer_under_two_hash_seeds():
    program = (
        "from benchmarks.analogy import *\n"
        "print(find_analogy(*map(cl.parse, planted(1, 1, True, things=20, facts=15)[:2])))"
    )
    first, second = (
        subprocess.check_output([sys.executable, "-c", program], cwd=EXAMPLES.parent, env=os.environ | seed)
        for seed in ({"PYTHONHASHSEED": "1"}, {"PYTHONHASHSEED": "2"})
    )
    assert first == second


def test_one_place_statements_under_a_cause_count():
    found = find_analogy(cl.parse("cause(rains(sky), wet(road))"), cl.parse("rains(cloud); wet(lawn)"))
    assert found.record()["inferences"] == ["cause(rains(cloud), wet(lawn))"]
    assert (
        "cry"
        not in find_analogy(cl.parse("cause(hit(a, b), cry(b))"), cl.parse("cause(hit(x, y), laugh(y))")).record()[
            "mapping"
        ]
    )
