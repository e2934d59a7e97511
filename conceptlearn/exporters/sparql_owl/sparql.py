"""A model as one SELECT that, on the graph as it was given, returns what the model predicts true.

Engines agree that the filters directly inside an EXISTS see the variables outside it, and on little more. So
each branch of a UNION and each subquery gives a value to every variable that it mentions.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from conceptlearn.core.conditions import Arithmetic, Comparison, Link, predicates, variables_in
from conceptlearn.core.errors import InputError, NotExpressible
from conceptlearn.core.terms import Term, Variable, spell
from conceptlearn.exporters.registry import ExportedModel
from conceptlearn.exporters.sparql_owl.definition import definition_of
from conceptlearn.exporters.sparql_owl.filters import NEVER, Filters, counted, either
from conceptlearn.exporters.sparql_owl.formulas import (
    Absent,
    Aggregation,
    Cardinality,
    Edge,
    Either,
    Exists,
    Membership,
    Part,
    Typed,
    branches_of,
    cases_of,
    free,
    options_of,
)
from conceptlearn.exporters.sparql_owl.names import IriNames
from conceptlearn.exporters.sparql_owl.paths import PathAlternative, PathStep, PropertyPath, Repeated, first_steps
from conceptlearn.exporters.sparql_owl.patterns import GroupPattern, braced, exists, filtered, union
from conceptlearn.exporters.sparql_owl.unfolding import Unfolder
from conceptlearn.formats.rdf.standard import PREFIXES

MAX_GROUPS = 20_000


def query_of(model: ExportedModel) -> str:
    try:
        definition = definition_of(model)
        names, unfolder = IriNames(model.vocabulary), Unfolder(definition)
        select = _SparqlWriter(unfolder, names).select(unfolder.formula(), unfolder.head)
    except NotExpressible as why:
        raise InputError(f"the model cannot be written in SPARQL: {why}") from None
    prefixes = {**names.prefixes, **{prefix: iri for prefix, iri in PREFIXES.items() if f"{prefix}:" in select}}
    opening = "# Written by conceptlearn. Run it on the graph as it was given, with no reasoner."
    return "\n".join([opening, *(f"PREFIX {prefix}: <{iri}>" for prefix, iri in prefixes.items()), "", select, ""])


class _SparqlWriter:
    def __init__(self, unfolder: Unfolder, names: IriNames) -> None:
        self._names, self._fresh, self._values = names, unfolder.fresh, unfolder.values
        self._unfolder, self._same = unfolder, _same_path(unfolder, names)
        self._filters = Filters(names, unfolder, self._same)
        self._type = f"(a|{self._same}/a)" if self._same else "a"
        self._groups = 0

    def select(self, formula: Exists, head: Sequence[Variable]) -> str:
        self._values -= {*head, *_individuals(formula, self._unfolder)} - self._unfolder.literals
        body = union(map(str, self._cases(formula, head, GroupPattern(), answers=head)))
        guards = [self._individual(variable) for variable in head if variable not in self._unfolder.literals]
        return f"SELECT DISTINCT {' '.join(map(str, head))} WHERE {braced(body, *guards)}"

    def _alone(self, group: Exists, wanted: Sequence[Variable], outer: GroupPattern) -> str:
        return union(map(str, self._cases(group, wanted, GroupPattern(is_in_exists=outer.is_in_exists))))

    def _cases(
        self, group: Exists, wanted: Sequence[Variable], outer: GroupPattern, answers: Sequence[Variable] = ()
    ) -> Iterator[GroupPattern]:
        """Patterns, one of which matches where the group is met. Each gives the `wanted` variables values."""
        for option in options_of(group):
            self._groups += 1
            if self._groups > MAX_GROUPS:
                raise NotExpressible(f"its alternatives make more than {MAX_GROUPS:,} groups")
            pattern = outer.inner()
            waiting = self._join(option, wanted, pattern)
            if any(self._is_source(part, pattern.bound) for part in waiting):
                self._nest(Exists(tuple(waiting), option.own), pattern)
                yield pattern
                continue
            self._assign(waiting, pattern)
            choices = (part for part in waiting if isinstance(part, Either))
            if split := next((part for part in choices if _is_open(part, pattern.bound)), None):
                for case in cases_of(option, split):
                    yield from self._cases(case, wanted, outer, answers)
                continue
            keys = (key for part in waiting if isinstance(part, Aggregation) for key in part.keys)
            first = [key for key in keys if key not in self._values]
            for variable in dict.fromkeys([*first, *wanted, *(v for part in waiting for v in free(part))]):
                if variable not in pattern.bound:
                    pattern.add(self._anything(variable, variable in answers), [variable])
                    self._assign(waiting, pattern)
            for part in waiting:
                self._test(part, pattern)
            yield pattern

    def _join(self, group: Exists, wanted: Sequence[Variable], pattern: GroupPattern) -> list[Part]:
        """Writes the parts that give values, each next to what is known, and returns the others."""
        waiting = list(group.parts)
        uses = [*wanted, *(variable for part in group.parts for variable in free(part))]
        while sources := [part for part in waiting if self._is_source(part, pattern.bound)]:
            part = min(sources, key=lambda one: _join_rank(one, pattern.bound))
            waiting.remove(part)
            if isinstance(part, Edge):
                is_open = part.end in group.own and uses.count(part.end) == 1 and part.start != part.end
                self._edge(part, first_steps(part.path) if is_open else part.path, pattern, is_open)
            elif isinstance(part, Typed):
                self._typed(part, pattern)
            else:
                pattern.add(self._alone(Exists((part,)), free(part), pattern), free(part))
            if pattern.is_in_exists and not wanted:
                break
        return waiting

    def _nest(self, rest: Exists, pattern: GroupPattern) -> None:
        """One triple to an EXISTS: a planner that does not know which values it will be given may scan the graph."""
        for branch in branches_of(Exists(rest.parts, tuple(v for v in rest.own if v not in pattern.bound))):
            if branch.own or self._is_source(branch.parts[0], pattern.bound):
                self._exists(branch, pattern)
            else:
                self._test(branch.parts[0], pattern)

    def _exists(self, group: Exists, pattern: GroupPattern) -> None:
        pattern.tests.append(" || ".join(map(exists, self._cases(group, (), pattern.in_exists()))) or NEVER)

    def _is_source(self, part: Part, bound: set[Variable]) -> bool:
        if isinstance(part, Either):
            shared = set(free(part))
            return _is_open(part, bound) and bool(shared) and self._values.isdisjoint(shared) and shared <= _given(part)
        return isinstance(part, Edge | Typed)

    def _edge(self, edge: Edge, path: PropertyPath, pattern: GroupPattern, is_open: bool) -> None:
        ends: list[Term] = []
        for term, may_be_literal in (edge.start, self._unfolder.may_start_at_literal(path)), (edge.end, True):
            if (
                may_be_literal
                and isinstance(term, Variable)
                and term in self._values
                and term in {*pattern.bound, *ends}
            ):
                ends.append(self._unfolder.like(term))
                pattern.tests.append(self._filters.comparison(Comparison(ends[-1], "=", term)))
            else:
                ends.append(term)
        text = self._path(path, is_inside=bool(self._same))
        if self._same:
            last = "" if is_open or edge.end in self._unfolder.literals else f"/{self._same}"
            # Engines take a bare sequence apart, and may then start from an end that has no value yet.
            text = f"({self._path(path, is_plain=True)}|{text}{last})"
        pattern.add(f"{self._node(ends[0])} {text} {self._node(ends[1])} .", variables_in(*ends))

    def _typed(self, typed: Typed, pattern: GroupPattern) -> None:
        subject, classes = self._node(typed.subject), list(map(self._names.iri, typed.classes))
        if len(classes) == 1:
            pattern.add(f"{subject} {self._type} {classes[0]} .", free(typed))
        else:
            kind = self._fresh("class")
            pattern.add(f"{subject} {self._type} {kind} .", free(typed))
            pattern.tests.append(f"{kind} IN ({', '.join(classes)})")

    def _assign(self, waiting: list[Part], pattern: GroupPattern) -> None:
        """Aggregates and equations give their values to the variables that nothing else does."""
        results = {part.result for part in waiting if isinstance(part, Aggregation)}.difference(pattern.bound)
        for part in waiting:
            binds: list[str] = []
            match part:
                case Aggregation() if pattern.bound.issuperset(part.keys):
                    waiting.remove(part)
                    pattern.add(self._aggregation(part, pattern), [part.result])
                    return self._assign(waiting, pattern)
                case _ if not results.isdisjoint(free(part)):
                    continue
                case Membership(variable, (value,), True) if variable not in pattern.bound:
                    text, is_value = self._filters.term(value), not self._names.is_iri(value)
                    is_individual = not is_value
                case Comparison(left, "=", right) if len(set(free(part)) - pattern.bound) == 1:
                    one, other = (right, left) if pattern.bound.issuperset(variables_in(left)) else (left, right)
                    if not isinstance(one, Variable) or one in variables_in(other):
                        continue
                    binds, text = self._filters.result(other) if isinstance(other, Arithmetic) else ([], str(other))
                    variable, is_value = one, isinstance(other, Arithmetic) or other in self._values
                    is_individual = not isinstance(other, Arithmetic) and other not in self._unfolder.literals
                case _:
                    continue
            if is_value:
                self._values.add(variable)
            if not is_individual:
                self._unfolder.literals.add(variable)
            line = (
                f"{text} {self._same} {variable} ." if self._same and is_individual else f"BIND({text} AS {variable})"
            )
            pattern.add("\n".join([*binds, line]), [variable])
            return self._assign(waiting, pattern)
        return None

    def _test(self, part: Part, pattern: GroupPattern) -> None:
        match part:
            case Membership():
                pattern.tests.append(self._filters.listed(part))
            case Comparison():
                pattern.tests.append(self._filters.comparison(part))
            case Cardinality():
                pattern.lines.append(self._count(part, pattern))
            case Aggregation():
                raise NotExpressible(f"its {part.function} depends on its own result")
            case Absent(group) if free(group) and _has_count(group) and not pattern.is_in_exists:
                pattern.lines.append(f"MINUS {braced(self._apart(group, (), pattern))}")
            case Absent(group):
                pattern.tests += [exists(case, wanted=False) for case in self._cases(group, (), pattern.in_exists())]
            case _:
                self._exists(Exists((part,)), pattern)

    def _apart(self, group: Exists, own: Sequence[Variable], outer: GroupPattern) -> str:
        """A group that cannot see the outer one, and so repeats the sources of the values that it only tests."""
        keys = [variable for variable in free(group) if variable not in own]
        if self._values.isdisjoint(keys) and _given(group).issuperset(keys):
            return self._alone(group, [*keys, *own], outer)
        return union("\n".join([*outer.sources, str(case)]) for case in self._cases(group, own, outer))

    def _count(self, count: Cardinality, pattern: GroupPattern) -> str:
        keys = free(count)
        body, each = self._identified(self._apart(count.group, [count.variable], pattern), count.variable, keys)
        having = f"HAVING (COUNT(DISTINCT {each}) {'=' if count.is_exact else '>='} {count.limit})"
        return _grouped(keys, "" if keys else f"(COUNT(*) AS {self._fresh('rows')})", body, having)

    def _identified(self, body: str, it: Variable, keys: Sequence[Variable]) -> tuple[str, str]:
        """The matches, and one term for all the names or spellings that the variable has in them."""
        each = str(it)
        if self._same and it not in self._unfolder.literals:
            # Of an individual's names, the first is counted.
            alias, first = self._fresh("alias"), self._fresh("first")
            inner = "\n".join([braced(body), f"{it} {self._same} {alias} ."])
            body, each = _grouped([*keys, it], f"(MIN({alias}) AS {first})", inner), str(first)
        if it in self._values:
            self._filters.check_spelling(it)
            binds, value = counted(it, self._fresh, self._filters.has_years)
            body, each = "\n".join([braced(body), *binds]), f"IF(isLiteral({it}), {value}, {each})"
        return body, each

    def _aggregation(self, aggregation: Aggregation, pattern: GroupPattern) -> str:
        """A subquery with a row for each value of the keys, even where nothing matches."""
        function, own, keys = aggregation.function, aggregation.own, aggregation.keys
        if self._same and function != "count":
            raise NotExpressible(
                f"its graph has owl:sameAs, so a {function} would take an individual once for each IRI"
            )
        body, marks = self._apart(aggregation.group, own, pattern), []
        for variable in own:
            body, each = self._identified(body, variable, keys)
            marks.append(self._fresh("mark"))
            body = f"{braced(body)}\nBIND({each} AS {marks[-1]})"
        one, amount, bad, total = map(self._fresh, ["one", "amount", "bad", "total"])
        if function == "count":
            matches = _grouped([*keys, *marks], f"(MAX(1) AS {one})", body)
            columns = f"(SUM({one}) AS {aggregation.result})"
        else:
            body += f"\nBIND({self._filters.decimal(own[0])} AS {total})"
            amounts = f"(MAX(COALESCE({total}, 0)) AS {amount}) (MAX(IF(BOUND({total}), 0, 1)) AS {bad})"
            matches = _grouped([*keys, *marks], f"(MAX(1) AS {one}) {amounts}", body)
            columns = f"(SUM({amount}){f' / SUM({one})' if function == 'mean' else ''} AS {aggregation.result})"
        zeros = [f"BIND(0 AS {it})" for it in ([one] if function == "count" else [one, amount, bad])]
        every_key = [_grouped(keys, "", "\n".join(pattern.sources))] if keys else []
        has_result = {"sum": f"HAVING (SUM({bad}) = 0)", "mean": f"HAVING (SUM({bad}) = 0 && SUM({one}) > 0)"}
        rows = union([matches, "\n".join([*every_key, *zeros])])
        return _grouped(keys, columns, rows, has_result.get(function, ""))

    def _anything(self, it: Variable, is_answer: bool) -> str:
        """Lets a variable range over the terms of all triples. An answer may also be an individual with no facts."""
        peculiarities = self._unfolder.peculiarities
        if not is_answer and (peculiarities.has_lone or peculiarities.mixed):
            what = "individuals that are in no fact" if peculiarities.has_lone else "links to literals"
            raise NotExpressible(f"no link gives {it} a value, and its graph has {what}; add a condition on {it}")
        asked, it = it, self._fresh("named") if self._same else it
        link, other, kind = map(self._fresh, ["link", "other", "class"])
        declared = f" || {kind} IN (owl:NamedIndividual, owl:Thing)" if is_answer else ""
        is_fact = filtered(f"!{_is_standard(link, 'rdf', 'rdfs', 'owl')}")
        is_kind = filtered(f"isIRI({kind}) && !{_is_standard(kind, *PREFIXES)}{declared}")
        ways = [
            f"{it} a {kind} .\n{is_kind}",
            f"{it} {link} {other} .\n{is_fact}",
            f"{other} {link} {it} .\n{is_fact}\nFILTER(!isLiteral({it}))",
        ]
        if is_answer and self._same:
            ways.append(f"{it} owl:sameAs {other} .\nFILTER(!isLiteral({other}) && !sameTerm({it}, {other}))")
        if is_answer and peculiarities.has_lone and (constants := self._constants_of_axioms()):
            ways.append(f"VALUES {it} {{ {' '.join(constants)} }}")
        body = union(ways)
        if self._same:
            body = f"{braced(body)}\n{it} {self._same} {asked} ."
        return braced(f"SELECT DISTINCT {asked} WHERE {braced(body)}")

    def _constants_of_axioms(self) -> list[str]:
        is_iri = self._names.is_iri
        rules = (rule for (name, _), rules in self._unfolder.rules.items() if is_iri(name) for rule in rules)
        return sorted({self._names.iri(it) for rule in rules for it in rule.constants if is_iri(it)})

    def _individual(self, it: Variable) -> str:
        kind = self._fresh("class")
        is_schema = _is_standard(kind, "rdf", "rdfs", "owl")
        test = filtered(f"{is_schema} && {kind} NOT IN (owl:NamedIndividual, owl:Thing, rdfs:Resource)")
        return (
            f"# {it} is an individual: no blank node, class or property.\n"
            f"FILTER(isIRI({it}))\nFILTER NOT EXISTS {braced(f'{it} {self._type} {kind} .', test)}"
        )

    def _node(self, term: Term) -> str:
        return str(term) if isinstance(term, Variable) else self._names.iri(term)

    def _path(self, path: PropertyPath, is_inside: bool = False, is_plain: bool = False) -> str:
        """Unless it `is_plain`, each step may start from any of an individual's names."""
        if isinstance(path, PathStep):
            step = ("^" if path.is_inverse else "") + self._names.iri(path.name)
            return f"{self._same}/{step}" if self._same and not is_plain else step
        if isinstance(path, Repeated):
            once = self._path(path.path, is_plain=is_plain)
            return f"{once}+" if once[0] not in "(^" and isinstance(path.path, PathStep) else f"({once})+"
        parts = (self._path(part, True, is_plain) for part in path.paths)
        text = ("|" if isinstance(path, PathAlternative) else "/").join(parts)
        return f"({text})" if is_inside else text


def _grouped(keys: Sequence[Variable], columns: str, body: str, having: str = "") -> str:
    """A subquery with one row for each value of the keys."""
    listed = " ".join(map(str, keys))
    select = " ".join(filter(None, ["SELECT", listed, columns, "WHERE", braced(body)]))
    return braced(select, *filter(None, [listed and f"GROUP BY {listed}", having]))


def _same_path(unfolder: Unfolder, names: IriNames) -> str:
    """The path from an individual to each of its names, or nothing if each has one name."""
    if (same_as := unfolder.peculiarities.same_as) is None:
        return ""
    properties = ["owl:sameAs"]
    for rule in unfolder.rules.get((same_as, 2), ()):
        first = rule.body[0] if rule.body else None
        if not isinstance(first, Link) or first.args != rule.head or len(rule.body) > 2:
            raise NotExpressible(
                f"in its graph, {spell(next(predicates(rule.body), same_as))} makes several IRIs one individual, "
                "which no path can follow; state owl:sameAs between them, and learn again"
            )
        properties.append(names.iri(first.name))
    return f"({'|'.join(f'{it}|^{it}' for it in properties)})*"


def _individuals(formula: Part | Exists, unfolder: Unfolder) -> set[Variable]:
    """The variables that are the subject of a triple in their own group. Joins on them need not compare by value."""
    match formula:
        case Exists(parts, own):
            subjects = {part.subject for part in parts if isinstance(part, Typed)}
            subjects |= {
                it.start for it in parts if isinstance(it, Edge) and not unfolder.may_start_at_literal(it.path)
            }
            return {it for it in own if it in subjects}.union(*(_individuals(part, unfolder) for part in parts))
        case Either(options):
            return set().union(*(_individuals(option, unfolder) for option in options))
        case Absent(group) | Cardinality(group=group) | Aggregation(group=group):
            return _individuals(group, unfolder)
    return set()


def _given(formula: Part | Exists) -> set[Variable]:
    """The variables that triples give a value, however it is met."""
    if isinstance(formula, Exists):
        return set().union(*map(_given, formula.parts))
    if isinstance(formula, Either) and formula.options:
        return set.intersection(*map(_given, formula.options))
    return set(free(formula)) if isinstance(formula, Edge | Typed) else set()


def _is_open(choice: Either, bound: set[Variable]) -> bool:
    """Whether it is more than a quick test of values that are known."""
    return not bound.issuperset(free(choice)) or _has_count(choice)


def _has_count(part: Part | Exists) -> bool:
    """Whether it holds a count, which in an EXISTS engines would work out again for each row."""
    if isinstance(part, Exists | Either):
        return any(map(_has_count, part.parts if isinstance(part, Exists) else part.options))
    return _has_count(part.group) if isinstance(part, Absent) else isinstance(part, Cardinality | Aggregation)


def _join_rank(part: Part, bound: set[Variable]) -> tuple[bool, bool, bool]:
    shared = set(free(part))
    return not shared <= bound, shared.isdisjoint(bound), isinstance(part, Either)


def _is_standard(it: Variable, *prefixes: str) -> str:
    return either(f"STRSTARTS(STR({it}), STR({prefix}:))" for prefix in prefixes)
