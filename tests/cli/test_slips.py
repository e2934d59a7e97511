"""Each command that reads a lesson tells of its likely slips, once."""

from pathlib import Path

LESSON = (
    "positive a p { x, y: brick [colour = green]; supports(x, y) }\nnegative a n { x, y: brick [colour = green] }\n"
)
SLIP = "positive a q { x, y: brick [colour = green]; suports(x, y) }\n"


def test_learn_warns_and_goes_on(command):
    Path("lesson.concept").write_text(LESSON + SLIP)
    status, out, err = command("learn lesson.concept")
    assert (status, err.count("did you mean 'supports'?")) == (0, 1)
    assert "lesson.concept:3:46: warning" in err and "warning" not in out


def test_learn_warns_before_it_fails(command):
    Path("lesson.concept").write_text("rule p(X) if q(X)\nq(a)\npositive p(a)")
    status, _, err = command("learn lesson.concept")
    assert (status, err.count("did you mean '?x'?")) == (1, 1)


def test_a_new_file_is_compared_with_the_model(command):
    Path("lesson.concept").write_text(LESSON)
    Path("new.concept").write_text(SLIP)
    command("learn lesson.concept -o model.concept")
    for line in "classify model.concept new.concept", "learn new.concept --resume model.concept":
        status, _, err = command(line)
        assert (status, err.count("in q, 'suports' is new to the model; did you mean 'supports'?")) == (0, 1)
    assert "did you mean 'brick'?" in command("classify model.concept -", "ask a { x: Brick }\n")[2]
    assert "did you mean" not in command("classify model.concept -", "ask a { x: trick; on(x, y) }\n")[2]


def test_classify_tells_of_a_slip_once(command):
    Path("lesson.concept").write_text(LESSON)
    Path("new.concept").write_text(LESSON + SLIP)
    command("learn lesson.concept -o model.concept")
    assert command("classify model.concept new.concept")[2].count("did you mean") == 1


def test_teach_warns_of_its_files_and_of_what_is_typed(command):
    Path("lesson.concept").write_text(LESSON + SLIP)
    _, _, err = command("teach lesson.concept", "ask a { x: bricks }\nquit\n")
    assert (err.count("did you mean 'supports'?"), err.count("did you mean 'brick'?")) == (1, 1)


def test_the_start_of_a_stream_is_searched_too(command):
    assert command("learn -", LESSON + SLIP).err.count("<stdin>:3:46: warning") == 1
    command("learn arch.concept -o model.concept")
    asks = "ask arch { x [h = 2cm] }\n" + "ask arch { x: brick }\n" * 1100
    assert command("classify model.concept -", asks).err.count("'2cm' is a name") == 1
