"""Asking a model about individuals that have several names, of which one holds the facts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from conceptlearn.core.conditions import Condition
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example
from conceptlearn.core.renaming import names_in, renamed
from conceptlearn.core.saved_model import SavedModel


def with_canonical_examples(data: Dataset) -> Dataset:
    """The examples, each about the names that hold the facts. An example keeps the name that it was given."""
    aliases = data.background.aliases
    if not aliases:
        return data
    if "under holders" not in data.cache:
        data.cache["under holders"] = replace(
            data, examples=[_with_canonical_args(it, aliases) for it in data.examples]
        )
    found: Dataset = data.cache["under holders"]
    return found


def _with_canonical_args(example: Example, aliases: Mapping[str, str]) -> Example:
    args = tuple(aliases.get(arg, arg) if isinstance(arg, str) else arg for arg in example.args)
    return example if args == example.args else replace(example, args=args, own_name=example.name)


def with_canonical_individuals(data: Dataset, conditions: Iterable[Condition], rules: Iterable[Rule]) -> Dataset:
    """The graph, with each individual's facts under the name that a model's conditions and rules have for it."""
    aliases, chosen = data.background.aliases, dict[str, str]()
    for name in sorted(names_in(Dataset(saved=SavedModel(learned=tuple(rules))), conditions)):
        if (other := chosen.setdefault(aliases.get(name, name), name)) != name:
            why = f"the model takes '{other}' and '{name}' for two individuals, but in this graph they are the same"
            raise InputError(f"{why}; learn it again on this graph")
    swaps = {holder: name for holder, name in chosen.items() if holder != name}
    if not swaps:
        return data
    swaps |= {name: holder for holder, name in swaps.items()}
    swapped = renamed(data, lambda name: swaps.get(name, name))
    vocabulary = replace(swapped.vocabulary, iris=data.vocabulary.iris)
    background = replace(swapped.background, vocabulary=vocabulary, individuals=data.background.individuals)
    examples = [
        replace(new, args=old.args, background=background) for old, new in zip(data, swapped.examples, strict=True)
    ]
    return replace(swapped, examples=examples, background=background)
