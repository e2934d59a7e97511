"""Why a program leaves some examples unfitted."""

from collections.abc import Iterator

import numpy as np

from conceptlearn.core.example import Example
from conceptlearn.learners.base import placed
from conceptlearn.learners.rules.searching import MOST_WORK, Search
from conceptlearn.matching.arrays import Mask


def reasons_for(search: Search, wrong: Mask) -> Iterator[str]:
    """`wrong` marks the examples that the program misjudges."""
    found = list(_limits_met(search))
    if pair := twins(search, wrong):
        yield f"nothing was found that tells the positive {placed(pair[0])} from the negative {placed(pair[1])}"
    yield from found
    if not pair and not found and search.best.bodies:
        yield (
            "the search reached its limit of work"
            if search.work > MOST_WORK
            else "the rest look like noise, since fitting them costs more than listing them"
        )


def _limits_met(search: Search) -> Iterator[str]:
    bias, assembler = search.language.bias, search.assembler
    for name, limit in ("max_body", bias.max_body), ("max_vars", bias.max_vars):
        if limit and name in assembler.limits_met:
            yield f"a better rule would pass the limit {name}({limit})"
    if len(search.best.bodies) == assembler.most_rules:
        yield f"the program has reached the limit max_clauses({assembler.most_rules})"
    forbidden = (bits for body, (bits, _) in assembler.pool.items() if body and not assembler.shape.can_run(body))
    if any(search.scorer.bits_of(search.parts.unpacked(bits)) < search.best.bits / 2 for bits in forbidden):
        yield "a better rule would use an output too early for the declared directions"


def twins(search: Search, wrong: Mask) -> list[Example]:
    """A positive and a negative, one of them misjudged, that every part covers alike."""
    parts, positives = search.parts, search.scorer.positives
    octets = np.ascontiguousarray(parts.covers[:, :: len(parts) // 4096 + 1].T).view(np.uint8)
    held = np.unpackbits(octets, axis=1, count=len(wrong), bitorder="little")
    kinds: dict[bytes, list[int]] = {}
    for at, column in enumerate(np.packbits(held, axis=0).T):
        kinds.setdefault(column.tobytes(), []).append(at)
    alike = (group for group in kinds.values() if group[0] < positives <= group[-1] and wrong[group].any())
    return next(([search.index.examples[group[0]], search.index.examples[group[-1]]] for group in alike), [])
