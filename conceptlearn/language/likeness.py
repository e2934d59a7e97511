"""`like`: the scene of an earlier example, with changes."""

from collections.abc import Container, Hashable, Iterable, Iterator, Sequence

from conceptlearn.core.example import objects_of
from conceptlearn.core.terms import IT, Fact, spell
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.language.statements import Removal, Without
from conceptlearn.language.tokens import shortened, shown
from conceptlearn.language.values import suggestion


def changed(
    copied: Sequence[Fact], stated: Sequence[Fact], removals: Iterable[Removal | Without], vocabulary: Vocabulary
) -> list[Fact]:
    """The copied facts that are neither removed nor restated, and then the stated ones."""
    attributes = vocabulary.attributes
    removed: set[Fact] = set()
    absent: set[str] = set()
    for removal in removals:
        if isinstance(removal, Without):
            absent.update(name for name, _ in removal.objects)
        else:
            removed.update(way for fact in removal.removed.facts for way in _directions(fact, vocabulary))
    restated = {_topic(fact, attributes) for fact in stated} - {None}
    kept = [fact for fact in copied if fact not in removed and _topic(fact, attributes) not in restated]
    if absent:
        kept = [fact for fact in kept if absent.isdisjoint(objects_of(fact, attributes))]
    return [*kept, *stated]


def lacking(
    copied: Sequence[Fact], original: str, removals: Iterable[Removal | Without], vocabulary: Vocabulary
) -> Iterator[tuple[int, str]]:
    """The offset and a message for each removal of something that is not there."""
    facts = set(copied)
    objects = dict.fromkeys(name for fact in copied for name in objects_of(fact, vocabulary.attributes))
    for removal in removals:
        if isinstance(removal, Without):
            for name, at in removal.objects:
                if name not in objects:
                    yield at, f"{shown(original)} has no object {shown(name)}{suggestion(name, objects)}"
            continue
        for fact, spot in zip(removal.removed.facts, removal.removed.spots, strict=True):
            if facts.isdisjoint(_directions(fact, vocabulary)):
                hint = suggestion(_spelled(fact), map(_spelled, copied))
                yield spot.link, f"{shown(original)} has no {shortened(_spelled(fact))} to remove{hint}"


def _directions(fact: Fact, vocabulary: Vocabulary) -> tuple[Fact, ...]:
    if len(fact.args) == 2 and fact.link in vocabulary.symmetric:
        return fact, Fact(fact.link, fact.args[::-1])
    return (fact,)


def _topic(fact: Fact, attributes: Container[str]) -> Hashable:
    """What stating the fact replaces: all of an object's kinds, or its values for one attribute."""
    if len(fact.args) == 1:
        return fact.args
    return (fact.args[0], fact.link) if len(fact.args) == 2 and fact.link in attributes else None


def _spelled(fact: Fact) -> str:
    is_own = len(fact.args) == 2 and fact.args[0] == IT
    return f"[{spell(fact.link)} = {spell(fact.args[1])}]" if is_own else str(fact)
