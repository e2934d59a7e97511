"""Why a program leaves some examples unfitted: each limit that cut its search short, with advice only if it helps."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from conceptlearn.core.bias import Bias
from conceptlearn.core.clauses import CONS
from conceptlearn.core.errors import NoAnswer
from conceptlearn.core.terms import Compound, spell
from conceptlearn.learners.base import name_and_place
from conceptlearn.learners.rules.combine import Combiner, Program
from conceptlearn.learners.rules.covering import CoveringSearch
from conceptlearn.learners.rules.indiscernibility import indiscernible_pair
from conceptlearn.learners.rules.program_score import is_recursive
from conceptlearn.learners.rules.recursion import RecursiveSearch, may_recurse
from conceptlearn.learners.rules.restarts import SearchRun
from conceptlearn.learners.rules.search import SearchSpace
from conceptlearn.matching.arrays import Ints, Mask, distinct

_MAX_NAMED = 3
_NO_LIMIT = 99
_NOUNS = {"max_body": "conditions in a rule", "max_vars": "variables in a rule", "max_clauses": "rules"}

NO_NEGATIVES = "with no negative example, nothing that was tried sets the positives apart from other things"
_NO_BETTER = "none of those that were tried does better than chance"
_NOT_WORTH_A_RULE = "no rule that was tried fits enough of the rest to be told from chance"
_MAY_BE_CHANCE = "Some of these rules may fit by chance: too few examples bear them out. More examples would tell."


def diagnose(run: SearchRun, wrong: Mask, searched: Ints, has_rules: bool, has_all_examples: bool) -> Iterator[str]:
    """Notes on why some examples are `wrong`, or with no rules `NoAnswer`. The search saw those `searched`."""
    space = run.widest or run.space
    concept = space.language.concept
    if run.space.cost.has_own_facts and not may_recurse(space.language):
        why = "the bias does not allow it" if not space.language.bias.recursion else "it is not tried here"
        yield f"The facts of {concept} in the background are not used: that takes recursion, and {why}."
    if run.may_be_chance and has_rules:
        yield _MAY_BE_CHANCE
    if not wrong.any():
        for clause in space.language.omissions:
            yield f"A shorter program may have been missed: {clause}."
        return
    pair = indiscernible_pair(space, wrong[searched])
    limits = _limits_met(space, is_printed=space is run.space and not run.was_pruned)
    if len(searched) < len(wrong):
        limits.append(f"the search saw a sample of {len(searched):,} of the {len(wrong):,} examples")
    reasons = []
    if pair:
        positive, negative = map(name_and_place, pair)
        reasons.append(f"nothing was found that tells the positive {positive} from the negative {negative}")
    if not has_rules:
        if not pair and not has_all_examples:
            return
        if not pair or run.was_pruned:
            reasons.insert(0, _NO_BETTER if space.scorer.negatives else NO_NEGATIVES)
        message = f"no rule for {concept} was found: {'; '.join([*reasons, *limits])}"
        raise NoAnswer(message, [example.name for example in pair])
    if run.was_pruned and not pair:
        limits.insert(0, _NOT_WORTH_A_RULE)
    for reason in [*reasons, *(["; ".join(limits)] if limits else [])] or [_NOT_WORTH_A_RULE]:
        yield f"Not every example is fitted: {reason}."


def _limits_met(space: SearchSpace, is_printed: bool) -> list[str]:
    """A clause for each. Its last gain is a reason to go on only if its program `is_printed`, whole."""
    limits = [*_on_size(space), *_on_directions(space), *on_effort(space), *_on_nested_terms(space)]
    if space.idle_rounds:
        limits.append(f"the search stopped after {space.idle_rounds} rounds without a gain")
    if space.is_out_of_work and space.was_gaining and is_printed and not space.budget.is_timed:
        limits.append("it was still gaining, and --time-limit lets it go on")
    return limits


def on_effort(space: SearchSpace) -> Iterator[str]:
    language = space.language
    if names := sorted(language.too_wide - {"", language.concept}):
        more = f" and {len(names) - _MAX_NAMED} more" if len(names) > _MAX_NAMED else ""
        yield f"some uses of {', '.join(names[:_MAX_NAMED])}{more} passed the limit on matches and were not tried"
    yield from language.limits
    widths = [f"{language.effort.beam} partial rules"] if "beam" in space.combiner.limits_met else []
    if widths := [*widths, *sorted(language.widths)]:
        listed = " and ".join(filter(None, [", ".join(widths[:-1]), widths[-1]]))
        yield f"each step kept only the best {listed}"
    if space.is_out_of_work:
        yield "the search reached its limit of work"


def _on_size(space: SearchSpace) -> Iterator[str]:
    """A declared limit is named whenever the search ran into it, and one of ours if a better program lies beyond."""
    language, combiner = space.language, space.combiner
    sizes = {
        "max_body": language.max_conditions,
        "max_vars": language.max_variables + len(language.head),
        "max_clauses": combiner.max_rules,
    }
    is_full = len(space.best.bodies) == combiner.max_rules
    met = [name for name in sizes if name in combiner.limits_met or (name == "max_clauses" and is_full)]
    if not met:
        return
    program, errors = _without_limits(space)
    needs = _needs(space, program) if program.bits < space.best.bits else {}
    passed = {name: need for name, need in needs.items() if need > sizes[name]}
    for name in met:
        if not getattr(language.bias, name) and (name in passed or name == "max_clauses"):
            yield f"the search is limited to {sizes[name]} {_NOUNS[name]}"
    if declared := {name: sizes[name] for name in met if getattr(language.bias, name)}:
        raised = {name: need for name, need in passed.items() if getattr(language.bias, name)}
        advice = _advice(space, raised) if raised and 2 * errors < space.errors else ""
        yield f"the search kept within the declared {_spelled(declared)}{advice}"


def _without_limits(space: SearchSpace) -> tuple[Program, int]:
    """A program of any size from the components so far, and its errors. This costs less than a round of the search."""
    shape = space.combiner.shape
    rules = max(shape.max_rules, space.language.effort.rules)
    shape = shape._replace(max_conditions=_NO_LIMIT, max_variables=_NO_LIMIT, max_rules=rules, depth=shape.depth + 4)
    free = Combiner(space.components, space.scorer, space.combiner.classes, shape)
    program = free.sequential_covering(1000, space.budget.is_left)
    return program, free.errors(program.bodies)


def _needs(space: SearchSpace, program: Program) -> dict[str, int]:
    bodies, components = list(map(list, program.bodies)), space.components
    return {
        "max_body": max((int(components.sizes[body].sum()) for body in bodies), default=0),
        "max_vars": max((int(components.variables[body].sum()) for body in bodies), default=0)
        + len(space.language.head),
        "max_clauses": len(bodies),
    }


def _advice(space: SearchSpace, raised: dict[str, Any]) -> str:
    """The change to the bias that gives the best program, if a search with it does remove most of the errors.

    Longer rules may only write out the first steps of a recursion that the bias forbids, so that is tried too.
    """
    bias = space.language.bias
    wider = _searched_with(space, replace(bias, **raised))
    results = [(wider.cost.errors(wider.program), wider.cost.bits(wider.program), _spelled(raised))]
    if not bias.recursion and may_recurse(space.language.within(bias=replace(bias, recursion=True))):
        wider = _searched_with(space, replace(bias, recursion=True))
        if any(map(is_recursive, rules := RecursiveSearch(wider).run())):
            setting = f"a modeb for {space.language.concept}" if bias.can_declare_constants else "enable_recursion"
            results.append((wider.cost.errors(rules), wider.cost.bits(rules), setting))
    errors, _, change = min(results)
    return f", and with {change} it fits {space.errors - errors:,} more" if 2 * errors < space.errors else ""


def _searched_with(space: SearchSpace, bias: Bias) -> SearchSpace:
    again = SearchSpace(space.language.within(bias=bias), space.scorer, space.budget, space.tuning)
    CoveringSearch(again).run()
    return again


def _on_directions(space: SearchSpace) -> Iterator[str]:
    combiner = space.combiner
    forbidden = (covered for body, (covered, _) in combiner.pool.items() if body and not combiner.shape.can_run(body))
    if any(space.scorer.bits_of(space.components.unpacked(covered)) < space.best.bits / 2 for covered in forbidden):
        yield "a better rule would use an output too early for the declared directions"


def _on_nested_terms(space: SearchSpace) -> Iterator[str]:
    """Unless the background has rules, which may take such terms apart."""
    index = space.index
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
