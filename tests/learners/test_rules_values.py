"""How the rule learner treats values: placeholders, ids, codes, names that clash, wide facts and nested terms."""

import random
import re
from contextlib import suppress

import pytest

import conceptlearn as cl
from conceptlearn.core.errors import NoAnswer


def world(make, count=150, seed=0, first=None, is_sorted=False):
    """`make` gives an example's facts, with `@` for its id, and its label. With `first`, the ids are numbers."""
    chance = random.Random(seed)
    rows = [make(chance) for _ in range(count)]
    if is_sorted:
        rows.sort(key=lambda row: not row[1])
    lines = []
    for at, (facts, label) in enumerate(rows):
        name = f"x{at}" if first is None else str(first + at)
        lines += [facts.replace("@", name), f"{'positive' if label else 'negative'} f({name})"]
    return cl.parse("\n".join(lines))


def learned(data, **options):
    """The rules of an exact model, without their counts."""
    model = cl.learn(data, **options)
    assert model.score(data) == (len(data), 0)
    return re.sub(r" \(\d+ of \d+\)", "", str(model)).strip()


@pytest.mark.parametrize("share", [0.02, 0.3, 0.7])
def test_placeholders_leave_thresholds_on(share):
    def make(chance):
        weight = chance.randint(1, 1000)
        return ("w(@, na)", False) if chance.random() < share else (f"w(@, {weight})", weight > 500)

    assert re.fullmatch(r"rule f\(\?a\) if w\(\?a, \?b\), \?b >= [45]\d\d", learned(world(make)))


def test_numbers_and_names_in_one_column():
    def make(chance):
        age, height, city = chance.randint(1, 99), chance.randint(1, 200), chance.choice("abc")
        facts = f"prop(@, age, {age}); prop(@, height, {height}); prop(@, city, {city}); prop(@, name, n@)"
        return facts, age > 50 and city != "a"

    rule = learned(world(make, 200))
    assert "prop(?a, age, " in rule
    assert cl.learn(world(make, 200)).score(world(make, seed=1))[1] <= 5


@pytest.mark.parametrize("first", [1, 1000])
@pytest.mark.parametrize("more", ["", "; city(@, rome)"])
@pytest.mark.parametrize("ages", [(18, 80), (1, 120)])
def test_an_id_has_no_threshold(first, more, ages):
    def make(chance):
        age, smokes = chance.randint(*ages), chance.random() < 0.6
        return f"age(@, {age}){more}" + ("; smoker(@)" if smokes else ""), smokes and age > 45

    rule = learned(world(make, 120, first=first, is_sorted=True))
    assert re.fullmatch(r"rule f\(\?a\) if \?a: smoker, age\(\?a, \?b\), \?b >= 4\d", rule)


def test_an_id_with_only_kinds_has_no_threshold():
    def make(chance):
        kinds = [kind for kind in ("old", "smoker", "tall") if chance.random() < 0.6]
        return "; ".join(f"{kind}(@)" for kind in ["person", *kinds]), {"old", "smoker"} <= set(kinds)

    assert learned(world(make, first=1, is_sorted=True)) == "rule f(?a) if ?a: old & smoker"


def test_an_id_has_no_threshold_where_nothing_else_fits():
    labels = iter([True] * 50 + [False] * 50)
    data = world(lambda chance: (f"age(@, {chance.randint(18, 80)})", next(labels)), 100, first=1)
    with suppress(NoAnswer):
        assert not re.search(r"\?a [<>]", str(cl.learn(data)))


NUMBER_FACTS = {
    "none": [],
    "kinds": [f"even({n})" for n in range(0, 61, 2)],
    "successors": [f"next({n}, {n + 1})" for n in range(60)],
    "divisors": [f"divides({d}, {n})" for n in range(1, 61) for d in range(1, n + 1) if n % d == 0],
}


@pytest.mark.parametrize("facts", NUMBER_FACTS)
def test_a_concept_of_numbers_has_thresholds(facts):
    examples = [f"{'positive' if n > 30 else 'negative'} big({n})" for n in range(1, 61)]
    assert learned(cl.parse("\n".join([*NUMBER_FACTS[facts], *examples]))) == "rule big(?a) if ?a >= 31"


def test_a_kind_of_number_with_a_threshold():
    examples = [f"{'positive' if n > 30 and n % 2 == 0 else 'negative'} f({n})" for n in range(1, 61)]
    rule = learned(cl.parse("\n".join([*NUMBER_FACTS["kinds"], *examples])))
    assert re.fullmatch(r"rule f\(\?a\) if \?a: even, \?a >= 3[12]", rule)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("fact", ["status(@, {})", "@ [status = {}]"])
def test_codes_form_a_set(seed, fact):
    def make(chance):
        code = chance.choice([200, 201, 301, 400, 404, 418, 500, 503])
        return fact.format(code), code in (201, 404, 503)

    rule = learned(world(make, 200, seed))
    assert re.findall(r"\d+", rule) == ["201", "404", "503"]


def test_sharing_a_value_is_still_counted():
    def make(chance):
        return f"phone(@, p{chance.randrange(120)})", True

    phones = [make(random.Random(seed))[0] for seed in range(150)]
    rows = iter([(fact, phones.count(fact) > 2) for fact in phones])
    assert "at least 3" in learned(world(lambda _: next(rows)))


def clashing(names, count):
    chance, scenes = random.Random(1), []
    for at in range(count):
        roles = {name: chance.choice(["db", "web", "cache"]) for name in names}
        one, other = chance.sample(names, 2)
        facts = "; ".join(f"{name} [role = {role}]" for name, role in roles.items())
        scenes.append(f"{'positive' if roles[one] == 'db' else 'negative'} c g{at} {{ {facts}; link({one}, {other}) }}")
    return "\n".join(scenes)


@pytest.mark.parametrize(("method", "count"), [("rules", 60), ("near-miss", 24), (None, 24)])
def test_an_object_named_like_a_value(method, count):
    assert "[role = db]" in learned(cl.parse(clashing(["db", "web", "n3"], count)), method=method)


def test_every_value_named_like_an_object():
    text = clashing(["db", "web", "cache"], 24)
    assert "[role = db]" in learned(cl.parse(text), method="rules")
    with pytest.raises(NoAnswer, match="list them with `attribute role: "):
        cl.learn(cl.parse(text), method="near-miss")
    assert "[role = db]" in learned(cl.parse(f"attribute role: db, web, cache\n{text}"), method="near-miss")


@pytest.mark.parametrize("seed", [1, 2])
def test_a_threshold_in_a_wide_fact(seed):
    def make(chance):
        rows = [
            (chance.choice(["wire", "card", "cash"]), chance.choice("uvwxyz"), chance.randint(1, 10_000))
            for _ in range(chance.randint(5, 30))
        ]
        facts = (
            f"txn(@_{at}, @, {how}, {where}, {amount}, {chance.choice(['web', 'app', 'desk'])}, {chance.randrange(24)})"
            for at, (how, where, amount) in enumerate(rows)
        )
        return "; ".join(facts), any(row[:2] == ("wire", "z") and row[2] > 4000 for row in rows)

    rule = learned(world(make, 200, seed))
    assert re.fullmatch(r"rule f\(\?a\) if txn\(\?b, \?a, wire, z, \?c, \?d, \?e\), \?c >= [34]\d\d\d", rule)


def test_two_columns_of_one_fact_are_equal():
    def make(chance):
        one, other = chance.sample(range(30), 2)
        is_same = chance.random() < 0.4
        return f"invoice(@, u{one}, u{one if is_same else other}, {chance.randint(10, 999)})", is_same

    assert learned(world(make)) == "rule f(?a) if invoice(?a, ?b, ?b, ?c)"


def test_nested_terms_are_named_as_a_limit():
    def make(chance):
        weight = chance.randint(1, 100_000)
        return f"has(@, weight({weight}))", weight > 50_000

    with pytest.raises(NoAnswer, match=r"do not look inside nested terms, such as weight\(\d+\) in has"):
        cl.learn(world(make))
