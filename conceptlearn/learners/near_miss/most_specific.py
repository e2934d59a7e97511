"""The most specific description of one positive, like a bottom clause, and the error for when even that fails."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, count

from conceptlearn.core.conditions import Comparison, Condition, IsUnknown, Not, Test, link, variables_in
from conceptlearn.core.description import Description
from conceptlearn.core.errors import NoAnswer
from conceptlearn.core.example import Example, objects_of
from conceptlearn.core.terms import UNKNOWN, Fact, Term, Variable, replaced
from conceptlearn.learners.base import name_and_place
from conceptlearn.learners.near_miss.crowds import Census
from conceptlearn.matching.coverage import cover, witnesses
from conceptlearn.search.training_set import TrainingSet, self_valued


def most_specific_description(training: TrainingSet, seed: int) -> Description:
    """Raises `NoAnswer` if a negative differs from the positive in nothing that can be said."""
    form, index = training.forms[seed], training.index
    parts: dict[Term, Term] = {name: Variable(f"v{i}") for i, name in enumerate(sorted(form.names, key=str))}
    values = (Variable(f"value{i}") for i in count())
    conditions = [c for fact in form.anonymous.facts for c in _asserting(training, fact, parts, values)]
    # Forbidding one more of a crowd would tie each of its objects to all the others, which is slow to match.
    conditions += [it for it in Census(index).counts(training.only(seed)) if it.side == "most"]
    description = Description(tuple(replaced(arg, parts) for arg in form.anonymous.args), tuple(conditions))
    while (false_positives := training.false_positives(description)).any():
        negative = int(false_positives.argmax())
        only = training.only(negative)
        match = witnesses(index, description, not training.vague[negative], only).spelled(index)[0]
        for prohibition in _prohibitions(
            training, training.forms[negative].anonymous, match, len(description.conditions)
        ):
            stricter = description.keeping([*description.conditions, prohibition])
            if cover(index, stricter, True, training.only(seed)).any():
                description = stricter
                break
        else:
            raise contradiction(training, training.examples[seed], training.examples[negative])
    return description


def contradiction(training: TrainingSet, positive: Example, negative: Example) -> NoAnswer:
    advice = "Correct a label, or add the fact in which they differ"
    if name := min(self_valued(training.examples, training.vocabulary) - training.plain, default=None):
        advice += (
            f". The values of {name} were taken for the objects of the same names; "
            f"if they are plain values, list them with `attribute {name}: …`"
        )
    return NoAnswer(
        f"no definition of {positive.concept} fits: the positive {name_and_place(positive)} and the negative "
        f"{name_and_place(negative)} contradict each other, since nothing but their objects' names tells them apart. "
        f"{advice}",
        [positive.name, negative.name],
    )


def _asserting(
    training: TrainingSet, fact: Fact, parts: Mapping[Term, Term], values: Iterator[Variable]
) -> list[Condition]:
    """An unknown is asked for as unknown and as some value, which leaves a twin with the other label `maybe`."""
    args = [next(values) if arg is UNKNOWN else replaced(arg, parts) for arg in fact.args]
    if fact.args[1:] == (UNKNOWN,):
        return [link(fact.link, *args), Test(args[0], fact.link, IsUnknown())]
    return [link(fact.link, *args)]


def _prohibitions(
    training: TrainingSet, negative: Example, match: Mapping[Variable, Term], serial: int
) -> Iterator[Not]:
    """Each of the negative's facts in turn, and then all of them together."""
    attributes = training.vocabulary.attributes
    objects = dict.fromkeys(name for fact in negative.facts for name in objects_of(fact, attributes))
    parts: dict[Term, Term] = {
        term: variable for variable, term in match.items() if term in objects or term in negative.args
    }
    others = [name for name in objects if name not in parts and name not in training.background.names]
    locals_: dict[Term, Term] = {name: Variable(f"other{serial}_{i}") for i, name in enumerate(others)}
    taken = [*parts.values(), *(name for name in objects if name in training.background.names)]

    def forbidding(facts: Sequence[Fact], apart: bool) -> Not:
        conditions: list[Condition] = []
        for name, args in facts:
            terms = [replaced(arg, parts | locals_) for arg in args]
            if UNKNOWN not in args:
                conditions.append(link(name, *terms))
            elif args[1:] == (UNKNOWN,):
                conditions.append(Test(terms[0], name, IsUnknown()))
        used = variables_in(
            *(replaced(arg, locals_) for fact in facts for arg in fact.args if UNKNOWN not in fact.args[2:])
        )
        fresh = [variable for variable in used if variable in locals_.values()] if apart else []
        pairs = [*combinations(fresh, 2), *((variable, other) for variable in fresh for other in taken)]
        return Not((*conditions, *(Comparison(one, "!=", other) for one, other in pairs)))

    for apart in False, True:
        yield from (forbidding([fact], apart) for fact in negative.facts)
    yield forbidding(negative.facts, True)


def refuse_indiscernible(training: TrainingSet) -> None:
    """Raises `NoAnswer` if a positive and a negative differ only in their objects' names, and have no unknowns."""
    # Such a pair lies side by side in a training set, with the negative first.
    pairs = zip(
        training.forms, training.forms[1:], training.examples, training.examples[1:], training.vague, strict=False
    )
    errors = [
        contradiction(training, positive, negative)
        for form, next_form, negative, positive, vague in pairs
        if form.key == next_form.key and negative.label != positive.label and not vague
    ]
    if errors:
        more = [f"and {len(errors) - 10} more such pairs"] if len(errors) > 10 else []
        raise NoAnswer(
            "\n".join([*map(str, errors[:10]), *more]), [name for error in errors for name in error.examples]
        )
