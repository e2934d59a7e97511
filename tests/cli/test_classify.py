import pytest


@pytest.fixture(autouse=True)
def saved_arch(command, folder):
    command("learn arch.concept -o model.concept")


def test_json_is_an_object_for_each_example_in_order(command):
    result = command("classify model.concept arch.concept --json")
    assert result.status == 0
    assert all(list(record) == ["example", "verdict", "prediction", "label", "reason"] for record in result.records)
    assert [list(record.values())[:4] for record in result.records] == [
        ["arch-1", "yes", True, True],
        ["not-arch-2", "no", False, False],
        ["not-arch-3", "no", False, False],
        ["arch-4", "yes", True, True],
        ["maybe-arch-5", "maybe", True, None],
    ]


def test_text_gives_reasons_and_a_score(command):
    _, out, err = command("classify model.concept arch.concept")
    lines = out.splitlines()
    assert lines[0].startswith("arch-1: yes: ") and "?top = top" in lines[0]
    assert lines[2].startswith("not-arch-3: no: ") and "must not touches(?left, ?right)" in lines[2]
    assert lines[4].startswith("maybe-arch-5: maybe (best guess: yes): ")
    assert "4 of 4" in err


def test_a_hand_written_concept_is_a_model(command):
    records = command("classify tower.concept tower.concept --json").records
    assert [record["verdict"] for record in records] == ["yes", "yes", "maybe", "maybe", "no", "no", "no"]


def test_the_models_vocabulary_holds_for_standard_input(command):
    scene = "ask arch { supports(a, c); supports(b, c); touches(b, a) }"
    [record] = command("classify model.concept - --json", scene).records
    assert (record["example"], record["verdict"]) == ("<stdin>:1", "no")
    status, _, err = command("classify model.concept -", "ask arch { a [pose = uprigth] }")
    assert status == 2
    assert "did you mean 'upright'?" in err


def test_a_link_that_the_files_never_state_is_noted(command):
    status, _, err = command("classify model.concept -", "ask arch { a: brick [pose = upright] }")
    assert status == 0
    assert "supports" in err


@pytest.mark.parametrize(
    ("line", "stdin", "message"),
    [
        ("classify arch.concept arch.concept", "", "not a model"),
        ("classify model.concept -", "on(a, b)", "no examples"),
        ("classify model.concept -", "ask arhc { on(a, b) }", "did you mean 'arch'?"),
    ],
)
def test_nothing_to_classify(command, line, stdin, message):
    status, out, err = command(line, stdin)
    assert (status, out) == (2, "")
    assert message in err


def test_tuples_are_not_judged_without_their_facts(command, folder):
    (folder / "m.concept").write_text("format 1\nlearned active by rules\nlearned rule active(?m) if ring(?m, ?r)")
    (folder / "facts.pl").write_text("ring(d1, r1).")
    (folder / "ask.concept").write_text("ask active(d1); ask active(dl)")
    result = command("classify m.concept ask.concept")
    assert (result.status, result.out) == (2, "") and "file of facts" in result.err
    assert "`ask active(NAME)`" in command("classify m.concept facts.pl").err
    assert "No fact mentions 'dl'" in command("classify m.concept facts.pl ask.concept").err
    assert "use `classify" in command("evaluate m.concept arch.concept").err
