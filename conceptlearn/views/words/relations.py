"""Links, and comparisons of two things' values, as verbs between the two things."""

from typing import NamedTuple

from conceptlearn.core.conditions import MIRRORED, Arithmetic, Comparison, Condition, Link
from conceptlearn.core.english import Verb, a, value, verb, words
from conceptlearn.core.terms import Term
from conceptlearn.core.vocabulary import AttributeDomain, Vocabulary
from conceptlearn.views.words.nesting import Measure, as_measure

_OF_AMOUNTS = {
    "=": ("the same {}", "as"),
    "!=": ("a different {}", "from"),
    "<": ("a lower {}", "than"),
    ">": ("a greater {}", "than"),
    "<=": ("no greater {}", "than"),
    ">=": ("no lower {}", "than"),
}
_FOR_DATES = {"a lower": "an earlier", "lower": "earlier", "greater": "later"}


class Relation(NamedTuple):
    """`quality` says a comparison without naming the other thing, as in "a cube with the same colour"."""

    verb: Verb
    other: Term
    quality: str = ""


def link_verb(link: Link, vocabulary: Vocabulary) -> Verb:
    name = link.repeated or link.name
    plain = Verb("have", "has", role=words(name)) if link.is_attribute or name in vocabulary.attributes else verb(name)
    return plain._replace(adverb="directly or indirectly", noun="") if link.repeated else plain


def relation(subject: Term, condition: Condition, vocabulary: Vocabulary) -> Relation | None:
    """What the condition says that the subject does to another thing."""
    match condition:
        case Link(name, (first, second)):
            if first == subject or (second == subject and (condition.repeated or name) in vocabulary.symmetric):
                return Relation(link_verb(condition, vocabulary), second if first == subject else first)
        case Comparison(left, sign, right):
            mirrored = Comparison(right, MIRRORED.get(sign, sign), left)
            return _compared(subject, condition, vocabulary) or _compared(subject, mirrored, vocabulary)
    return None


def _compared(subject: Term, comparison: Comparison, vocabulary: Vocabulary) -> Relation | None:
    match comparison:
        case Comparison(one, "=", Arithmetic(other, "+" | "-" as way, int() | float() as step)):
            sides = ("above", "below") if way == "+" else ("below", "above")
            return _stepped(subject, (one, other), step, sides, vocabulary)
        case Comparison(Arithmetic(one, "-", other), "=", int() | float() as step):
            return _stepped(subject, (one, other), step, ("above", "below"), vocabulary)
        case Comparison(Arithmetic(one, "abs", other), "<=", int() | float() as step):
            return _stepped(subject, (one, other), step, ("of", "of"), vocabulary, "within ")
        case Comparison(one, sign, other) if theirs := _other_measure(subject, one, other):
            quality, joiner = _OF_AMOUNTS[sign]
            for usual, dated in _FOR_DATES.items() if is_date(theirs.attribute, vocabulary) else ():
                quality = quality.replace(usual, dated)
            quality = quality.format(words(theirs.attribute))
            return Relation(Verb("have", "has", f"{quality} {joiner}"), theirs.owner, quality)
    return None


def _stepped(
    subject: Term,
    ends: tuple[object, object],
    step: float,
    sides: tuple[str, str],
    vocabulary: Vocabulary,
    before: str = "",
) -> Relation | None:
    """A value so far from another's. The `sides` are the words for when the subject is at each of the `ends`."""
    for side, (one, other) in zip(sides, (ends, ends[::-1]), strict=True):
        if theirs := _other_measure(subject, one, other):
            unit = (" day" if step == 1 else " days") if is_date(theirs.attribute, vocabulary) else ""
            rest = f"{a(words(theirs.attribute))} {before}{value(step)}{unit} {side} that of"
            return Relation(Verb("have", "has", rest), theirs.owner)
    return None


def _other_measure(subject: Term, one: object, other: object) -> Measure | None:
    """The second of two values of one attribute, if the first is the subject's."""
    own, theirs = as_measure(one), as_measure(other)
    return theirs if theirs and own == Measure(theirs.attribute, subject) and theirs.owner != subject else None


def is_date(attribute: str, vocabulary: Vocabulary) -> bool:
    return vocabulary.attributes.get(attribute, AttributeDomain()).type == "date"
