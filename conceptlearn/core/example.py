"""An example: a label on a scene, on some arguments, or on a row of attributes."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from conceptlearn.core.background import Background, fact_lines
from conceptlearn.core.errors import InputError, Place
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.terms import IT, UNKNOWN, Compound, Fact, Term, leaves, spell_call, spell_head

if TYPE_CHECKING:
    import networkx as nx

_LABEL_WORDS = {True: "positive", False: "negative", None: "ask"}


@dataclass(frozen=True, eq=False)
class Example:
    """`facts` is the scene, without repeats; the example's own attributes are facts about `IT`.

    Equality ignores the order of the facts, the background and the place.
    """

    concept: str
    label: bool | None = None
    facts: tuple[Fact, ...] = ()
    args: tuple[Term, ...] = ()
    own_name: str | None = None
    background: Background = field(default_factory=Background, repr=False)
    place: Place | None = field(default=None, repr=False)
    origin: tuple[Any, int] | None = field(default=None, init=False, repr=False)
    """The `Table` and row that it was read from, where a model finds its own target. A changed copy has none."""

    @classmethod
    def from_graph(
        cls,
        graph: nx.Graph[Any],
        *,
        concept: str,
        label: bool | None = None,
        name: str | None = None,
        args: Iterable[object] = (),
    ) -> Example:
        """An example whose scene is a networkx graph.

        A node's `kind` is a name or a set of names, and its other data are its attributes. An
        edge's `link` is the link's name.

        >>> import networkx as nx
        >>> graph = nx.DiGraph([(1, "table", {"link": "on"})])
        >>> graph.add_node(1, kind="cup", full=True)
        >>> print(Example.from_graph(graph, concept="laid", label=True))
        positive laid {
          "1": cup [full = true]
          on("1", table)
        }
        """
        from conceptlearn.core.from_graph import scene_from_graph

        if label not in (True, False, None):
            raise InputError(f"a label is True, False or None, not {label!r}")
        facts, terms, vocabulary = scene_from_graph(graph, args)
        return Example(concept, None if label is None else bool(label), facts, terms, name, Background(vocabulary))

    @property
    def name(self) -> str:
        """Its own name, else its arguments, else its file and line."""
        if self.own_name is not None:
            return self.own_name
        if self.args:
            return spell_call(self.concept, self.args)
        return f"{self.place.file}:{self.place.line}" if self.place else self.concept

    @cached_property
    def graph(self) -> nx.MultiDiGraph[Any]:
        """The scene's objects and links, in the form that `from_graph` takes."""
        from conceptlearn.core.graphs import scene_graph

        attributes = self.background.vocabulary.attributes
        given = [arg for arg in self.args if isinstance(arg, str)]
        mentioned = [name for fact in self.facts for name in objects_of(fact, attributes)]
        return scene_graph(given + mentioned, self.facts, attributes)

    @property
    def has_unknowns(self) -> bool:
        return any(UNKNOWN in fact.args for fact in self.facts)

    @cached_property
    def _identity(self) -> tuple[object, ...]:
        return self.concept, self.label, self.args, self.own_name, frozenset(self.facts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Example) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __str__(self) -> str:
        attributes = self.background.vocabulary.attributes
        words = [
            _LABEL_WORDS[self.label],
            spell_head(self.concept, self.args),
            *([] if self.own_name is None else [spell_name(self.own_name)]),
            *fact_lines((fact for fact in self.facts if fact.args[:1] == (IT,)), attributes),
        ]
        scene = fact_lines((fact for fact in self.facts if fact.args[:1] != (IT,)), attributes)
        if scene:
            words.append("{\n" + "".join(f"  {line}\n" for line in scene) + "}")
        return " ".join(words)


def objects_of(fact: Fact, attributes: Container[str]) -> Iterator[str]:
    """The objects that a fact mentions: every name in it, except an attribute's value."""
    for arg in fact.args[:1] if len(fact.args) == 2 and fact.link in attributes else fact.args:
        if isinstance(arg, str):
            yield arg
        elif isinstance(arg, Compound):
            yield from (leaf for leaf in leaves(arg) if isinstance(leaf, str))


def content_of(example: Example) -> tuple[tuple[Term, ...], frozenset[Fact]]:
    """What an example says, whatever its name, its label and the order of its facts."""
    return example.args, frozenset(example.facts)
