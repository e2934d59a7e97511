"""The rules that an OWL class expression can say: one argument, from which links branch out as a tree."""

from collections.abc import Sequence

from conceptlearn.core.conditions import Link, atoms, variables
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError
from conceptlearn.core.example import Example

OPTIONS = {"language": ("full", "owl")}


def check_examples(concept: str, examples: Sequence[Example], has_negatives: bool) -> None:
    first = examples[0]
    if len(first.args) != 1:
        message = f"language=owl is for a concept of one argument, and {concept} has {len(first.args) or 'none'}"
        raise InputError(message, first.place)
    if first.facts and not has_negatives:
        raise InputError(f"language=owl needs a negative example to learn {concept} from scenes", first.place)


def has_cycle(rule: Rule) -> bool:
    """Of a rule whose links lead to every variable: a tree has one link for each that is not in the head."""
    links = [atom for atom in atoms(rule.body) if isinstance(atom, Link)]
    return len(links) > len({v for link in links for v in variables(link)}.difference(rule.head))
