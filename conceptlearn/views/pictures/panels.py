"""A picture is panels in a grid, each a small graph under a caption."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from conceptlearn.views.pictures.colours import GREY, PAPER, RULE
from conceptlearn.views.pictures.markup import Label, remark, stack
from conceptlearn.views.pictures.picture import Picture

Settings = Mapping[str, object]
FONTS = 'graph [fontname="Helvetica"]; node [fontname="Helvetica"]; edge [fontname="Helvetica"]'


@dataclass
class Panel:
    """A node's key may be anything, since nodes are numbered in the DOT. `direction` is how the graph grows."""

    caption: list[Label]
    direction: Literal["down", "right"] = "down"
    nodes: dict[Hashable, Settings] = field(default_factory=dict)
    edges: list[tuple[Hashable, Hashable, Settings]] = field(default_factory=list)

    def node(self, key: Hashable, label: str, **settings: object) -> None:
        self.nodes[key] = {"label": label, **settings}

    def edge(self, tail: Hashable, head: Hashable, label: Label | None = None, **settings: object) -> None:
        self.edges.append((tail, head, settings | ({"label": stack([label])} if label else {})))

    def statements(self, number: int, is_packed: bool) -> Iterator[str]:
        nodes = self.nodes or {None: {"label": "", "shape": "point", "style": "invis"}}  # or the caption would go too
        ids = {key: f"n{number}_{at}" for at, key in enumerate(nodes)}
        yield f"graph {bracketed({'label': stack(self.caption, padding=1), 'sortv': number})}"
        for key in reversed(list(nodes)) if self.direction == "right" else nodes:  # ranks then fill from the foot
            yield f"{ids[key]} {bracketed(nodes[key])}"
        for at, (tail, head, settings) in enumerate(self.edges):
            start, end, line = ids[tail], ids[head], dict(settings)
            if is_packed and "label" in line and "constraint" not in line:
                # When it packs panels, Graphviz drops the labels of edges between ranks. A node stands in.
                middle = f"label{number}_{at}"
                yield f"{middle} {bracketed({'label': line.pop('label')})}"
                yield f"{start} -> {middle} {bracketed(line | {'arrowhead': 'none'})}"
                start, line = middle, line | {"arrowtail": "none", "weight": 4}  # the label stays over its end
            yield f"{start} -> {end} {bracketed(line)}"


def bracketed(settings: Settings) -> str:
    """A DOT attribute list. Values are not escaped: each is markup, or a word or number that no user wrote."""
    values = {name: value if str(value).startswith("<") else f'"{value}"' for name, value in settings.items()}
    return f"[{', '.join(f'{name}={value}' for name, value in values.items())}]"


def composed(panels: Sequence[Panel], footnotes: Sequence[str] = (), columns: int = 3) -> Picture:
    whole: dict[str, object] = {"pad": 0.15, "nodesep": 0.35, "ranksep": 0.35, "labeljust": "l", "labelloc": "b"}
    if is_packed := len(panels) > 1:
        whole |= {"pack": 14, "packmode": f"array_ult{min(columns, len(panels))}", "ranksep": 0.22}
    elif panels[0].direction == "right":
        whole |= {"rankdir": "LR", "nodesep": 0.12, "ranksep": 0.5}
    if footnotes:
        whole["label"] = stack(remark(note)._replace(width=90) for note in footnotes)
    frame = {"style": "rounded,filled", "color": RULE, "fillcolor": PAPER, "margin": 12, "labelloc": "t"}
    lines = [FONTS, f"graph {bracketed(whole)}", 'node [shape="plain"]', f'edge [color="{GREY}", arrowsize="0.7"]']
    for number, panel in enumerate(panels):
        inner = [f"graph {bracketed(frame)}", *panel.statements(number, is_packed)]
        lines += [f"subgraph cluster_{number} {{", *(f"  {line}" for line in inner), "}"]
    return digraph(lines)


def digraph(lines: Sequence[str]) -> Picture:
    return Picture("digraph picture {\n" + "".join(f"  {line}\n" for line in lines) + "}\n")
