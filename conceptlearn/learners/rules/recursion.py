"""Programs that call themselves, or a helper that means "either of two links".

A second search takes the positives for the concept's facts, which is quick but may lean on examples
that the rules would never derive. So it only suggests rules; each program is judged by running it.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import count, takewhile

import numpy as np

from conceptlearn.core.bias import Signature
from conceptlearn.core.definitions import Rule
from conceptlearn.learners.rules.closures import closures
from conceptlearn.learners.rules.effort import Effort
from conceptlearn.learners.rules.language_bias import LanguageBias
from conceptlearn.learners.rules.mdl import RULE_BITS
from conceptlearn.learners.rules.program_score import QUICK_FACTS, ProgramScorer, is_recursive
from conceptlearn.learners.rules.pruning import BITS_A_CONDITION, program_bits, pruned_program
from conceptlearn.learners.rules.schemas import folded
from conceptlearn.learners.rules.search import RuleSearch
from conceptlearn.matching.relation import WORLD, Relation

_SHORTEST_REUSE = 2 * RULE_BITS + 3 * BITS_A_CONDITION
_CHOICE_BITS = RULE_BITS + BITS_A_CONDITION
"""A closure is one of few programs, so it is preferred to one of very many that is only this much shorter."""

_MAX_HELPERS = 4
_MAX_SUGGESTED = 6
_TOLERATED_ERRORS = 0.05
"""As a share of the positives. With fewer errors than this, a slow program is not worth running."""


def may_recurse(language: LanguageBias) -> bool:
    return (
        language.bias.recursion and bool(language.head) and not (language.index.has_scene_facts or language.only_trees)
    )


def shorter_by_reuse(judge: ProgramScorer, plain: list[Rule]) -> list[Rule]:
    """The plain program, or a shorter one with recursion or the judge's helpers."""
    first, language, index = judge.search, judge.language, judge.index
    recursive = may_recurse(language)
    is_settled = program_bits(plain) <= _SHORTEST_REUSE and not first.errors and not first.scorer.strangers
    if is_settled or first.budget.is_spent:
        return plain
    if recursive and (closure := _exact_closure(judge)) and judge.bits(closure) < judge.bits(plain):
        return closure
    helpers = _assume_helpers(judge)
    if not (recursive or helpers):
        return plain
    second = _search_with_the_positives(first, helpers) if recursive else _searched_again(first, helpers)
    if first.budget.is_spent:
        return plain
    suggested = [second.rule(body) for body in second.best.bodies]
    runner_ups = [second.rule(body) for body in second.assembler.best_alone(50)]
    programs = [
        plain,
        suggested if any(map(is_recursive, suggested)) else pruned_program(index, first.scorer, suggested),
    ]
    programs.sort(key=judge.bits)  # so that they are run before the closures use up the runs
    shaped = list(closures(judge, second.language)) if recursive else []
    programs += [*shaped, *folded(first, plain)] if recursive else []
    spare = [*suggested, *[rule for rule in runner_ups if is_recursive(rule)][:_MAX_SUGGESTED]]
    best = _with_slow_programs(judge, min(programs, key=judge.bits))
    if any(map(is_recursive, [*spare, *best])):
        best = min(judge.improved(best, [*spare, *plain]), judge.improved(suggested, [*spare, *plain]), key=judge.bits)
    if helpers and any(map(is_recursive, suggested)) and judge.bits(suggested) > judge.bits(best):
        # Leaning on other positives looked so good that it hid what the helpers can do.
        third = _searched_again(first, helpers)
        best = min(best, pruned_program(index, first.scorer, list(map(third.rule, third.best.bodies))), key=judge.bits)
    best = _with_slow_programs(judge, best)
    if shaped and any(map(is_recursive, best)):
        closure = min(shaped, key=judge.bits)
        if judge.errors(closure) <= judge.errors(best) and judge.bits(closure) < judge.bits(best) + _CHOICE_BITS:
            best = closure
    if judge.put_off:
        slow = f"some recursive programs that derive over {QUICK_FACTS:,} facts, or take as long, were not run"
        language.limits[slow] = None
    return best


def _exact_closure(judge: ProgramScorer) -> list[Rule] | None:
    """The shortest closure that fits every example, which makes a second search needless."""
    if judge.search.scorer.strangers or judge.has_own_facts:
        return None
    offered = takewhile(lambda _: judge.runs < judge.language.effort.programs // 2, closures(judge, judge.language))
    return min((rules for rules in offered if not judge.errors(rules)), key=judge.bits, default=None)


def _with_slow_programs(judge: ProgramScorer, best: list[Rule]) -> list[Rule]:
    """While many errors remain, run the programs that were put off, the shortest first."""
    search = judge.search
    for rules in sorted(judge.put_off, key=program_bits):
        tolerated = 0 if search.budget.is_timed else _TOLERATED_ERRORS * search.scorer.positives
        errors = judge.errors(best)
        # An exact program may still be only the first few steps of a closure, written out.
        is_good = errors <= tolerated if errors else program_bits(best) <= 2 * program_bits(rules)
        if is_good or search.budget.is_spent or not judge.run_in_full(rules):
            break
        best = min(best, rules, key=judge.bits)
    return best


def _assume_helpers(judge: ProgramScorer) -> dict[Signature, Signature]:
    """Give the index the facts of each helper. The result has a link whose declarations each one takes."""
    language, index = judge.language, judge.index
    pairs = language.alike_links() if language.bias.invention and not language.only_trees else []
    if len(pairs) > _MAX_HELPERS:
        language.limits[f"only {_MAX_HELPERS} helper predicates were tried"] = None
    names = (name for n in count(1) if ((name := f"{language.concept}_{n}"), 2) not in index.signatures)
    judge.helpers = {next(names): pair for pair in pairs[:_MAX_HELPERS]}
    for name, (one, other) in judge.helpers.items():
        index.assume(name, 2, index.relation(one, 2, False).plus(index.relation(other, 2, False)).without_repeats())
    return {(name, 2): (pair[0], 2) for name, pair in judge.helpers.items()}


def _search_with_the_positives(first: RuleSearch, helpers: dict[Signature, Signature]) -> RuleSearch:
    """They stand as facts of the concept, beside those that the background states."""
    index, target = first.index, (first.language.concept, len(first.language.head))
    examples = index.arguments(target[1], np.arange(first.scorer.positives))
    positives = Relation(np.full(len(examples), WORLD), examples.columns, index.private)
    index.assume(*target, positives.plus(index.stated(*target, False)).without_repeats())
    try:
        return _searched_again(first, helpers | {target: target})
    finally:
        index.assume(*target, None)


def _searched_again(first: RuleSearch, extra: dict[Signature, Signature]) -> RuleSearch:
    known, work = first.language, first.language.effort.work
    effort = replace(known.effort, matches=Effort.matches, fan_out=Effort.fan_out, idle_work=0)
    language = LanguageBias(first.index, known.concept, len(known.head), extra, effort=effort, bias=known.bias)
    search = RuleSearch(language, first.scorer, first.budget)
    search.run(min(work // 4, 2 * first.work + work // 20))
    return search
