"""Pictures of `predict` blocks, as a tree or as a decision list, and of weighted sums."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from conceptlearn.core.conditions import Condition, Test, atoms
from conceptlearn.core.decision import Case, Decision, Leaf, spell_conjunction
from conceptlearn.core.quoting import counted
from conceptlearn.core.terms import IT
from conceptlearn.core.weights import Measure, Weights
from conceptlearn.views.pictures.colours import AMBER, BLUE, GREY, PAPER, RED, RULE, TINTS
from conceptlearn.views.pictures.concepts import head_of
from conceptlearn.views.pictures.markup import Label, grid, heading, remark, stack
from conceptlearn.views.pictures.networks import plain
from conceptlearn.views.pictures.panels import Panel

_MAX_LEAVES, _MAX_BRANCHES, _MAX_LISTED = 16, 8, 24
_CLASS_FILLS = TINTS[BLUE], TINTS[AMBER], "#ece2f8", "#d7f0f0", "#f8e0ee", "#e9efcf"
"""No green or red: a class is not good or bad."""


def decision_panel(decision: Decision, title: str = "", max_leaves: int = _MAX_LEAVES) -> Panel:
    panel = Panel([heading(f"predict {head_of(decision.target, decision.head)}{title}")])
    classes = sorted({leaf.value for leaf in decision.outcomes if isinstance(leaf.value, str)})
    fills: dict[object, str] = dict(zip(classes, _CLASS_FILLS, strict=False))
    if all(isinstance(case.then, Leaf) for case in decision.cases) and not _attribute(decision.cases):
        _add_list(panel, decision, fills)
    else:
        _add_tree(panel, decision, fills, max_leaves)
    return panel


def weights_panel(weights: Weights) -> Panel:
    """The most important terms. A numeric attribute's weight is scaled by its spread."""
    favoured = "" if weights.favoured is None else f" for {plain(weights.favoured)}"
    panel = Panel([heading(f"weights {head_of(weights.target, weights.head)}{favoured}")])
    panel.caption.append(remark(f"The sum speaks for it above {weights.threshold:g}."))
    importances = [abs(amount) * ((on.spread or 1) if isinstance(on, Measure) else 1) for amount, on in weights.terms]
    rows = []
    for at in sorted(range(len(importances)), key=lambda at: -importances[at])[:_MAX_LISTED]:
        amount, on = weights.terms[at]
        colour, bar = BLUE if amount > 0 else RED, "█" * round(10 * importances[at] / (max(importances) or 1))
        said = f"times {plain(on.attribute)}" if isinstance(on, Measure) else f"if {spell_conjunction(on)}"
        rows.append([Label(f"{amount:+.4g}", colour, is_bold=True), Label(said), Label(bar, colour, size=8)])
    if len(rows) < len(importances):
        panel.caption.append(remark(f"The {len(rows)} heaviest of {len(importances):,} terms."))
    if rows:
        panel.node("terms", grid(rows, RULE, padding=4))
    return panel


def _add_list(panel: Panel, decision: Decision, fills: dict[object, str]) -> None:
    rows = []
    for at, (case, leaf) in enumerate(zip(decision.cases, decision.outcomes, strict=True)):
        if at < _MAX_LISTED or not case.conditions:
            said = f"if {spell_conjunction(case.conditions)}" if case.conditions else "else"
            texts = remark(str(at + 1)), Label(said, width=70), _value(leaf, fills), remark(leaf.counts)
            rows.append([text._replace(fill=text.fill or (PAPER if at % 2 else None)) for text in texts])
    panel.caption.append(remark("The first line that holds decides."))
    if len(rows) < decision.leaves:
        panel.caption.append(remark(f"Drawn: {len(rows)} of {decision.leaves:,} lines."))
    panel.node("list", grid(rows, RULE, padding=5))


def _add_tree(panel: Panel, decision: Decision, fills: dict[object, str], max_leaves: int) -> None:
    """Level by level while there is room. What is left of each branch becomes one box."""
    queue: deque[tuple[tuple[int, ...], Leaf | tuple[Case, ...]]] = deque([((), decision.cases)])
    leaf_count, drawn = 1, 0
    while queue:
        path, then = queue.popleft()
        if isinstance(then, Leaf):
            drawn += 1
            counts = [remark(then.counts)] if then.counts else []
            panel.node(path, stack([_value(then, fills), *counts], RULE))
        elif path and leaf_count + min(len(then), _MAX_BRANCHES) - 1 > max_leaves:
            _add_summary(panel, path, then)
        else:
            question, answers = _question(then[:_MAX_BRANCHES], len(then))
            look = {"shape": "box", "style": "rounded,filled", "fillcolor": "white", "margin": 0.04, "height": 0.3}
            panel.node(path, stack([Label(question, is_bold=True, width=30)]), **look, color=GREY)
            shown = then if len(then) <= _MAX_BRANCHES else then[: _MAX_BRANCHES - 1]
            leaf_count += min(len(then), _MAX_BRANCHES) - 1
            for at, case in enumerate(shown):
                panel.edge(path, (*path, at), Label(answers[at], size=10, width=24))
                queue.append(((*path, at), case.then))
            if rest := then[len(shown) :]:
                panel.edge(path, (*path, -1), remark(f"{len(rest):,} more cases"), style="dashed")
                _add_summary(panel, (*path, -1), rest)
    if drawn < decision.leaves:
        panel.caption.append(remark(f"The top of a tree of {decision.leaves:,} leaves. A dashed box sums up a branch."))


def _add_summary(panel: Panel, path: tuple[int, ...], cases: Sequence[Case]) -> None:
    leaves = list(_leaves(cases))
    votes: Counter[str] = Counter()
    for leaf in leaves:
        if isinstance(leaf.value, str):
            votes[leaf.value] += round(leaf.rows or 1)
    rows = sum(leaf.rows or 0 for leaf in leaves)
    texts = [Label(f"{len(leaves):,} leaves")]
    if rows:
        texts.append(remark(counted(rows, "row")))
    if votes:
        texts += [remark("most often"), remark(plain(votes.most_common(1)[0][0]))]
    panel.node(path, stack(texts, padding=1), shape="box", style="dashed", color=GREY, margin=0.05)


def _leaves(cases: Sequence[Case]) -> Iterator[Leaf]:
    for case in cases:
        if isinstance(case.then, Leaf):
            yield case.then
        else:
            yield from _leaves(case.then)


def _attribute(cases: Sequence[Case]) -> str | None:
    """The attribute of the example that the cases test, if they test nothing else."""
    asked = {
        atom.attribute if isinstance(atom, Test) and atom.subject == IT else None
        for case in cases
        for atom in atoms(case.conditions)
    }
    return asked.pop() if len(asked) == 1 else None


def _question(cases: Sequence[Case], count: int) -> tuple[str, list[str]]:
    """What a node asks, and the answer on each of its branches."""
    if count == 2:
        return f"{spell_conjunction(cases[0].conditions)}?", ["yes", "else"]
    attribute = _attribute(cases) if count == len(cases) else None
    answers = [f"{at}. {_branch(case.conditions, attribute)}" for at, case in enumerate(cases, 1)]
    return f"{plain(attribute)}: which holds first?" if attribute else "which holds first?", answers


def _branch(conditions: Sequence[Condition], attribute: str | None) -> str:
    match conditions:
        case [Test(allowed=allowed)] if attribute:
            return str(allowed)
    return spell_conjunction(conditions) or "else"


def _value(leaf: Leaf, fills: dict[object, str]) -> Label:
    said = plain(leaf.value) if isinstance(leaf.value, str) else str(replace(leaf, rows=None, right=None))
    return Label(said, is_bold=True, fill=fills.get(leaf.value, TINTS[GREY]), width=28)
