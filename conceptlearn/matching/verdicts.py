"""The verdicts of a concept's blocks: `yes`, `no` or `maybe`, with a guess and a reason."""

from collections.abc import Iterator, Sequence

import numpy as np

from conceptlearn.core.conditions import Condition, Link
from conceptlearn.core.definitions import Block, Mark
from conceptlearn.core.description import Description
from conceptlearn.core.terms import Term
from conceptlearn.core.verdict import Answer, Verdict
from conceptlearn.matching.alignment import Attempts, closest
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.bindings import Bindings
from conceptlearn.matching.coverage import cover_any, witnesses
from conceptlearn.matching.index import Index
from conceptlearn.matching.planning import meets
from conceptlearn.matching.reasons import cast, evidence, named, vacuities

_MUST_COST = 256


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
        remarks = vacuities(index, matches, (line.condition for line in block.lines))
        for example, binding, remark in zip(matches.goals.tolist(), matches.spelled(index), remarks, strict=True):
            reason = f"every condition{title} is met" + (f" by {cast(binding)}" if binding else "") + remark
            found[example] = Verdict("yes", True, reason, named(binding))
    maybe = cover_any(index, _unbroken(index, blocks), possibly=True, among=rest)
    guesses = cover_any(index, (block.expected for block in blocks), possibly=True, among=maybe)
    nearest: dict[int, float] = {}
    for block, title in zip(blocks, titles, strict=True):
        open_ = cover_any(index, _unbroken(index, [block]), possibly=True, among=maybe)
        for answer, attempts in _attempts(index, block, open_, rest & ~maybe):
            for example, cost, reason, parts, blamed in _explained(index, block, title, answer, attempts):
                if cost < nearest.get(example, np.inf):
                    nearest[example] = cost
                    found[example] = Verdict(answer, bool(guesses[example]), reason, parts, blamed)
    misfit = "its arguments do not fit the concept's" if blocks else "no positive example has been seen"
    return {example: found.get(example) or Verdict("no", False, misfit) for example in np.flatnonzero(among).tolist()}


def _unbroken(index: Index, blocks: Sequence[Block]) -> list[Description]:
    """What keeps an example from `no`. A `usually` link may be the only way into the world."""
    return [block.required for block in blocks] + [block.whole for block in blocks if index.has_world]


def _costs(block: Block) -> list[float]:
    """A broken `must` outweighs the rest, and a link a test, since links fix the parts."""
    return [
        (_MUST_COST if mark is Mark.MUST else 1) * (1.25 if isinstance(condition, Link) else 1)
        for mark, condition in block.lines
    ]


def _attempts(index: Index, block: Block, maybe: Mask, no: Mask) -> Iterator[tuple[Answer, Attempts]]:
    if no.any():
        yield "no", closest(index, block.whole, _costs(block), no)
    if maybe.any():
        table, broken = closest(index, block.whole, _costs(block), maybe)
        strayed = broken @ np.array([mark is Mark.MUST for mark, _ in block.lines], bool)
        yield "maybe", Attempts(table.where(~strayed), broken[~strayed])
        if strayed.any():
            # The beam missed the objects that meet every `must`, so it starts again from them.
            again = np.isin(np.arange(index.size), table.goals[strayed])
            for description in _unbroken(index, [block]):
                start = witnesses(index, description, possibly=True, among=again)
                yield "maybe", closest(index, block.whole, _costs(block), start=start)


def _explained(
    index: Index, block: Block, title: str, answer: Answer, attempts: Attempts
) -> Iterator[tuple[int, float, str, dict[str, Term], tuple[Condition, ...]]]:
    table, broken = attempts
    costs = broken @ np.array(_costs(block))
    details: list[list[str]] = [[] for _ in range(len(table))]
    for at, line in enumerate(block.lines):
        said = ("must " if line.mark is Mark.MUST else "usually ") * block.whole.of_scene + str(line.condition)
        if answer == "maybe" or line.mark is Mark.MUST:
            _tell(index, table, line.condition, broken[:, at], f"`{said}` fails", details)
        if answer == "maybe" and index.has_unknowns:
            vague = ~broken[:, at] & ~meets(index, table, [line.condition], possibly=False)
            _tell(index, table, line.condition, vague, f"`{said}` turns on an unknown", details)
    for example, cost, binding, told in zip(table.goals.tolist(), costs, table.spelled(index), details, strict=True):
        more = f"; and {len(told) - 3} more" if len(told) > 3 else ""
        what = "; ".join(told[:3]) + more or "no objects of the scene meet all the conditions at once"
        attempt = f"on the closest attempt{title.replace(' of ', ' at ', 1)}" if binding or title else ""
        opening = f"{attempt} ({cast(binding)}), " if binding else attempt and f"{attempt}, "
        yield (
            example,
            cost,
            opening + ("no `must` is broken, but " if answer == "maybe" and block.whole.of_scene else "") + what,
            named(binding),
            tuple(line.condition for line in block.lines if any(f"{line.condition}` fails" in it for it in told[:3])),
        )


def _tell(index: Index, table: Bindings, condition: Condition, rows: Mask, said: str, details: list[list[str]]) -> None:
    for row, why in zip(np.flatnonzero(rows).tolist(), evidence(index, table.where(rows), condition), strict=True):
        details[row].append(f"{said} ({why})" if why else said)
