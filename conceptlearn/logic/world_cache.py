"""A cached index of one large world, for examples that come one at a time and have no facts of their own."""

from collections.abc import Sequence
from dataclasses import replace

from conceptlearn.core.background import Background
from conceptlearn.core.example import Example
from conceptlearn.core.table import Table
from conceptlearn.core.terms import IT
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.index import Index


class WorldCache:
    """Keeps one index, with what the rules have derived there. A copy starts without it."""

    def __init__(self) -> None:
        self._last: tuple[Background, Background, int, Index] | None = None
        self.agreed: tuple[object, object] = None, None
        """A model's revision, and a graph's vocabulary that needs no renaming for it."""

    def index(self, examples: Sequence[Example], given: Background, known: Background) -> Index | None:
        """An index of a lone example under both backgrounds, good until the next call; `None` for other examples."""
        if len(examples) != 1 or isinstance(examples, Table) or examples[0].facts or not (given.world or known.world):
            return None
        if given.functions or known.functions:  # they may answer otherwise next time
            return None
        arity = len(examples[0].args)
        if not (self._last and self._last[0] is given and self._last[1:3] == (known, arity)):
            # Built for blank arguments, so that no answer depends on which example came first.
            blank = replace(examples[0], args=(IT,) * arity)
            self._last = given, known, arity, indexed([blank], given.joined(known))
        index = self._last[3]
        return index if index.turn_to(examples[0]) else None

    def __reduce__(self) -> tuple[type["WorldCache"], tuple[()]]:
        return WorldCache, ()
