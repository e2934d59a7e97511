"""Candidate forms: those that are worth fitting.

BACON multiplies or divides two terms at a time, and needs experiments that vary one thing at a time. Here the
powers of a whole set of columns come at once, from the direction in which their logarithms vary least.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations, islice, product
from math import comb

import numpy as np

from conceptlearn.discovery.laws.law import ONE, LawForm, Product, product_of, spell_product
from conceptlearn.discovery.laws.measurements import Array, Measurements

MAX_FACTORS = 7
HIGHEST_POWER = 6
MAX_SETS = 3000
"""Sets of columns of one size. Past it, only the most promising smaller sets are extended."""
MAX_LEFT, MAX_RIGHT = 8000, 250
"""Products tried on each side of a straight line."""
MAX_FORMS = 200
"""Forms of one kind and size that are passed on to be fitted."""
_TRACED_SETS = 3
_NEARLY, _BEST_OF_A_COLUMN = 0.1, 4
"""A curve is fitted if it leaves less than this share of the variance, and is among the best for its column."""


@dataclass
class SearchLog:
    """What the search did, and the limits that it met."""

    trace: list[str] = field(default_factory=list)
    limits: set[str] = field(default_factory=set)


def constant_products(data: Measurements, nominal: str | None, log: SearchLog) -> Iterator[LawForm]:
    """For each set of columns that move together, the product of their powers that varies least."""
    logarithms = np.log(abs(np.where(data.amounts == 0, np.nan, data.amounts)))
    if nominal is not None:
        yield from (LawForm(((name, 1),), nominal=nominal) for name in data.names)
    groups = None if nominal is None else data.nominals[nominal].codes
    for sets, covariances, directions in _related_sets(logarithms, groups, MAX_FACTORS, log):
        yield from (_with_free_powers(data, columns, nominal) for columns in sets)
        powers = _whole_powers(directions)
        variances = np.einsum("sti,sij,stj->st", powers, covariances, powers).clip(0)
        apart = np.einsum("sti,sii->st", powers**2, covariances)
        freedom = min(logarithms.shape[1] - 1, 30)
        scores = freedom / 2 * np.log((variances / apart).clip(1e-12)) + np.log(abs(powers).clip(1)).sum(axis=2)
        scores[~powers.all(axis=2) | (abs(powers).max(axis=2) > HIGHEST_POWER) | np.isnan(scores)] = np.inf
        for rank, at in enumerate(np.argsort(scores.min(axis=1), kind="stable")):
            if not np.isfinite(scores[at].min()):
                break
            names, best = [data.names[column] for column in sets[at]], scores[at].argmin()
            if rank < _TRACED_SETS:
                tried = np.flatnonzero(np.isfinite(scores[at, : best + 1]))
                formed = {product_of(names, powers[at, t]): np.sqrt(variances[at, t]) for t in tried}
                within = "" if nominal is None else f" within each {nominal}"
                log.trace += [
                    f"formed {spell_product(term)}: varies by {by:.1%}{within}" for term, by in formed.items()
                ]
            yield LawForm(product_of(names, powers[at, best]), nominal=nominal)


def _with_free_powers(data: Measurements, columns: Array, nominal: str | None) -> LawForm:
    """The power 1 goes to a column with negative values, or else to the last, which is most often the result."""
    dependent = max(columns.tolist(), key=lambda column: (bool((data.amounts[column] < 0).any()), column))
    ordered = [dependent, *(column for column in columns.tolist() if column != dependent)]
    return LawForm(tuple((data.names[column], 1) for column in ordered), nominal=nominal, has_free_powers=True)


def sums(data: Measurements, log: SearchLog) -> Iterator[LawForm]:
    """One column as a sum of multiples of others."""
    for sets, _, _ in _related_sets(data.amounts, None, MAX_FACTORS, log):
        for columns in sets:
            *right, left = (((data.names[column], 1),) for column in columns)
            yield LawForm(left, (*right, ONE))
            yield LawForm(left, tuple(right)) if len(right) > 1 else LawForm(((right[0][0][0], 1), (left[0][0], -1)))


def straight_lines(data: Measurements, promising: list[Product], log: SearchLog) -> Iterator[LawForm]:
    """Pairs of products of which one is nearly linear in the other. `promising` ones are tried beside the simplest."""
    simplest = list(islice(_products(data.names), MAX_LEFT + 1))
    if len(simplest) > MAX_LEFT:
        log.limits.add(f"only the {MAX_LEFT:,} simplest products were tried in linear laws")
    # A factor of a nearly constant product may be standing in for a sum, as T does for T + 273.
    shortened = [term[:at] + term[at + 1 :] for term in promising for at in range(len(term) + 1)]
    inverted = [tuple((name, -power) for name, power in term) for term in shortened]
    lefts = [term for term in dict.fromkeys(simplest + shortened + inverted) if any(power > 0 for _, power in term)]
    rights = lefts[:MAX_RIGHT]
    values, uses = _values(lefts, data)
    unexplained, rows = _unexplained(values, values[: len(rights)])
    degrees = abs(uses).sum(axis=1)
    scores = (rows.clip(max=30) - 2) / 2 * np.log(unexplained) + degrees[:, None] + 2 * degrees[: len(rights)]
    scores[~(unexplained < 0.6) | (rows < 3)] = np.inf
    shared = (uses != 0).astype(np.float32) @ (uses[: len(rights)] != 0).T
    sizes = np.count_nonzero(uses, axis=1)[:, None]
    is_one_column = (sizes == 1) & (sizes[: len(rights)].T == 1) & (shared == 1)
    scores[is_one_column] = np.inf
    np.fill_diagonal(scores, np.inf)
    log.trace.append(f"compared {len(lefts):,} products with the simplest {len(rights)}, for straight lines")
    # Terms that share a factor are correlated for that reason alone, so they compete only with each other.
    for eligible in (shared == 0, shared == 1, shared > 1):
        ranked = np.where(eligible, scores, np.inf)
        for right, best in enumerate(np.argpartition(ranked, 1, axis=0)[:2].T):
            yield from (_line(lefts[left], rights[right]) for left in sorted(best) if ranked[left, right] < 0)


def exponentials(data: Measurements, log: SearchLog) -> Iterator[LawForm]:
    """Simple products whose logarithm is nearly linear in another column."""
    lefts = [term for term in islice(_products(data.names), MAX_LEFT) if term[-1][1] > 0]
    values, uses = _values(lefts, data)
    unexplained, rows = _unexplained(np.log(abs(values)), data.amounts)
    scores = (rows.clip(max=30) - 2) / 2 * np.log(unexplained) + abs(uses).sum(axis=1, keepdims=True)
    scores[~(unexplained < _NEARLY) | (uses != 0)] = np.inf
    log.trace.append(f"compared the logarithms of {len(lefts):,} products with each column, for exponentials")
    for name, line in zip(data.names, scores.T, strict=True):
        best = np.argsort(line, kind="stable")[:_BEST_OF_A_COLUMN]
        yield from (LawForm(lefts[at], exponent=name) for at in best if line[at] < 0)


def polynomials(data: Measurements, log: SearchLog) -> Iterator[LawForm]:
    """One column as three or four powers of another, up to the third. Shorter ones are straight lines."""
    centred, known = _centred(data.amounts)
    scaled = np.nan_to_num(centred / abs(centred).max(axis=1, keepdims=True))
    log.trace.append("tried each column as a cubic in each other")
    for at, name in enumerate(data.names):
        basis, both = np.vander(scaled[at], 4), known * known[at]
        grams = (both @ np.einsum("ri,rj->rij", basis, basis).reshape(-1, 16)).reshape(-1, 4, 4)
        multiples = np.linalg.solve(grams + 1e-9 * np.eye(4), ((scaled * both) @ basis)[:, :, None])[:, :, 0]
        unexplained = ((scaled - multiples @ basis.T) ** 2 * both).sum(axis=1) / (scaled**2 * both).sum(axis=1)
        unexplained[at] = np.inf
        terms = [*(((name, power),) for power in (3, 2, 1)), ONE]
        for left in np.argsort(unexplained, kind="stable")[:_BEST_OF_A_COLUMN]:
            if unexplained[left] < _NEARLY:
                yield from (LawForm(((data.names[left], 1),), (*right,)) for right in [*combinations(terms, 3), terms])


def _line(left: Product, right: Product) -> LawForm:
    """Multiplied out if the right side divides, so that z / x = y / x + 1 reads z = y + x."""
    divisor = tuple((name, -power) for name, power in right if power < 0)
    powers = dict(left)
    for name, power in divisor:
        powers[name] = powers.get(name, 0) + power
    return LawForm(product_of(powers, powers.values()), (tuple(factor for factor in right if factor[1] > 0), divisor))


def _related_sets(
    lines: Array, groups: Array | None, largest: int, log: SearchLog
) -> Iterator[tuple[Array, Array, Array]]:
    """For each size, the sets of lines that are nearest to a linear relation in which every one has a part.

    Each comes with its covariances and the direction of that relation.
    """
    width, rows = lines.shape
    parents: list[list[int]] = [[line] for line in range(width)]
    for size in range(2, min(largest, width, rows) + 1):
        if size == 2 or comb(width, size) <= MAX_SETS:
            sets = np.array(list(combinations(range(width), size)))
        else:
            log.limits.add("only the most promising of the larger sets of columns were tried")
            grown = {tuple(sorted({*parent, line})) for parent in parents for line in range(width)}
            sets = np.array(sorted(each for each in grown if len(each) == size))
        covariances, counts = _covariances(lines, sets, groups)
        spreads = np.sqrt(np.einsum("sii->si", covariances))
        correlations = covariances / spreads[:, :, None] / spreads[:, None, :]
        is_usable = np.isfinite(correlations).all(axis=(1, 2)) & (counts >= max(size, 3))
        correlations[~is_usable] = np.eye(size)
        values, vectors = np.linalg.eigh(correlations)
        least, loadings = values[:, 0].clip(1e-13), vectors[:, :, 0]
        # A column has a part if its loading stands out from the noise, and the others have no relation without it.
        has_parts = (counts * (loadings**2).min(axis=1) > 6 * least) & (values[:, 1] > 1.5 * least)
        order = np.lexsort((least, ~has_parts))
        parents = sets[order[: MAX_SETS // width]].tolist()
        chosen = order[(has_parts & is_usable & (least < 0.1))[order]]
        if len(chosen) > MAX_FORMS:
            log.limits.add(f"only the {MAX_FORMS} closest relations of each size were fitted")
        chosen = chosen[:MAX_FORMS]
        yield sets[chosen], covariances[chosen], (loadings / spreads)[chosen]


def _covariances(lines: Array, sets: Array, groups: Array | None) -> tuple[Array, Array]:
    """Each set's covariances within groups, over the rows where it is all known, and the count of those rows."""
    members = np.ones((lines.shape[1], 1)) if groups is None else (groups[:, None] == np.unique(groups)).astype(float)
    known = ~np.isnan(lines)
    if known.all():
        centred = lines - (lines @ members / members.sum(axis=0)) @ members.T
        whole = centred @ centred.T / len(members)
        return whole[sets[:, :, None], sets[:, None, :]], np.full(len(sets), len(members))
    usable = np.asarray(known[sets].all(axis=1, keepdims=True))
    values = np.nan_to_num(lines)[sets] * usable
    values -= (values @ members / (usable @ members).clip(1)) @ members.T * usable
    counts = usable.sum(axis=(1, 2))
    return values @ values.transpose(0, 2, 1) / counts[:, None, None], counts


def _whole_powers(directions: Array) -> Array:
    """Roundings of each direction, as its largest power, and then each other one, counts up from 1."""
    anchors = -np.sort(-abs(directions), axis=1)
    scales = (np.arange(1, HIGHEST_POWER + 1) / anchors[:, :, None]).reshape(
        len(anchors), anchors.shape[1] * HIGHEST_POWER
    )
    upright = directions * np.sign(directions[:, :1])
    powers = np.rint(scales[:, :, None] * upright[:, None, :]).clip(-99, 99).astype(int)
    return np.asarray(powers // np.gcd.reduce(powers, axis=2, keepdims=True).clip(1))


def _products(names: tuple[str, ...]) -> Iterator[Product]:
    """Products of up to four columns with powers up to 3, by the sum of those powers."""
    for degree in range(1, 7):
        for size in range(1, min(degree, 4) + 1):
            shapes = [each for each in product((1, -1, 2, -2, 3, -3), repeat=size) if sum(map(abs, each)) == degree]
            if shapes:
                yield from (tuple(zip(some, s, strict=True)) for some in combinations(names, size) for s in shapes)


def _values(terms: list[Product], data: Measurements) -> tuple[Array, Array]:
    """Each term's value in each row, up to a factor, and its power of each column."""
    places = {name: at for at, name in enumerate(data.names)}
    uses = np.zeros((len(terms), len(places)), int)
    for at, term in enumerate(terms):
        for name, power in term:
            uses[at, places[name]] = power
    values = np.ones((len(terms), data.amounts.shape[1]))
    for amounts, powers in zip(data.amounts, uses.T, strict=True):
        scaled = amounts / np.nanmax(abs(amounts), initial=0)
        table = scaled ** np.arange(-HIGHEST_POWER, HIGHEST_POWER + 1)[:, None]
        values[powers != 0] *= table[powers[powers != 0] + HIGHEST_POWER]
    return values, uses


def _unexplained(lefts: Array, rights: Array) -> tuple[Array, Array]:
    """For each pair, one less its squared correlation over the rows where both are known, and the count of those."""
    (x, has_x), (y, has_y) = map(_centred, (lefts, rights))
    rows, sum_x, sum_y = has_x @ has_y.T, x @ has_y.T, has_x @ y.T
    spreads = (x**2 @ has_y.T - sum_x**2 / rows) * (has_x @ (y**2).T - sum_y**2 / rows)
    return (1 - (x @ y.T - sum_x * sum_y / rows) ** 2 / spreads).clip(1e-12), rows


def _centred(values: Array) -> tuple[Array, Array]:
    known = np.isfinite(values)
    values = np.where(known, values, 0)
    return (values - values.sum(axis=1, keepdims=True) / known.sum(axis=1, keepdims=True)) * known, known.astype(float)
