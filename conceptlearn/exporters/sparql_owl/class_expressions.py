"""OWL's class expressions and data ranges, each in Manchester syntax and in Turtle at once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from textwrap import indent

_WIDTH = 80
_NOT = "a reasoner needs a proof that this is so, and the model only that the graph does not say otherwise"
_ONLY = "the model checks the links in the graph, and a reasoner needs a proof that there are no others"
_MAX = "the model counts the links in the graph, and a reasoner needs a proof that there are no more"
_MIN = "the model takes different names for different individuals, and a reasoner needs owl:differentFrom"


@dataclass(frozen=True)
class Phrase:
    """`doubts` say where an open-world reasoner differs from the model. `opposite` is a plain form of its negation."""

    words: str
    turtle: str
    is_compound: bool = False
    doubts: tuple[str, ...] = ()
    opposite: Phrase | None = None
    is_negative: bool = False

    @property
    def operand(self) -> str:
        return f"({self.words})" if self.is_compound else self.words

    def doubted(self, why: str) -> Phrase:
        return replace(self, doubts=(*self.doubts, f"{self.words}: {why}."))


def named(text: str) -> Phrase:
    return Phrase(text, text)


THING = named("owl:Thing")
NOTHING = named("owl:Nothing")
LITERAL = named("rdfs:Literal")


def blank(*statements: str) -> str:
    short = f"[ {' ; '.join(statements)} ]"
    return short if _fits(short) else "[\n" + indent(" ;\n".join(statements), "  ") + "\n]"


def listing(items: Sequence[str]) -> str:
    short = f"( {' '.join(items)} )"
    return short if _fits(short) else "(\n" + indent("\n".join(items), "  ") + "\n)"


def _fits(text: str) -> bool:
    return len(text) <= _WIDTH and "\n" not in text


def inverse(link: Phrase) -> Phrase:
    return Phrase(f"inverse {link.words}", blank(f"owl:inverseOf {link.turtle}"))


def every(phrases: Sequence[Phrase], is_data: bool = False) -> Phrase:
    phrases = [phrase for phrase in dict.fromkeys(phrases) if phrase not in (THING, LITERAL)]
    if not phrases:
        return LITERAL if is_data else THING
    if len(phrases) == 1:
        return phrases[0]
    joined = _joined(phrases, "and", "intersectionOf", is_data)
    if all(phrase.is_negative for phrase in phrases):
        return replace(joined, is_negative=True, opposite=some_of([negated(one, is_data) for one in phrases], is_data))
    return joined


def some_of(phrases: Sequence[Phrase], is_data: bool = False) -> Phrase:
    phrases = list(dict.fromkeys(phrases))
    if not phrases:
        return negated(LITERAL, True) if is_data else NOTHING
    return phrases[0] if len(phrases) == 1 else _joined(phrases, "or", "unionOf", is_data)


def _joined(phrases: Sequence[Phrase], word: str, term: str, is_data: bool) -> Phrase:
    turtle = blank(_type(is_data), f"owl:{term} {listing([phrase.turtle for phrase in phrases])}")
    doubts = tuple(doubt for phrase in phrases for doubt in phrase.doubts)
    return Phrase(f" {word} ".join(phrase.operand for phrase in phrases), turtle, True, doubts)


def negated(phrase: Phrase, is_data: bool = False) -> Phrase:
    if phrase.opposite:
        return replace(phrase.opposite, opposite=replace(phrase, opposite=None))
    turtle = blank(_type(is_data), f"owl:{'datatypeComplementOf' if is_data else 'complementOf'} {phrase.turtle}")
    complement = Phrase(f"not {phrase.operand}", turtle, True, phrase.doubts, phrase, is_negative=True)
    return complement if is_data else complement.doubted(_NOT)


def one_of(members: Sequence[str], is_data: bool = False) -> Phrase:
    return Phrase(f"{{{', '.join(members)}}}", blank(_type(is_data), f"owl:oneOf {listing(members)}"))


def restricted(datatype: str, bounds: Sequence[tuple[str, str]]) -> Phrase:
    facets = {"<": "maxExclusive", "<=": "maxInclusive", ">": "minExclusive", ">=": "minInclusive"}
    limits = [(sign, f'"{bound}"^^{datatype}') for sign, bound in bounds]
    restrictions = listing([blank(f"xsd:{facets[sign]} {limit}") for sign, limit in limits])
    turtle = blank(_type(True), f"owl:onDatatype {datatype}", f"owl:withRestrictions {restrictions}")
    return Phrase(f"{datatype}[{', '.join(f'{sign} {limit}' for sign, limit in limits)}]", turtle)


def value(link: Phrase, individual: str) -> Phrase:
    return _restriction(link, "value", named(individual), "owl:hasValue")


def some(link: Phrase, filler: Phrase, is_data: bool) -> Phrase:
    phrase = _restriction(link, "some", filler, "owl:someValuesFrom")
    if filler.is_negative:
        only = _restriction(link, "only", negated(filler, is_data), "owl:allValuesFrom")
        return replace(phrase, opposite=only.doubted(_ONLY))
    return phrase


def at_least(limit: int, link: Phrase, filler: Phrase, is_data: bool) -> Phrase:
    least = _cardinality("min", limit, link, filler, is_data)
    most = _cardinality("max", limit - 1, link, filler, is_data)
    return replace(least if is_data else least.doubted(_MIN), opposite=most.doubted(_MAX))


def exactly(limit: int, link: Phrase, filler: Phrase, is_data: bool) -> Phrase:
    phrase = _cardinality("exactly", limit, link, filler, is_data).doubted(_MAX)
    return phrase if is_data or limit < 2 else phrase.doubted(_MIN)


def _cardinality(side: str, count: int, link: Phrase, filler: Phrase, is_data: bool) -> Phrase:
    term = "qualifiedCardinality" if side == "exactly" else f"{side}QualifiedCardinality"
    limit = f'owl:{term} "{count}"^^xsd:nonNegativeInteger'
    return _restriction(link, f"{side} {count}", filler, limit, "owl:onDataRange" if is_data else "owl:onClass")


def _restriction(link: Phrase, word: str, filler: Phrase, *terms: str) -> Phrase:
    turtle = blank("a owl:Restriction", f"owl:onProperty {link.turtle}", *terms[:-1], f"{terms[-1]} {filler.turtle}")
    return Phrase(f"{link.words} {word} {filler.operand}", turtle, True, filler.doubts)


def _type(is_data: bool) -> str:
    return "a rdfs:Datatype" if is_data else "a owl:Class"
