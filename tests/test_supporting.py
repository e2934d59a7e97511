import json

import pytest

import conceptlearn as cl
from conceptlearn.cli import run

SCENES = """
positive p good { a: brick; b: wedge; on(b, a) }
negative p apart { a: brick; b: wedge }
negative p flat { a: brick; b: brick; on(b, a) }
negative p both { a: brick; b: brick }
ask p open { a: brick; b: wedge; on(b, a) }
"""
ROWS = "sky,wind,play\nsun,weak,yes\nsun,strong,no\nrain,weak,no\nrain,strong,no\nsnow,weak,no\n"


def loaded(folder, text):
    (folder / "model.concept").write_text(text)
    return cl.load(folder / "model.concept")


def summary(model, data=None):
    return [(it.condition, it.positives, it.negatives) for it in cl.support(model, data)]


def test_a_negative_counts_only_where_one_condition_keeps_it_out(tmp_path):
    model = loaded(tmp_path, "concept p {\n must on(?b, ?a)\n usually ?b: wedge\n}")
    assert summary(model, cl.parse(SCENES)) == [
        ("must on(?b, ?a)", ("good",), ("apart",)),
        ("usually ?b: wedge", ("good",), ("flat",)),
    ]
    with pytest.raises(cl.InputError, match="keeps no examples; give"):
        cl.support(model)


@pytest.mark.parametrize("method", ["near-miss", "rules"])
def test_a_model_answers_from_its_own_examples(method):
    data = cl.parse(SCENES)
    model = cl.learn(data, method=method)
    found = summary(model)
    assert found == summary(model, data)
    assert {positives for _, positives, _ in found} == {("good",)}
    assert "apart" in {name for *_, negatives in found for name in negatives}


def test_each_path_of_a_decision_is_supported_by_its_class(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text(ROWS)
    cases = "if [sky = rain] then no\n if [sky = sun] {\n if [wind = strong] then no\n else yes\n }\n else no"
    found = summary(loaded(tmp_path, f"predict play {{\n {cases}\n}}"), cl.read("t.csv"))
    lines = [(text, *([int(name[6:]) for name in names] for names in both)) for text, *both in found]
    assert lines == [
        ("[sky = rain]", [4, 5], [2]),
        ("[sky = sun]", [3], []),
        ("[wind = strong]", [3], [2]),
        ("[sky = sun]", [2], [4, 6]),
        ("not { [wind = strong] }", [2], [3]),
        ("not { [sky = rain] }", [6], []),
        ("not { [sky = sun] }", [6], [2]),
    ]


def test_the_command_picks_conditions_and_shortens_lists(tmp_path, capsys):
    many = "".join(f"positive p n{n} like good\n" for n in range(10))
    loaded(tmp_path, f"concept p {{\n must on(?b, ?a)\n must ?b: wedge\n}}{SCENES}{many}")
    command = ["support", *[str(tmp_path / "model.concept")] * 2, "--condition"]
    assert run([*command, "wedge"]) == 0
    assert capsys.readouterr().out.endswith("n6 and 3 more\n    alone keeps out flat\n")
    assert run([*command, "on(", "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["positives"]) == 11
    assert run([*command, "under"]) == 2
