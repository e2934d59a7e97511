"""What a file says, one statement at a time and before any name is looked up.

`at` is always an offset into the text of the statement's page.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from conceptlearn.core.decision import Decision, Target
from conceptlearn.core.definitions import Block, Rule
from conceptlearn.core.notation import Notation
from conceptlearn.core.terms import Fact, Number, Term
from conceptlearn.core.vocabulary import AttributeDomain
from conceptlearn.core.weights import Weights


class Named(NamedTuple):
    name: str
    at: int


class KindDeclaration(NamedTuple):
    kind: str
    children: tuple[tuple[str | Number, int], ...]


class AttributeDeclaration(NamedTuple):
    name: str
    domain: AttributeDomain
    at: int


class ColumnDeclaration(NamedTuple):
    name: str
    notation: Notation


class LinkDeclaration(NamedTuple):
    name: str
    properties: frozenset[str]


class OperationalDeclaration(NamedTuple):
    names: tuple[str, ...]


class Identity(NamedTuple):
    """`iri Aunt = "http://example.org/family#Aunt"`, or the same for a `literal`."""

    word: str
    name: str
    meaning: str
    at: int


class TargetDeclaration(NamedTuple):
    target: Target
    at: int


class Format(NamedTuple):
    version: int


class Learned(NamedTuple):
    concept: str
    method: str
    at: int
    settings: tuple[tuple[Named, Term], ...] = ()


class SkippedStatement(NamedTuple):
    """A statement that could not be read. Its names may be what later statements seem to lack."""

    names: frozenset[Term] = frozenset()


class Spot(NamedTuple):
    """Where a fact's link and its last argument are written."""

    link: int
    value: int


class Facts(NamedTuple):
    """The fast path records no `spots`, only the `span` of text to parse again if an error needs one."""

    facts: list[Fact]
    spots: Sequence[Spot] = ()
    span: tuple[int, int] | None = None


class Removal(NamedTuple):
    """`not supports(left, top)`"""

    removed: Facts
    at: int


class Without(NamedTuple):
    objects: tuple[Named, ...]
    at: int


Change: TypeAlias = Facts | Removal | Without
ExampleKey: TypeAlias = str | Fact
"""What `like` calls an example: its own name, or its concept and arguments."""


@dataclass(slots=True)
class ExampleStatement:
    """`args` is `None` where none are written. `has_gaps` says that part of the scene was unreadable."""

    label: bool | None
    concept: Named
    args: tuple[Term, ...] | None
    own_name: Named | None
    changes: list[Change]
    at: int
    like: tuple[ExampleKey, int] | None = None
    has_gaps: bool = False


class Mention(NamedTuple):
    """One use of a link, kind or attribute."""

    name: str
    arity: int
    at: int


@dataclass(slots=True)
class Notes:
    """Where the parts of a definition are written. `values` goes by attribute and value.

    A decision also has its `leaves` as they are spelled, and the attributes `weighted` in its formulas.
    """

    mentions: list[Mention] = field(default_factory=list)
    values: dict[tuple[str, Term], list[int]] = field(default_factory=dict)
    absent_links: list[int] = field(default_factory=list)
    leaves: list[Named] = field(default_factory=list)
    weighted: list[Named] = field(default_factory=list)


class DefinitionStatement(NamedTuple):
    defined: Block | Rule
    notes: Notes
    at: int
    is_given: bool = False
    is_learned: bool = False
    rival_weight: float | None = None


class DecisionStatement(NamedTuple):
    defined: Decision
    notes: Notes
    at: int


class WeightsStatement(NamedTuple):
    defined: Weights
    notes: Notes
    at: int


Declaration: TypeAlias = (
    KindDeclaration | AttributeDeclaration | ColumnDeclaration | LinkDeclaration | OperationalDeclaration | Identity
)
StatementWithConditions: TypeAlias = DefinitionStatement | DecisionStatement | WeightsStatement
Statement: TypeAlias = (
    Declaration
    | TargetDeclaration
    | Format
    | Learned
    | SkippedStatement
    | Change
    | ExampleStatement
    | StatementWithConditions
)

LABELS = {"positive": True, "negative": False, "ask": None}
