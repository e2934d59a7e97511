"""A lesson as a page's section: each example beside the model, with the difference marked."""

from xml.etree.ElementTree import Element

from conceptlearn.core.quoting import counted
from conceptlearn.core.terms import IT
from conceptlearn.views.report.gallery import Gallery
from conceptlearn.views.report.highlights import marked_example, marked_model
from conceptlearn.views.report.lesson_replay import Replay, Turn
from conceptlearn.views.report.markup import Content, clipped, tag

_MAX_TEXT_LENGTH = 3000
_MAX_NAME_LENGTH = 120
_MAX_UNCHANGED_LENGTH = 2_000_000
"""Characters, shared among the examples that change nothing."""
_OPEN_ROWS, _MAX_ROWS = 6, 60
_FEW_TURNS = 12
"""In so short a lesson, an example is drawn even if it changes nothing."""


def lesson_section(replay: Replay, key: str, gallery: Gallery) -> Element:
    turns, articles, last_change = replay.turns, [], 0
    room = min(_MAX_TEXT_LENGTH, _MAX_UNCHANGED_LENGTH // max(1, len(turns)))
    for number, turn in enumerate(turns, 1):
        is_drawn = (turn.is_change or len(turns) <= _FEW_TURNS) and _has_objects(turn)
        example = [
            marked_example(turn.example, turn.steps, _MAX_TEXT_LENGTH if turn.is_change else room),
            gallery.picture(turn.example, "The example, drawn") if is_drawn else None,
        ]
        models = _changed_models(turn, gallery) if turn.is_change else _same_model(turn, key, last_change)
        panes = tag("div.panes", tag("div", tag("h4", "The example"), example), models)
        kind = "article.turn.change" if turn.is_change else "article.turn"
        articles.append(tag(kind, _title(turn, number, len(turns)), _trace(turn), panes, id=f"{key}-{number}"))
        if turn.is_change and not turn.refusal:
            last_change = number
    heading = tag("h2", f"The lesson on {replay.concept}")
    return tag("section.lesson", heading, _contents(replay, key), _controls(len(turns)), articles)


def _has_objects(turn: Turn) -> bool:
    return any(fact.args[:1] != (IT,) for fact in turn.example.facts)


def _controls(count: int) -> Element:
    """Hidden until the script can make them work."""
    moves = {"previous-change": "« Change", "previous": "Back", "next": "Next", "next-change": "Change »"}
    buttons = [
        tag("button", text, type="button", data_move=move, aria_label=move.replace("-", " ") if "-" in move else text)
        for move, text in moves.items()
    ]
    slider = tag("input", type="range", min="1", max=str(count), value="1", aria_label="Example")
    keys = tag("p.keys", "Keys: ← and → for examples; with Shift, for changes.")
    return tag("div.controls", buttons, slider, keys, tag("p.unseen", role="status"), hidden="")


def _contents(replay: Replay, key: str) -> Content:
    links = [tag("li", _link(turn, number, key)) for number, turn in enumerate(replay.turns, 1) if turn.is_change]
    shown, changes = len(replay.turns), sum(turn.before.text != turn.after.text for turn in replay.turns)
    summary = tag("summary", f"{changes:,} of {counted(shown, 'example')} changed the model")
    contents = tag("details.contents", summary, tag("ul", links))
    if len(links) <= _FEW_TURNS:
        contents.set("open", "")
    cut = f"These are the first {shown:,} of the lesson's {replay.total:,} examples."
    skipped = f"Learning one by one grew slow, so the examples after number {replay.singly:,} are taken together."
    return [
        tag("p", cut) if shown < replay.total else None,
        tag("p", skipped) if replay.singly < shown else None,
        contents,
    ]


def _link(turn: Turn, number: int, key: str) -> Element:
    operators = ", ".join(dict.fromkeys(step.operator for step in turn.steps))
    if not operators and turn.refusal:
        operators = "nothing fits"
    name = clipped(turn.example.name, _MAX_NAME_LENGTH)
    return tag("a", f"{number}. {name} ", tag("small", operators), href=f"#{key}-{number}")


def _title(turn: Turn, number: int, count: int) -> Element:
    label = "positive" if turn.example.label else "negative"
    name = clipped(turn.example.name, _MAX_NAME_LENGTH)
    return tag("h3", tag("small", f"{number:,} of {count:,}"), f" {name} ", tag(f"span.{label}", label))


def _trace(turn: Turn) -> Content:
    """Each operator, after the differences that led to it. The end of a long trace is folded away."""
    lines = {("dt.refusal", "nothing fits", turn.refusal): None} if turn.refusal else {}
    for step in turn.steps:
        entries = [("dt", "difference", text) for text in step.differences]
        entries.insert(_OPEN_ROWS - 1, ("dt.operator", step.operator, step.change.strip("\n")))  # not folded away
        lines |= dict.fromkeys(entries)
    rows = [[tag(kind, term), tag("dd", clipped(text, _MAX_TEXT_LENGTH))] for kind, term, text in lines]
    rest = rows[_OPEN_ROWS:_MAX_ROWS]
    of_all = f" of {len(rows) - _OPEN_ROWS:,}" if len(rows) > _MAX_ROWS else ""
    summary = tag("summary", counted(len(rest), "more line"), of_all)
    return [tag("dl", rows[:_OPEN_ROWS]), tag("details", summary, tag("dl", rest)) if rest else None]


def _same_model(turn: Turn, key: str, last_change: int) -> Element:
    """A link to the last change, which the page's script replaces with that model."""
    link = tag("a.same", f"As after example {last_change:,}.", href=f"#{key}-{last_change}")
    return tag(
        "div", tag("h4", "The model, unchanged"), link if last_change else marked_model(turn.before.text, "", "del")
    )


def _changed_models(turn: Turn, gallery: Gallery) -> Content:
    before, after = turn.before.text, turn.after.text
    if turn.refusal:
        return tag("div", tag("h4", "The model so far"), marked_model(before, before, "del"))
    drawn = [block for block in turn.after.blocks if block not in turn.before.blocks and block.whole.variables][:1]
    pictures = [gallery.picture(block, "The model, drawn") for block in drawn]
    return [
        tag("div.before", tag("h4", "The model before"), marked_model(before, after, "del")),
        tag("div.after", tag("h4", "The model after"), marked_model(after, before, "ins"), pictures),
    ]
