"""Describing the negatives instead, and classes that are far from even."""

from random import Random

import pytest

import conceptlearn as cl


def test_tidy_negatives_are_denied():
    chance, lines = Random(4), []
    for n in range(300):
        kinds = {kind for kind in "abcdef" if chance.random() < 0.5}
        is_member = any({*pair} <= kinds for pair in ["ab", "cd", "ef"]) == (n % 50 == 0)
        lines += [
            f"p{n}: {' & '.join(['thing', *sorted(kinds)])}",
            f"{'positive' if is_member else 'negative'} ok(p{n})",
        ]
    model = cl.learn(data := cl.parse("\n".join(lines)))
    assert (len(model.rules), model.size, model.score(data)) == (1, 7, (300, 6))


def test_a_sample_does_not_make_a_rare_class_common():
    chance, lines = Random(5), []
    for n in range(30_000):
        kind = chance.choice("abcde")
        lines += [
            f"p{n}: {kind}",
            f"{'positive' if chance.random() < (0.2 if kind == 'a' else 0.02) else 'negative'} rare(p{n})",
        ]
    with pytest.raises(cl.NoAnswer):
        cl.learn(cl.parse("\n".join(lines)))
