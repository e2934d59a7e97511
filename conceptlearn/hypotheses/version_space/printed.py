"""The vote of a version space that was read from its printed form, which has no examples.

The boundaries determine the space (Mitchell 1982). A block is a member of S, and each of its `must` lines is what one
negative demands, so stand-ins for the examples can be read off it. A `VoteBasis` has the little that is missing.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import assert_never

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import (
    Among,
    Between,
    Compared,
    Comparison,
    Condition,
    Count,
    IsUnknown,
    Kind,
    Link,
    Not,
    OneOf,
    Test,
    inner,
    variables,
)
from conceptlearn.core.definitions import Block, Mark
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.core.terms import IT, UNKNOWN, Compound, Fact, Term, sort_key
from conceptlearn.core.vocabulary import AttributeDomain, Vocabulary
from conceptlearn.hypotheses.version_space.counting import MAX_WORK
from conceptlearn.hypotheses.version_space.rows import RowSpace
from conceptlearn.hypotheses.version_space.scenes import SceneElectorate
from conceptlearn.hypotheses.version_space.seed import Ladders
from conceptlearn.hypotheses.version_space.space import Electorate, VoteBasis

MAX_RECOUNT_WORK = 100 * MAX_WORK
"""The work of a count depends on the order of the negatives, so counting a space again may take more."""

_VALUES = "vote-values-"


def settings_of(basis: VoteBasis) -> dict[str, Term]:
    settings: dict[str, Term] = {"vote-on": "scenes"} if basis.is_of_scenes else {}
    if not basis.is_counted:
        settings["vote"] = "estimated"
    return settings | {
        _VALUES + name: Compound("values", tuple(it)) if it else "names" for name, it in basis.values.items()
    }


def basis_in(settings: Mapping[str, Term]) -> VoteBasis:
    values = {
        name.removeprefix(_VALUES): it.args if isinstance(it, Compound) else ()
        for name, it in settings.items()
        if name.startswith(_VALUES)
    }
    return VoteBasis(settings.get("vote-on") == "scenes", settings.get("vote") != "estimated", values)


def electorate(blocks: Sequence[Block], background: Background, basis: VoteBasis) -> Electorate:
    rebuilt = _of_scenes if basis.is_of_scenes else _of_rows
    try:
        return rebuilt(blocks, background, basis, MAX_RECOUNT_WORK if basis.is_counted else 0)
    except (LookupError, ValueError):
        raise InputError(
            f"the lines of {blocks[0].concept} are not those that a version space prints; "
            "remove its line `learned … by version-space` to read them as a hand-written concept"
        ) from None


def _demands(block: Block, ladders: Ladders) -> Iterator[Sequence[Condition]]:
    """For each negative, the weakest conditions that exclude it."""
    for must in block.marked(Mark.MUST):
        yield from [inner(must)] if isinstance(must, OneOf) else ([it] for it in _unjoined(must, ladders))


def _unjoined(condition: Condition, ladders: Ladders) -> list[Condition]:
    """An interval or a single amount as its two bounds."""
    match condition:
        case Test(subject, name, Between(low, high)):
            return [Test(subject, name, Compared(">=", low)), Test(subject, name, Compared("<=", high))]
        case Test(subject, name, Among(values)) if ladders.is_amount(name, value := _only(values)):
            return _unjoined(Test(subject, name, Between(value, value)), ladders)
    return [condition]


def _only(values: frozenset[Term] | frozenset[str]) -> Term:
    [value] = values
    return value


def _of_scenes(blocks: Sequence[Block], background: Background, basis: VoteBasis, max_work: int) -> Electorate:
    head = blocks[0].head
    used = (variable for block in blocks for it in block.whole.conditions for variable in variables(it))
    ladders = Ladders(background.vocabulary, head, [it for it in dict.fromkeys(used) if it != IT and it not in head])
    specific = [
        [it for line in block.whole.conditions if not isinstance(line, OneOf) for it in _unjoined(line, ladders)]
        for block in blocks
    ]
    for condition in dict.fromkeys(it for conditions in specific for it in conditions):
        match condition:
            case Kind(subject, kinds):
                ladders.add_kind(subject, _only(kinds))
            case Test(subject, name, Among(values)):
                ladders.add_value(subject, name, _only(values), ())
            case Test(subject, name, Compared(_, bound)):
                ladders.add_value(subject, name, bound, basis.values.get(name, ()))
            case Link():
                ladders.add([condition])
            case Test() | Comparison() | Not() | Count() | OneOf():
                pass  # no member of S has these
            case _:
                assert_never(condition)
    place = {condition: at for at, condition in enumerate(ladders.conditions)}
    members = [ladders.closure(place[it] for it in conditions) for conditions in specific]
    negatives = []
    for block, member in zip(blocks, members, strict=True):
        for demand in _demands(block, ladders):
            broken = sum(1 << place[it] for it in set(demand))
            negatives.append(member & ~broken & ~sum(1 << at for at, it in enumerate(ladders.above) if it & broken))
    return SceneElectorate(ladders, members, negatives, max_work)


def _of_rows(blocks: Sequence[Block], background: Background, basis: VoteBasis, max_work: int) -> Electorate:
    columns = _Columns(background.vocabulary, basis.values)
    members = [columns.spans(block) for block in blocks]
    # No positive shows these attributes, so S has a member for each way to fill them.
    free = [name for name, values in members[0].items() if any(other[name] != values for other in members)]
    spans = members[0] | {name: [UNKNOWN] for name in free}
    fillings = [{name: member[name][0] for name in free} for member in members]
    positives = [
        {name: values[min(at, len(values) - 1)] for name, values in spans.items()}
        for at in range(max(map(len, spans.values()), default=1))
    ]
    negatives = []
    for block, filling in zip(blocks, fillings, strict=True):
        for demand in _demands(block, columns):
            breaking = {
                name: UNKNOWN if name in free else columns.breaking(name, own, spans[name][0])
                for name, own in _by_attribute(demand).items()
            }
            negatives.append(positives[0] | filling | breaking)
    ways = (dict(zip(free, values, strict=True)) for values in product(*map(columns.declared, free)))
    negatives += [positives[0] | way for way in ways if way not in fillings]
    examples = [
        Example(blocks[0].concept, label, tuple(Fact(name, (IT, value)) for name, value in row.items()))
        for label, rows in [(True, positives), (False, negatives)]
        for row in rows
    ]
    names = {name: [None if it is UNKNOWN else it for it in values] for name, values in basis.values.items()}
    blank = [name for name in spans if all(row[name] is UNKNOWN for row in [*positives, *negatives])]
    names = {name: [] for name in blank} | names
    return RowSpace(examples, background, names=names, max_work=max_work)


def _by_attribute(conditions: Sequence[Condition]) -> dict[str, list[Test]]:
    tests: dict[str, list[Test]] = {}
    for condition in conditions:
        if not isinstance(condition, Test) or condition.subject != IT:
            raise ValueError(condition)
        tests.setdefault(condition.attribute, []).append(condition)
    return tests


class _Columns(Ladders):
    """Values for the cells of the stand-ins. The attributes in `names` hold names, among them those listed."""

    def __init__(self, vocabulary: Vocabulary, names: Mapping[str, Sequence[Term]]) -> None:
        super().__init__(vocabulary, (), [])
        self.names = names

    def is_amount(self, name: str, value: Term) -> bool:
        return name not in self.names and super().is_amount(name, value)

    def declared(self, name: str) -> Sequence[Term]:
        domain = self.vocabulary.attributes.get(name, AttributeDomain())
        return range(domain.low, domain.high + 1) if domain.type == "range" else domain.values

    def spans(self, block: Block) -> dict[str, list[Term]]:
        """By attribute, values of which the block is the most specific description."""
        tests = _by_attribute([it for it in block.whole.conditions if not isinstance(it, OneOf)])
        return {name: self._spanning(name, own) for name, own in tests.items()}

    def _spanning(self, name: str, tests: Sequence[Test]) -> list[Term]:
        if any(it.allowed == IsUnknown() for it in tests):
            return [UNKNOWN]
        allowed = [it.allowed for test in tests for it in _unjoined(test, self) if isinstance(it, Test)]
        if kinds := [_only(it.values) for it in allowed if isinstance(it, Among)]:
            return [it for it in self._values_of(name, kinds[0]) if self.vocabulary.above(it).issuperset(kinds)]
        bounds = [it for it in allowed if isinstance(it, Compared)]
        low = max((it.bound for it in bounds if it.sign == ">="), key=sort_key)
        high = min((it.bound for it in bounds if it.sign == "<="), key=sort_key)
        return [low, high]

    def breaking(self, name: str, tests: Sequence[Test], positive: Term) -> Term:
        """A value that breaks the tests, and no weaker one. An unknown value breaks every test."""
        match [test.allowed for test in tests]:
            case [Compared(">=" | "<=" as sign, int(bound))]:
                return bound - 1 if sign == ">=" else bound + 1
            case [Compared(_, bound)]:
                return bound
            case allowed if all(isinstance(it, Among) for it in allowed):
                above, wider = self.vocabulary.above, self.vocabulary.above(positive)
                kinds = {kind for it in allowed if isinstance(it, Among) for kind in it.values}
                near = {it for kind in wider for it in self._values_of(name, kind) if kinds.isdisjoint(above(it))}
                return max(sorted(near, key=sort_key), key=lambda it: len(above(it) & wider), default=UNKNOWN)
        return UNKNOWN

    def _values_of(self, name: str, kind: Term) -> list[Term]:
        """Those of a kind that the attribute is known to take."""
        below, listed = self.vocabulary.below(kind), self.vocabulary.attributes.get(name, AttributeDomain()).values
        values = {*(listed or below - self.vocabulary.children.keys()), *self.names.get(name, ())}
        return sorted(below & values, key=sort_key)
