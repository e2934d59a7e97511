"""Sequential covering (Michalski 1969): as few descriptions as will cover every positive and no negative.

Each alternative comes from a beam search, and is then made the least general generalization of its positives.
In a trial, where the rule learner stands ready, the search raises `NoAnswer` as soon as the labels look noisy.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import combinations

import numpy as np

from conceptlearn.core.conditions import Among, Link, Test, is_prohibition, variables
from conceptlearn.core.description import Description
from conceptlearn.core.errors import NoAnswer
from conceptlearn.core.terms import Term
from conceptlearn.learners.near_miss.absorption import absorbed
from conceptlearn.learners.near_miss.crowds import Census
from conceptlearn.learners.near_miss.known_values import with_known_values
from conceptlearn.learners.near_miss.most_specific import most_specific_description
from conceptlearn.learners.near_miss.relations import with_relations
from conceptlearn.learners.near_miss.tuning import TUNING
from conceptlearn.matching.arrays import Mask
from conceptlearn.search.beam import Beam, Goal
from conceptlearn.search.budget import Budget
from conceptlearn.search.expansion import MAX_OBJECTS
from conceptlearn.search.lgg import MAX_SET, least_general_generalization
from conceptlearn.search.node import SearchNode, head_for
from conceptlearn.search.refinement import RefinementOperator
from conceptlearn.search.significance import ENOUGH_TO_TELL, TOO_REGULAR, log_chance
from conceptlearn.search.training_set import TrainingSet
from conceptlearn.search.traits import MAX_TRAITS

_NOT_SIMPLE = "no short definition was found that fits every example"


class SequentialCovering:
    def __init__(
        self, training: TrainingSet, refiner: RefinementOperator, budget: Budget, until: float = np.inf
    ) -> None:
        """With `until`, the search is narrow, and gives up when the budget's count of work reaches it."""
        self._began, self._has_promise = budget.work, False
        self._until, self._is_quick = until, until < np.inf
        self.training, self.refiner, self.budget, self.index = training, refiner, budget, training.index
        self._wide_until = budget.work + _wide_work(training)
        self._was_narrowed = self._ran_out_of_objects = self._took_last_resort = False

    def covering(self, positives: Mask) -> list[Description]:
        """Cover the positives, drop or merge alternatives, and make each as specific as its positives allow."""
        found = self._covering(positives)
        self._until = np.inf
        if self.budget.ran_out:
            return list(map(_description, found))
        descriptions = [self._simplified(self._most_specific(it, positives)) for it in self._merged(found, positives)]
        if len(descriptions) > 1 or self._took_last_resort:
            self._name_limits(descriptions)
        return descriptions

    def unpolished(self, positives: Mask) -> list[Description]:
        return list(map(_description, self._covering(positives)))

    @property
    def _knowledge_limits(self) -> Sequence[str]:
        return self.index.knowledge.limits if self.index.knowledge else []

    def _name_limits(self, descriptions: Sequence[Description]) -> None:
        """Record each limit that may have kept the search from a shorter definition."""
        if self._was_narrowed:
            self.budget.cut_short(
                "The search reached its limit of work and went on more narrowly, so a shorter definition may exist. "
                "With --time-limit it stays wide until the time is up."
            )
        for clause in self._knowledge_limits:
            self.budget.cut_short(f"A shorter definition may exist: {clause}.")
        if self._ran_out_of_objects:
            self.budget.cut_short(
                f"The search reached its limit of {MAX_OBJECTS} objects, so a shorter definition with more may exist."
            )
        named: dict[str, set[Term]] = {}
        for test in (it for description in descriptions for it in description.conditions if isinstance(it, Test)):
            named.setdefault(test.attribute, set()).update(
                test.allowed.values if isinstance(test.allowed, Among) else ()
            )
        for attribute in (name for name, values in named.items() if len(values) > MAX_SET):
            self.budget.cut_short(
                f"One condition lists at most {MAX_SET} values, and the alternatives name more of '{attribute}'. "
                "A `kind` that groups them may give a shorter definition."
            )
        if self.refiner.traits.left_out:
            self.budget.cut_short(
                f"The search tried the {MAX_TRAITS} commonest kinds and values, and left out "
                f"{self.refiner.traits.left_out:,}. --method rules has no such limit."
            )

    def _covering(self, positives: Mask) -> list[SearchNode | Description]:
        found: list[SearchNode | Description] = []
        remaining = positives.copy()
        while remaining.any() and not (found and self.budget.is_spent):
            if self.budget.wants_simple and not self._is_quick:
                self._until = self.budget.work + TUNING.trial_work
            found.append(self._for_all(remaining) or self._for_most(remaining) or self._for_first(remaining))
            before = int(remaining.sum())
            remaining &= ~self._covers(found[-1])
            if self.budget.wants_simple and _is_too_long(found, int(positives.sum()), before, int(remaining.sum())):
                raise NoAnswer(_NOT_SIMPLE)
        return found

    @cached_property
    def _counting_refiner(self) -> RefinementOperator:
        return RefinementOperator(self.index, self.training.positive, counting=True)

    @cached_property
    def _census(self) -> Census:
        return Census(self.index)

    @property
    def _may_search_widely(self) -> bool:
        is_narrowed = self.budget.work >= self._wide_until and not self.budget.is_timed
        self._was_narrowed |= is_narrowed
        return not is_narrowed and not self.budget.is_spent

    def _covers(self, found: SearchNode | Description) -> Mask:
        return self.training.true_positives(_description(found))

    def _beam(
        self, start: SearchNode, positives: Mask, least: int, width: int, counting: bool = False
    ) -> SearchNode | None:
        refiner = self._counting_refiner if counting else self.refiner
        width = min(width, TUNING.window_width) if self._is_quick else width
        goal = Goal(positives, self.training.negative, least)
        beam = Beam(refiner, goal, width, self.budget, self._until, lambda: self._may_search_widely)
        is_on_trial = self.budget.wants_simple and self._until < np.inf
        watch = partial(self._is_hopeless, self.budget.work) if least == positives.sum() else self._give_way_to_noise
        node = beam.search(start, watch if is_on_trial else None)
        if node is not None and node.count(self.training.negative):
            self._ran_out_of_objects |= node.added_objects >= MAX_OBJECTS
            if self.budget.work >= self._until:
                raise NoAnswer(_NOT_SIMPLE)
        return node

    def _is_hopeless(self, began: int, best: SearchNode) -> bool:
        """Whether a trial's search for one description of all the positives has stalled, or is fitting chance."""
        negatives, cost = int(self.training.negative.sum()), best.cost
        false_positives = best.count(self.training.negative)
        enough = min(TUNING.promising_share * negatives + TUNING.promising_count, negatives / 2)
        is_promising = not false_positives or negatives - false_positives - cost >= enough
        self._has_promise |= is_promising and best.count(self.training.positive) == self.training.positive.sum()
        has_stalled = not is_promising and self.budget.work - began >= TUNING.work_to_show_promise
        return (has_stalled and self._fears_noise) or (false_positives > 0 and cost > TUNING.trial_cost)

    @property
    def _fears_noise(self) -> bool:
        """With a time limit, a trial has its share of the time whatever the lesson."""
        return self.budget.finds_noise is not None and not self.budget.is_timed

    def _give_way_to_noise(self, _: SearchNode | None = None) -> bool:
        """Alternatives are costly to seek. If the positives share nothing, the other method goes first."""
        is_costly = not self._has_promise and self.budget.work - self._began >= TUNING.work_to_show_promise
        if is_costly and self._fears_noise and self.budget.finds_noise and self.budget.finds_noise():
            raise NoAnswer(_NOT_SIMPLE)
        return False

    def _start(self, positives: Mask) -> SearchNode:
        head = head_for(self.training.forms[int(positives.argmax())].anonymous.args)
        return SearchNode.empty(self.index, head, positives | self.training.negative)

    def _if_it_fits(self, node: SearchNode | None, positives: Mask) -> SearchNode | Description | None:
        """The node if it excludes the negatives or, if only its least general generalization does, that.

        Once time has run out, any node will do.
        """
        if node is None or not node.count(self.training.negative) or self.budget.ran_out:
            return node
        description = least_general_generalization(
            self.refiner, with_known_values(self.training, node.restricted(positives))
        )
        return None if self.training.false_positives(description).any() else description

    def _for_all(self, positives: Mask) -> SearchNode | Description | None:
        count, start = int(positives.sum()), self._start(positives)
        if count > 1 and not self._may_search_widely:
            return None
        # A beam is slow among crowds, so where counts will do, a narrow one looks for something simpler.
        counts = self._by_crowds(positives)
        first = self._beam(start, positives, count, TUNING.narrow if counts else TUNING.width)
        if counts and first and first.count(self.training.negative):
            return counts
        found = self._if_it_fits(first, positives)
        if first is None or found:
            return found
        came_near = first.count(self.training.negative) <= max(
            TUNING.near_count, TUNING.near_share * self.training.negative.sum()
        )
        width = TUNING.wide if came_near else TUNING.narrow
        found = self._if_it_fits(self._beam(start, positives, count, width, counting=True), positives)
        return found or (self._by_a_relation(first, positives) if came_near else None)

    def _by_crowds(self, positives: Mask) -> Description | None:
        """The counts of all the lesson's positives, if each has a crowd. Fixed counts may need more beside them."""
        if (positives != self.training.positive).any() or not self._census.is_crowded[positives].all():
            return None
        if (counts := self._by_counts(positives)) or not self._census.has_fixed_crowd(positives):
            return counts
        start = self._start(positives).meeting(self._census.counts(positives))
        node = self._beam(start, positives, int(positives.sum()), TUNING.narrow)
        return node.description if node and not node.count(self.training.negative) else None

    def _by_counts(self, positives: Mask) -> Description | None:
        """How many objects of each sort the positives have, if that alone excludes the negatives."""
        if not (counts := self._census.counts(positives)):
            return None
        description = Description(self._start(positives).head, tuple(counts))
        return None if self.training.false_positives(description).any() else description

    def _by_a_relation(self, node: SearchNode, positives: Mask) -> Description | None:
        """A relation between two attributes, which the beam does not try, may save splitting the whole lesson."""
        if (positives != self.training.positive).any() or self.budget.is_spent:
            return None
        common = least_general_generalization(self.refiner, node.restricted(positives))
        related = with_relations(self.training, common)
        return None if self.training.false_positives(related).any() else related

    def _for_most(self, positives: Mask) -> SearchNode | Description | None:
        self._give_way_to_noise()
        node = self._beam(self._start(positives), positives, 1, TUNING.wide)
        found = self._if_it_fits(node, positives)
        return self._pruned(found, positives) if isinstance(found, SearchNode) and not self.budget.ran_out else found

    def _for_first(self, positives: Mask) -> SearchNode | Description:
        seed = int(positives.argmax())
        if found := self._for_all(self.training.only(seed)):
            return found
        self._took_last_resort = True
        if counts := self._by_counts(alike := self.training.only(seed)):
            for other in np.flatnonzero(positives & ~alike).tolist():
                if wider := self._by_counts(more := alike | self.training.only(other)):
                    counts, alike = wider, more
            return counts
        try:
            return most_specific_description(self.training, seed)
        except NoAnswer as error:
            if not self._knowledge_limits:
                raise
            # What the search did not see may tell the examples apart, so their labels are not to blame.
            names, causes = " from ".join(error.examples), "; ".join(self._knowledge_limits)
            raise NoAnswer(f"no definition was found that tells {names}: {causes}", error.examples) from None

    def _pruned(self, node: SearchNode, positives: Mask) -> SearchNode:
        """Without the steps that the search took on its way, and that no negative needs."""
        steps = list(node.steps)
        for step in reversed(node.steps):
            rest = [other for other in steps if other is not step]
            conditions = [condition for other in rest for condition in other.conditions]
            used = {variable for condition in conditions for variable in variables(condition)}
            if (
                used.isdisjoint(step.fresh)
                and not self.training.false_positives(node.description.keeping(conditions)).any()
            ):
                steps = rest
        return node.rebuilt(steps, node.among | positives)

    def _merged(self, found: list[SearchNode | Description], positives: Mask) -> list[SearchNode | Description]:
        """Fewer alternatives: none that the others make needless, and no two that one could replace."""
        covers = [self._covers(alternative) & positives for alternative in found]
        times = np.sum(covers, axis=0)
        for at in sorted(range(len(found)), key=lambda at: covers[at].sum()):
            if (times[covers[at]] > 1).all():
                times, covers[at] = times - covers[at], np.zeros_like(positives)
        kept = [at for at in range(len(found)) if covers[at].any()]
        if 2 < len(kept) <= TUNING.max_to_polish:
            for one, other in combinations(kept, 2):
                theirs = positives & (times == covers[one].astype(int) + covers[other])
                if both := self._for_all(theirs):
                    return self._merged([both, *(found[at] for at in kept if at not in (one, other))], positives)
        return [found[at] for at in kept]

    def _most_specific(self, alternative: SearchNode | Description, positives: Mask) -> Description:
        """With all that the positives which it covers have in common."""
        if isinstance(alternative, Description):
            return alternative
        covered = self._covers(alternative) & positives
        node = self._pruned(alternative, covered) if self.index.has_world else alternative
        node = with_known_values(self.training, node.rebuilt(node.steps, covered))
        return self._second_look(least_general_generalization(self.refiner, node), covered)

    def _simplified(self, description: Description) -> Description:
        """With known concepts in place of their parts, and relations in place of lists of constants."""
        if self.budget.is_spent:
            return description
        return with_relations(self.training, absorbed(self.training, description))

    def _second_look(self, description: Description, positives: Mask) -> Description:
        """Explain the negatives afresh now that the parts are known, without prohibitions or what may be chance."""
        count, conditions = int(positives.sum()), description.conditions
        sure = [c for c in conditions if not is_prohibition(c)]
        if count >= ENOUGH_TO_TELL:
            sure = [
                c for c in sure if isinstance(c, Link) or count * log_chance(self.index, c, conditions) < TOO_REGULAR
            ]
        if len(sure) == len(conditions) or not self._may_search_widely:
            return description
        start = SearchNode.empty(self.index, description.head, positives | self.training.negative).meeting(sure)
        node = self._beam(start, positives, count, TUNING.width)
        if node is None or node.count(self.training.negative):
            return description
        return least_general_generalization(self.refiner, node.restricted(positives))


def _wide_work(training: TrainingSet) -> int:
    pairs = len(training.examples) ** 2
    return min(TUNING.work_for_wide_searches, max(TUNING.least_wide_work, TUNING.wide_work_a_pair * pairs))


def _description(found: SearchNode | Description) -> Description:
    return found.description if isinstance(found, SearchNode) else found


def _is_too_long(found: Sequence[SearchNode | Description], positives: int, before: int, remaining: int) -> bool:
    """Whether a trial should end, now that its last alternative has left so many of the positives `remaining`.

    Wrong labels are fitted by many small alternatives, by a pile of prohibitions and bounds, or by a whole scene.
    """
    last, gained, room = found[-1], before - remaining, TUNING.trial_alternatives - len(found)
    conditions = sum(len(it.conditions) for it in found if isinstance(it, SearchNode))
    if remaining > 2 * gained * room or conditions > positives + 4 * TUNING.trial_alternatives:
        return True
    if isinstance(last, Description):
        return len(last.conditions) > 2 * TUNING.trial_cost
    is_one_of_several = len(found) > 1 or remaining > 0
    return last.cost > TUNING.trial_cost or (is_one_of_several and gained < last.cost)
