"""How often the traces misreport a fact, measured on facts that no step could have changed."""

from typing import NamedTuple

import numpy as np

from conceptlearn.planning.actions.evidence import TRUE, UNSEEN, Evidence

_MOST = 0.4


class Noise(NamedTuple):
    """The shares of true facts that are reported false, and of false ones that are reported true."""

    dropped: float = 0.0
    invented: float = 0.0


def estimated_noise(evidence: Evidence) -> Noise:
    """A flicker (true, false, true) is one misreport or two, whereas a change that lasts is an event."""
    pairs, counts = _patterns(evidence, 2), _patterns(evidence, 3)
    if sum(counts) <= sum(pairs) / 2:
        return _from_pairs(*pairs)
    never, flash, gap, always = (float(counts[pattern]) for pattern in (0b000, 0b010, 0b101, 0b111))
    if not flash and not gap:
        return Noise()
    dropped = invented = 0.0
    for _ in range(20):
        # Less the flickers that two misreports of the other kind account for.
        gaps = max(0.0, gap - never * (invented / (1 - invented)) ** 2)
        flashes = max(0.0, flash - always * (dropped / (1 - dropped)) ** 2)
        dropped, invented = min(_MOST, gaps / (gaps + always + 1)), min(_MOST, flashes / (flashes + never + 1))
    return Noise(dropped, invented)


def _from_pairs(never: int, comes: int, goes: int, always: int) -> Noise:
    """Traces of a step or two cannot show which of two sightings is wrong, so either may be."""
    changes = comes + goes
    dropped = min(_MOST, changes / (changes + 2 * always + 1))
    return Noise(dropped, min(dropped, changes / (changes + 2 * never + 1)))


def _patterns(evidence: Evidence, length: int) -> list[int]:
    """How often each pattern of sightings in a row occurs, with no step among them that touches the fact."""
    is_touched = np.zeros(len(evidence.seen), bool)
    for uses in evidence.successes.values():
        is_touched[uses.after] = True
    counts = np.zeros(2**length, int)
    for sheet in evidence.sheets:
        seen, starts = sheet.of(evidence.seen), sheet.of(is_touched).copy()
        # A fact that is listed only because it was once invented would make inventions look common.
        fair = starts.any(axis=0) | (seen.sum(axis=0) >= 0)
        starts[0] = True
        values = seen.T[fair].ravel()
        spans, bits = starts.T[fair].cumsum()[values != UNSEEN], values[values != UNSEEN] == TRUE
        firsts = np.flatnonzero(spans[: 1 - length] == spans[length - 1 :])
        patterns = np.sum([bits[firsts + at] * 2**at for at in range(length)], axis=0)
        counts += np.bincount(patterns, minlength=len(counts))
    return [int(count) for count in counts]
