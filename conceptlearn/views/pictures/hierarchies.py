"""Pictures of proof trees and taxonomies, drawn breadth first for as long as there is room."""

from collections import deque
from collections.abc import Callable, Sequence

from conceptlearn.core.conditions import Condition, Kind, Link, Test
from conceptlearn.core.errors import InputError
from conceptlearn.core.quoting import counted
from conceptlearn.core.terms import Term, sort_key
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.logic.proof import Proof
from conceptlearn.views.pictures.colours import GREEN, GREY, INK, RULE, TINTS, WHITE
from conceptlearn.views.pictures.markup import Label, heading, remark, stack
from conceptlearn.views.pictures.networks import plain
from conceptlearn.views.pictures.panels import Panel

_MAX_STEPS, _MAX_KINDS, _MAX_CHILDREN = 40, 40, 12
_BOX = {"shape": "box", "style": "rounded,filled", "color": RULE, "fillcolor": WHITE, "margin": "0.1,0.04", "height": 0}


def proof_panel(proofs: Sequence[Proof], is_operational: Callable[[Link | Kind | Test], bool] | None = None) -> Panel:
    """The frontier is the first operational condition on each branch, or else the branch's leaf."""
    panel = Panel([heading(f"Why {', '.join(str(proof.condition) for proof in proofs)}")], "right")
    panel.caption.append(remark("Double boxes are the operational frontier: what a learned rule would be stated in."))
    queue = deque((proof, False) for proof in proofs)
    seen: set[Condition] = {proof.condition for proof in proofs}
    while queue:
        proof, is_below = queue.popleft()
        condition, children = proof.condition, proof.children
        is_kept = is_operational and isinstance(condition, Link | Kind | Test) and is_operational(condition)
        is_frontier = not is_below and bool(is_kept or not children)
        shown = children[:_MAX_CHILDREN] if len(seen) < _MAX_STEPS else ()
        texts = [Label(str(condition), GREY if is_below else INK, is_frontier)]
        if proof.fact and str(proof.fact) != str(condition):
            texts.append(remark(f"stated: {proof.fact}"))
        if len(shown) < len(children):
            texts.append(remark(f"rests on {len(children) - len(shown):,} more, not drawn"))
        look = {"peripheries": 2, "color": GREEN, "fillcolor": TINTS[GREEN]} if is_frontier else {}
        panel.node(condition, stack(texts, padding=1), **_BOX | look)
        for child in shown:
            panel.edge(condition, child.condition, style="dashed" if is_below or is_frontier else "solid")
            if child.condition not in seen:
                seen.add(child.condition)
                queue.append((child, is_below or is_frontier))
    return panel


def taxonomy_panel(vocabulary: Vocabulary) -> Panel:
    if not (children := vocabulary.children):
        raise InputError("there is no taxonomy to draw: declare one with `kind`")
    lower = {child for below in children.values() for child in below}
    roots = sorted(children.keys() - lower, key=lambda kind: (-len(children[kind]), kind))
    panel = Panel([heading("The taxonomy")], "right")
    queue: deque[Term] = deque(roots[:_MAX_CHILDREN])
    seen = set(queue)
    while queue:
        kind = queue.popleft()
        below = sorted(children.get(kind, ()), key=sort_key) if isinstance(kind, str) else []
        shown = below[:_MAX_CHILDREN] if len(seen) + min(len(below), _MAX_CHILDREN) <= _MAX_KINDS else []
        texts = [Label(plain(kind), is_bold=bool(below))]
        if len(shown) < len(below):
            texts.append(remark(f"{len(below) - len(shown):,} more directly under it"))
        panel.node(kind, stack(texts, padding=1), **_BOX | ({"fillcolor": TINTS[GREY]} if below else {}))
        for child in shown:
            panel.edge(kind, child, dir="none")
            if child not in seen:
                seen.add(child)
                queue.append(child)
    if len(seen) < (total := len(lower | children.keys())):
        panel.caption.append(remark(f"The top {len(seen)} of {counted(total, 'kind')}."))
    return panel
