"""A model as an ontology in Turtle, whose one new class is equivalent to the definition."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import quote

from conceptlearn.core.bias import Signature
from conceptlearn.core.conditions import MIRRORED, Comparison
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError, NotExpressible
from conceptlearn.core.terms import Term, Variable
from conceptlearn.exporters.registry import ExportedModel
from conceptlearn.exporters.sparql_owl import class_expressions, ranges
from conceptlearn.exporters.sparql_owl.axioms import NamingUnfolder
from conceptlearn.exporters.sparql_owl.class_expressions import Phrase
from conceptlearn.exporters.sparql_owl.definition import definition_of
from conceptlearn.exporters.sparql_owl.formulas import (
    Absent,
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
)
from conceptlearn.exporters.sparql_owl.names import IriNames
from conceptlearn.exporters.sparql_owl.paths import PathAlternative, PathStep, PropertyPath
from conceptlearn.formats.rdf.standard import PREFIXES

MAX_CLASSES = 5_000

_NOT_SIMPLE = "OWL 2 DL allows no count of a transitive property, so a reasoner may reject this"


def ontology_of(model: ExportedModel) -> str:
    try:
        definition = definition_of(model)
    except NotExpressible as why:
        raise InputError(f"the model cannot be written in OWL: {why}") from None
    try:
        if len(definition.head) > 1:
            raise NotExpressible(f"it has {len(definition.head)} arguments, and a class has one")
        names, unfolder = IriNames(model.vocabulary), NamingUnfolder(definition)
        writer = _OwlWriter(unfolder, names)
        phrase = writer.described(unfolder.head[0], unfolder.formula())
        background = list(writer.background())
    except NotExpressible as why:
        hint = "`learn --set language=owl` keeps to what OWL can say"
        raise InputError(f"the model cannot be written in OWL: {why}; {hint}") from None
    name = quote(definition.concept, safe="")
    own = f"<urn:conceptlearn:{name}>"
    comments = [
        "Written by conceptlearn. In Manchester syntax:",
        "",
        f"  Class: {own}",
        f"  EquivalentTo: {phrase.words}",
    ]
    if phrase.doubts:
        comments += ["", "The model takes the graph to be complete. An open-world reasoner reads these differently:"]
        comments += [f"- {doubt}" for doubt in dict.fromkeys(phrase.doubts)]
    parts = [
        "\n".join(f"# {comment}".rstrip() for comment in comments),
        "\n".join(f"@prefix {prefix}: <{iri}> ." for prefix, iri in {**names.prefixes, **PREFIXES}.items()),
        f"<urn:conceptlearn:{name}:ontology> a owl:Ontology .",
        f"{own} a owl:Class ; owl:equivalentClass {phrase.turtle} .",
        "\n".join(background),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


class _OwlWriter:
    def __init__(self, unfolder: NamingUnfolder, names: IriNames) -> None:
        self._unfolder, self._names = unfolder, names
        self._used: dict[Signature, bool] = {}
        """Each class and property that is named, and whether literals are asked of it."""
        self._individuals: set[str] = set()
        self._size = 0
        self._years: set[Variable] = set()

    def background(self) -> Iterator[str]:
        """A declaration of each name, without which tools guess its sort, and the axioms that the model rests on."""
        unfolder, names = self._unfolder, self._names
        beneath = [one for one in unfolder.beneath(self._used) if names.is_iri(one[0])]
        axioms = dict.fromkeys(axiom for one in beneath for axiom in unfolder.axioms(one, names, self._inclusion))
        for name, arity in beneath:
            is_data = arity == 2 and (self._used.get((name, arity)) or unfolder.holds_literals(name))
            sort = "Class" if arity == 1 else "DatatypeProperty" if is_data else "ObjectProperty"
            yield f"{names.iri(name)} a owl:{sort} ."
        yield from (f"{individual} a owl:NamedIndividual ." for individual in sorted(self._individuals))
        yield from axioms

    def _inclusion(self, rule: Rule) -> str:
        """A rule with one variable in its head, as a general class axiom."""
        it = self._unfolder.fresh("x")
        args = [it if isinstance(term, Variable) else term for term in rule.head]
        narrow = self.described(it, self._unfolder.unfolded(rule, args))
        if len(args) == 1:
            return f"{narrow.turtle} rdfs:subClassOf {self._names.iri(rule.name)} ."
        [value] = (term for term in args if term != it)
        is_data = not self._names.is_iri(value)
        link = self._link(PathStep(rule.name), args[0] != it, is_data)
        wide = class_expressions.value(link, ranges.literal(value, self._names) if is_data else self._one(value))
        return f"{narrow.turtle} rdfs:subClassOf {wide.turtle} ."

    def described(self, it: Variable, group: Exists, is_data: bool = False) -> Phrase:
        """The class, or the data range, of all that the variable can be."""
        self._size += 1
        if self._size > MAX_CLASSES:
            raise NotExpressible(f"its alternatives make more than {MAX_CLASSES:,} classes")
        if not {it}.issuperset(free(group)):
            raise NotExpressible("its links form a cycle, or two of its variables are compared")
        found, bounds = [], []
        for branch in branches_of(group):
            part = branch.parts[0]
            if branch.own:
                found.append(self._linked(it, branch, is_data))
            elif isinstance(part, Comparison):
                bounds.append(_bound(part, is_data))
            else:
                found.append(self._said(it, part, is_data))
        return class_expressions.every(
            [*found, *([ranges.within(bounds, it in self._years)] if bounds else [])], is_data
        )

    def _said(self, it: Variable, part: Part, is_data: bool) -> Phrase:
        match part:
            case Either(options):
                return class_expressions.some_of([self.described(it, option, is_data) for option in options], is_data)
            case Absent(group):
                return class_expressions.negated(self.described(it, group, is_data), is_data)
            case Membership(_, values, wanted):
                if is_data:
                    listed = ranges.among(values, self._names, it in self._years)
                else:
                    listed = class_expressions.one_of([*map(self._one, values)])
                return listed if wanted else class_expressions.negated(listed, is_data)
        if is_data:
            raise NotExpressible("it goes on from a literal, or compares two values")
        match part:
            case Typed(subject, classes) if subject == it:
                self._used |= {(name, 1): False for name in classes}
                return class_expressions.some_of([class_expressions.named(self._names.iri(name)) for name in classes])
            case Edge(start, _, end) if start == end == it:
                raise NotExpressible("its links form a cycle")
            case Edge(start, path, end) if it in (start, end):
                other = self._one(end if start == it else start)
                return class_expressions.some_of(
                    [class_expressions.value(self._link(step, start != it), other) for step in _steps(path)]
                )
            case Cardinality():
                return self._counted(it, part)
        raise NotExpressible("it has a condition that no link ties to the individual")

    def _linked(self, it: Variable, branch: Exists, is_data: bool) -> Phrase:
        """A branch of the tree: one link from the variable, and what is said of its other end."""
        ties = [part for part in branch.parts if it in free(part)]
        if choice := next((part for part in ties if isinstance(part, Either)), None):
            return class_expressions.some_of(
                [self.described(it, case, is_data) for case in cases_of(branch, choice)], is_data
            )
        if is_data:
            raise NotExpressible("it goes on from a literal, or compares two values")
        edge = _only_tie(it, branch)
        other = edge.end if edge.start == it else edge.start
        assert isinstance(other, Variable)
        filler, is_data = self._filler(other, branch, edge)
        links = (self._link(step, edge.start != it, is_data) for step in _steps(edge.path))
        return class_expressions.some_of([class_expressions.some(link, filler, is_data) for link in links])

    def _counted(self, it: Variable, cardinality: Cardinality) -> Phrase:
        counted, group = cardinality.variable, cardinality.group
        branches = branches_of(Exists(group.parts, (*group.own, counted)))
        branch = next((one for one in branches if counted in one.own), Exists())
        edge = _only_tie(it, branch)
        if {edge.start, edge.end} != {it, counted} or not isinstance(edge.path, PathStep):
            raise NotExpressible("it counts things that are not one link away")
        filler, is_data = self._filler(counted, branch, edge)
        restriction = class_expressions.exactly if cardinality.is_exact else class_expressions.at_least
        count = restriction(cardinality.limit, self._link(edge.path, edge.start != it, is_data), filler, is_data)
        transitive = self._unfolder.vocabulary.transitive
        if any(step.name in transitive for step in self._unfolder.paths.included(edge.path)):
            count = replace(count.doubted(_NOT_SIMPLE), opposite=class_expressions.negated(count).doubted(_NOT_SIMPLE))
        return class_expressions.every(
            [count, *(self.described(it, other) for other in branches if other is not branch)]
        )

    def _filler(self, other: Variable, branch: Exists, edge: Edge) -> tuple[Phrase, bool]:
        rest = Exists(tuple(part for part in branch.parts if part != edge), tuple(v for v in branch.own if v != other))
        is_data = other in self._unfolder.literals or any(self._tests_literal(part, other) for part in rest.parts)
        below = (one.name for step in _steps(edge.path) for one in self._unfolder.paths.included(step))
        if not self._unfolder.peculiarities.years.isdisjoint(below):
            self._years.add(other)
        return self.described(other, rest, is_data), is_data

    def _tests_literal(self, part: Part, it: Variable) -> bool:
        if isinstance(part, Membership):
            return part.variable == it and not all(map(self._names.is_iri, part.values))
        return isinstance(part, Comparison) and free(part) == (it,)

    def _link(self, step: PathStep, is_backward: bool, is_data: bool = False) -> Phrase:
        self._used[step.name, 2] = is_data or self._used.get((step.name, 2), False)
        link = class_expressions.named(self._names.iri(step.name))
        if step.is_inverse == is_backward:
            return link
        if is_data or self._unfolder.holds_literals(step.name):
            raise NotExpressible("it goes on from a literal, or compares two values")
        return class_expressions.inverse(link)

    def _one(self, name: Term) -> str:
        self._individuals.add(individual := self._names.iri(name))
        return individual


def _only_tie(it: Variable, branch: Exists) -> Edge:
    ties = [part for part in branch.parts if it in free(part)]
    if any(isinstance(part, Comparison) and len(free(part)) > 1 for part in branch.parts):
        raise NotExpressible("two of its variables are compared")
    if len(ties) > 1:
        raise NotExpressible("its links form a cycle")
    if not ties or not isinstance(ties[0], Edge):
        raise NotExpressible("it has a variable that no one link ties to the individual")
    return ties[0]


def _steps(path: PropertyPath) -> list[PathStep]:
    if isinstance(path, PathAlternative):
        return [step for option in path.paths for step in _steps(option)]
    if not isinstance(path, PathStep):
        raise NotExpressible("it is recursive, or follows a link any number of times")
    return [path]


def _bound(comparison: Comparison, is_data: bool) -> tuple[str, Term]:
    left, sign, right = comparison.left, comparison.sign, comparison.right
    if is_data and not comparison.has_arithmetic and sign in MIRRORED:
        if isinstance(right, str | int | float):
            return sign, right
        if isinstance(left, str | int | float):
            return MIRRORED[sign], left
    raise NotExpressible("it calculates, or compares what is not a property's value with a constant")
