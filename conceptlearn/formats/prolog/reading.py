"""Prolog files, joined to what the `.concept` files beside them say."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from conceptlearn.core.bias import Bias, Signature
from conceptlearn.core.dataset import Dataset
from conceptlearn.core.errors import InputError
from conceptlearn.core.terms import Compound
from conceptlearn.formats.prolog.bias import aleph_bias, derived, popper_bias
from conceptlearn.formats.prolog.clauses import Clause
from conceptlearn.formats.prolog.program import called, refuse_needed
from conceptlearn.formats.prolog.sorting import Sorter
from conceptlearn.language.page import problems_of
from conceptlearn.language.source import Source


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
    data, sorter = Dataset() if beside is None else beside, Sorter(encoding, fast)
    for source in sources:
        sorter.add(source)
    bias = _bias(sorter)
    problems = problems_of(sorter.pages)
    if errors := [problem for problem in problems if not problem.is_warning]:
        raise InputError(errors)
    program, facts = sorter.program, sorter.facts
    bias, narrowed = program.translate([*data.background.world, *facts], bias)
    skipped = program.complete(_defined(sorter, data, bias)) if program.rules or program.faults else []
    if skipped:
        refuse_needed(skipped, (bias and bias.body) or (), "the bias")
        bodies = [rule.body for rule in (*data.background.rules, *data.learned)]
        bodies += [block.whole.conditions for block in data.blocks]
        refuse_needed(skipped, {used for body in bodies for used, _ in called(body)}, "a definition")
        lost = {one for warning in skipped for one in warning.lost}
        facts = [fact for fact in facts if (fact.link, len(fact.args)) not in lost]
    rules = [rule for its in program.rules.values() for rule in its]
    background = replace(
        data.background,
        world=tuple(dict.fromkeys([*data.background.world, *facts])),
        rules=tuple(dict.fromkeys([*data.background.rules, *rules])),
        bias=bias,
    )
    examples = [replace(example, background=background) for example in data.examples]
    for run in sorter.examples:
        examples += run.examples(background)
    files = (*data.files, *(page.name for page in sorter.pages))
    warnings = (*data.warnings, *problems, *narrowed, *skipped)
    return replace(data, examples=tuple(examples), background=background, files=files, warnings=warnings)


def _bias(sorter: Sorter) -> Bias | None:
    """The bias. The doubtful facts that prove not to be part of it join the others."""
    stated = list(sorter.popper)
    named = {one.term.args[0] for one in stated if isinstance(one.term, Compound)}
    for run in sorter.doubtful:
        fact, is_beside = run.facts[0], run.page in sorter.popper_pages
        is_tuple = isinstance(fact.args[1], Compound) and fact.args[1].functor == ","
        is_named = fact.args[0] in named or (fact.link == "constant" and bool(sorter.popper_rules))
        if is_beside + is_tuple + is_named >= 2:
            stated.append(Clause(Compound(*fact), run.page, run.start))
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
        return popper_bias(stated, frozenset(sorter.single_types))
    return aleph_bias(sorter.aleph)


def _defined(sorter: Sorter, data: Dataset, bias: Bias | None) -> set[Signature]:
    """The predicates that a rule may call, although they have no Prolog rules."""
    facts = [sorter.facts, data.background.world, *(example.facts for example in data.examples)]
    facts += [run.facts[:1] for run in sorter.examples]
    defined = {(name, len(args)) for some in facts for name, args in some} | sorter.dynamic
    defined |= {(rule.name, len(rule.head)) for rule in data.background.rules}
    defined |= {(kind, 1) for kind in data.vocabulary.children}
    return defined.union(bias.heads if bias else ())
