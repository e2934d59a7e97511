"""Examples: each scene as a network, with a model's verdict marked on it, and rows as one table."""

from collections.abc import Iterable, Sequence
from itertools import islice

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Condition, Kind, Link, Test, has_value, link, substituted
from conceptlearn.core.example import Example
from conceptlearn.core.terms import IT, Fact, Term, Variable, sort_key
from conceptlearn.core.verdict import Verdict
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.views.pictures.colours import AMBER, BLUE, GREEN, GREY, PAPER, RED, RULE, TINTS
from conceptlearn.views.pictures.concepts import forbidden_by
from conceptlearn.views.pictures.markup import Label, grid, heading, remark
from conceptlearn.views.pictures.networks import Pen, Stroke, network, plain
from conceptlearn.views.pictures.panels import Panel

_MAX_COLUMNS, _MAX_NEAR = 12, 200
_LABELS = {True: ("positive", GREEN), False: ("negative", RED), None: ("ask", AMBER)}
_ANSWERS = {"yes": GREEN, "no": RED, "maybe": AMBER, None: BLUE}
_MISSING = Pen("✗ missing: {}", RED, "dashed", 1.5, "onormal", TINTS[RED])
_UNMET = _MISSING._replace(words="✗ not met: {}")
_FORBIDDEN = Pen("✗ forbidden: {}", RED, "solid", 2.5, fill=TINTS[RED])


def scene_panel(example: Example, marks: Sequence[Stroke] = (), verdict: Verdict | None = None) -> Panel:
    """An example with no facts of its own is drawn with the background facts about its arguments."""
    vocabulary = example.background.vocabulary
    roles: dict[Term, str] = dict.fromkeys(example.args, "")
    for part, term in verdict.binding.items() if verdict is not None else ():
        roles[term] = " = ".join(filter(None, [roles.get(term), f"?{part}"]))
    facts = example.facts or _around(roles, example.background)
    marked = {_unordered(stroke.condition, vocabulary) for stroke in marks}
    stated = {_unordered(condition, vocabulary): condition for condition in _conditions(facts, vocabulary)}
    strokes = [*marks, *(Stroke(condition) for key, condition in stated.items() if key not in marked)]
    strokes.sort(key=lambda stroke: not isinstance(stroke.condition, Kind))
    caption = [heading(example.name), _label(example)]
    answer = None
    if verdict is not None:
        answer = verdict.answer
        caption += [_answer(verdict), remark(verdict.reason)]
    return network(caption, strokes, vocabulary.symmetric, roles, _ANSWERS[answer])


def world_panel(background: Background) -> Panel:
    strokes = list(map(Stroke, _conditions(background.world, background.vocabulary)))
    return network([heading("The world")], strokes, background.vocabulary.symmetric)


def failures(verdict: Verdict) -> list[Stroke]:
    """The verdict's broken conditions, with objects for variables, so that the picture agrees with its reason."""
    binding = {Variable(part): term for part, term in verdict.binding.items()}
    strokes = []
    for condition in verdict.broken:
        failed = substituted(condition, binding)
        forbidden = forbidden_by(failed)
        pen = _MISSING if isinstance(failed, Link | Kind | Test) else _UNMET
        strokes.append(Stroke(forbidden, _FORBIDDEN) if forbidden else Stroke(failed, pen))
    return strokes


def is_row(example: Example) -> bool:
    return not example.args and all(len(fact.args) == 2 and fact.args[0] == IT for fact in example.facts)


def rows_panel(rows: Sequence[Example], verdicts: Sequence[Verdict] = ()) -> Panel:
    names = list(dict.fromkeys(fact.link for row in rows for fact in row.facts))
    titles = ["example", *map(plain, names[:_MAX_COLUMNS]), "label"]
    if verdicts:
        titles.append("the model")
    lines = [[Label(title, is_bold=True, fill=TINTS[GREY], width=20) for title in titles]]
    for at, row in enumerate(rows):
        values = ([plain(fact.args[1]) for fact in row.facts if fact.link == name] for name in names[:_MAX_COLUMNS])
        texts = [Label(row.name, GREY), *(Label(", ".join(said), width=24) for said in values), _label(row)]
        if verdicts:
            texts.append(_answer(verdicts[at]))
        lines.append([text._replace(fill=PAPER if at % 2 else None) for text in texts])
    panel = Panel([heading(", ".join(dict.fromkeys(plain(row.concept) for row in rows)))])
    if len(names) > _MAX_COLUMNS:
        panel.caption.append(remark(f"The first {_MAX_COLUMNS} of {len(names):,} attributes."))
    panel.node("rows", grid(lines, RULE, padding=5))
    return panel


def _label(example: Example) -> Label:
    word, colour = _LABELS[example.label]
    if example.origin and (outcome := example.origin[0].outcome) is not None:
        [value] = outcome.terms(slice(example.origin[1], example.origin[1] + 1))
        return Label(plain(value), BLUE if example.label is None else colour, is_bold=True)
    return Label(f"{word} {plain(example.concept)}", colour, is_bold=True)


def _answer(verdict: Verdict) -> Label:
    prediction = verdict.prediction
    if isinstance(prediction, bool):
        words = "yes" if prediction else "no"
    else:
        words = f"{prediction:g}" if isinstance(prediction, float) else plain(prediction)
    if verdict.answer == "maybe":
        words = f"maybe (best guess: {words})"
    return Label(f"→ {words}", _ANSWERS[verdict.answer], is_bold=True)


def _conditions(facts: Iterable[Fact], vocabulary: Vocabulary) -> list[Condition]:
    return [
        has_value(args[0], name, args[1])
        if len(args) == 2 and (name in vocabulary.attributes or args[0] == IT)
        else link(name, *args)
        for name, args in facts
    ]


def _unordered(condition: Condition, vocabulary: Vocabulary) -> Condition:
    if isinstance(condition, Link) and condition.name in vocabulary.symmetric:
        return Link(condition.name, tuple(sorted(condition.args, key=sort_key)))
    return condition


def _around(objects: Iterable[Term], background: Background) -> list[Fact]:
    if not (wanted := set(objects)):
        return []
    return list(islice((fact for fact in background.world if not wanted.isdisjoint(fact.args)), _MAX_NEAR))
