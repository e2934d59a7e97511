"""Slips in the names of objects. A mistyped name makes a new object, and nothing else is then said of that."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from conceptlearn.core.terms import Fact, spell
from conceptlearn.language.lint.usage import MAX_NAMES_COMPARED, MAX_WARNINGS_OF_A_KIND, Passage, Usage, find_word
from conceptlearn.language.page import Page
from conceptlearn.language.tokens import shown
from conceptlearn.language.typos import Nearness, Speller, likeliest

_MAX_FACTS_SEARCHED = 3000
"""In a longer text, only the examples that have a rare name near another are looked at closely."""
_RARE = 5
_MAX_UNDESCRIBED = 2
"""With more objects than this that have no kind or value, a scene's author does not mean to describe them all."""
_MAX_SHORT_NAME = 5

_Warning = tuple[Page, int, str]


class _Scene:
    """The objects of some facts. One is `described` by a kind or a value, and `linked` by any other fact."""

    def __init__(self, facts: Iterable[Fact], usage: Usage) -> None:
        self.uses: Counter[str] = Counter()
        self.described: set[str] = set()
        self.linked: set[str] = set()
        self.with_kinds: set[str] = set()
        attributes = usage.vocabulary.attributes
        for link, args in facts:
            is_own = len(args) == 1 or (len(args) == 2 and link in attributes)
            for name in args[:1] if is_own else args:
                if isinstance(name, str):
                    self.uses[name] += 1
                    (self.described if is_own else self.linked).add(name)
                    if len(args) == 1:
                        self.with_kinds.add(name)


def warn(usage: Usage) -> None:
    for page, at, message in islice(_warnings(usage), MAX_WARNINGS_OF_A_KIND):
        page.warn(at, message)


def _warnings(usage: Usage) -> Iterator[_Warning]:
    if len(usage.terms) > MAX_NAMES_COMPARED or any(passage.page.errors for passage in usage.passages):
        return  # A line that could not be read may have described an object.
    names = [term for term in usage.terms if isinstance(term, str)]
    speller = Speller(names)
    near = {name: found for name in names if (found := speller.near(name))}
    is_short = len(usage.facts) <= _MAX_FACTS_SEARCHED
    suspects = {name for name in near if is_short or usage.terms[name] <= _RARE}
    if not (is_short or suspects):
        return
    search = _Search(usage, near)
    yield from search.in_the_world(suspects)
    for passage in usage.passages:
        if passage.example and (is_short or any(not suspects.isdisjoint(fact.args) for fact in passage.facts)):
            yield from search.in_example(passage, is_thorough=is_short)
    if is_short:
        yield from _kinds_as_objects(usage)


class _Search:
    def __init__(self, usage: Usage, near: dict[str, dict[str, Nearness]]) -> None:
        self._usage, self._near = usage, near
        self._world = _Scene(usage.world, usage)
        self._inherited: dict[int, Sequence[Fact]] = {}
        """By each example that is `like` another, the facts that are written in those that it comes from."""
        written: dict[object, Sequence[Fact]] = {}
        for passage in usage.passages:
            if (example := passage.example) is None:
                continue
            facts = passage.facts
            if example.like:
                self._inherited[id(example)] = inherited = written.get(example.like[0], ())
                facts = [*inherited[-_MAX_FACTS_SEARCHED:], *facts]
            if example.own_name or example.args:
                key = example.own_name.name if example.own_name else Fact(example.concept.name, example.args or ())
                written[key] = facts

    def in_the_world(self, suspects: set[str]) -> Iterator[_Warning]:
        world = self._world
        for name in filter(suspects.__contains__, world.uses):
            if meant := self._meant(name, world, is_world=True):
                passages = (it for it in self._usage.passages if it.example is None)
                yield _at_object(name, passages, f"{_remark(name, world)}; did you mean {shown(meant)}?")

    def in_example(self, passage: Passage, is_thorough: bool) -> Iterator[_Warning]:
        assert passage.example is not None
        inherited = self._inherited.get(id(passage.example), ())
        scene, original = _Scene([*inherited, *passage.facts], self._usage), _Scene(inherited, self._usage)
        for name in passage.example.args or ():
            is_bare = isinstance(name, str) and name not in scene.uses and name not in self._world.uses
            if is_bare and (meant := self._nearest(str(name), Nearness.REMOTE, scene.uses, self._world.uses)):
                at = passage.example.concept.at
                at = next(find_word(passage.page.text, spell(name), at + 1, len(passage.page.text)), at)
                yield passage.page, at, f"no fact mentions {shown(name)}; did you mean {shown(meant)}?"
        for name in scene.uses:
            if name in original.uses or name in self._world.uses:
                continue
            if meant := self._replaced(name, scene, original):
                remark = "is new, and is added beside those that 'like' copies"
                yield _at_object(name, [passage], f"{remark}; did you mean {shown(meant)}?")
            elif meant := self._meant(name, scene) or self._of_the_world(name, scene):
                yield _at_object(name, [passage], f"{_remark(name, scene)}; did you mean {shown(meant)}?")
            elif is_thorough and (others := self._left_out(name, scene, original)):
                yield _at_object(name, [passage], f"has no kind, unlike {others}; is its name mistyped?")

    def _nearest(self, name: str, least: Nearness, *among: Iterable[str]) -> str | None:
        near = self._near.get(name, {})
        found = {it: grade for it, grade in near.items() if grade >= least and any(it in names for names in among)}
        return likeliest(found, {it: self._usage.terms[it] for it in found})

    def _replaced(self, name: str, scene: _Scene, original: _Scene) -> str | None:
        """A `like` that only describes a new object was probably to change a copied one."""
        if name in scene.linked or not original.uses:
            return None
        resized = [it for it in original.uses if it[:1] == name[:1] and len(it) != len(name)]
        return self._nearest(name, Nearness.POSSIBLE, original.uses) or self._nearest(name, Nearness.REMOTE, resized)

    def _meant(self, name: str, scene: _Scene, is_world: bool = False) -> str | None:
        """The other object of the scene that this one is probably a slip for."""
        terms = self._usage.terms

        def standing(it: str) -> tuple[int, bool, bool, bool, int]:
            return terms[it], it in scene.with_kinds, it in scene.described, it.islower(), -list(scene.uses).index(it)

        for other, near in sorted(self._near.get(name, {}).items(), key=lambda pair: -pair[1]):
            if other not in scene.uses or standing(other) < standing(name):
                continue
            is_half_described = (name in scene.described) != (other in scene.described)
            is_split = is_half_described and len(scene.described) >= len(scene.uses) - _MAX_UNDESCRIBED
            # Objects that both have a kind were both introduced on purpose.
            is_stray = near == Nearness.LIKELY and scene.uses[name] == 1 and not {name, other} <= scene.with_kinds
            if is_world:  # People's names are often one letter apart, but seldom have two swapped.
                is_long = min(len(name), len(other)) > _MAX_SHORT_NAME and name[-1] == other[-1]
                is_stray &= is_long or sorted(name) == sorted(other)
                is_split &= near >= Nearness.POSSIBLE
            if near == Nearness.VARIANT or is_split or is_stray:
                return other
        return None

    def _of_the_world(self, name: str, scene: _Scene) -> str | None:
        return None if name in scene.described else self._nearest(name, Nearness.LIKELY, self._world.uses)

    def _left_out(self, name: str, scene: _Scene, original: _Scene) -> str:
        """The like-named objects, if this is the only one without a kind and one of them is in no link."""
        if scene.uses.keys() - scene.described != {name} or original.uses:
            return ""
        series = [it for it in scene.uses if it != name and _pattern(it) == _pattern(name)]
        if len(series) < 2 or scene.linked.issuperset(series):
            return ""
        return " and ".join(map(shown, [it for it in series if it not in scene.linked][:2]))


def _pattern(name: str) -> str:
    """What the names of a series share, as do `x` and `y`, or `leg1` and `leg2`."""
    return "" if len(name) == 1 else re.sub(r"\d+", "0", name)


def _remark(name: str, scene: _Scene) -> str:
    if name not in scene.described and scene.described:
        return "has no kind or value"
    return "is mentioned only here" if scene.uses[name] == 1 else "is spelled in two ways"


def _at_object(name: str, passages: Iterable[Passage], remark: str) -> _Warning:
    passage, fact = next((it, fact) for it in passages for fact in it.facts if name in fact.args)
    return passage.page, passage.object_at(fact, name), f"the object {shown(name)} {remark}"


def _kinds_as_objects(usage: Usage) -> Iterator[_Warning]:
    """`brick: block` for `kind block: brick`, and `brick: x` for `x: brick`."""
    for passage in usage.passages:
        for fact in passage.facts:
            if len(fact.args) != 1 or not isinstance(name := fact.args[0], str) or name == fact.link:
                continue
            uses = usage.links[name, 1]
            if not uses or usage.terms[name] > uses or name in usage.vocabulary.kinds:
                continue
            remark, kind = "is a kind elsewhere; did you mean", spell(fact.link)
            if fact.link in usage.terms and usage.terms[fact.link] >= usage.links[fact.link, 1]:
                if (uses, usage.terms[fact.link]) > (usage.links[fact.link, 1], usage.terms[name]):
                    yield _at_object(name, [passage], f"{remark} '{kind}: {spell(name)}'?")
            elif passage.example is None and usage.terms[name] == 1:
                yield _at_object(name, [passage], f"{remark} 'kind {kind}: {spell(name)}'?")
