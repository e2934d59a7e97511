"""The way to index examples, so that their background's rules count."""

from collections.abc import Sequence

from conceptlearn.core.background import Background
from conceptlearn.core.example import Example
from conceptlearn.matching.index import Index


def indexed(examples: Sequence[Example], background: Background, learning: str | None = None) -> Index:
    """With `learning`, the name of a concept, every predicate that does not rest on it is derived at once."""
    index = Index(examples, background)
    if background.rules or background.functions or background.vocabulary.transitive:
        # These take a tenth of a second to import.
        from conceptlearn.logic.knowledge import Knowledge
        from conceptlearn.logic.theory import Theory

        index.knowledge = knowledge = Knowledge(index, Theory(background))
        if learning is not None:
            knowledge.offer_all_but(learning)
    return index
