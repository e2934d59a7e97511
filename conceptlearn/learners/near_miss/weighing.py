"""Choosing between Winston's definition and the quantified ones by description length, and keeping the rivals."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np

from conceptlearn.core.definitions import Block, Line, Mark, Rival
from conceptlearn.core.example import Example
from conceptlearn.hypotheses.blocks import DOUBT, Blocks
from conceptlearn.learners.near_miss.length import winstons_length
from conceptlearn.matching.arrays import Mask
from conceptlearn.matching.coverage import cover
from conceptlearn.search.budget import Budget
from conceptlearn.search.features.bounds import placed
from conceptlearn.search.features.joins import MAX_EXAMPLES
from conceptlearn.search.features.posterior import Posterior, label_bits, room_for
from conceptlearn.search.features.prices import error_price
from conceptlearn.search.features.tuning import TUNING
from conceptlearn.search.training_set import TrainingSet

_MAX_CHECKED = 8
_CLOSE_BITS = 4
_HOPELESS_SHARE = 1 / 4
"""A definition that errs so often outside its window has fitted the window by chance."""
_LEAST_WEIGHT = DOUBT / 20


class Weighed(NamedTuple):
    hypothesis: Blocks
    length: int
    """Its cost in bits, and the price of its errors."""
    is_quantified: bool
    posterior: Posterior
    suspect: tuple[Example, Block] | None = None
    """An example but for which a much shorter definition would fit, and that definition."""


class _Candidate(NamedTuple):
    posterior: Posterior
    at: int
    wrong: Mask
    length: int


class Weighing:
    """The examples have both labels."""

    def __init__(self, concept: str, training: TrainingSet, budget: Budget) -> None:
        self.concept, self.training, self.budget = concept, training, budget
        self.allows_errors = len(training.examples) >= TUNING.enough_for_errors
        self.error_price = error_price(len(training.examples))
        size = int(np.clip(room_for(training.examples) * 2 / 3, TUNING.least_window, MAX_EXAMPLES))
        self._window = _balanced_sample(training.positive, size)

    def best(self, winstons: Sequence[Block]) -> Weighed | None:
        """The shorter of Winston's definition, if any, and the best quantified one. A tie goes to Winston's."""
        posterior = self._posterior()
        own_length = winstons_length(winstons, self.training, posterior.universe) if winstons else inf
        posterior.search(own_length)
        found = self._windowed(posterior, own_length)
        posterior = found.posterior if found else posterior
        own_share = posterior.share_of(own_length) if found else 1
        if found and (not winstons or self._displaces(found.length, own_length)):
            (block, edges), own = self._placed(found), _as_rival(winstons, own_share)
            rivals = [*edges, *own, *self._rivals(found, 1 - own_share if own else 1, is_printed=True)]
            return Weighed(self._with_rivals([block], rivals), found.length, True, posterior, self._suspect(found))
        if not winstons:
            return None
        rivals = self._rivals(found, 1 - own_share, is_printed=False) if found else []
        return Weighed(self._with_rivals(winstons, rivals), int(own_length), False, posterior)

    def _displaces(self, length: int, own_length: float) -> bool:
        """One positive shows no quantifier, and among so many sentences some fit a few labels by chance."""
        unsupported = max(0, length - label_bits(self.training.positive))
        return bool(self.training.positive.sum() > 1 and length + unsupported < own_length)

    def _with_rivals(self, blocks: Sequence[Block], rivals: Sequence[Rival]) -> Blocks:
        kept = [Rival(round(weight, 3), block) for weight, block in rivals if weight >= _LEAST_WEIGHT]
        kept.sort(key=lambda rival: -rival.weight)
        return Blocks(self.concept, blocks, kept if sum(rival.weight for rival in kept) >= DOUBT else ())

    def _posterior(self) -> Posterior:
        examples = [self.training.forms[at].anonymous for at in self._window]
        return Posterior(
            examples, self.training.background, self.error_price if self.allows_errors else None, self.budget
        )

    def _windowed(self, posterior: Posterior, to_beat: float) -> _Candidate | None:
        """The best on all the examples. Its errors join the window for another search (Quinlan 1983)."""
        best = self._checked(posterior)
        for _ in range(TUNING.windows - 1):
            if best is None or best.posterior.errors(best.at) or self.budget.is_spent:
                break
            if not (missed := sorted(set(np.flatnonzero(best.wrong).tolist()) - set(self._window))):
                break
            size = len(self._window)
            if len(missed) > _HOPELESS_SHARE * (len(best.wrong) - size):
                break
            missed = missed[:: -(-len(missed) // (size // 4))]
            kept = np.random.default_rng(0).permutation(self._window)[: size - len(missed)].tolist()
            self._window = sorted(kept + missed)
            (posterior := self._posterior()).search(min(to_beat, best.length))
            if (other := self._checked(posterior)) is None or other.length >= best.length:
                break
            best = other
        return best

    def _checked(self, posterior: Posterior) -> _Candidate | None:
        """The matcher has the last word, since it also knows unknowns, the world and the other examples."""
        found: list[_Candidate] = []
        for at in range(min(len(posterior), _MAX_CHECKED)):
            errors = int((wrong := self._wrong(posterior.block(at))).sum())
            if self.allows_errors or not errors:
                found.append(
                    _Candidate(posterior, at, wrong, int(posterior.joins.costs[at]) + self.error_price * errors)
                )
                if errors <= posterior.errors(at):
                    break
        return min(found, key=lambda it: it.length, default=None)

    def _wrong(self, block: Block) -> Mask:
        training = self.training
        if not training.vague.any():
            return np.asarray(cover(training.index, block.whole) != training.positive)
        return (training.positive & ~training.true_positives(block.whole)) | training.false_positives(block.whole)

    def _placed(self, found: _Candidate) -> tuple[Block, list[Rival]]:
        """Any threshold in a gap fits as well as another, so each end of the gap is enough for a `maybe`."""
        posterior, join = found.posterior, found.at
        middles, ends = placed(
            posterior.bounds(join), lambda moved: not (self._wrong(posterior.block(join, moved)) & ~found.wrong).any()
        )
        return posterior.block(join, middles), [Rival(DOUBT, posterior.block(join, end)) for end in ends]

    def _suspect(self, best: _Candidate) -> tuple[Example, Block] | None:
        posterior = best.posterior
        close = np.flatnonzero(posterior.joins.scores <= best.length + _CLOSE_BITS).tolist()
        at = next((at for at in close if posterior.errors(at) == 1), None)
        if at is None or best.wrong.any() or (wrong := self._wrong(posterior.block(at))).sum() != 1:
            return None
        return self.training.examples[int(wrong.argmax())], posterior.block(at)

    def _rivals(self, best: _Candidate, weight: float, is_printed: bool) -> list[Rival]:
        """A sample of the quantified definitions, which have so much `weight` between them."""
        posterior, rivals = best.posterior, list[Rival]()
        shares = {at: share for at, share in posterior.sample().items() if not (is_printed and at == best.at)}
        if weight * sum(shares.values()) < DOUBT:
            return []
        excused = best.wrong & is_printed
        for join, share in shares.items():
            block = posterior.block(join)
            if share * weight >= _LEAST_WEIGHT and not (self._wrong(block) & ~excused).any():
                rivals.append(Rival(share * weight, block))
        return rivals


def _as_rival(blocks: Sequence[Block], weight: float) -> list[Rival]:
    """A rival is one block, so a definition with alternatives cannot be one."""
    if len(blocks) != 1:
        return []
    return [Rival(weight, replace(blocks[0], lines=tuple(Line(Mark.MUST, it) for it in blocks[0].expected.conditions)))]


def _balanced_sample(positive: Mask, size: int) -> list[int]:
    """The places of as many positives as negatives, as far as there are."""
    order = np.random.default_rng(0).permutation(len(positive))
    turns = np.where(positive[order], positive[order].cumsum(), (~positive[order]).cumsum())
    return sorted(order[np.argsort(turns, kind="stable")[:size]].tolist())
