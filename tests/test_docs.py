"""The manual says what the product does."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import conceptlearn as cl
from conceptlearn.cli import application, run
from conceptlearn.planning import read_domain
from conceptlearn.planning.actions import parse_traces

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def fenced(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


def output_of(line, capsys):
    """What a command prints, unless it ends `> FILE`. It must succeed."""
    command, _, file = line.partition(" > ")
    program, *words = shlex.split(command, comments=True)
    if program == "conceptlearn":
        assert run(words) == 0
        printed = capsys.readouterr().out
    else:
        printed = subprocess.check_output([sys.executable, "-m", program, *words], text=True)
    if file:
        Path(file).write_text(printed, encoding="utf-8")
    return "" if file else printed


@each_page
def test_python_examples(page):
    test = doctest.DocTestParser().get_doctest("\n".join(fenced(page, "pycon")), {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed == 0


@each_page
def test_commands_print_what_is_shown(page, capsys):
    for block in fenced(page, "console"):
        for line, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", block, re.MULTILINE):
            printed = output_of(line, capsys)
            assert doctest.OutputChecker().check_output(shown, printed, doctest.ELLIPSIS), printed


@each_page
def test_commands_on_the_examples_succeed(page, capsys):
    for line in re.findall(r"^conceptlearn .* examples/.*", "".join(fenced(page, "sh")), re.MULTILINE):
        output_of(line, capsys)


@each_page
def test_commands_on_the_readers_own_files_are_well_formed(page):
    for line in re.findall(r"(?:^|\| )conceptlearn ([^|<>\n]*)", "".join(fenced(page, "sh")), re.MULTILINE):
        words = shlex.split(line, comments=True)
        command, *_ = application(words).parse_args(words, exit_on_error=False)
        assert command.__name__ in words


@each_page
def test_concept_text_reads(page):
    earlier = ""
    for block in fenced(page, "concept"):
        assert str(cl.parse(earlier + block if " like " in block else block))
        earlier = block


def test_the_log_of_steps_reads():
    [log] = fenced(ROOT / "docs" / "action-models.md", "json")
    [trace] = parse_traces(log, read_domain("examples/courier.pddl"))
    assert (len(trace.steps), set(trace.failed)) == (2, {0})


def test_the_readme_shows_what_its_first_command_prints(capsys):
    printed = output_of("conceptlearn" + fenced(PAGES[0], "sh")[0].rpartition("conceptlearn")[2], capsys)
    assert f"\n{printed}```" in PAGES[0].read_text(encoding="utf-8")


@each_page
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([\w./-]+)[)#]", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_api_page_has_every_public_name():
    text = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    names = [*cl.__all__, *(name for name in dir(cl.Model()) if not name.startswith("_"))]
    assert [name for name in names if not re.search(rf"`(\w+\.)?{name}\b", text)] == []


def test_the_readme_gives_the_test_command_that_ci_runs():
    assert (ROOT / ".ci" / "run").read_text().splitlines()[-1] in PAGES[0].read_text(encoding="utf-8").splitlines()
