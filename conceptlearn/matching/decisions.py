"""The leaf that each example reaches in a decision, with its prediction and a reason."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from conceptlearn.core.conditions import IsUnknown, Link, Test, atoms, breadth
from conceptlearn.core.decision import Decision, Formula, Leaf, Path, Target
from conceptlearn.core.description import Description
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.table import Table
from conceptlearn.core.terms import IT, UNKNOWN, Variable, number
from conceptlearn.core.verdict import Answer, Verdict
from conceptlearn.matching.arrays import Floats, Ints, Mask
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.coverage import witnesses
from conceptlearn.matching.index import Index
from conceptlearn.matching.planner import meets
from conceptlearn.matching.reasons import MAX_LISTED, brief, cast, described, named, stated
from conceptlearn.matching.routing import Matcher, Router

_VALUE = Variable("value")
_MAX_PASSED_SHOWN = 3


class Outcomes(NamedTuple):
    """For each example, its leaf's place in `Decision.outcomes`, and its class (an object) or number.

    An example that was not asked about has the leaf -1, and `None` or NaN.
    """

    leaves: Ints
    predictions: NDArray[Any]


def outcomes(index: Index, decision: Decision, among: Mask | None = None) -> Outcomes:
    (leaves,) = leaves_in(index, [decision], among)
    predictions, amounts = _said_at(decision, leaves), _amounts(index, decision, leaves)
    for at, rows in _groups(leaves) if amounts else ():
        if isinstance(formula := decision.outcomes[at].value, Formula):
            for weight, attribute, fallback in formula.addends:
                own = amounts[attribute][rows]
                predictions[rows] += float(weight) * np.where(np.isnan(own), float(fallback or 0), own)
    return Outcomes(leaves, predictions)


def _said_at(decision: Decision, leaves: Ints) -> NDArray[Any]:
    """The class or the number of each of these leaves; of a formula, its constant."""
    is_class = isinstance(decision.outcomes[0].value, str)
    said = np.full(decision.leaves + 1, None if is_class else np.nan)
    for at in _reached(leaves):
        value = decision.outcomes[at].value
        said[at] = value.constant if isinstance(value, Formula) else value
    return said[leaves]


def verdicts(index: Index, decision: Decision, among: Mask, target: Target | None = None) -> dict[int, Verdict]:
    """The verdict of each example `among` those asked, by its number.

    The answer is `yes` or `no` where the `target` has a positive class and at most one other, else `None`.
    """
    leaves, predictions = outcomes(index, decision, among)
    amounts, found = _amounts(index, decision, leaves), dict[int, Verdict]()
    for at, rows in _groups(leaves):
        path = decision.path(at)
        opening, closing = _way(path), f", so {spell_name(decision.target)} is {path.leaf}"
        bindings = {}
        description = Description(decision.head, path.conditions, of_scene=False)
        if path.conditions and description.variables:
            matches = witnesses(index, description, among=leaves == at)
            bindings = dict(zip(matches.goals.tolist(), matches.spelled(index), strict=True))
        values = _own_values(index, path, rows)
        if not bindings and not any(values) and isinstance(label := path.leaf.value, str):
            found |= dict.fromkeys(rows.tolist(), Verdict(answer_for(label, target), label, opening + closing))
            continue
        for example, prediction, own in zip(rows.tolist(), predictions[rows].tolist(), values, strict=True):
            binding = bindings.get(example, {})
            reason = opening + (f" by {cast(binding)}" if binding else "") + own + closing
            reason += _stand_ins(path.leaf, amounts, example)
            value = prediction if isinstance(prediction, str) else number(prediction)
            found[example] = Verdict(answer_for(value, target), value, reason, named(binding))
    return dict(sorted(found.items()))


def leaves_in(index: Index, decisions: Iterable[Decision], among: Mask | None = None) -> Iterator[Ints]:
    """For each decision, the leaf that each example reaches."""
    among, router = np.ones(index.size, bool) if among is None else among, _router(index)
    matcher = Matcher(index, among)
    for decision in decisions:
        leaves = router.leaves(decision, among) if router and not decision.head else None
        yield matcher.leaves(decision) if leaves is None else leaves


def _router(index: Index) -> Router | None:
    """For a table whose columns are all that is known of its rows."""
    background = index.background
    if not isinstance(index.examples, Table) or background.rules or background.functions:
        return None
    return None if background.vocabulary.transitive else Router(index.examples, background.vocabulary)


def _groups(leaves: Ints) -> Iterator[tuple[int, Ints]]:
    """Each leaf that is reached, with its examples."""
    order = np.argsort(leaves, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(leaves[order])) + 1):
        if len(rows) and leaves[rows[0]] >= 0:
            yield int(leaves[rows[0]]), rows


def _reached(leaves: Ints) -> list[int]:
    return np.flatnonzero(np.bincount(leaves + 1)[1:]).tolist()


def _amounts(index: Index, decision: Decision, leaves: Ints) -> dict[str, Floats]:
    """The examples' own values for each attribute in their leaves' formulas: NaN where there is no number or date."""
    formulas = (value for at in _reached(leaves) if isinstance(value := decision.outcomes[at].value, Formula))
    amounts, among = {}, leaves >= 0
    for attribute in dict.fromkeys(addend.attribute for formula in formulas for addend in formula.addends):
        found = witnesses(index, Description((), (Link(attribute, (IT, _VALUE)),), of_scene=False), among=among)
        amounts[attribute] = np.full(index.size, np.nan)
        amounts[attribute][found.goals] = index.symbols.measure(index.symbols_of(found[_VALUE]))[1]
    return amounts


def _way(path: Path) -> str:
    parts = []
    if len(path.passed) > _MAX_PASSED_SHOWN:
        parts.append(f"{len(path.passed)} earlier cases are not met")
    elif path.passed:
        passed = " and ".join(f"`{brief(conditions)}`" for conditions in path.passed)
        parts.append(f"{passed} {'is' if len(path.passed) == 1 else 'are'} not met")
    if path.conditions:
        parts.append(f"`{brief(path.conditions)}` is met")
    return " but ".join(parts) or "there are no conditions"


def _own_values(index: Index, path: Path, rows: Ints) -> list[str]:
    """For each of these examples, its values that the path tests and does not show: unknown, or of a long set."""
    passed = path.passed if len(path.passed) <= _MAX_PASSED_SHOWN else ()
    tests = {
        atom.attribute: atom
        for conditions in (*passed, path.conditions)
        for atom in atoms(conditions)
        if isinstance(atom, Test) and atom.subject == IT and breadth(atom) > MAX_LISTED
    }
    table, said = Bindings.start(rows, {}), dict[int, list[str]]()
    for test in tests.values():
        for at, terms in enumerate(stated(index, table, test)):
            said.setdefault(at, []).append(described(IT, test, terms))
    for attribute in _tested(path) if index.has_unknowns else ():
        test = Test(IT, attribute, IsUnknown())
        if attribute not in tests and test not in path.conditions:
            text = described(IT, test, [UNKNOWN])
            for at in np.flatnonzero(meets(index, table, [test], possibly=False)).tolist():
                said.setdefault(at, []).append(text)
    told = [""] * len(rows)
    for at, parts in said.items():
        more = f"; and {len(parts) - MAX_LISTED} more" if len(parts) > MAX_LISTED else ""
        told[at] = f" ({'; '.join(parts[:MAX_LISTED])}{more})"
    return told


def _tested(path: Path) -> list[str]:
    """The example's own attributes that the way to the leaf asks about."""
    found = {}
    for atom in atoms(condition for conditions in (*path.passed, path.conditions) for condition in conditions):
        if isinstance(atom, Test) and atom.subject == IT:
            found[atom.attribute] = True
        elif isinstance(atom, Link) and len(atom.args) == 2 and atom.args[0] == IT:
            found[atom.name] = True
    return list(found)


def _stand_ins(leaf: Leaf, amounts: dict[str, Floats], example: int) -> str:
    addends = leaf.value.addends if isinstance(leaf.value, Formula) else ()
    return "".join(
        f"; {spell_name(attribute)} is unknown and counts as {fallback or 0}"
        for _, attribute, fallback in addends
        if np.isnan(amounts[attribute][example])
    )


def answer_for(prediction: object, target: Target | None) -> Answer | None:
    if target is None or target.positive is None or len(target.classes) > 2:
        return None
    return "yes" if prediction == target.positive else "no"
