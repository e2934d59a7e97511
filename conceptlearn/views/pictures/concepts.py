"""Pictures of blocks and rules."""

from collections.abc import Container

from conceptlearn.core.conditions import Condition, Count, Kind, Link, Not, OneOf, Test
from conceptlearn.core.decision import Leaf, spell_conjunction
from conceptlearn.core.definitions import Block, Line, Mark, Rule
from conceptlearn.core.quantifiers import as_every
from conceptlearn.core.terms import Term, spell_call
from conceptlearn.views.pictures.colours import AMBER, BLUE, GREY, RED, RULE, TINTS
from conceptlearn.views.pictures.markup import Label, first_of, heading, remark, stack
from conceptlearn.views.pictures.networks import Pen, Stroke, network, plain
from conceptlearn.views.pictures.panels import Panel

_MAX_OPTIONS, _MAX_CHOICES = 8, 6
_PENS = {
    Mark.MUST: Pen(Mark.MUST.value, BLUE, weight=2),
    Mark.EXPECTED: Pen("usually {}, else guess no", GREY, "dashed"),
    Mark.USUALLY: Pen(Mark.USUALLY.value, GREY, "dashed"),
}
_MUST_NOT = Pen("must not {}", RED, "dotted", 2, "tee")
_IN_A_RULE, _NOT_IN_A_RULE = Pen(), _MUST_NOT._replace(words="not {}")


def block_panel(
    block: Block, symmetric: Container[str] = (), title: str = "", old: Container[Line] | None = None
) -> Panel:
    """Lines that are not among the `old` ones are highlighted."""
    strokes: list[Stroke] = []
    choices: list[list[Label]] = []
    for line in sorted(block.lines, key=lambda line: line.mark is not Mark.MUST):
        pen = _PENS[line.mark]
        condition, pen = _stroke(line.condition, pen, _MUST_NOT if line.mark is Mark.MUST else None)
        if old is not None and line not in old:
            pen = pen._replace(fill=TINTS[AMBER])
        if isinstance(condition, OneOf) and not condition.lenient_test and len(choices) < _MAX_CHOICES:
            options = [pen._replace(words="• {}", weight=1).sentence(spell_conjunction(it)) for it in condition.options]
            choices.append([pen.text("one of"), *first_of(options, _MAX_OPTIONS)])
        else:
            strokes.append(Stroke(condition, pen))
    caption = [heading(f"concept {head_of(block.concept, block.head)}{title}")]
    if not block.lines:
        caption.append(remark("anything"))
    panel = network(caption, strokes, symmetric, dict.fromkeys(block.head, ""), BLUE)
    for at, texts in enumerate(choices):
        panel.node(("one of", at), stack(texts, RULE))
    return panel


def rule_panel(rule: Rule, symmetric: Container[str] = ()) -> Panel:
    caption = [heading(f"rule {head_of(rule.name, rule.head)}{' if' if rule.body else ''}")]
    if rule.rows is not None:
        caption.append(remark(Leaf(rule.name, rule.rows, rule.right).counts))
    strokes = [_stroke(condition, _IN_A_RULE, _NOT_IN_A_RULE) for condition in rule.body]
    return network(caption, strokes, symmetric, dict.fromkeys(rule.head, ""), BLUE)


def head_of(name: str, head: tuple[Term, ...]) -> str:
    return spell_call(name, head) if head else plain(name)


def forbidden_by(condition: Condition) -> Link | Kind | Test | None:
    """The atom that a condition negates, if it negates just one."""
    match condition:
        case Not((Link() | Kind() | Test() as forbidden,)):
            return forbidden
    return None


def _stroke(condition: Condition, pen: Pen, forbidding: Pen | None) -> Stroke:
    if forbidden := forbidden_by(condition):
        return Stroke(forbidden, forbidding or pen._replace(words=pen.words.format("not {}"), arrow="tee"))
    is_denial = isinstance(condition, Count) and condition.side == "most" and not as_every(condition)
    if forbidding and (isinstance(condition, Not) or is_denial):
        return Stroke(condition, forbidding._replace(words=pen.words))
    return Stroke(condition, pen)
