"""The short spelling of a value that is looked up: `?a [pay > ?p]` for `pay(?a, ?v); ?v > ?p`.

It drops the variable, so it is right only if nothing else uses that. A condition cannot tell this of itself, which is
why the whole definition is rewritten before it is printed. The result is for printing only.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

from conceptlearn.core.conditions import (
    MIRRORED,
    Aggregate,
    Arithmetic,
    Comparison,
    Condition,
    Count,
    Expression,
    Kind,
    Link,
    Sign,
    Test,
    atoms,
    outside_aggregates,
    spell_expression,
    variables_in,
    with_inner,
)
from conceptlearn.core.quantifiers import as_all, as_extreme
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.terms import IT, Term, Variable, spell


@dataclass(frozen=True, slots=True)
class Lookup(Link):
    """An attribute's link, together with the comparison that its value serves."""

    sign: Sign = "="
    operand: Expression = 0
    is_repeat: bool = field(default=False, compare=False)
    """Whether it stands in the place of the comparison. It is printed in that of the link."""

    @property
    def demand(self) -> str:
        return f"{spell_name(self.name)} {self.sign} {spell_expression(self.operand)}"

    def __str__(self) -> str:
        return f"[{self.demand}]" if self.args[0] == IT else f"{spell(self.args[0])} [{self.demand}]"


def once_each(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    """The conditions, with a lookup that stands for two of them only once."""
    return tuple(it for it in conditions if not (isinstance(it, Lookup) and it.is_repeat))


class Lookups:
    """Finds the lookups in one definition, given its head and all its conditions."""

    def __init__(self, head: Sequence[Term], conditions: Iterable[Condition]) -> None:
        uses = Counter(variable for atom in atoms(conditions) for variable in outside_aggregates(atom))
        self._used_twice = {variable for variable, count in uses.items() if count == 2} - {IT, *variables_in(*head)}

    def in_lines(self, conditions: Sequence[Condition]) -> list[Condition]:
        """A condition for each of those given. One lookup takes the places of both its link and its comparison."""
        return self._rewritten(conditions, [(at,) for at in range(len(conditions))], ())

    def _rewritten(
        self, conditions: Sequence[Condition], ranks: Sequence[tuple[int, ...]], owned: tuple[Variable, ...]
    ) -> list[Condition]:
        """Of two values that are compared, the one that `ranks` prints later takes the comparison."""
        found = [self._inside(condition, owned) for condition in conditions]
        links = {at: it for at, it in enumerate(conditions) if isinstance(it, Link) and _looks_up(it)}
        for at, link in links.items():
            found[at] = Lookup(link.name, link.args, True, "=", link.args[1])
        places = {link.args[1]: at for at, link in links.items() if self._is_spare(link, owned)}
        for at, comparison in enumerate(found):
            if isinstance(comparison, Comparison) and (ways := _ways(comparison, places)):
                value, sign, operand = max(ways, key=lambda way: ranks[places[way[0]]])
                link = links[places[value]]
                found[places[value]] = lookup = Lookup(link.name, link.args, True, sign, operand)
                found[at] = replace(lookup, is_repeat=True)
        return found

    def _is_spare(self, link: Link, owned: tuple[Variable, ...]) -> bool:
        subject, value = link.args
        return value in self._used_twice and value != subject and value not in owned

    def _inside(self, condition: Condition, owned: tuple[Variable, ...]) -> Condition:
        if as_all(condition) or as_extreme(condition):
            return condition  # These are recognized by their exact conditions.
        own = _own_variables(condition)

        def rewritten(conditions: tuple[Condition, ...]) -> tuple[Condition, ...]:
            return once_each(self._rewritten(conditions, _ranks_in_braces(conditions, own), (*owned, *own)))

        return with_inner(condition, rewritten)


def _looks_up(link: Link) -> bool:
    return link.is_attribute and len(link.args) == 2 and all(isinstance(arg, Variable) for arg in link.args)


def _own_variables(condition: Condition) -> tuple[Variable, ...]:
    if isinstance(condition, Comparison):
        return tuple(aggregate.variable for aggregate in condition.aggregates)
    return (condition.variable,) if isinstance(condition, Count) else ()


def _ranks_in_braces(conditions: Sequence[Condition], own: tuple[Variable, ...]) -> list[tuple[int, ...]]:
    """The order of printing: the quantifier's own variable first, and each variable's tests with the first of them."""
    firsts: dict[Term, int] = dict.fromkeys(own, -1)
    ranks: list[tuple[int, ...]] = []
    for at, condition in enumerate(conditions):
        subject = condition.subject if isinstance(condition, Kind | Test) else IT
        if isinstance(condition, Link) and _looks_up(condition):
            subject = condition.args[0]
        ranks.append((at if subject == IT else firsts.setdefault(subject, at), at))
    return ranks


def _ways(comparison: Comparison, values: Collection[Term]) -> list[tuple[Variable, Sign, Expression]]:
    """The readings of the comparison as a test of one of the values, where brackets would read back as the same."""
    readings = [(comparison.left, comparison.sign, comparison.right)]
    if comparison.sign in MIRRORED or comparison.has_arithmetic:
        readings.append((comparison.right, MIRRORED.get(comparison.sign, comparison.sign), comparison.left))
    return [
        (value, sign, operand)
        for value, sign, operand in readings
        if isinstance(value, Variable) and value in values and value not in variables_in(operand)
        # In brackets, a constant makes a test, and `=` with a variable makes a link.
        if isinstance(operand, Arithmetic | Aggregate) or (isinstance(operand, Variable) and sign != "=")
    ]
