"""Short names for IRIs and texts, no two alike; and a data set put under the names that a model has given."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError
from conceptlearn.core.renaming import renamed
from conceptlearn.core.terms import Fact, magnitude
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.formats.rdf.nodes import BLANK, literal
from conceptlearn.formats.rdf.peculiarities import peculiarities_of
from conceptlearn.formats.rdf.standard import YEAR, is_standard

ABSOLUTE = re.compile(r"(?:[a-zA-Z][\w+.-]*://|urn:)\S+")


def local_name(iri: str) -> str:
    """
    >>> local_name("http://example.org/family#Aunt"), local_name("http://example.org/id/7/"), local_name("urn:isbn:12")
    ('Aunt', '7', '12')
    """
    return iri.rstrip("/#").rpartition("#")[2].rpartition("/")[2].rpartition(":")[2] or iri


def names_for(
    iris: Iterable[str], texts: Iterable[str], known: Vocabulary, concepts: Collection[str], aliases: Collection[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """The name of each IRI, and of each text. `known` names stand, and no IRI gets that of one of the `concepts`.

    The `aliases` are among the IRIs. They and the W3C's IRIs get a short name only if no other IRI wants it.
    """
    taken = {*known.iris, *known.texts}
    old = {iri: name for name, iri in known.iris.items() if name not in concepts}
    short = {iri: local_name(iri) for iri in iris}
    _check_bases(short, old)
    yielding = {*aliases, *filter(is_standard, short)}
    rivals = Counter(name for iri, name in short.items() if iri not in old and iri not in yielding)
    other_rivals = Counter(short[iri] for iri in yielding if iri not in old)

    def unused(name: str, around: str) -> str:
        while name in taken or name.startswith(BLANK):
            name = around.format(name)
        taken.add(name)
        return name

    def for_iri(iri: str, name: str) -> str:
        is_alone = rivals[name] + other_rivals[name] == 1 if iri in yielding else rivals[name] == 1
        is_free = is_alone and name not in taken and name not in concepts and not magnitude(name)
        return unused(name if is_free else f"<{iri}>" if iri in concepts else iri, "<{}>")

    by_iri = {iri: old.get(iri) or for_iri(iri, name) for iri, name in short.items()}
    old = {text: name for name, text in known.texts.items()}
    return by_iri, {text: old[text] if text in old else unused(text, "'{}'") for text in texts}


def with_known_names(data: Dataset, known: Vocabulary, concepts: Collection[str]) -> Dataset:
    """The data, with `known` names for what both speak of, and with other names where they would clash."""
    data = with_years_as_known(data, known)
    own = data.vocabulary
    if own.iris.keys().isdisjoint(concepts) and (own.iris is known.iris or not (known.iris or known.texts)):
        return data
    aliases = {own.iris[name] for name in data.background.aliases}
    by_iri, by_text = names_for(own.iris.values(), own.texts.values(), known, concepts, aliases)
    changes = {name: by_iri[iri] for name, iri in own.iris.items() if by_iri[iri] != name}
    changes |= {name: by_text[text] for name, text in own.texts.items() if by_text[text] != name}
    return renamed(data, lambda name: changes.get(name, name)) if changes else data


def with_years_as_known(data: Dataset, known: Vocabulary) -> Dataset:
    """A model that names a property's years as text, as those of earlier releases do, is given them as text."""
    own = data.vocabulary
    spelled = {year: text for text in known.texts.values() if isinstance(year := literal(text, YEAR), int)}
    if not spelled or peculiarities_of(known).years:
        return data
    asked = set(known.iris.values())
    links = {name for name in peculiarities_of(own).years if own.iris.get(name) in asked}
    dated = {fact for fact in data.background.world if fact.link in links and isinstance(fact.args[-1], int)}
    years = {int(str(fact.args[-1])) for fact in dated}
    if years.isdisjoint(spelled):
        return data
    texts = {year: spelled.get(year, f"{year:04}") for year in sorted(years)}
    names = names_for((), texts.values(), own, (), ())[1]
    by_year: dict[object, str] = {year: names[text] for year, text in texts.items()}
    world = (Fact(it.link, (it.args[0], by_year[it.args[1]])) if it in dated else it for it in data.background.world)
    vocabulary = replace(own, texts={**own.texts, **{name: text for text, name in names.items()}})
    background = replace(data.background, vocabulary=vocabulary, world=tuple(world))
    return replace(data, background=background, examples=[replace(it, background=background) for it in data.examples])


def _check_bases(short: Mapping[str, str], old: Mapping[str, str]) -> None:
    """Refuses relative IRIs that are known only under another file's name, since no rule could match them."""
    relative = {name: iri for iri, name in old.items() if iri.startswith(("./", "file:")) and iri not in short}
    for iri, name in short.items() if relative else ():
        if iri.startswith("./") and "#" in iri and name in relative and iri not in old:
            why = f"the model's {name} is <{relative[name]}>, but this graph's is <{iri}>"
            raise InputError(f"{why}: a relative IRI rests on its file's name, so give both graphs one @base")


def with_names_in_use(vocabulary: Vocabulary, used: Collection[str]) -> Vocabulary:
    """Without the graph's other names, which would tell of its individuals. A name that is a whole IRI means that.

    The W3C's names stay, since they tell the SPARQL export what the graph needs of it.
    """
    used = [*used, *(name for name, iri in vocabulary.iris.items() if is_standard(iri))]
    iris = {
        name: vocabulary.iris.get(name, name) for name in used if name in vocabulary.iris or ABSOLUTE.fullmatch(name)
    }
    texts = {name: vocabulary.texts[name] for name in used if name in vocabulary.texts}
    return replace(vocabulary, iris={name: iris[name] for name in iris if name not in texts}, texts=texts)
