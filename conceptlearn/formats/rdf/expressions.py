"""OWL's class expressions as rules, as far as the OWL 2 RL profile goes.

The two translations are those of Grosof, Horrocks, Volz and Decker, "Description Logic Programs" (2003): what is
enough to belong to a class becomes a rule's body, and what follows from belonging to it becomes a rule's head.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, TypeAlias

from conceptlearn.core.conditions import Comparison, Condition, Kind, Link, OneOf, link
from conceptlearn.core.definitions import Rule
from conceptlearn.core.terms import Term, Variable
from conceptlearn.formats.rdf.nodes import Graph, Node, TextLiteral, is_iri, is_own
from conceptlearn.formats.rdf.standard import OWL, RDF, RDFS

MAX_DEPTH = 40
TEXT = "\0"
"""Marks a text in a rule until it has a name, so that it is not taken for an IRI."""
X = Variable("x")

Body: TypeAlias = tuple[Condition, ...]

_ANYTHING = (OWL + "Thing", RDFS + "Resource", RDFS + "Literal")
EXPRESSION_WORDS = ["intersectionOf", "unionOf", "oneOf", "onProperty", "someValuesFrom", "allValuesFrom", "hasValue"]
EXPRESSION_WORDS += ["onClass", "inverseOf", "maxCardinality", "maxQualifiedCardinality"]


class Key(NamedTuple):
    """All the things that can be the `member` with the same `values` are one individual."""

    axiom: str
    body: Body
    member: Variable
    values: tuple[Variable, ...]


class Existential(NamedTuple):
    """Each member of the class has some value of the property in the filler, though the graph may not name it."""

    kind: str
    property: str
    filler: str


class Unusable(Exception):
    """The expression is outside OWL 2 RL, or malformed."""


class Expressions:
    """`rules`, `keys` and `existentials` gather what has been concluded.

    `implying` gives the classes whose members have some value of a property in a class.
    """

    def __init__(self, graph: Graph) -> None:
        self._said = {word: dict(graph.pairs.get(OWL + word, ())) for word in EXPRESSION_WORDS}
        self._first, self._rest = (dict(graph.pairs.get(RDF + word, ())) for word in ("first", "rest"))
        self._visited: set[Node] = set()
        self._depth = self._count = 0
        self.rules: list[Rule] = []
        self.keys: list[Key] = []
        self.existentials: list[Existential] = []
        self.implying: Callable[[str, str], frozenset[str]] = lambda property, filler: frozenset()

    @property
    def named(self) -> list[str]:
        """The classes that have a name and are an expression themselves, as in OWL 1."""
        words = "intersectionOf", "unionOf", "oneOf", "onProperty"
        return sorted({node for word in words for node in self._said[word] if is_own(node)})

    def items(self, node: Node) -> list[Node]:
        """The members of an RDF list."""
        found: dict[Node, Node] = {}
        while node != RDF + "nil":
            if node in found or node not in self._first or node not in self._rest:
                raise Unusable
            found[node], node = self._first[node], self._rest[node]
        return list(found.values())

    def linked(self, property: Node, start: Term, end: Term) -> Link:
        if is_own(property):
            return Link(property, (start, end))
        if isinstance(property, str) and is_own(inverse := self._said["inverseOf"].get(property)):
            return Link(inverse, (end, start))
        raise Unusable

    def fresh(self) -> Variable:
        self._count += 1
        return Variable("y" if self._count == 1 else f"y{self._count}")

    def start_axiom(self) -> None:
        self._count = 0

    def bodies(self, node: Node, it: Variable = X, by_definition: bool = False) -> tuple[list[Body], bool]:
        """The ways to belong to the class that rules can say, and whether those are all the ways."""
        if is_own(node) and not by_definition:
            return [(link(node, it),)], True
        if node in _ANYTHING:
            return [()], True
        try:
            with self._within(node) as said:
                return self._bodies(said, it)
        except Unusable:
            return [], False

    def conclude(self, node: Node, body: Body, it: Variable = X, by_definition: bool = False) -> bool:
        """Notes what follows if the body puts a thing in the class. Says whether that is all that the class says."""
        if is_own(node) and not by_definition:
            self.rules.append(Rule(node, (it,), body))
            return True
        if is_iri(node) and not by_definition:
            return True  # a datatype, or one of the W3C's classes
        try:
            with self._within(node) as said:
                return self._conclude(said, body, it)
        except Unusable:
            return False

    @contextmanager
    def _within(self, node: Node) -> Iterator[dict[str, Node]]:
        """What is said of the expression. One that holds itself, or a part twice, might never end."""
        if not isinstance(node, str) or node in self._visited or self._depth >= MAX_DEPTH:
            raise Unusable
        self._visited.add(node)
        self._depth += 1
        try:
            yield {word: said[node] for word, said in self._said.items() if node in said}
        finally:
            self._depth -= 1
            if not self._depth:
                self._visited.clear()

    def _bodies(self, said: dict[str, Node], it: Variable) -> tuple[list[Body], bool]:
        if "intersectionOf" in said:
            parts = [self.bodies(part, it) for part in self.items(said["intersectionOf"])]
            body = tuple(condition for ways, _ in parts for condition in _any_of(ways))
            return [body], all(is_whole for _, is_whole in parts)
        if "unionOf" in said:
            parts = [self.bodies(part, it) for part in self.items(said["unionOf"])]
            return [way for ways, _ in parts for way in ways], all(is_whole for _, is_whole in parts)
        if "oneOf" in said:
            return [(Comparison(it, "=", _constant(member)),) for member in self.items(said["oneOf"])], True
        if "onProperty" in said and "hasValue" in said:
            return [(self.linked(said["onProperty"], it, _constant(said["hasValue"])),)], True
        if "onProperty" in said and "someValuesFrom" in said:
            property, filler = said["onProperty"], said["someValuesFrom"]
            first = self.linked(property, it, other := self.fresh())
            ways, is_whole = self.bodies(filler, other)
            kinds = self.implying(str(property), str(filler))
            return [(first, *_any_of(ways)), *([(Kind(it, kinds),)] if kinds else [])], is_whole
        raise Unusable

    def _conclude(self, said: dict[str, Node], body: Body, it: Variable) -> bool:
        if "intersectionOf" in said:
            results = [self.conclude(part, body, it) for part in self.items(said["intersectionOf"])]
            return all(results)
        if "onProperty" not in said:
            return False
        property = said["onProperty"]
        if "hasValue" in said:
            head = self.linked(property, it, _constant(said["hasValue"]))
            self.rules.append(Rule(head.name, head.args, body))
            return True
        if "someValuesFrom" in said:
            match body:
                case (Kind(_, kinds),) if is_own(property) and is_iri(filler := said["someValuesFrom"]):
                    self.existentials += [Existential(kind, property, str(filler)) for kind in sorted(kinds)]
            return False
        body = (*body, self.linked(property, it, other := self.fresh()))
        if "allValuesFrom" in said:
            return self.conclude(said["allValuesFrom"], body, other)
        if said.get("maxCardinality", said.get("maxQualifiedCardinality")) == 1:
            ways, is_whole = self.bodies(said.get("onClass", OWL + "Thing"), other)
            self.keys.append(Key("owl:maxCardinality", (*body, *_any_of(ways)), other, (it,)))
            return is_whole
        return False


def included_kinds(rule: Rule) -> frozenset[str]:
    """The kinds, if the rule says only that their members are of its own."""
    match rule.body:
        case (Kind(Variable() as subject, kinds),) if rule.head == (subject,):
            return kinds
    return frozenset()


def _any_of(ways: Sequence[Body]) -> Body:
    if not ways:
        raise Unusable
    if () in ways:
        return ()
    return ways[0] if len(ways) == 1 else (OneOf(tuple(ways)),)


def _constant(node: Node) -> Term:
    if isinstance(node, str) and not is_iri(node):
        raise Unusable  # a blank node has no name outside its file
    return TEXT + node.text if isinstance(node, TextLiteral) else node
