"""Examples over a graph: `.concept` lines, lists of IRIs, the members of a class, or every individual."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from operator import eq

from conceptlearn.core.background import Background
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError, Place, Problem, did_you_mean
from conceptlearn.core.example import Example, objects_of
from conceptlearn.core.renaming import renamed
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.formats.rdf.names import local_name
from conceptlearn.formats.rdf.nodes import LabelledIndividuals
from conceptlearn.language.source import Source, with_newlines

_MAX_NAMED = 10
_MAX_COMPARED = 2000


def concept_for(lists: Iterable[LabelledIndividuals]) -> str:
    """The name of the lists' folder."""
    files = (it.listed.name for it in lists if isinstance(it.listed, Source))
    return next((os.path.basename(os.path.dirname(os.path.abspath(file))) for file in files), "") or "target"


def listed_examples(lists: Iterable[LabelledIndividuals], concept: str) -> Iterator[Example]:
    nothing = Background()
    for label, listed in lists:
        lines = with_newlines(listed.text).split("\n") if isinstance(listed, Source) else listed
        for number, line in enumerate(lines, 1):
            if (word := line.strip()) and not word.startswith("#"):
                place = Place(listed.name, number, 1, line) if isinstance(listed, Source) else None
                name = word.rstrip(",;").strip("\"'<>") if word[0] in "\"'<" else word
                yield Example(concept, label, (), (name,), None, nothing, place)


def resolved(data: Dataset, graph: Background) -> Dataset:
    """What was written beside a graph, with its short names in place of whole IRIs, and without its aliases."""
    iris, aliases = graph.vocabulary.iris, graph.aliases
    names = {iri: name for name, iri in iris.items()}
    short = renamed(data, lambda name: name if name in iris else names.get(name.strip("<>"), name))
    if not aliases:
        return short
    held = renamed(short, lambda name: aliases.get(name, name))
    background = replace(held.background, vocabulary=short.vocabulary)
    examples = [
        replace(new, own_name=old.own_name if new.args == old.args else old.name)
        for old, new in zip(short, held, strict=True)
    ]
    return replace(held, examples=examples, background=background)


def check_examples(examples: Iterable[Example], background: Background) -> None:
    """Refuse an example whose argument neither the graph nor its own scene has."""
    vocabulary, problems = background.vocabulary, list[Problem]()
    known = {*background.individuals}
    for example in examples:
        unlisted = [arg for arg in example.args if isinstance(arg, str) and arg not in known]
        own = {name for fact in example.facts for name in objects_of(fact, ())} if unlisted else ()
        for name in (name for name in unlisted if name not in own and name not in background.names):
            problems.append(Problem(not_in_graph(name, background.individuals, vocabulary), example.place))
        if len(problems) >= _MAX_NAMED:
            break
    if problems:
        raise InputError(problems)


def not_in_graph(word: str, names: Collection[str], vocabulary: Vocabulary, what: str = "in the graph") -> str:
    short = local_name(word)
    shorts = {name: local_name(vocabulary.iris.get(name, name)) for name in names}
    if namesakes := [vocabulary.iris.get(name, name) for name, own in shorts.items() if own == short]:
        choices = " or ".join(f"'{iri}'" for iri in namesakes[:_MAX_NAMED])
        return (
            f"'{word}' is {'ambiguous' if word == short and namesakes[1:] else f'not {what}'}; did you mean {choices}?"
        )
    # Comparing is slow, so only the names with most of its letters in their places are tried.
    low = short.lower()
    near = sorted(shorts, key=lambda name: -_likeness(low, shorts[name].lower()))[:_MAX_COMPARED]
    hint = did_you_mean(short, (shorts[name] for name in near))
    if hint and word != short:
        nearest = next(name for name in near if hint.endswith(f"'{shorts[name]}'?"))
        hint = f"; did you mean '{vocabulary.iris.get(nearest, nearest)}'?"
    return f"'{word}' is not {what}{hint}"


def _likeness(word: str, other: str) -> int:
    return sum(map(eq, word, other)) + sum(map(eq, word[::-1], other[::-1]))


def every_individual(data: Dataset, concept: str, labels: Iterable[bool | None], every_name: bool = False) -> Dataset:
    """With an example for each individual or, if asked, for each of its names."""
    pairs = list(zip(data.background.individuals, labels, strict=False))
    if every_name and (aliases := data.background.aliases):
        known = dict(pairs)
        pairs += [(alias, known[holder]) for alias, holder in aliases.items() if holder in known]
        pairs.sort(key=lambda pair: data.vocabulary.iris[pair[0]])
    examples = [Example(concept, label, (), (name,), None, data.background) for name, label in pairs]
    return replace(data, examples=[*data.examples, *examples])
