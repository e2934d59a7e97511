import pytest

import conceptlearn as cl
from conceptlearn.search.variable_names import lettered


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("all ?card: card have the same suit", "all ?card: card have the same suit"),
        ("sum ?price { on(?thing, ?x); cost(?thing, ?price) } > 9", "sum ?"),
    ],
)
def test_lettering_keeps_a_rule_and_the_way_it_reads(body, expected):
    (rule,) = cl.parse(f"rule r(?x) if ?x: tray, {body}").background.rules
    short = lettered(rule)
    assert short == rule
    assert expected in str(short)
    assert not any(name in str(short) for name in ("?x", "?price", "?thing"))
