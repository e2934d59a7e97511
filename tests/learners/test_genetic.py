from itertools import product

import conceptlearn as cl


def test_it_evolves_counted_rules_and_tells_the_generations() -> None:
    rows = (
        f"{'positive' if (a, b) == ('x', 'y') or (c, d) == ('z', 'x') else 'negative'} p [a={a}, b={b}, c={c}, d={d}]"
        for a, b, c, d in product("xyz", repeat=4)
    )
    data = cl.parse("\n".join(rows))
    model = cl.learn(data, method="genetic", trace=True, seed=3)
    assert model.score(data) == (81, 0)
    assert [(len(rule.body), rule.right, rule.rows) for rule in model.rules] == [(2, 9, 9)] * 2
    assert "generation: no. 2, whose fittest has" in model.trace
    assert "no. 2" not in cl.learn(data, method="genetic", trace=True, generations=1).trace
