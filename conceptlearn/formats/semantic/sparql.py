"""A model as one SELECT that, on the graph as it was given, returns what the model predicts true.

Engines agree that the filters directly inside an EXISTS see the variables outside it, and on little more. So
each branch of a UNION and each subquery gives a value to every variable that it mentions.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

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
    branches_of,
    cases_of,
    free,
    options_of,
)
from conceptlearn.formats.semantic.names import Names, Unsayable
from conceptlearn.formats.semantic.paths import Choice, Path, Repeated, Step, first_steps
from conceptlearn.formats.semantic.patterns import Pattern, braced, exists, filtered, union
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


class _Writer:
    def __init__(self, unfolder: Unfolder, names: Names) -> None:
        self._names, self._fresh, self._values = names, unfolder.fresh, unfolder.values
        self._filters = Filters(names, self._values)
        self._groups = 0

    def select(self, formula: Group, head: Sequence[Variable]) -> str:
        body = union(map(str, self._cases(formula, head, Pattern(), answers=head)))
        guards = [self._individual(variable) for variable in head if variable not in self._values]
        return f"SELECT DISTINCT {' '.join(map(str, head))} WHERE {braced(body, *guards)}"

    def _alone(self, group: Group, wanted: Sequence[Variable], outer: Pattern) -> str:
        return union(map(str, self._cases(group, wanted, Pattern(is_in_exists=outer.is_in_exists))))

    def _cases(
        self, group: Group, wanted: Sequence[Variable], outer: Pattern, answers: Sequence[Variable] = ()
    ) -> Iterator[Pattern]:
        """Patterns, one of which matches where the group is met. Each gives the `wanted` variables values."""
        for option in options_of(group):
            self._groups += 1
            if self._groups > MOST_GROUPS:
                raise Unsayable(f"its alternatives make more than {MOST_GROUPS:,} groups")
            pattern = outer.inner()
            waiting = self._join(option, wanted, pattern)
            if any(self._is_source(part, pattern.bound) for part in waiting):
                self._nest(Group(tuple(waiting), option.own), pattern)
                yield pattern
                continue
            self._assign(waiting, pattern)
            choices = (part for part in waiting if isinstance(part, Either))
            if split := next((part for part in choices if _is_open(part, pattern.bound)), None):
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

    def _join(self, group: Group, wanted: Sequence[Variable], pattern: Pattern) -> list[Part]:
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
                pattern.add(self._alone(Group((part,)), free(part), pattern), free(part))
            if pattern.is_in_exists and not wanted:
                break
        return waiting

    def _nest(self, rest: Group, pattern: Pattern) -> None:
        """One triple to an EXISTS: a planner that does not know which values it will be given may scan the graph."""
        for branch in branches_of(Group(rest.parts, tuple(v for v in rest.own if v not in pattern.bound))):
            if branch.own or self._is_source(branch.parts[0], pattern.bound):
                self._exists(branch, pattern)
            else:
                self._test(branch.parts[0], pattern)

    def _exists(self, group: Group, pattern: Pattern) -> None:
        pattern.tests.append(" || ".join(map(exists, self._cases(group, (), pattern.in_exists()))) or NEVER)

    def _is_source(self, part: Part, bound: set[Variable]) -> bool:
        if isinstance(part, Either):
            shared = set(free(part))
            return _is_open(part, bound) and bool(shared) and self._values.isdisjoint(shared) and shared <= _given(part)
        return isinstance(part, Edge | Typed)

    def _edge(self, edge: Edge, path: Path, pattern: Pattern) -> None:
        end = edge.end
        if isinstance(end, Variable) and end in self._values and end in {*pattern.bound, edge.start}:
            end = self._fresh(end.name)
            pattern.tests.append(self._filters.comparison(Comparison(end, "=", edge.end)))
        pattern.add(f"{self._node(edge.start)} {self._path(path)} {self._node(end)} .", variables_in(edge.start, end))

    def _typed(self, typed: Typed, pattern: Pattern) -> None:
        subject, classes = self._node(typed.subject), list(map(self._names.iri, typed.classes))
        if len(classes) == 1:
            pattern.add(f"{subject} a {classes[0]} .", free(typed))
        else:
            kind = self._fresh("class")
            pattern.add(f"{subject} a {kind} .", free(typed))
            pattern.tests.append(f"{kind} IN ({', '.join(classes)})")

    def _assign(self, waiting: list[Part], pattern: Pattern) -> None:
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

    def _test(self, part: Part, pattern: Pattern) -> None:
        match part:
            case Listed():
                pattern.tests.append(self._filters.listed(part))
            case Comparison():
                pattern.tests.append(self._filters.comparison(part))
            case AtLeast():
                pattern.lines.append(self._count(part, pattern))
            case Absent(group) if free(group) and _counts(group) and not pattern.is_in_exists:
                pattern.lines.append(f"MINUS {braced(self._apart(group, (), pattern))}")
            case Absent(group):
                pattern.tests += [exists(case, wanted=False) for case in self._cases(group, (), pattern.in_exists())]
            case _:
                self._exists(Group((part,)), pattern)

    def _apart(self, group: Group, own: Sequence[Variable], outer: Pattern) -> str:
        """A group that cannot see the outer one, and so repeats the sources of the values that it only tests."""
        keys = [variable for variable in free(group) if variable not in own]
        if self._values.isdisjoint(keys) and _given(group).issuperset(keys):
            return self._alone(group, [*keys, *own], outer)
        return union("\n".join([*outer.sources, str(case)]) for case in self._cases(group, own, outer))

    def _count(self, count: AtLeast, pattern: Pattern) -> str:
        keys, body = free(count), self._apart(count.group, [count.variable], pattern)
        counted = identity(str(count.variable)) if count.variable in self._values else count.variable
        having = f"HAVING (COUNT(DISTINCT {counted}) >= {count.limit})"
        if listed := " ".join(map(str, keys)):
            return braced(f"SELECT {listed} WHERE {braced(body)}", f"GROUP BY {listed} {having}")
        return braced(f"SELECT (COUNT(*) AS {self._fresh('rows')}) WHERE {braced(body)}", having)

    def _anything(self, it: Variable, is_answer: bool) -> str:
        """Whatever a fact is about. An answer may also be an individual of which nothing is said."""
        link, other, kind = map(self._fresh, ["link", "other", "class"])
        declared = f" || {kind} IN (owl:NamedIndividual, owl:Thing)" if is_answer else ""
        is_fact = filtered(f"!{_is_standard(link, 'rdf', 'rdfs', 'owl')}")
        is_kind = filtered(f"isIRI({kind}) && !{_is_standard(kind, *PREFIXES)}{declared}")
        ways = [
            f"{it} a {kind} .\n{is_kind}",
            f"{it} {link} {other} .\n{is_fact}",
            f"{other} {link} {it} .\n{is_fact}\nFILTER(!isLiteral({it}))",
        ]
        return braced(f"SELECT DISTINCT {it} WHERE {braced(union(ways))}")

    def _individual(self, it: Variable) -> str:
        kind = self._fresh("class")
        is_schema = _is_standard(kind, "rdf", "rdfs", "owl")
        test = filtered(f"{is_schema} && {kind} NOT IN (owl:NamedIndividual, owl:Thing, rdfs:Resource)")
        return (
            f"# {it} is an individual: no blank node, class or property.\n"
            f"FILTER(isIRI({it}))\nFILTER NOT EXISTS {braced(f'{it} a {kind} .', test)}"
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


def _is_open(choice: Either, bound: set[Variable]) -> bool:
    """Whether it is more than a quick test of values that are known."""
    return not bound.issuperset(free(choice)) or _counts(choice)


def _counts(part: Part | Group) -> bool:
    """In an EXISTS, engines would work a count out again for each row."""
    if isinstance(part, Group | Either):
        return any(map(_counts, part.parts if isinstance(part, Group) else part.options))
    return _counts(part.group) if isinstance(part, Absent) else isinstance(part, AtLeast)


def _lateness(part: Part, bound: set[Variable]) -> tuple[bool, bool, bool]:
    shared = set(free(part))
    return not shared <= bound, shared.isdisjoint(bound), isinstance(part, Either)


def _is_standard(it: Variable, *prefixes: str) -> str:
    return either(f"STRSTARTS(STR({it}), STR({prefix}:))" for prefix in prefixes)
