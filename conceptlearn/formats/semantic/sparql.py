"""A model as one SELECT that, on the graph as it was given, returns what the model predicts true.

Engines agree that the filters directly inside an EXISTS see the variables outside it, and on little more. So
each branch of a UNION and each subquery gives a value to every variable that it mentions.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from textwrap import indent

from conceptlearn.core.conditions import Arithmetic, Comparison, variables_in
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import Term, Variable
from conceptlearn.formats.rdf.standard import PREFIXES
from conceptlearn.formats.semantic.defining import definition_of
from conceptlearn.formats.semantic.filters import NEVER, Filters, either, identity
from conceptlearn.formats.semantic.formulas import (
    Absent,
    AtLeast,
    Edge,
    Either,
    Group,
    Listed,
    Part,
    Typed,
    cases_of,
    free,
    options_of,
)
from conceptlearn.formats.semantic.names import Names, Unsayable
from conceptlearn.formats.semantic.paths import Choice, Path, Repeated, Step, first_steps
from conceptlearn.formats.semantic.unfolding import Unfolder

MOST_GROUPS = 20_000


def query_of(model: Dataset) -> str:
    try:
        definition = definition_of(model)
        names, unfolder = Names(model.vocabulary), Unfolder(definition)
        select = _Writer(unfolder, names).select(unfolder.formula(), unfolder.head)
    except Unsayable as why:
        raise InputError(f"the model cannot be written in SPARQL: {why}") from None
    prefixes = {**names.prefixes, **{prefix: iri for prefix, iri in PREFIXES.items() if f"{prefix}:" in select}}
    opening = "# Written by conceptlearn. Run it on the graph as it was given, with no reasoner."
    return "\n".join([opening, *(f"PREFIX {prefix}: <{iri}>" for prefix, iri in prefixes.items()), "", select, ""])


@dataclass
class _Pattern:
    """A group being written. `sources` gave the `bound` variables their values, here or further out."""

    bound: set[Variable] = field(default_factory=set)
    sources: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)

    def add(self, line: str, binds: Iterable[Variable]) -> None:
        self.lines.append(line)
        if fresh := set(binds) - self.bound:
            self.sources.append(line)
            self.bound |= fresh

    def inner(self) -> _Pattern:
        return _Pattern(set(self.bound), list(self.sources))

    def __str__(self) -> str:
        return "\n".join([*self.lines, *map(_filter, dict.fromkeys(self.tests))])


class _Writer:
    def __init__(self, unfolder: Unfolder, names: Names) -> None:
        self._names, self._fresh, self._values = names, unfolder.fresh, unfolder.values
        self._filters = Filters(names, self._values)
        self._groups = 0

    def select(self, formula: Group, head: Sequence[Variable]) -> str:
        body = self._alone(formula, head, is_answer=True)
        guards = [self._individual(variable) for variable in head if variable not in self._values]
        return f"SELECT DISTINCT {' '.join(map(str, head))} WHERE {_braced(body, *guards)}"

    def _alone(self, group: Group, wanted: Sequence[Variable], is_answer: bool = False) -> str:
        return _union(map(str, self._cases(group, wanted, _Pattern(), wanted if is_answer else ())))

    def _cases(
        self, group: Group, wanted: Sequence[Variable], outer: _Pattern, answers: Sequence[Variable] = ()
    ) -> Iterator[_Pattern]:
        """Patterns, one of which matches where the group is met. Each gives the `wanted` variables values."""
        for option in options_of(group):
            self._groups += 1
            if self._groups > MOST_GROUPS:
                raise Unsayable(f"its alternatives make more than {MOST_GROUPS:,} groups")
            pattern = outer.inner()
            waiting = self._join(option, wanted, pattern)
            choices = (part for part in waiting if isinstance(part, Either))
            if split := next((part for part in choices if not pattern.bound.issuperset(free(part))), None):
                for case in cases_of(option, split):
                    yield from self._cases(case, wanted, outer, answers)
                continue
            for variable in dict.fromkeys([*wanted, *(v for part in waiting for v in free(part))]):
                if variable not in pattern.bound:
                    pattern.add(self._anything(variable, variable in answers), [variable])
                    self._assign(waiting, pattern)
            for part in waiting:
                self._test(part, pattern)
            yield pattern

    def _join(self, group: Group, wanted: Sequence[Variable], pattern: _Pattern) -> list[Part]:
        """Writes the parts that give values, each next to what is known, and returns the others."""
        waiting = list(group.parts)
        uses = [*wanted, *(variable for part in group.parts for variable in free(part))]
        while sources := [part for part in waiting if self._is_source(part, pattern.bound)]:
            part = min(sources, key=lambda one: _lateness(one, pattern.bound))
            waiting.remove(part)
            if isinstance(part, Edge):
                is_open = part.end in group.own and uses.count(part.end) == 1 and part.start != part.end
                self._edge(part, first_steps(part.path) if is_open else part.path, pattern)
            elif isinstance(part, Typed):
                self._typed(part, pattern)
            else:
                pattern.add(self._alone(Group((part,)), free(part)), free(part))
        self._assign(waiting, pattern)
        return waiting

    def _is_source(self, part: Part, bound: set[Variable]) -> bool:
        if isinstance(part, Either):
            shared = set(free(part))
            return not shared <= bound and self._values.isdisjoint(shared) and shared <= _given(part)
        return isinstance(part, Edge | Typed)

    def _edge(self, edge: Edge, path: Path, pattern: _Pattern) -> None:
        end = edge.end
        if isinstance(end, Variable) and end in self._values and end in {*pattern.bound, edge.start}:
            end = self._fresh(end.name)
            pattern.tests.append(self._filters.comparison(Comparison(end, "=", edge.end)))
        pattern.add(f"{self._node(edge.start)} {self._path(path)} {self._node(end)} .", variables_in(edge.start, end))

    def _typed(self, typed: Typed, pattern: _Pattern) -> None:
        subject, classes = self._node(typed.subject), list(map(self._names.iri, typed.classes))
        if len(classes) == 1:
            pattern.add(f"{subject} a {classes[0]} .", free(typed))
        else:
            kind = self._fresh("class")
            pattern.add(f"{subject} a {kind} .", free(typed))
            pattern.tests.append(f"{kind} IN ({', '.join(classes)})")

    def _assign(self, waiting: list[Part], pattern: _Pattern) -> None:
        """Equations give their values to the variables that nothing else does."""
        for part in waiting:
            match part:
                case Listed(variable, (value,), True) if variable not in pattern.bound:
                    text, is_value = self._filters.term(value), not self._names.is_iri(value)
                case Comparison(left, "=", right) if len(set(free(part)) - pattern.bound) == 1:
                    one, other = (right, left) if pattern.bound.issuperset(variables_in(left)) else (left, right)
                    if not isinstance(one, Variable) or one in variables_in(other):
                        continue
                    text = self._filters.amount(other) if isinstance(other, Arithmetic) else str(other)
                    variable, is_value = one, isinstance(other, Arithmetic) or other in self._values
                case _:
                    continue
            self._values.update([variable] if is_value else [])
            pattern.add(f"BIND({text} AS {variable})", [variable])
            return self._assign(waiting, pattern)
        return None

    def _test(self, part: Part, pattern: _Pattern) -> None:
        match part:
            case Listed():
                pattern.tests.append(self._filters.listed(part))
            case Comparison():
                pattern.tests.append(self._filters.comparison(part))
            case AtLeast():
                pattern.lines.append(self._count(part, pattern))
            case Absent(group):
                pattern.tests += [_exists(case, wanted=False) for case in self._cases(group, (), pattern)]
            case _:
                cases = [_exists(case) for case in self._cases(Group((part,)), (), pattern)]
                pattern.tests.append(" || ".join(cases) or NEVER)

    def _count(self, count: AtLeast, pattern: _Pattern) -> str:
        keys = free(count)
        if self._values.isdisjoint(keys) and _given(count.group).issuperset(keys):
            body = self._alone(count.group, [*keys, count.variable])
        else:
            cases = self._cases(count.group, [count.variable], pattern)
            body = _union("\n".join([*pattern.sources, str(case)]) for case in cases)
        counted = identity(str(count.variable)) if count.variable in self._values else count.variable
        having = f"HAVING (COUNT(DISTINCT {counted}) >= {count.limit})"
        if listed := " ".join(map(str, keys)):
            return _braced(f"SELECT {listed} WHERE {_braced(body)}", f"GROUP BY {listed} {having}")
        return _braced(f"SELECT (COUNT(*) AS {self._fresh('rows')}) WHERE {_braced(body)}", having)

    def _anything(self, it: Variable, is_answer: bool) -> str:
        """Whatever a fact is about. An answer may also be an individual of which nothing is said."""
        link, other, kind = map(self._fresh, ["link", "other", "class"])
        declared = f" || {kind} IN (owl:NamedIndividual, owl:Thing)" if is_answer else ""
        is_fact = _filter(f"!{_is_standard(link, 'rdf', 'rdfs', 'owl')}")
        is_kind = _filter(f"isIRI({kind}) && !{_is_standard(kind, *PREFIXES)}{declared}")
        ways = [
            f"{it} a {kind} .\n{is_kind}",
            f"{it} {link} {other} .\n{is_fact}",
            f"{other} {link} {it} .\n{is_fact}\nFILTER(!isLiteral({it}))",
        ]
        return _braced(f"SELECT DISTINCT {it} WHERE {_braced(_union(ways))}")

    def _individual(self, it: Variable) -> str:
        kind = self._fresh("class")
        is_schema = _is_standard(kind, "rdf", "rdfs", "owl")
        test = _filter(f"{is_schema} && {kind} NOT IN (owl:NamedIndividual, owl:Thing, rdfs:Resource)")
        return (
            f"# {it} is an individual: no blank node, class or property.\n"
            f"FILTER(isIRI({it}))\nFILTER NOT EXISTS {_braced(f'{it} a {kind} .', test)}"
        )

    def _node(self, term: Term) -> str:
        return str(term) if isinstance(term, Variable) else self._names.iri(term)

    def _path(self, path: Path, is_inside: bool = False) -> str:
        if isinstance(path, Step):
            return "^" * path.is_inverse + self._names.iri(path.name)
        if isinstance(path, Repeated):
            once = self._path(path.path)
            return f"{once}+" if isinstance(path.path, Step) and not path.path.is_inverse else f"({once})+"
        text = ("|" if isinstance(path, Choice) else "/").join(self._path(part, True) for part in path.paths)
        return f"({text})" if is_inside else text


def _given(formula: Part | Group) -> set[Variable]:
    """The variables that triples give a value, however it is met."""
    if isinstance(formula, Group):
        return set().union(*map(_given, formula.parts))
    if isinstance(formula, Either) and formula.options:
        return set.intersection(*map(_given, formula.options))
    return set(free(formula)) if isinstance(formula, Edge | Typed) else set()


def _lateness(part: Part, bound: set[Variable]) -> tuple[bool, bool, bool]:
    shared = set(free(part))
    return not shared <= bound, shared.isdisjoint(bound), isinstance(part, Either)


def _is_standard(it: Variable, *prefixes: str) -> str:
    return either(f"STRSTARTS(STR({it}), STR({prefix}:))" for prefix in prefixes)


def _exists(pattern: _Pattern, wanted: bool = True) -> str:
    if pattern.lines:
        return f"{'' if wanted else 'NOT '}EXISTS {_braced(str(pattern))}"
    return f"{'' if wanted else '!'}({' && '.join(f'({test})' for test in pattern.tests) or '1 = 1'})"


def _filter(test: str) -> str:
    is_one_group = test.startswith(("EXISTS", "NOT EXISTS")) and not any(
        "} ||" in line for line in test.split("\n") if not line.startswith(" ")
    )
    return f"FILTER {test}" if is_one_group else f"FILTER({test})"


def _union(branches: Iterable[str]) -> str:
    listed = list(branches)
    return listed[0] if len(listed) == 1 else " UNION ".join(map(_braced, listed)) or _filter(NEVER)


def _braced(*lines: str) -> str:
    text = "\n".join(lines)
    return f"{{\n{indent(text, '  ')}\n}}" if "\n" in text else f"{{ {text} }}"
