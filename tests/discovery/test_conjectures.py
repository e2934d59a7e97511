import json
import random
from itertools import permutations
from pathlib import Path

import pytest

import conceptlearn as cl
from conceptlearn.cli.discover import conjectures
from conceptlearn.discovery.conjectures import agenda, find_conjectures

EXAMPLE = Path(__file__).parents[2] / "examples" / "facts-numbers.concept"
PRODUCTS = [(a, b, a * b) for a in range(1, 201) for b in range(1, 200 // a + 1)]
PRIMES = [n for n in range(2, 201) if all(n % d for d in range(2, n))]
SQUARES = [p * p for p in PRIMES if p * p <= 200]


def facts(name, rows):
    return "".join(f"{name}({', '.join(map(str, row))})\n" for row in rows)


def couples(count=20):
    """Each couple has two children."""
    text = ""
    for n in range(count):
        children = [(f"{parent}{n}", f"{child}{n}") for parent in "ab" for child in "cd"]
        text += facts("wed", [(f"a{n}", f"b{n}"), (f"b{n}", f"a{n}")])
        text += facts("child", children) + facts("parent", [pair[::-1] for pair in children])
    return text


def texts(found):
    return list(map(str, found.conjectures))


def name_of(found, members):
    [name] = [one.rule.name for one in found.concepts if set(one.cases) == {(member,) for member in members}]
    return name


@pytest.mark.parametrize("step", [1, -1])
def test_invents_two_and_three_divisors(step):
    found = find_conjectures(cl.parse(facts("divides", [(a, c)[::step] for a, _, c in PRODUCTS])))
    assert "exactly_2" in name_of(found, PRIMES)
    assert "exactly_3" in name_of(found, SQUARES)
    assert [one.remark for one in found.conjectures].count("transitive") == 1


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_squares_of_primes_under_any_names_and_order(order, step):
    chance = random.Random(str((order, step)))
    names = [f"n{n}" for n in chance.sample(range(201), 201)]
    rows = [[names[n] for n in row] for row in chance.sample(PRODUCTS, len(PRODUCTS))]
    first, second = chance.sample("pq", 2)
    text = facts(first, [(a, c)[::step] for a, _, c in rows]) + facts(second, [[r[i] for i in order] for r in rows])
    found = find_conjectures(cl.parse(text))
    two, three = (name_of(found, [names[n] for n in members]) for members in (PRIMES, SQUARES))
    square = ", ".join(("?y", "?y", "?x")[at] for at in order)
    assert f"{three}(?x) exactly when {second}({square}), {two}(?y)" in texts(found)[:10]


def test_counts_over_a_link_with_a_place_left_open():
    found = find_conjectures(cl.parse(facts("times", PRODUCTS)), top=40)
    assert "exactly_2" in name_of(found, PRIMES)
    assert "exactly_3" in name_of(found, SQUARES)


def test_laws_of_links():
    found = find_conjectures(cl.parse(couples()))
    assert {(str(one), one.remark) for one in found.conjectures[:2]} == {
        ("wed(?x, ?y) if wed(?y, ?x)", "symmetric"),
        ("child(?x, ?y) exactly when parent(?y, ?x)", "inverses"),
    }
    assert texts(found).count("child(?x, ?y) if wed(?x, ?z), child(?z, ?y)") == 1


@pytest.mark.parametrize("text", [EXAMPLE.read_text(encoding="utf-8"), couples()], ids=["numbers", "couples"])
def test_the_output_reads_back_with_the_same_cases(text):
    found = find_conjectures(cl.parse(text), top=40)
    data = cl.parse(f"{text}\n{found}\n")

    def answers(goal, head):
        return {tuple(answer[name] for name in head) for answer in cl.query(data, goal)}

    for concept in found.concepts:
        head = [variable.name for variable in concept.rule.head]
        assert answers(f"{concept.rule.name}({', '.join('?' + name for name in head)})", head) == set(concept.cases)
    for conjecture in found.conjectures:
        [conclusion] = conjecture.conclusion
        head = [name for name in "xyz" if f"?{name}" in str(conclusion)]
        these, those = answers(", ".join(map(str, conjecture.premise)), head), answers(str(conclusion), head)
        assert len(these & those) == conjecture.support
        assert (these ^ those if conjecture.is_equivalence else these - those) == set(conjecture.exceptions)


def test_exceptions_are_listed():
    found = find_conjectures(cl.parse(couples() + "wed(ann, bob)"))
    [symmetry] = [one for one in found.conjectures if one.remark == "symmetric"]
    assert (symmetry.support, symmetry.exceptions) == (40, (("bob", "ann"),))


def test_what_is_declared_is_no_news():
    found = find_conjectures(cl.parse(couples() + "link wed: symmetric\nrule parent(?a, ?b) if child(?b, ?a)"))
    assert found.conjectures
    assert not {"symmetric", "inverses"} & {one.remark for one in found.conjectures}


@pytest.mark.parametrize("seed", range(3))
def test_random_facts_give_no_conjecture(seed):
    chance = random.Random(seed)
    things = [f"t{n}" for n in range(100)]
    text = "".join(facts(link, [chance.sample(things, 2) for _ in range(150)]) for link in "pqr")
    text += "".join(facts(kind, zip(chance.sample(things, 30))) for kind in "abc")
    assert texts(find_conjectures(cl.parse(text))) == []


def test_scenes_keep_their_objects_apart():
    found = find_conjectures(cl.parse("positive t { on(a, b); a: wedge; b: brick }\n" * 12))
    assert ("?x: wedge exactly when on(?x, ?y)", 12) in [(str(one), one.support) for one in found.conjectures]


def test_a_table_has_its_last_column_and_an_unknown_is_no_exception(tmp_path):
    path = tmp_path / "birds.csv"
    path.write_text("skin,flies\n" + "feathers,yes\n" * 20 + "fur,no\n" * 20 + "feathers,?\n" * 9)
    found = find_conjectures(cl.read(path))
    assert [(one.is_equivalence, one.support, one.exceptions) for one in found.conjectures] == [(True, 20, ())] * 2


def test_too_little_to_go_on():
    with pytest.raises(cl.InputError, match="no facts"):
        find_conjectures(cl.parse(""))
    with pytest.raises(cl.NoAnswer, match="3 cases"):
        find_conjectures(cl.parse("on(a, b)"))
    with pytest.raises(cl.NoAnswer, match="discover laws"):
        find_conjectures(cl.parse("".join(f"p{n} [mass = {n}]\n" for n in range(20))))
    with pytest.raises(cl.InputError, match="at least 1"):
        find_conjectures(cl.parse(couples()), top=0)


def test_a_limit_is_reported(monkeypatch):
    monkeypatch.setattr(agenda, "MAX_INVENTIONS", 1)
    assert any("limit on chained links" in note for note in find_conjectures(cl.parse(couples())).notes)


def test_json(capsys):
    conjectures(str(EXAMPLE), top=2, json=True)
    records = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert [record["type"] for record in records[:3]] == ["implication", "equivalence", "concept"]
