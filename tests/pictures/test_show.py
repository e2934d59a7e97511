import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from conceptlearn.cli import run

DOCS = Path(__file__).parents[2] / "docs"


def command(line):
    return run(shlex.split(line))


def test_the_documented_command_makes_the_manuals_picture(texts):
    """Positions depend on the machine's fonts, so the words are compared."""
    [line] = re.findall(r"^conceptlearn (show .* arch\.svg)$", (DOCS / "pictures.md").read_text("utf-8"), re.MULTILINE)
    assert command(line) == 0
    assert texts(Path("arch.svg").read_bytes()) == texts((DOCS / "arch.svg").read_bytes())


def test_a_png_is_written_in_silence(texts, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(DOCS.parent))
    line = [sys.executable, "-m", "conceptlearn", "show", "examples/arch.concept", "-o", "arch.PNG"]
    done = subprocess.run(line, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert Path("arch.PNG").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("line", "present", "absent"),
    [
        ("saved.concept", "must not touches", "arch-4"),
        ("saved.concept --view examples", "arch-4", "must"),
        ("saved.concept --view taxonomy", "wedge", "supports"),
        ("examples/tower.concept", "concept tower", "positive"),
        ("examples/arch.concept --example not-arch-3 --model saved.concept", "forbidden: touches", "arch-4"),
        ("examples/cup.concept --goal cup(mug)", "graspable(mug)", "Edgar"),
        ("fruit.csv --target colour --view definition --method tree", "predict colour", "predict ripe"),
        ("fruit.csv --view steps --method tree", "first 8 steps", "9. fruit"),
    ],
)
def test_options_pick_what_is_drawn(line, present, absent):
    assert command("learn examples/arch.concept -o saved.concept") == 0
    assert command(f"show {line} -o out.dot") == 0
    dot = Path("out.dot").read_text("utf-8")
    assert present in dot and absent not in dot


def test_html_is_the_report():
    assert command("show examples/arch.concept -o arch.html") == 0
    assert "forbid-link" in Path("arch.html").read_text("utf-8")


def test_evaluate_saves_its_curve(texts):
    assert command("evaluate fruit.csv --method tree --method nearest --plot curve.svg") == 0
    assert {"tree", "nearest", "baseline", "32"} <= set(texts(Path("curve.svg").read_bytes()))


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("show examples/arch.concept -o out.gif", 2, "must end in .svg, .png, .dot or .html"),
        ("show examples/arch.concept --example arch-9 -o out.dot", 2, "did you mean"),
        ("show examples/arch.concept --view steps -o out.html", 2, "for a picture"),
        ("show examples/arch.concept -o nowhere/out.dot", 2, "cannot be written"),
        ("show examples/cup.concept --goal cup(ear) -o out.dot", 1, "nothing proves"),
        ("show lesson.dot -o lesson.dot", 2, "overwrite"),
        ("show fruit.csv --model lesson.dot -o lesson.dot", 2, "overwrite"),
        ("evaluate fruit.csv --test lesson.dot --plot lesson.dot", 2, "overwrite"),
        ("evaluate fruit.csv --plot out.html", 2, "must end in"),
    ],
)
def test_refusals(line, status, message, capsys):
    Path("lesson.dot").write_text("positive a")
    assert command(line) == status
    assert message in capsys.readouterr().err
    assert Path("lesson.dot").read_text() == "positive a" and not list(Path().glob("out.*"))
