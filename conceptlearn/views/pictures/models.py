"""A model's definition, and its version space."""

from collections.abc import Container, Sequence
from typing import Any

from conceptlearn.core.definitions import Line
from conceptlearn.core.errors import InputError
from conceptlearn.model import Model
from conceptlearn.views.pictures.colours import BLUE, GREEN, GREY, RULE, TINTS
from conceptlearn.views.pictures.concepts import block_panel, rule_panel
from conceptlearn.views.pictures.markup import Label, first_of, heading, remark, stack
from conceptlearn.views.pictures.panels import Panel
from conceptlearn.views.pictures.trees import decision_panel, weights_panel

MAX_PARTS = 12
_MAX_NOTES, _MAX_MEMBERS, _TIPS_IN_A_FOREST = 16, 6, 6


def model_panels(model: Model, old: Container[Line] | None = None) -> tuple[list[Panel], int]:
    """The first parts of the definition, and how many it has. What has no shape is told in the model's own words."""
    symmetric, decisions = model.vocabulary.symmetric, model.decisions
    panels: list[Panel] = []
    parts = 0
    for concept in model.concepts:
        trees = [decision for decision in decisions if decision.target == concept]
        if sums := model.definitions.hypothesis(concept).statements.weights:
            panels += map(weights_panel, sums[:MAX_PARTS])
            parts += len(sums)
        elif len(trees) > 1:
            panels += [_in_words(model), decision_panel(trees[0], f": tree 1 of {len(trees):,}", _TIPS_IN_A_FOREST)]
        elif trees:
            panels.append(decision_panel(trees[0]))
            parts += 1
        elif not any(rule.name == concept for rule in model.rules):
            blocks = [block for block in model.blocks if block.concept == concept]
            for at, block in enumerate(blocks[:MAX_PARTS], 1):
                panels.append(
                    block_panel(block, symmetric, f": {at} of {len(blocks):,}" if len(blocks) > 1 else "", old)
                )
            parts += len(blocks)
    rules = [rule for rule in model.rules if all(decision.target != rule.name for decision in decisions)]
    panels += [rule_panel(rule, symmetric) for rule in rules[:MAX_PARTS]]
    return panels[:MAX_PARTS] or [_in_words(model)], parts + len(rules)


def space_panel(model: Model) -> Panel:
    """G above, S below, and the count of all that lies from one to the other."""
    report: dict[str, Any] = model.report()
    if "specific" not in report or len(model.concepts) != 1:
        raise InputError("only a model of one concept, learned by the method version-space, has a version space")
    panel = Panel([heading(f"The version space of {model.concepts[0]}")])
    if report["converged"]:
        panel.caption.append(remark("S and G have met: one hypothesis is left."))
        _add_boundary(panel, "S = G", report["specific"], GREEN, False)
        return panel
    panel.caption.append(remark("Arrows lead from the general to the specific."))
    count = "The" if report["count"] is None else f"{report['count']:,}"
    between = stack([Label(f"{count} hypotheses from G to S", is_bold=True), remark("Each fits every example.")])
    panel.node("between", between, shape="box", style="rounded,dashed", color=GREY)
    for key in _add_boundary(panel, "G: most general", report["general"], BLUE, report["more_general"]):
        panel.edge(key, "between")
    for key in _add_boundary(panel, "S: most specific", report["specific"], GREEN, False):
        panel.edge("between", key)
    return panel


def _add_boundary(panel: Panel, name: str, members: Sequence[str], colour: str, goes_on: bool) -> list[tuple[str, int]]:
    title = Label(name, colour, is_bold=True, size=10, fill=TINTS[colour])
    texts = [Label(member, width=40) for member in members[:_MAX_MEMBERS]]
    if goes_on or len(texts) < len(members):
        texts.append(remark("and more" if goes_on else f"and {len(members) - len(texts):,} more"))
    for at, text in enumerate(texts):
        panel.node((name, at), stack([title, text], colour, padding=4))
    return [(name, at) for at in range(len(texts))]


def _in_words(model: Model) -> Panel:
    lines = [Label(line.removeprefix("#").strip(), width=60) for line in str(model).split("\n") if line]
    panel = Panel([heading(", ".join(model.concepts) or "An empty model"), remark(model.method)])
    if lines:
        panel.node("words", stack(first_of(lines, _MAX_NOTES), RULE))
    return panel
