from pathlib import Path

import pytest

import conceptlearn as cl

ARCH = """\
concept arch {
  must supports(?left, ?top)
  must supports(?right, ?top)
  must not touches(?left, ?right)
  usually ?left, ?right: brick [pose = upright]
  usually ?top: block [pose = sideways]
}

kind block: brick, wedge
attribute pose: upright, sideways
link touches: symmetric
"""

TWO_CONCEPTS = "positive hot [c = 40]; negative hot [c = 5]; positive cold [c = 0]; negative cold [c = 30]"


def test_the_definition_alone_goes_to_standard_output(command):
    status, out, err = command("learn arch.concept")
    assert (status, out) == (0, ARCH)
    assert "near-miss" in err
    assert "4 examples, 0 errors" in err
    assert "maybe-arch-5: maybe" in err


def test_options_that_need_not_change_the_result(command):
    assert command("learn arch.concept --method near-miss --seed 7 --jobs 2 --time-limit 600").out == ARCH


def test_a_trace_is_comments_above_the_same_definition(command):
    out = command("learn arch.concept --trace").out
    assert out.startswith("# arch-1 (positive)")
    assert cl.parse(out) == cl.parse(ARCH)


def test_json_is_one_object(command):
    [record] = command("learn arch.concept --json").records
    assert record.pop("seconds") >= 0
    assert record == {"method": "near-miss", "model": ARCH.strip(), "size": 10, "examples": 4, "errors": 0}


def test_json_holds_the_trace(command):
    [record] = command("learn arch.concept --json --trace").records
    assert "climb-tree" in record["trace"]


def test_standard_input(command):
    assert command("learn - --format concept", Path("arch.concept").read_text()).out == ARCH


def test_files_are_one_data_set(command):
    declarations, first, examples = Path("arch.concept").read_text().partition("positive arch")
    Path("examples.concept").write_text(first + examples)
    assert command("learn examples.concept -", declarations).out == ARCH


@pytest.mark.parametrize(("option", "concepts"), [("", ["hot", "cold"]), ("--target cold", ["cold"])])
def test_target(command, option, concepts):
    assert [block.concept for block in cl.parse(command(f"learn - {option}", TWO_CONCEPTS).out).blocks] == concepts


def test_output_saves_a_model_and_leaves_nothing_else(command, folder):
    assert command("learn arch.concept -o model.concept").out == ARCH
    assert Path("model.concept").read_text().startswith("format 1\n")
    assert f"{cl.load('model.concept')}\n" == ARCH
    assert {path.name for path in folder.iterdir()} == {"arch.concept", "tower.concept", "model.concept"}


def test_resuming_a_saved_model_is_like_learning_at_once(command):
    *early, last = (example for example in cl.read("arch.concept") if example.label is not None)
    Path("early.concept").write_text(str(cl.Dataset(early, last.background)))
    assert command("learn early.concept -o model.concept").out != ARCH
    assert command("learn - --resume model.concept -o model.concept", str(last)).out == ARCH
    assert len(cl.load("model.concept").examples) == 4


def test_resuming_a_hand_written_model_keeps_its_musts(command):
    taller = "positive tower { a: brick [height = 6]; b: brick; c: wedge [colour = red]; on(b, a); on(c, b) }"
    status, out, _ = command("learn - --resume tower.concept -o model.concept", taller)
    assert status == 0
    assert "must ?base: brick [height in 2..6]" in out
    assert "must not on(?anything, ?top)" in out
    assert "given concept tower" in Path("model.concept").read_text()


@pytest.mark.parametrize("option", ["", "--trace", "--json"])
def test_a_contradiction_has_no_answer_and_names_both_examples(command, option):
    status, out, err = command(f"learn - {option}", "positive c this { on(a, b) }\nnegative c that { on(x, y) }")
    assert (status, bool(out)) == (1, option == "--trace")
    assert "this (<stdin>:1)" in err
    assert "that (<stdin>:2)" in err


@pytest.mark.parametrize(
    ("lesson", "status"), [("positive arch {", 2), ("", 2), ("positive arch [a = 1]; negative arch [a = 1]", 1)]
)
@pytest.mark.parametrize("option", ["", "--resume model.concept"])
def test_a_failed_run_leaves_the_model_untouched(command, lesson, status, option):
    command("learn arch.concept -o model.concept")
    before = Path("model.concept").read_bytes()
    assert command(f"learn - -o model.concept {option}", lesson).status == status
    assert Path("model.concept").read_bytes() == before


def test_the_model_never_replaces_its_lesson(command):
    before = Path("arch.concept").read_bytes()
    assert command("learn arch.concept -o ./arch.concept").status == 2
    assert Path("arch.concept").read_bytes() == before


def test_the_summary_names_a_scene_that_is_predicted_wrongly(command, folder):
    (folder / "vague.concept").write_text(
        "positive c hot { a [t = 40] }\nnegative c cool { a [t = 36] }\nnegative c vague { a [t = ?] }\n"
    )
    assert "3 examples, 1 error: vague (vague.concept:3)." in command("learn vague.concept").err
