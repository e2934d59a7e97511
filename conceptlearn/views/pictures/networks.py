"""Conditions as boxes and arrows. A scene and a definition differ only in the pens that draw them."""

from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple

from conceptlearn.core.conditions import Condition, Kind, Link, Test
from conceptlearn.core.quoting import counted
from conceptlearn.core.terms import IT, Term, Variable, spell
from conceptlearn.views.pictures.colours import GREY, INK, RULE, TINTS
from conceptlearn.views.pictures.markup import Label, first_of, remark, stack
from conceptlearn.views.pictures.panels import Panel

_MAX_OBJECTS, _MAX_LINKS, _MAX_ROWS, _MAX_KINDS = 16, 32, 14, 4
_MAX_BESIDE_A_LEVEL_LINK = 4
_MAX_SENTENCE_LINES = 12
_POINTING_UP = frozenset({"supports", "under", "below", "beneath"})
"""Other links point down, so that a structure stands the right way up."""


class Pen(NamedTuple):
    """How a condition is drawn. `words` is a template for its text. `style` and `arrow` work without colour."""

    words: str = "{}"
    colour: str = INK
    style: str = "solid"
    weight: float = 1
    arrow: str = "normal"
    fill: str | None = None

    def text(self, said: str) -> Label:
        return Label(self.words.format(said), self.colour, self.weight > 1, fill=self.fill)

    def sentence(self, said: str) -> Label:
        """For a condition that is written out, because boxes and arrows cannot show it."""
        return self.text(said)._replace(width=56, lines=_MAX_SENTENCE_LINES)


class Stroke(NamedTuple):
    condition: Condition
    pen: Pen = Pen()


def plain(term: Term) -> str:
    """A name on its own needs no quotes."""
    return term if isinstance(term, str) and term.strip() else spell(term)


def network(
    caption: Sequence[Label],
    strokes: Sequence[Stroke],
    symmetric: Container[str] = (),
    roles: Mapping[Term, str] = {},
    colour: str = GREY,
) -> Panel:
    """Objects as boxes and links as arrows. The objects with `roles` are coloured, and are the last to be left out."""
    rows: dict[Term | None, list[Label]] = {term: [] for term in roles}
    links: list[tuple[Link, Pen]] = []
    for condition, pen in strokes:
        if isinstance(condition, Kind | Test):
            rows.setdefault(condition.subject, []).append(pen.text(_row_text(condition)))
        elif isinstance(condition, Link) and len(condition.args) > 1 and all(map(_is_object, condition.args)):
            links.append((condition, pen))
            rows.update({arg: [] for arg in condition.args if arg not in rows})
        else:
            rows.setdefault(None, []).append(pen.sentence(str(condition)))
    panel = Panel(list(caption))
    objects = [term for term in rows if term is not None]
    shown = _nearest(objects, [link for link, _ in links], roles)
    for term in shown:
        role, tint = roles.get(term), colour if term in roles else GREY
        title = Label(" = ".join(filter(None, [role, plain(term)])), is_bold=True, fill=TINTS[tint])
        texts = first_of(rows[term], _MAX_ROWS)
        if term != IT:
            texts.insert(0, title)
        panel.node(term, stack(texts, colour if term in roles else RULE, weight=2 if term in roles else 1))
    if None in rows:
        panel.node(None, stack(first_of(rows[None], _MAX_ROWS), RULE))
    drawn = [(link, pen) for link, pen in links if all(arg in shown for arg in link.args)][:_MAX_LINKS]
    # A symmetric link lies level if it is the only one. Several would arch over each other.
    is_level = sum(_step(link) in symmetric for link, _ in drawn) == 1 and len(shown) <= _MAX_BESIDE_A_LEVEL_LINK
    for link, pen in drawn:
        _add_link(panel, link, pen, _step(link) in symmetric, is_level and len(drawn) > 1)
    if len(drawn) < len(links) or len(shown) < len(objects):
        panel.caption.append(remark(_summary(strokes, len(objects), len(links), len(shown), len(drawn))))
    return panel


def _row_text(condition: Kind | Test) -> str:
    return " | ".join(map(plain, sorted(condition.kinds))) if isinstance(condition, Kind) else condition.demand


def _step(link: Link) -> str:
    return link.repeated or link.name


def _is_object(term: Term) -> bool:
    return isinstance(term, str | Variable) and term != IT


def _nearest(objects: Sequence[Term], links: Iterable[Link], first: Iterable[Term]) -> dict[Term, None]:
    """As many objects as fit, breadth first along the links, so that what is drawn is connected."""
    if len(objects) <= _MAX_OBJECTS:
        return dict.fromkeys(objects)
    neighbours: dict[Term, list[Term]] = {}
    for link in links:
        for arg in link.args:
            neighbours.setdefault(arg, []).extend(link.args[:_MAX_OBJECTS])
    chosen, others = list(first), iter(objects)
    for at in range(_MAX_OBJECTS):
        if at == len(chosen):
            chosen.append(next(term for term in others if term not in chosen))
        chosen = list(dict.fromkeys([*chosen, *neighbours.get(chosen[at], ())]))[:_MAX_OBJECTS]
    return dict.fromkeys(chosen)


def _add_link(panel: Panel, link: Link, pen: Pen, is_symmetric: bool, is_level: bool) -> None:
    label = pen.text(plain(_step(link)) + ("+" if link.repeated else ""))._replace(size=10, width=24)
    colour = GREY if pen.colour == INK else pen.colour
    line = {"color": colour, "style": pen.style, "penwidth": pen.weight, "arrowhead": pen.arrow}
    if len(link.args) > 2:
        panel.node((link, pen), stack([label]), shape="ellipse", margin=0, **line)
        for place, arg in enumerate(link.args[:_MAX_OBJECTS], 1):
            panel.edge((link, pen), arg, remark(str(place)), **line)
    elif is_symmetric:
        ends = {"dir": "both", "arrowtail": pen.arrow} if pen.arrow == "tee" else {"dir": "none"}
        if is_level:
            ends["constraint"] = "false"
        panel.edge(link.args[0], link.args[1], label, **line, **ends)
    elif _step(link) in _POINTING_UP:
        panel.edge(link.args[1], link.args[0], label, **line, dir="back", arrowtail=pen.arrow)
    else:
        panel.edge(link.args[0], link.args[1], label, **line)


def _summary(strokes: Iterable[Stroke], objects: int, links: int, objects_drawn: int, links_drawn: int) -> str:
    kinds = Counter(_row_text(condition) for condition, _ in strokes if isinstance(condition, Kind))
    commonest = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common(_MAX_KINDS))
    drawn = f"Drawn: {objects_drawn} of {counted(objects, 'object')}, {links_drawn} of {counted(links, 'link')}."
    if len(kinds) > _MAX_KINDS:
        commonest += ", …"
    return f"{drawn} In all: {commonest}" if commonest else drawn
