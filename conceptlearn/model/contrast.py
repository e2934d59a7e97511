"""Borrowed negatives: the positives of rival concepts, as evidence against a concept that has no negative of its own.

This is the mutual exclusivity assumption of word learning (Markman and Wachtel 1988): what is called a stool is not
also a table. It is only an assumption, so it is dropped wherever the examples or the declarations speak against it.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import reduce
from operator import and_, or_

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import Condition, Test, atoms, breadth, conjunctions_in
from conceptlearn.core.definitions import Block
from conceptlearn.core.errors import NoAnswer
from conceptlearn.core.example import Example
from conceptlearn.core.terms import UNKNOWN, Term, magnitude
from conceptlearn.core.vocabulary import Vocabulary
from conceptlearn.hypotheses.base import Hypothesis
from conceptlearn.hypotheses.blocks import Blocks
from conceptlearn.learners.base import Fit, Learner, LearningTask
from conceptlearn.logic.indexing import indexed
from conceptlearn.matching.coverage import cover_any
from conceptlearn.search.budget import Budget

_MIN_SHARED_WORDS = 1 / 2
"""Two concepts are over the same things if each has this share of its kinds, attributes and links from the other's."""
_MIN_LIST_LENGTH = 3
"""So many values, one for each positive, are a list of the positives rather than a definition."""


def can_borrow(task: LearningTask, hypothesis: Hypothesis) -> bool:
    """Whether the task is of scenes that are all positive, and is learned as `concept` blocks that nobody wrote."""
    if not isinstance(hypothesis, Blocks) or task.given or task.target is not None or not len(task.store):
        return False
    return all(example.label and example.facts and not example.origin for example in task.store.distinct)


def contrasted(
    learner: Learner, task: LearningTask, alone: Fit, others: Iterable[Collection[Example]], budget: Budget
) -> Fit:
    """The fit against the rivals among the `others`' examples, or else the one to the positives `alone`."""
    if alone.failure or not can_borrow(task, alone.hypothesis):
        return alone
    own = alone.hypothesis.statements
    positives, lent = list(task.store.distinct), _positives_by_concept(others)
    backgrounds = {id(it.background): it.background for examples in lent.values() for it in examples}
    background = reduce(Background.joined, backgrounds.values(), task.background)
    alike = [name for name in sorted(lent) if _are_over_the_same_things(positives, lent[name], background.vocabulary)]
    rivals = [name for name in alike if not _overlaps(positives, own.blocks, lent[name], background)]
    if not rivals:
        if alike:
            note = (
                f"{task.concept} is learned from its own positives alone, since an example of {' and of '.join(alike)} "
                f"has all that they share. If that is no {task.concept}, give it as a negative."
            )
            return alone._replace(notes=[*alone.notes, note])
        return alone
    negatives = [replace(it, concept=task.concept, label=False) for name in rivals for it in lent[name]]
    store = learner.store_type(task.concept, [*positives, *negatives])
    share, names = budget.for_a_hopeful(), " and ".join(rivals)
    try:
        fit = learner.fit(task._replace(store=store, background=background), share)
    except NoAnswer:
        fit = None
    if share.ran_out:
        budget.cut_short(f"The time limit ended the search for what tells {task.concept} from {names}.")
    if (
        fit is None
        or fit.failure
        or share.ran_out
        or _is_a_list(fit.hypothesis.statements.blocks, own.blocks, positives)
    ):
        note = f"No short definition tells {task.concept} from {names}, so it is learned from its own positives alone."
        return alone._replace(notes=[*alone.notes, note])
    for limit in share.limits:
        budget.cut_short(limit)
    note = (
        f"{task.concept} has no negatives, so the positives of {names} serve as its negatives. "
        f"If something can be both, give {task.concept} a negative of its own."
    )
    return fit._replace(notes=[*fit.notes, note])


def _positives_by_concept(groups: Iterable[Collection[Example]]) -> dict[str, list[Example]]:
    found: dict[str, list[Example]] = {}
    for example in dict.fromkeys(example for group in groups for example in group if example.label):
        found.setdefault(example.concept, []).append(example)
    return found


def _are_over_the_same_things(positives: Sequence[Example], others: Sequence[Example], vocabulary: Vocabulary) -> bool:
    first = positives[0]
    if any(len(other.args) != len(first.args) or not other.facts for other in others):
        return False
    if others[0].concept in vocabulary.above(first.concept) | vocabulary.below(first.concept):
        return False
    words, other_words = _words(positives, vocabulary), _words(others, vocabulary)
    return len(words & other_words) >= _MIN_SHARED_WORDS * max(len(words), len(other_words))


def _overlaps(
    positives: Sequence[Example], blocks: Sequence[Block], others: Sequence[Example], background: Background
) -> bool:
    """Whether one of the others has all that the positives share, as a scene that contains a positive does."""
    if _differ_in_number(positives, others):
        return False
    mingled = _mingled_attributes(positives, others, background.vocabulary)
    shared = [it.whole.keeping(c for c in it.whole.conditions if _is_telling(c, mingled)) for it in blocks]
    return bool(cover_any(indexed(others, background), shared, possibly=True).any())


def _differ_in_number(positives: Sequence[Example], others: Sequence[Example]) -> bool:
    """Whether the others are the same thing with more of one part, as tricycles are beside bicycles.

    They are not if they share a kind that the positives lack, or if one has the parts for two, as a temple has.
    """
    own, theirs = (
        [Counter(it.link for it in e.facts if len(it.args) == 1) for e in group] for group in (positives, others)
    )
    fewest, most, their_fewest = reduce(and_, own), reduce(or_, own), reduce(and_, theirs)
    if not their_fewest.keys() <= most.keys() or any(fewest + fewest <= counts for counts in theirs):
        return False
    return any(their_fewest[kind] > most[kind] for kind in fewest)


def _words(examples: Iterable[Example], vocabulary: Vocabulary) -> set[Term]:
    """The attributes, links and kinds. Kinds that are declared under one kind count as that one."""
    names = {fact.link for example in examples for fact in example.facts}
    return {it for name in names for it in vocabulary.above(name) if len(vocabulary.above(it)) == 1}


def _mingled_attributes(positives: Iterable[Example], others: Iterable[Example], vocabulary: Vocabulary) -> set[str]:
    """The attributes that keep the two apart for no kind of object, as the ranks of cards do not for hands."""
    own, theirs = _values(positives, vocabulary), _values(others, vocabulary)
    both = own.keys() & theirs.keys()
    return {name for name, _ in both} - {
        name for name, kinds in both if _are_apart(own[name, kinds], theirs[name, kinds])
    }


def _values(examples: Iterable[Example], vocabulary: Vocabulary) -> dict[tuple[str, frozenset[str]], list[Term]]:
    """By each attribute, and the kinds of the objects that have it."""
    found: dict[tuple[str, frozenset[str]], list[Term]] = {}
    for example in examples:
        kinds: dict[Term, frozenset[str]] = {}
        for link, args in example.facts:
            if len(args) == 1:
                kinds[args[0]] = kinds.get(args[0], frozenset()) | {link}
        for link, args in example.facts:
            if len(args) == 2 and link in vocabulary.attributes and args[1] is not UNKNOWN:
                found.setdefault((link, kinds.get(args[0], frozenset())), []).append(args[1])
    return found


def _are_apart(one: Sequence[Term], other: Sequence[Term]) -> bool:
    first, second = ([size for value in values if (size := magnitude(value))] for values in (one, other))
    if (len(first), len(second)) == (len(one), len(other)):
        return max(first) < min(second) or max(second) < min(first)
    is_identifier = len(set(one)) == len(one) >= _MIN_LIST_LENGTH
    return not is_identifier and set(one).isdisjoint(other)


def _is_telling(condition: Condition, mingled: Collection[str]) -> bool:
    """Whether the condition is more than chance, and stays true when more is added to a scene."""
    if isinstance(condition, Test):
        return condition.attribute not in mingled
    return not conjunctions_in(condition)


def _is_a_list(blocks: Sequence[Block], before: Sequence[Block], positives: Collection[Example]) -> bool:
    """Whether it took more alternatives, or a value for each positive, to exclude the rivals."""
    longest = max((breadth(it) for block in blocks for it in atoms(block.required.conditions)), default=0)
    return len(blocks) > len(before) or longest >= max(len(positives), _MIN_LIST_LENGTH)
