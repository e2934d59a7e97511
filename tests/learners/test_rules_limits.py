"""Ordinary data reaches no limit of the rule search, and a limit that is reached never passes for a finding."""

from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest

import conceptlearn as cl
from conceptlearn.learners.rules.effort import Effort
from tests.learners.test_rules_results import FAULTS, errors, lines, task

ALIKE = "nothing was found that tells"
REACH = ["rule reach(?a, ?b) if edge(?a, ?b)", "rule reach(?a, ?b) if edge(?a, ?c), reach(?c, ?b)"]


def accounts(count, each):
    """Their transactions, and for each account whether one of its balances is negative."""
    random, facts, is_bad = Random(0), [], {f"a{n}": n % 3 == 0 for n in range(count)}
    for account in is_bad:
        for n in range(each):
            balance = -random.randint(1, 99) if is_bad[account] and n == 7 else random.randint(0, 999)
            facts += [("txn", account, f"{account}t{n}"), ("balance", f"{account}t{n}", balance)]
    return facts, is_bad


def labelled(facts, labels):
    return task(facts, [("f", it) for it in labels if labels[it]], [("f", it) for it in labels if not labels[it]])


def said(data, **options):
    try:
        return " ".join(cl.learn(data, **options).notes)
    except cl.NoAnswer as error:
        return str(error)


@pytest.mark.parametrize("each", [70, 1000])
def test_a_link_with_many_rows_a_parent(each):
    model = cl.learn(labelled(*accounts(300, each)))
    assert lines(model) == ["rule f(?a) if txn(?a, ?b), balance(?b, ?c), ?c < 0"]


def test_many_rows_of_a_parent_that_examples_share():
    facts, is_bad = accounts(60, 400)
    orders = {f"{account}o{n}": account for account in is_bad for n in range(6)}
    facts += [("from", order, account) for order, account in orders.items()]
    model = cl.learn(labelled(facts, {order: is_bad[account] for order, account in orders.items()}))
    assert lines(model) == ["rule f(?a) if from(?a, ?b), txn(?b, ?c), balance(?c, ?d), ?d < 0"]


def test_a_count_among_hundreds_is_exact():
    facts = [("txn", f"a{size}", f"a{size}t{n}") for size in range(1, 200) for n in range(size)]
    model = cl.learn(labelled(facts, {f"a{size}": size >= 137 for size in range(1, 200)}))
    assert lines(model) == ["rule f(?a) if at least 137 ?b { txn(?a, ?b) }"]


def test_a_long_chain():
    assert lines(cl.learn(cl.read(FAULTS / "rules" / "chain.concept"))) == REACH


def test_a_hundred_chains_of_a_hundred():
    random, chains = Random(0), [[f"n{chain}_{n}" for n in range(101)] for chain in range(100)]
    spans = [[chain[at] for at in sorted(random.sample(range(101), 2))] for chain in chains[:60]]
    negatives = [(b, a) for a, b in spans[:30]] + [(one[0], other[1]) for one, other in pairwise(spans[30:])]
    edges = [("edge", *pair) for chain in chains for pair in pairwise(chain)]
    model = cl.learn(task(edges, [("reach", *pair) for pair in spans], [("reach", *pair) for pair in negatives]))
    assert lines(model) == REACH


def test_a_rule_of_nine_conditions():
    random = Random(0)
    things = {f"o{n}": {k for k in range(12) if random.random() < 0.9} for n in range(400)}
    facts = [(f"k{k}", it) for it, kinds in things.items() for k in kinds]
    data = labelled(facts, {it: kinds >= set(range(9)) for it, kinds in things.items()})
    model = cl.learn(data)
    assert (model.size, errors(model, data)) == (10, 0)


def test_numbers_that_share_no_value_are_compared():
    random = Random(0)
    things = {f"o{n}": [round(random.random(), 6) for _ in range(20)] for n in range(100)}
    facts = [(f"m{at:02}", it, f"{value:f}") for it, values in things.items() for at, value in enumerate(values)]
    model = cl.learn(labelled(facts, {it: values[17] < values[19] for it, values in things.items()}))
    assert lines(model) == ["rule f(?a) if m17(?a, ?b), m19(?a, ?c), ?b < ?c"]


def paths(length):
    """Only the colour at the far end of its path tells an example's label."""
    facts = [("next", f"n{path}_{n}", f"n{path}_{n + 1}") for path in range(40) for n in range(length)]
    facts += [("red" if path % 2 else "blue", f"n{path}_{length}") for path in range(40)]
    return labelled(facts, {f"n{path}_0": path % 2 for path in range(40)})


def test_a_poor_result_is_followed_by_a_wider_search():
    data = paths(14)
    assert errors(cl.learn(data), data) == 0


def test_a_search_that_gives_up_names_its_limit_and_does_not_blame_the_data(monkeypatch):
    monkeypatch.setattr(Effort, "widened", lambda effort, _: replace(effort, work=1))
    message = said(paths(14))
    assert "limit of work" in message and ALIKE not in message


def test_a_time_limit_buys_more_search(monkeypatch):
    monkeypatch.setattr(Effort, "usual", lambda _: Effort(work=1))
    facts = [("next", f"n{path}_{n}", f"n{path}_{n + 1}") for path in range(80) for n in range(4)]
    facts += [("red", f"n{path}_4") for path in range(10)] + [("big", f"n{path}_0") for path in range(10, 40)]
    data = labelled(facts, {f"n{path}_0": path < 40 for path in range(80)})
    hurried = cl.learn(data)
    assert errors(hurried, data) == 10 and "limit of work" in " ".join(hurried.notes)
    assert errors(cl.learn(data, time_limit=3600), data) == 0


def trains(last_shape):
    shapes = ["box"] * 5 + [last_shape]
    return [fact for n, shape in enumerate(shapes) for fact in [("car", f"t{n}", f"c{n}"), ("shape", f"c{n}", shape)]]


def test_examples_whose_own_objects_are_alike_are_named():
    assert ALIKE in said(labelled(trains("box"), {f"t{n}": n < 3 for n in range(6)}))


def test_examples_are_not_called_alike_if_the_bias_hides_what_tells_them_apart(tmp_path):
    text = "head_pred(f,1). body_pred(car,2).\n" + "".join(f"car(t{n},c{n}). weight(c{n},{n}).\n" for n in range(6))
    (tmp_path / "task.pl").write_text(text + "".join(f"{'pos' if n < 3 else 'neg'}(f(t{n})).\n" for n in range(6)))
    assert ALIKE not in said(cl.read(tmp_path / "task.pl"))


def test_scenes_are_alike_whatever_their_objects_are_called():
    data = cl.parse("positive c { a: brick; on(a, b) }\nnegative c { x: brick; on(x, y) }")
    assert ALIKE in said(data, method="rules")


@pytest.mark.parametrize(("is_planted", "advice"), [(True, ["max_vars(4)"]), (False, [])])
def test_a_higher_limit_is_advised_only_if_it_helps(tmp_path, is_planted, advice):
    random = Random(0)
    pairs = [(n, n + 3) for n in range(50)] if is_planted else [random.sample(range(60), 2) for _ in range(50)]
    text = "head_pred(f,2). body_pred(next,2). max_vars(3).\n" + "".join(f"next(n{n},n{n + 1}).\n" for n in range(60))
    text += "".join(f"pos(f(n{a},n{b})). neg(f(n{b},n{random.randrange(b) + 1 if b else 1})).\n" for a, b in pairs)
    (tmp_path / "task.pl").write_text(text)
    message = said(cl.read(tmp_path / "task.pl"))
    assert [word for word in message.split() if word.startswith("max_vars(") and "(3)" not in word] == advice


def test_lists_that_no_part_tells_apart_are_not_called_alike(tmp_path):
    cases = "".join(f"pos(f([{2 * n},2])). neg(f([{2 * n + 1},2])).\n" for n in range(5))
    (tmp_path / "task.pl").write_text("tail([_|T], T).\n" + cases)
    assert ALIKE not in said(cl.read(tmp_path / "task.pl"))


def test_a_forbidden_recursion_is_advised_before_longer_rules(tmp_path):
    text = "head_pred(above,2). body_pred(boss,2). max_vars(3).\n"
    random, above = Random(0), {0: set()}
    for n in range(1, 40):
        boss = random.randrange(n)
        above[n] = {boss, *above[boss]}
        text += f"boss(e{boss},e{n}).\n"
    for sign, holds in ("pos", True), ("neg", False):
        pairs = [(one, other) for one in above for other in above if (one in above[other]) == holds]
        text += "".join(f"{sign}(above(e{one},e{other})).\n" for one, other in random.sample(pairs, 40))
    (tmp_path / "task.pl").write_text(text)
    assert "and with enable_recursion it fits" in said(cl.read(tmp_path / "task.pl"))
    (tmp_path / "task.pl").write_text("enable_recursion.\n" + text)
    data = cl.read(tmp_path / "task.pl")
    assert errors(cl.learn(data), data) == 0
