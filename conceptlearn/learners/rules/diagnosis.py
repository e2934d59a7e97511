"""Why a program leaves some examples unfitted: each limit that cut its search short, with advice only if it helps."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from conceptlearn.core.bias import Bias
from conceptlearn.core.clauses import CONS
from conceptlearn.core.definitions import Rule
from conceptlearn.core.terms import Compound, spell
from conceptlearn.learners.rules.combine import Combiner, Program
from conceptlearn.learners.rules.program_score import ProgramScorer, is_recursive
from conceptlearn.learners.rules.recursion import may_recurse, shorter_by_reuse
from conceptlearn.learners.rules.search import RuleSearch
from conceptlearn.matching.arrays import distinct

_MAX_NAMED = 3
_NO_LIMIT = 99
_NOUNS = {"max_body": "conditions in a rule", "max_vars": "variables in a rule", "max_clauses": "rules"}


def limits_met(search: RuleSearch, is_printed: bool) -> list[str]:
    """A clause for each. Its last gain is a reason to go on only if its program `is_printed`, whole."""
    limits = [*_on_size(search), *_on_directions(search), *on_effort(search), *_on_nested_terms(search)]
    if search.idle_rounds:
        limits.append(f"the search stopped after {search.idle_rounds} rounds without a gain")
    if search.is_out_of_work and search.was_gaining and is_printed and not search.budget.is_timed:
        limits.append("it was still gaining, and --time-limit lets it go on")
    return limits


def on_effort(search: RuleSearch) -> Iterator[str]:
    language = search.language
    if names := sorted(language.too_wide - {"", language.concept}):
        more = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
        yield f"some uses of {', '.join(names[:_MAX_NAMED])}{more} passed the limit on matches and were not tried"
    yield from language.limits
    widths = [f"{language.effort.beam} partial rules"] if "beam" in search.assembler.limits_met else []
    if widths := [*widths, *sorted(language.widths)]:
        listed = " and ".join(filter(None, [", ".join(widths[:-1]), widths[-1]]))
        yield f"each step kept only the best {listed}"
    if search.is_out_of_work:
        yield "the search reached its limit of work"


def _on_size(search: RuleSearch) -> Iterator[str]:
    """A declared limit is named whenever the search ran into it, and one of ours if a better program lies beyond."""
    language, assembler = search.language, search.assembler
    sizes = {
        "max_body": language.most_conditions,
        "max_vars": language.most_variables + len(language.head),
        "max_clauses": assembler.most_rules,
    }
    is_full = len(search.best.bodies) == assembler.most_rules
    met = [name for name in sizes if name in assembler.limits_met or (name == "max_clauses" and is_full)]
    if not met:
        return
    program, errors = _without_limits(search)
    needs = _needs(search, program) if program.bits < search.best.bits else {}
    passed = {name: need for name, need in needs.items() if need > sizes[name]}
    for name in met:
        if not getattr(language.bias, name) and (name in passed or name == "max_clauses"):
            yield f"the search is limited to {sizes[name]} {_NOUNS[name]}"
    if declared := {name: sizes[name] for name in met if getattr(language.bias, name)}:
        raised = {name: need for name, need in passed.items() if getattr(language.bias, name)}
        advice = _advice(search, raised) if raised and 2 * errors < search.errors else ""
        yield f"the search kept within the declared {_spelled(declared)}{advice}"


def _without_limits(search: RuleSearch) -> tuple[Program, int]:
    """A program of any size from the parts so far, and its errors. This costs less than a round of the search."""
    shape = search.assembler.shape
    rules = max(shape.most_rules, search.language.effort.rules)
    shape = shape._replace(most_conditions=_NO_LIMIT, most_variables=_NO_LIMIT, most_rules=rules, depth=shape.depth + 4)
    free = Combiner(search.parts, search.scorer, search.assembler.classes, shape)
    program = free.afresh(1000, search.budget.is_left)
    return program, free.errors(program.bodies)


def _needs(search: RuleSearch, program: Program) -> dict[str, int]:
    bodies, parts = list(map(list, program.bodies)), search.parts
    return {
        "max_body": max((int(parts.sizes[body].sum()) for body in bodies), default=0),
        "max_vars": max((int(parts.variables[body].sum()) for body in bodies), default=0) + len(search.language.head),
        "max_clauses": len(bodies),
    }


def _advice(search: RuleSearch, raised: dict[str, Any]) -> str:
    """The change to the bias that gives the best program, if a search with it does remove most of the errors.

    Longer rules may only write out the first steps of a recursion that the bias forbids, so that is tried too.
    """
    bias = search.language.bias
    judge, rules = _searched_with(search, replace(bias, **raised))
    results = [(judge.errors(rules), judge.bits(rules), _spelled(raised))]
    if not bias.recursion and may_recurse(search.language.within(bias=replace(bias, recursion=True))):
        judge, rules = _searched_with(search, replace(bias, recursion=True))
        if any(map(is_recursive, rules := shorter_by_reuse(judge, rules))):
            setting = f"a modeb for {search.language.concept}" if bias.can_declare_constants else "enable_recursion"
            results.append((judge.errors(rules), judge.bits(rules), setting))
    errors, _, change = min(results)
    return f", and with {change} it fits {search.errors - errors:,} more" if 2 * errors < search.errors else ""


def _searched_with(search: RuleSearch, bias: Bias) -> tuple[ProgramScorer, list[Rule]]:
    again = RuleSearch(search.language.within(bias=bias), search.scorer, search.budget)
    again.run()
    return ProgramScorer(again), list(map(again.rule, again.best.bodies))


def _on_directions(search: RuleSearch) -> Iterator[str]:
    assembler = search.assembler
    forbidden = (bits for body, (bits, _) in assembler.pool.items() if body and not assembler.shape.can_run(body))
    if any(search.scorer.bits_of(search.parts.unpacked(bits)) < search.best.bits / 2 for bits in forbidden):
        yield "a better rule would use an output too early for the declared directions"


def _on_nested_terms(search: RuleSearch) -> Iterator[str]:
    """Unless the background has rules, which may take such terms apart."""
    index = search.index
    if index.background.rules or Compound not in set(map(type, index.symbols.terms)):
        return
    for name, arity in index.stated_signatures:
        terms = (term for column in index.stated(name, arity).columns for term in index.terms(distinct(column)))
        if nested := next((term for term in terms if isinstance(term, Compound)), None):
            what = "the lists" if nested.functor == CONS else f"nested terms, such as {spell(nested)}"
            yield f"rules do not look inside {what} in {name}, so state their parts as arguments of facts"
            return


def _spelled(limits: dict[str, int]) -> str:
    return " and ".join(f"{name}({limit})" for name, limit in limits.items())
