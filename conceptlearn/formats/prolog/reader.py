"""Prolog files, joined to what the `.concept` files beside them say."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from operator import itemgetter

from conceptlearn.core.background import AsWritten
from conceptlearn.core.bias import Bias, Signature
from conceptlearn.core.conditions import mentioned
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.definitions import Rule
from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import Compound, Fact, Term
from conceptlearn.formats.prolog.bias import aleph_bias, derived, popper_bias
from conceptlearn.formats.prolog.clause_kinds import ClauseSorter
from conceptlearn.formats.prolog.clauses import SourceClause
from conceptlearn.formats.prolog.program import Translation, refuse_needed
from conceptlearn.language.page import Page, problems_of
from conceptlearn.language.source import Source

_WHOLE_FLOAT = r"(-?\b[0-9]{1,15})\.0+\b"


def read_prolog(
    sources: Iterable[Source], beside: Dataset | None = None, encoding: str | None = None, *, fast: bool = True
) -> Dataset:
    """The sources as one data set. `encoding` is that of the files that they load.

    >>> print(read_prolog([Source("bk.pl", "parent(ann, bob). child(X, Y) :- parent(Y, X). pos(mother(ann)).")]))
    rule child(?X, ?Y) if parent(?Y, ?X)
    <BLANKLINE>
    parent(ann, bob)
    <BLANKLINE>
    positive mother(ann)
    """
    data, sorter = Dataset() if beside is None else beside, ClauseSorter(encoding, fast)
    for source in sources:
        sorter.add(source)
    sorter.label_by_name()
    bias, patterns = _bias(sorter)
    problems = problems_of(sorter.pages)
    if errors := [problem for problem in problems if not problem.is_warning]:
        raise InputError(errors)
    bodies = [rule.body for rule in (*data.background.rules, *data.saved.learned)]
    bodies += [block.whole.conditions for block in data.blocks]
    used = {one for body in bodies for one, _ in mentioned(body)}
    allowed = {*((bias and bias.body) or ()), *(one for rule in patterns for one, _ in mentioned(rule.body))}
    facts, skipped, written = sorter.facts, [], data.background.written
    rules: list[Rule] = []
    stated = set(map(itemgetter(0), facts))
    if sorter.program.clauses or sorter.program.faults or any(name not in stated for name, _ in allowed):
        translation = Translation(sorter.program, _defined(sorter, data, bias), allowed)
        refuse_needed(skipped := translation.skipped, allowed, "the bias")
        refuse_needed(skipped, used, "a definition")
        rules, facts = translation.split(facts)
        written = written.joined(_as_written(facts, translation.interpreted, sorter.pages))
    background = replace(
        data.background,
        world=tuple(dict.fromkeys([*data.background.world, *facts])),
        rules=tuple(dict.fromkeys([*data.background.rules, *rules, *patterns])),
        bias=bias,
        written=written,
    )
    examples = [replace(example, background=background) for example in data.examples]
    for run in sorter.examples:
        examples += run.examples(background)
    files = (*data.files, *(page.name for page in sorter.pages))
    warnings = (*data.warnings, *problems, *skipped)
    return replace(data, examples=tuple(examples), background=background, files=files, warnings=warnings)


def _as_written(facts: Sequence[Fact], interpreted: Collection[Signature], pages: Sequence[Page]) -> AsWritten:
    rows: dict[Signature, list[tuple[Term, ...]]] = {}
    for name, args in facts if interpreted else ():
        if (name, len(args)) in interpreted:
            rows.setdefault((name, len(args)), []).append(args)
    repeats = {one: tuple(its) for one, its in rows.items() if len(set(its)) < len(its)}
    texts = [page.text for page in pages] if ("float", 1) in interpreted else []
    return AsWritten(repeats, frozenset(int(found) for text in texts for found in re.findall(_WHOLE_FLOAT, text)))


def _bias(sorter: ClauseSorter) -> tuple[Bias | None, list[Rule]]:
    """The bias, and any rules that it needs. The doubtful facts that prove not to be part of it join the others."""
    stated = list(sorter.popper)
    named = {one.term.args[0] for one in stated if isinstance(one.term, Compound)}
    for run in sorter.doubtful:
        fact, is_beside = run.facts[0], run.page in sorter.popper_pages
        is_tuple = isinstance(fact.args[1], Compound) and fact.args[1].functor == ","
        is_named = fact.args[0] in named or (fact.link == "constant" and bool(sorter.popper_rules))
        if is_beside + is_tuple + is_named >= 2:
            stated.append(SourceClause(Compound(*fact), run.page, run.start))
        else:
            sorter.facts.append(fact)
    for rule in sorter.popper_rules:
        if (made := derived(rule, stated)) is None:
            sorter.constraints.append((rule.page, rule.at))
        stated += made or ()
    if sorter.constraints:
        (page, at), more = sorter.constraints[0], len(sorter.constraints) - 1
        others = f" and {more} more" if more else ""
        page.warn(at, f"skipping this constraint{others} for Popper's solver, which would only narrow the search")
    if stated or sorter.single_types:
        return popper_bias(stated, frozenset(sorter.single_types)), []
    return aleph_bias(sorter.aleph)


def _defined(sorter: ClauseSorter, data: Dataset, bias: Bias | None) -> set[Signature]:
    """The predicates that a rule may call, although they have no Prolog rules."""
    facts = [sorter.facts, data.background.world, *(example.facts for example in data.examples)]
    facts += [run.facts[:1] for run in sorter.examples]
    defined = {(name, len(args)) for some in facts for name, args in some} | sorter.dynamic
    defined |= {(rule.name, len(rule.head)) for rule in data.background.rules}
    defined |= {(kind, 1) for kind in data.vocabulary.children}
    return defined.union(bias.heads if bias else ())
