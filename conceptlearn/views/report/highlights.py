"""Text with the difference marked: the facts of an example that mattered, and the lines of a model that changed."""

import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from conceptlearn.core.conditions import Test
from conceptlearn.core.example import Example
from conceptlearn.core.quoting import counted, spell_name
from conceptlearn.core.terms import IT, spell
from conceptlearn.search.trace import Step
from conceptlearn.views.report.markup import Content, clipped, tag

_MAX_MODEL_LENGTH = 3000
_LINES_AHEAD = 5
"""How many lines are shown before the first change in a long model."""


def marked_example(example: Example, steps: Sequence[Step], room: int) -> Element:
    text, named = clipped(str(example), room), list(_named_facts(example, steps))
    if not named:
        return tag("pre", text)
    return tag("pre", (_marked_line(line, named) for line in re.split(r"(?<=\n)", text)))


def _named_facts(example: Example, steps: Sequence[Step]) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each fact that the steps speak of: the ways that its line may start, and its own text in that line."""
    differences = "\n".join(difference for step in steps for difference in step.differences)
    tested = {it.attribute for step in steps if isinstance(it := step.condition, Test) and it.subject == IT}
    for fact in example.facts if differences or tested else ():
        name, who = spell_name(fact.link), "it" if fact.args[:1] == (IT,) else "".join(map(spell, fact.args[:1]))
        starts = ("positive", "negative") if fact.args[:1] == (IT,) else (f"  {who}:", f"  {who} [")
        if _phrase(str(fact)).search(differences):
            yield ("  ",), str(fact)
        elif len(fact.args) == 1 and _phrase(f"{who}: {name}").search(differences):
            yield starts, name
        elif len(fact.args) == 2:
            value = f"{name} = {spell(fact.args[1])}"
            if _phrase(f"{who} has {value}").search(differences) or (fact.args[0] == IT and fact.link in tested):
                yield starts, value


def _phrase(*texts: str) -> re.Pattern[str]:
    """Any of the texts, but not as a part of a longer name."""
    return re.compile(rf"(?<![\w?-])({'|'.join(map(re.escape, texts))})(?![\w-])")


def _marked_line(line: str, named: Sequence[tuple[tuple[str, ...], str]]) -> Content:
    texts = [text for starts, text in named if line.startswith(starts)]
    pieces = _phrase(*texts).split(line) if texts else [line]
    return [tag("mark", piece) if at % 2 else piece for at, piece in enumerate(pieces)]


def marked_model(text: str, other: str, mark: str) -> Element:
    """The text, with the mark (`ins` or `del`) on each line that the other lacks."""
    if not text:
        return tag("p.empty", "Nothing is known yet.")
    lines = text.split("\n")
    shared = set(other.split("\n") if other else lines)
    first = next((at for at, line in enumerate(lines) if line not in shared), 0)
    start, room = max(0, first - _LINES_AHEAD) if len(text) > _MAX_MODEL_LENGTH else 0, _MAX_MODEL_LENGTH
    shown = [tag("span", f"… {counted(start, 'line')}\n")] if start else []
    for at, line in enumerate(lines[start:], start):
        if room <= 0:
            return tag("pre", shown, tag("span", f"… {counted(len(lines) - at, 'more line')}\n"))
        shown.append(tag("span" if line in shared else mark, clipped(line, _MAX_MODEL_LENGTH), "\n"))
        room -= len(line) + 1
    return tag("pre", shown)
