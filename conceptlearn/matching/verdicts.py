"""The verdicts of a concept's blocks: `yes`, `no` or `maybe`, with a guess and a reason."""

from collections.abc import Sequence

import numpy as np

from conceptlearn.core.definitions import Block
from conceptlearn.core.description import Description
from conceptlearn.core.verdict import Verdict
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.coverage import cover_any, heads, witnesses
from conceptlearn.matching.index import Index
from conceptlearn.matching.objections import objections
from conceptlearn.matching.reasons import cast, named
from conceptlearn.matching.remarks import remarks


def answers(index: Index, blocks: Sequence[Block], among: Mask | None = None) -> tuple[Mask, Mask]:
    """Which examples are `yes`, and which are `maybe`."""
    yes = cover_any(index, (block.whole for block in blocks), among=among)
    rest = ~yes if among is None else among & ~yes
    return yes, cover_any(index, _unbroken(index, blocks), possibly=True, among=rest)


def predictions(index: Index, blocks: Sequence[Block], among: Mask | None = None) -> Mask:
    expected = [block.expected for block in blocks]
    if not index.has_world:
        # Only a link into the world can widen a description, so `yes` lies within the guess.
        return cover_any(index, expected, possibly=True, among=among)
    yes, maybe = answers(index, blocks, among)
    return yes | cover_any(index, expected, possibly=True, among=maybe)


def verdicts(index: Index, blocks: Sequence[Block], among: Mask, titles: Sequence[str] = ()) -> dict[int, Verdict]:
    """The verdict of each example `among` those asked, by its number. `titles` name the blocks in reasons."""
    titles = titles or [f" of alternative {n + 1}" if len(blocks) > 1 else "" for n in range(len(blocks))]
    found: dict[int, Verdict] = {}
    rest = among.copy()
    for block, title in zip(blocks, titles, strict=True):
        matches = witnesses(index, block.whole, among=rest)
        rest[matches.goals] = False
        added = remarks(index, matches, (line.condition for line in block.lines))
        for example, binding, remark in zip(matches.goals.tolist(), matches.spelled(index), added, strict=True):
            reason = f"every condition{title} is met" + (f" by {cast(binding)}" if binding else "") + remark
            found[example] = Verdict("yes", True, reason, named(binding))
    maybe = cover_any(index, _unbroken(index, blocks), possibly=True, among=rest)
    guesses = cover_any(index, (block.expected for block in blocks), possibly=True, among=maybe)
    if blocks and (no := rest & ~maybe).any():
        found |= objections(index, blocks, titles, "no", [no] * len(blocks), guesses)
    if maybe.any():
        open_ = [cover_any(index, _unbroken(index, [block]), possibly=True, among=maybe) for block in blocks]
        found |= objections(index, blocks, titles, "maybe", open_, guesses)
    if unexplained := [example for example in np.flatnonzero(rest).tolist() if example not in found]:
        fitting = {example for block in blocks for example in heads(index, block.whole, rest).goals.tolist()}
        for example in unexplained:
            found[example] = _unexplained(bool(blocks), example in fitting, maybe[example], bool(guesses[example]))
    return {example: found[example] for example in np.flatnonzero(among).tolist()}


def _unexplained(is_defined: bool, fits: bool, is_open: bool, guess: bool) -> Verdict:
    """The verdict of an example that has no attempt to quote."""
    if is_open:
        return Verdict("maybe", guess, "its conditions are neither certainly met nor certainly broken")
    if fits:
        return Verdict("no", False, "its conditions cannot all be met")
    misfit = (
        "its arguments do not fit the concept's" if is_defined else "the model has no definition that anything meets"
    )
    return Verdict("no", False, misfit)


def _unbroken(index: Index, blocks: Sequence[Block]) -> list[Description]:
    """What keeps an example from `no`. A `usually` link may be the only way into the world."""
    return [block.required for block in blocks] + [block.whole for block in blocks if index.has_world]
