"""Scenes as `.concept` text, and a learner's questions as scenes."""

from collections import defaultdict
from collections.abc import Iterable

import conceptlearn as cl
from benchmarks.everyday.scenes import Edge, Scene, Thing, Value
from benchmarks.everyday.settings import Setting

CONCEPT = "wanted"


def lesson_text(setting: Setting, labelled: Iterable[tuple[Scene, bool]]) -> str:
    lines = [*_declarations(setting), *(_example_text(setting, scene, label) for scene, label in labelled)]
    return "".join(f"{line}\n" for line in lines)


def _declarations(setting: Setting) -> list[str]:
    return [
        *(f"kind {g.name}: {', '.join(dict.fromkeys(g.kinds.split()))}" for g in setting.groups if g.kinds),
        *(f"attribute {name}: {domain.declaration}" for name, domain in setting.domains.items() if domain.declaration),
        *(f"link {name}: symmetric" for name in setting.symmetric),
    ]


def _example_text(setting: Setting, scene: Scene, label: bool) -> str:
    """Objects are listed by their random names, so that their order gives nothing away."""
    things = [_thing_text(setting, thing) for thing in sorted(scene.things, key=lambda thing: thing.name)]
    edges = [f"{link}({a}, {b})" for link, a, b in sorted(scene.edges) if a < b or link not in setting.symmetric]
    head = CONCEPT if scene.subject is None else f"{CONCEPT}({scene.subject})"
    return f"{'positive' if label else 'negative'} {head} {{ {'; '.join(things + edges)} }}"


def _thing_text(setting: Setting, thing: Thing) -> str:
    tests = ", ".join(f"{name} = {setting.domains[name].spell(value)}" for name, value in thing.values.items())
    return f"{thing.name}: {thing.kinds[0]} [{tests}]" if tests else f"{thing.name}: {thing.kinds[0]}"


def scene_of(setting: Setting, example: cl.Example) -> Scene:
    """Of several values for one attribute, the last is kept."""
    kinds: dict[str, list[str]] = defaultdict(list)
    values: dict[str, dict[str, Value]] = defaultdict(dict)
    edges: set[Edge] = set()
    for link, args in example.facts:
        names = [str(arg) for arg in args]
        if len(args) == 1:
            kinds[names[0]] += setting.lineage(link)
        elif len(args) == 2 and link in setting.domains:
            if (value := setting.domains[link].read(args[1])) is not None:
                values[names[0]][link] = value
        elif len(args) == 2:
            edges.add((link, names[0], names[1]))
    edges |= {(link, b, a) for link, a, b in edges if link in setting.symmetric}
    subject = [str(arg) for arg in example.args[:1]]
    objects = sorted({*kinds, *values, *subject, *(name for _, *ends in edges for name in ends)})
    return Scene(tuple(Thing(name, tuple(kinds[name]), values[name]) for name in objects), frozenset(edges), *subject)
