"""How often the traces misreport a fact, measured on facts that no step could have changed."""

from typing import NamedTuple

import numpy as np

from conceptlearn.planning.actions.evidence import TRUE, UNSEEN, Evidence
from conceptlearn.planning.actions.settings import ActionSettings


class Noise(NamedTuple):
    """The shares of true facts that are reported false, and of false ones that are reported true."""

    dropped: float = 0.0
    invented: float = 0.0


def estimated_noise(evidence: Evidence, settings: ActionSettings) -> Noise:
    """Count flickers (true, false, true and the reverse), which are misreports. A change that lasts is not."""
    pairs, counts = _patterns(evidence, 2), _patterns(evidence, 3)
    if sum(counts) <= sum(pairs) / 2:
        return _from_pairs(pairs, settings.max_noise)
    never, flash, gap, always = (float(counts[pattern]) for pattern in (0b000, 0b010, 0b101, 0b111))
    if not flash and not gap:
        return Noise()
    dropped = invented = 0.0
    for _ in range(20):
        # A fixed-point iteration: subtract the flickers that two misreports of the other kind explain.
        gaps = max(0.0, gap - never * (invented / (1 - invented)) ** 2)
        flashes = max(0.0, flash - always * (dropped / (1 - dropped)) ** 2)
        dropped = min(settings.max_noise, gaps / (gaps + always + 1))
        invented = min(settings.max_noise, flashes / (flashes + never + 1))
    return Noise(dropped, invented)


def _from_pairs(counts: list[int], max_noise: float) -> Noise:
    """Traces of a step or two cannot show which of two observations is wrong, so either may be."""
    never, comes, goes, always = counts
    changes = comes + goes
    dropped = min(max_noise, changes / (changes + 2 * always + 1))
    return Noise(dropped, min(dropped, changes / (changes + 2 * never + 1)))


def _patterns(evidence: Evidence, length: int) -> list[int]:
    """How often each pattern of consecutive observations occurs while no step touches the fact, indexed in binary."""
    is_touched = np.zeros(len(evidence.seen), bool)
    for steps in evidence.successes.values():
        is_touched[steps.after] = True
    counts = np.zeros(2**length, int)
    for matrix in evidence.matrices:
        seen, starts = matrix.of(evidence.seen), matrix.of(is_touched).copy()
        # A fact that is listed only because it was once invented would make inventions look common.
        is_counted = starts.any(axis=0) | (seen.sum(axis=0) >= 0)
        starts[0] = True
        values = seen.T[is_counted].ravel()
        spans, is_true = starts.T[is_counted].cumsum()[values != UNSEEN], values[values != UNSEEN] == TRUE
        firsts = np.flatnonzero(spans[: 1 - length] == spans[length - 1 :])
        patterns = np.sum([is_true[firsts + at] * 2**at for at in range(length)], axis=0)
        counts += np.bincount(patterns, minlength=len(counts))
    return [int(count) for count in counts]
