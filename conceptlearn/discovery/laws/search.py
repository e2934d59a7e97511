"""The search for laws: propose forms, fit them, and keep the simplest that say something new."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from conceptlearn.core.errors import NoAnswer
from conceptlearn.discovery.laws.candidates import (
    MAX_FACTORS,
    SearchLog,
    constant_products,
    exponentials,
    polynomials,
    straight_lines,
    sums,
)
from conceptlearn.discovery.laws.law import ONE, Law, LawForm
from conceptlearn.discovery.laws.least_squares import LawFit, constant_law, fitted
from conceptlearn.discovery.laws.measurements import Measurements, measurements_of
from conceptlearn.formats.in_memory import Examples, as_dataset

_AS_GOOD_AS_EXACT = 1e-4


@dataclass(frozen=True)
class Laws:
    """The `laws`, simplest first. `notes` tell of columns left out and limits met, and `trace` of the search."""

    laws: tuple[Law, ...]
    notes: tuple[str, ...]
    trace: str

    def __iter__(self) -> Iterator[Law]:
        return iter(self.laws)

    def __str__(self) -> str:
        return "\n".join(map(str, self.laws))

    def records(self) -> list[dict[str, object]]:
        """The laws as JSON."""
        return [law.record() for law in self.laws]


@dataclass(eq=False)
class _Kept:
    """A law of all the rows, its fit to the sample, and the fits that it replaced."""

    law: Law
    sampled: LawFit
    rougher: list[LawFit]


def find_laws(data: Examples) -> Laws:
    """The independent laws that the numeric columns of a table or data frame obey. Raises `NoAnswer` if none does."""
    notes: list[str] = []
    table, log = measurements_of(as_dataset(data), notes), SearchLog()
    with np.errstate(all="ignore"):
        laws = _laws(table, log)
    notes += [f"Met a limit: {limit}." for limit in sorted(log.limits)]
    if not laws:
        if len(table.names) > MAX_FACTORS:
            notes.append(f"Met a limit: a law of more than {MAX_FACTORS} columns was not looked for.")
        reason = "no law: no product of powers, line, polynomial or exponential fits closely, and better than luck."
        failure = NoAnswer("\n".join([reason, *notes]))
        failure.trace = "\n".join(log.trace)
        raise failure
    return Laws(tuple(laws), tuple(notes), "\n".join(log.trace))


def _laws(table: Measurements, log: SearchLog) -> list[Law]:
    varies = np.nanmin(table.amounts, axis=1) < np.nanmax(table.amounts, axis=1)
    names = tuple(name for name, is_varied in zip(table.names, varies, strict=True) if is_varied)
    varied = replace(table, names=names, amounts=table.amounts[varies])
    related = _independent(_candidates(varied, log), varied, log) if names else []
    used = {name for law in related for name in law.form.names}
    constants = (
        constant_law(name, amounts, len(varies)) for name, amounts in zip(table.names, table.amounts, strict=True)
    )
    return related + [law for law in constants if law and not law.form.names & used]


def _candidates(table: Measurements, log: SearchLog) -> list[LawFit]:
    """Every proposal that holds in a sample of the rows, the simplest first."""
    fits = []
    for nominal in (None, *table.nominals):
        sample = table.sample(nominal)
        forms = list(constant_products(sample, nominal, log))
        if nominal is None:
            promising = [form.left for form in forms if not form.has_free_powers]
            forms += [*sums(sample, log), *straight_lines(sample, promising, log)]
            forms += [*exponentials(sample, log), *polynomials(sample, log)]
        fits += [fit for form in dict.fromkeys(forms) if (fit := fitted(form, sample))]
    misfits = [fit for fit in fits if fit.scatter is not None]
    fits = [fit for fit in fits if fit.holds and not any(_is_approximation(fit, other) for other in misfits)]
    return sorted(fits, key=lambda fit: _complexity(fit.law.form, table.names))


def _is_approximation(fit: LawFit, misfit: LawFit) -> bool:
    """Whether the `misfit` shows that some of its columns follow another form far more closely."""
    if misfit.scatter is None or not misfit.law.form.names <= fit.law.form.names:
        return False
    return fit.distance > max(2.5 * misfit.scatter, _AS_GOOD_AS_EXACT)


def _complexity(form: LawForm, names: tuple[str, ...]) -> tuple[float, ...]:
    """Of arrangements that cost the same, I * L = a - b * I goes before I = ..., and y = a * t^2 before t^2 = ..."""
    is_part = any(set(form.left) < set(product) for product in form.right)
    divisions, degree = sum(power < 0 for _, power in form.left), sum(abs(power) for _, power in form.left)
    return len(form.names), round(form.cost(len(names)), 6), is_part, divisions, degree, -names.index(form.left[0][0])


def _independent(candidates: list[LawFit], table: Measurements, log: SearchLog) -> list[Law]:
    """Those that hold in all the rows, and neither follow from simpler ones nor are rough versions of others."""
    kept: list[_Kept] = []
    for fit in candidates:
        refined = [each for each in kept if _refines(fit, each.sampled)]
        rest = [each for each in kept if each not in refined]
        if any(_imply_a_law_of(laws, fit.law.form.names) for laws in _versions(rest, fit)):
            continue
        whole = fitted(fit.law.form, table)
        if whole is None or not whole.holds:
            log.trace.append(f"dropped {fit.law.equation}: it fails in the other rows")
            continue
        log.trace.append(f"found {whole.law}")
        log.trace += [f"dropped {each.law.equation}: the last law is closer" for each in refined]
        kept = [*rest, _Kept(whole.law, fit, [old for each in refined for old in (each.sampled, *each.rougher)])]
    log.trace.append(f"kept {len(kept)} of the {len(candidates):,} forms that fit better than luck would")
    return [each.law for each in kept]


def _versions(kept: list[_Kept], new: LawFit) -> Iterator[list[LawFit]]:
    """The laws, and the same with one in a rougher version: what follows from that is redundant too."""
    fits = [each.sampled for each in kept]
    yield fits
    for at, each in enumerate(kept):
        yield from ([*fits[:at], rough, *fits[at + 1 :]] for rough in each.rougher if not _refines(new, rough))


def _refines(new: LawFit, old: LawFit) -> bool:
    """Whether `new` says what `old` does, perhaps with more columns, and so much more closely that it is worth it."""
    closer = 0.85 if old.law.form.names == new.law.form.names and old.law.form.right != (ONE,) else 0.7
    if not old.law.form.names <= new.law.form.names or new.distance > closer * old.distance:
        return False
    before, after = np.array([[slope, new.slopes[name]] for name, slope in old.slopes.items()]).T
    is_parallel = abs(before @ after) >= 0.9 * np.linalg.norm(before) * np.linalg.norm(after)
    return new.evidence > old.evidence + 2 and bool(is_parallel or old.law.form.names == new.law.form.names)


def _imply_a_law_of(fits: list[LawFit], names: frozenset[str]) -> bool:
    """Whether some combination of these laws is free of all other columns, and so is a law of `names` alone."""
    if not fits or any(fit.law.form.names <= names for fit in fits):
        return bool(fits)
    others = sorted({name for fit in fits for name in fit.law.form.names} - names)
    lines = [[direction.get(name, 0) for name in others] for direction in map(_direction, fits)]
    return bool(np.linalg.matrix_rank(np.array(lines), tol=1e-9) < len(fits))


def _direction(fit: LawFit) -> dict[str, float]:
    """Powers are exact where slopes are measured, so they show when two columns cancel at once."""
    left, right, nominal, exponent, has_free_powers = fit.law.form
    is_exact = right == (ONE,) and exponent is None and not has_free_powers
    direction = dict(left) if is_exact else fit.slopes
    return direction if nominal is None else direction | {nominal: np.log(2 + abs(sum(fit.law.constants.values())))}
