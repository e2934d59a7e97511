"""Learning from a table, and classifying another."""

from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import conceptlearn as cl

GAMES = "sky,doors,play\nsunny,2,Yes\nsunny,more,yes\nrainy,2,No\nrainy,more,No\nsunny,2,Yes\n"
PETS = "size,pet\n1,cat\n2,cat\n5,dog\n6,dog\n7,dog\n9,pony\n"


@pytest.fixture(autouse=True)
def tables(folder):
    Path("games.csv").write_text(GAMES)
    Path("pets.csv").write_text(PETS)


def answers(result):
    return [(record["verdict"], record["prediction"], record["label"]) for record in result.records]


def test_a_saved_model_decides_the_spelling_and_order_of_columns(command):
    assert command("learn games.csv -o m.concept").status == 0
    result = command("classify m.concept - --format csv --json", "PLAY,id,doors,sky\nYES,a,2,SUNNY\n,b,2,rainy\n")
    assert answers(result) == [("yes", "Yes", "Yes"), ("no", "No", None)]
    assert answers(command("classify m.concept - --format csv --json", "doors,sky\n2,foggy\n")) == [("no", "No", None)]
    result = command("classify m.concept - --format csv", "doors,skies\n2,sunny\n")
    assert result.status == 2 and "needs the column 'sky'" in result.err


def test_a_column_of_text_stays_text_among_digits():
    model = cl.learn(pd.DataFrame({"doors": ["2", "more", "4"], "ok": [1, 0, 0]}))
    assert model.predict(pd.DataFrame({"doors": [2, 4]})).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [("", "'dog', 'cat', 'pony'"), ("--target pets", "did you mean 'pet'"), ("--positive cow", "'dog', 'cat'")],
)
def test_a_target_in_doubt_gets_the_choices(command, options, message):
    result = command(f"learn pets.csv --method version-space {options}")
    assert result.status == 2 and message in result.err


def test_the_other_classes_are_the_positive_ones_denial(command):
    command("learn pets.csv --positive CAT -o m.concept")
    assert answers(command("classify m.concept pets.csv --json"))[::5] == [
        ("yes", "cat", "cat"),
        ("no", "not cat", "not cat"),
    ]


def test_what_is_not_learned_from_is_told(command):
    rows = "".join(f"{n},{'yes' if n < 9 else 'no' if n < 22 else ''},r{n},{n * 1.5}\n" for n in range(24))
    result = command("learn - --format csv --target ok --json", "n,ok,name,weight\n" + rows)
    assert "'n' is left out" in result.err and "'name' is left out" in result.err and "2 rows have no" in result.err
    assert (result.records[0]["examples"], result.records[0]["errors"]) == (22, 0)
    assert "weight" in result.records[0]["model"]


def test_tables_declarations_and_examples_are_read_together(command):
    Path("more.tsv").write_text("play\tdoors\tsky\nyes\t4\tclear\n")
    Path("kinds.concept").write_text('kind fair: sunny, clear\nnegative play [sky = foggy, doors = "2"]')
    [record] = command("learn games.csv more.tsv kinds.concept --method version-space --json").records
    assert "sky = fair" in record["model"] and (record["examples"], record["errors"]) == (7, 0)
    assert command("learn games.csv pets.csv").status == 2


def test_one_row_is_aimed_at_the_models_target():
    Path("first.csv").write_text("play,sky,doors\nyes,SUNNY,4\n,sunny,3\n")
    model, data = cl.learn(cl.read("games.csv")), cl.read("first.csv")
    assert model.classify(data.examples[0]).prediction == "Yes"
    model.observe(data.examples[0])
    assert model.examples[-1].label and model.score(data) == (1, 0)
    with pytest.raises(cl.InputError, match="no label"):
        model.observe(data.examples[1])


def test_a_saved_model_goes_on_learning(command):
    command("learn pets.csv --positive cat -o m.concept")
    [record] = command("learn - --format csv --resume m.concept --json", "pet,size\nCat,3\n").records
    assert "1..3" in record["model"]


def test_an_unlabelled_row_is_a_question_until_it_is_observed():
    Path("open.csv").write_text("sky,wind,play\nsunny,weak,yes\nsunny,strong,\n")
    model = cl.learn(cl.read("open.csv"), method="version-space")
    question = model.suggest()
    assert question.name == "open.csv:3"
    model.observe(replace(question, label=False))
    assert not model.questions


def test_hand_written_models(command):
    Path("m.concept").write_text("predict pet { if [size < 3] then cat; if [size < 8] then dog; else pony }")
    assert answers(command("classify m.concept pets.csv --json"))[-1] == (None, "pony", "pony")
    assert "6 of 6" in command("classify m.concept pets.csv").err
    Path("m.concept").write_text("target size: number\npredict size { if [pet = cat] then 1.5; else 6 }")
    assert answers(command("classify m.concept pets.csv --json"))[0] == (None, 1.5, 1)
    Path("m.concept").write_text("concept play { must [sky = sunny] }")
    assert answers(command("classify m.concept games.csv --json"))[0] == ("yes", True, True)
