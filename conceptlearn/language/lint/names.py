"""Slips in the names of kinds, attributes, links and concepts: two spellings, or two numbers of arguments."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import partial
from itertools import islice
from typing import NamedTuple

from conceptlearn.core.definitions import Block, Rule
from conceptlearn.core.quoting import counted
from conceptlearn.language.lint.usage import MAX_NAMES_COMPARED, MAX_WARNINGS_OF_A_KIND, Usage
from conceptlearn.language.page import Page
from conceptlearn.language.tokens import shown
from conceptlearn.language.typos import Nearness, Speller, is_slip, likeliest

_OFTEN = 10
"""A name in so many facts is no typo, unless it is a variant of another."""

_PROLOG = {
    "-": "':-' is Prolog's; here a rule is written 'rule HEAD if CONDITIONS', with '?' before each variable",
    "not": "with brackets after it, as in Prolog, 'not' is the name of a kind; to negate, write 'not p(?x)'",
}
"""What passes for a kind where the author wrote Prolog."""


class Use(NamedTuple):
    """One example, definition or fact of the world that has a name. Its place takes time to find."""

    page: Page
    find: Callable[[], int]

    def warn(self, message: str) -> None:
        self.page.warn(self.find(), message)


def warn(usage: Usage) -> None:
    vocabulary = usage.vocabulary
    declared = {it for it in vocabulary.kinds if isinstance(it, str)}
    declared |= {name for name, domain in vocabulary.attributes.items() if domain.type != "any"}
    declared |= vocabulary.symmetric | vocabulary.transitive | vocabulary.operational | vocabulary.iris.keys()
    for arity in sorted({arity for _, arity in usage.links}):
        counts = {name: count for (name, own), count in usage.links.items() if own == arity}
        others = {name for name, own in usage.links if own != arity}
        for name, use, slip in misspellings(
            counts, declared - others, partial(_uses, usage, arity), are_nouns=arity == 1
        ):
            sort = "kind" if arity == 1 else "attribute" if name in vocabulary.attributes else "link"
            use.warn(f"the {sort} {shown(name)} {slip}")
    for name, arity, usual in _odd_arities(usage.links):
        _uses(usage, arity, {name})[name][0].warn(_of_arity(name, arity, usual))
    _warn_of_concepts(usage)
    for name, uses in _uses(usage, 1, {name for name in _PROLOG if usage.links[name, 1]}).items():
        for use in uses[:MAX_WARNINGS_OF_A_KIND]:
            use.warn(_PROLOG[name])


def misspellings(
    counts: Mapping[str, int],
    declared: Collection[str],
    uses_of: Callable[[set[str]], Mapping[str, list[Use]]],
    are_nouns: bool = True,
    is_open: bool = False,
) -> Iterator[tuple[str, Use, str]]:
    """Each name that is probably a slip for another, with its first use and the rest of a sentence about it.

    `is_open` says that any number of names are to be expected, as with people's, so that a near one is weak evidence.
    """
    if not 1 < len(counts) + len(declared) <= MAX_NAMES_COMPARED:
        return
    speller = Speller({*counts, *declared})
    suspects = {
        name: near
        for name, count in counts.items()
        if name not in declared
        and (near := speller.near(name))
        and max(near.values()) >= (Nearness.POSSIBLE if count < _OFTEN else Nearness.FORM)
    }
    uses = uses_of({*suspects}.union(*suspects.values())) if suspects else {}
    spread = {name: len(found) for name, found in uses.items()}
    spread |= dict.fromkeys(declared, max(spread.values(), default=0) + _OFTEN)
    order = {name: number for number, name in enumerate(uses)}

    def standing(name: str) -> tuple[int, bool, bool, int]:
        """Of two spellings, the commoner is taken to be right, and then the plainer, and then the earlier."""
        is_plural = are_nouns and name.endswith("s") and Nearness.FORM in suspects.get(name, {}).values()
        return spread[name], name.islower(), not is_plural, -order.get(name, 0)

    for name, near in islice(suspects.items(), MAX_WARNINGS_OF_A_KIND):
        better = {
            other: grade
            for other, grade in near.items()
            if standing(other) > standing(name)
            and is_slip(Nearness(grade - 1) if is_open else grade, spread[name], spread[other])
        }
        if meant := likeliest(better, spread):
            yield name, uses[name][0], _slip(meant, better[meant], spread[name], spread[meant])


def _slip(meant: str, near: Nearness, uses: int, other_uses: int) -> str:
    if near == Nearness.VARIANT:
        return (
            f"stands beside {shown(meant)}, and capitals, accents, '-' and '_' all count; did you mean {shown(meant)}?"
        )
    if uses == other_uses:
        return f"is spelled {shown(meant)} elsewhere; did you mean {shown(meant)}?"
    return f"is used {'only here' if uses == 1 else f'in only {uses} places'}; did you mean {shown(meant)}?"


def _uses(usage: Usage, arity: int, names: set[str]) -> dict[str, list[Use]]:
    uses: dict[str, dict[object, Use]] = {}
    for fact, passage in usage.stating(names):
        if len(fact.args) == arity:
            within = fact if passage.example is None else id(passage)
            uses.setdefault(fact.link, {}).setdefault(within, Use(passage.page, partial(passage.link_at, fact)))
    for statement, page in usage.definitions:
        for name, own, at in statement.notes.mentions:
            if name in names and own == arity:
                uses.setdefault(name, {})[page, at] = Use(page, partial(int, at))
    return {name: list(found.values()) for name, found in uses.items()}


def _warn_of_concepts(usage: Usage) -> None:
    headings = list(_headings(usage))

    def uses_of(names: Iterable[str]) -> dict[str, list[Use]]:
        uses: dict[str, list[Use]] = {}
        for name, _, page, at in headings:
            if name in names:
                uses.setdefault(name, []).append(Use(page, partial(int, at)))
        return uses

    ruled = {it.defined.name for it, _ in usage.definitions if isinstance(it.defined, Rule)}
    for name, use, slip in misspellings(Counter(name for name, *_ in headings), ruled, uses_of):
        use.warn(f"the concept {shown(name)} {slip}")
    for name, arity, usual in _odd_arities(Counter((name, arity) for name, arity, *_ in headings)):
        page, at = next((page, at) for *head, page, at in headings if head == [name, arity])
        page.warn(at, _of_arity(name, arity, usual))


def _headings(usage: Usage) -> Iterator[tuple[str, int, Page, int]]:
    arities: dict[str, int] = {}  # blocks that disagree are an error already
    for statement, page in usage.definitions:
        if isinstance(block := statement.defined, Block):
            yield block.concept, arities.setdefault(block.concept, len(block.head)), page, statement.at
    for example, page in usage.examples:
        if example.args or not example.like:
            arities.setdefault(example.concept.name, len(example.args or ()))
            yield example.concept.name, len(example.args or ()), page, example.concept.at
        else:  # it has the arguments of its original
            yield example.concept.name, arities.get(example.concept.name, 0), page, example.concept.at


def _odd_arities(counts: Counter[tuple[str, int]]) -> Iterator[tuple[str, int, int]]:
    usual: dict[str, int] = {}
    odd = ((name, it, usual[name]) for (name, it), _ in counts.most_common() if usual.setdefault(name, it) != it)
    return islice(odd, MAX_WARNINGS_OF_A_KIND)


def _of_arity(name: str, arity: int, usual: int) -> str:
    return f"{shown(name)} has {counted(arity, 'argument')} here, but {usual} elsewhere"
