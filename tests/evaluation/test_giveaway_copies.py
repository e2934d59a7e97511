"""The check for giveaways counts copies once."""

import numpy as np
import pandas as pd

import conceptlearn as cl


def test_copies_neither_make_nor_hide_a_giveaway():
    random = np.random.default_rng(0)
    noise = pd.DataFrame({"a": random.random(80), "b": random.random(80), "y": random.choice(["yes", "no"], 80)})
    assert cl.evaluate(pd.concat([noise] * 4), method="tree").warnings == ()
    leaky = noise.assign(b=noise.b + 2 * (noise.y == "yes"))
    [warning] = cl.evaluate(pd.concat([leaky] * 4), method="tree").warnings
    assert "'b' alone gives the label away" in warning
