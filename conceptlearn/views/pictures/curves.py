"""Learning curves, as nodes that are pinned in place."""

from itertools import cycle, pairwise
from math import floor, log

from conceptlearn.core.errors import InputError
from conceptlearn.evaluation.results import Evaluation
from conceptlearn.views.pictures.colours import AMBER, BLUE, GREEN, GREY, INK, RED, TINTS
from conceptlearn.views.pictures.markup import Label, heading, remark, stack
from conceptlearn.views.pictures.panels import FONTS, bracketed, digraph
from conceptlearn.views.pictures.picture import Picture

_WIDTH, _HEIGHT, _GRID_LINES = 440, 250, 5
"""In points."""
_COLOURS, _SHAPES = (BLUE, AMBER, GREEN, RED, INK), ("circle", "square", "triangle", "diamond", "invtriangle", "star")
_Point = tuple[float, float]


class _Plot:
    def __init__(self) -> None:
        self.lines = [FONTS, 'graph [layout="neato", inputscale="72", pad="0.2", outputorder="edgesfirst"]']
        self.lines += ['node [shape="plain", label=""]', 'edge [dir="none", headclip="false", tailclip="false"]']

    def put(self, position: _Point, **settings: object) -> str:
        name = f"n{len(self.lines)}"
        self.lines.append(f"{name} {bracketed({'pos': f'{position[0]:.1f},{position[1]:.1f}!', **settings})}")
        return name

    def write(self, position: _Point, text: Label) -> None:
        self.put(position, label=stack([text]))

    def line(self, start: _Point, end: _Point, **settings: object) -> None:
        tail, head = (self.put(position, shape="point", width=0, style="invis") for position in (start, end))
        self.lines.append(f"{tail} -> {head} {bracketed(settings)}")

    def mark(self, position: _Point, shape: str, colour: str) -> None:
        size = 0.1 if shape in ("circle", "square") else 0.14
        self.put(position, shape=shape, style="filled", color=colour, fixedsize="true", width=size, height=size)


def curve_picture(evaluation: Evaluation) -> Picture:
    """Each method's score against the number of training examples, on a logarithmic axis."""
    measure, name = ("r2", "R²") if "r2" in evaluation.baseline.scores else ("accuracy", "Accuracy")
    series = {
        result.method: [(size, score) for size, scores in result.curve if (score := scores[measure]) is not None]
        for result in evaluation.results
    }
    if not (points := [point for curve in series.values() for point in curve]):
        raise InputError("the evaluation has no curve to draw: it needs curve=True, and a method with a score")
    baseline = evaluation.baseline.scores[measure] or 0
    sizes = sorted({size for size, _ in points})
    low = min(0.5, max(-1, floor(min(baseline, *(score for _, score in points)) * 4) / 4))

    def position(size: int, score: float) -> _Point:
        across = log(size / sizes[0]) / log(sizes[-1] / sizes[0]) if len(sizes) > 1 else 0.5
        return 16 + across * (_WIDTH - 32), _HEIGHT * (max(score, low) - low) / (1 - low)

    plot = _Plot()
    plot.write((_WIDTH / 2, _HEIGHT + 28), heading(f"{name} on unseen examples of {evaluation.target}"))
    plot.write((_WIDTH / 2, -36), Label("examples learned from", GREY))
    for step in range(_GRID_LINES + 1):
        height = _HEIGHT * step / _GRID_LINES
        plot.line((0, height), (_WIDTH, height), color=TINTS[GREY] if step else GREY)
        plot.write((-20, height), remark(f"{low + (1 - low) * step / _GRID_LINES:.2f}"))
    for size in sizes:
        plot.write((position(size, low)[0], -14), remark(f"{size:,}"))
    level = position(sizes[0], baseline)[1]
    plot.line((0, level), (_WIDTH, level), color=GREY, style="dashed")
    plot.line((_WIDTH + 16, _HEIGHT), (_WIDTH + 40, _HEIGHT), color=GREY, style="dashed")
    _add_key(plot, _HEIGHT, "baseline", GREY)
    for at, (method, colour, shape) in enumerate(zip(series, cycle(_COLOURS), cycle(_SHAPES)), 1):
        positions = [position(size, score) for size, score in series[method]]
        key = _HEIGHT - 22 * at
        for start, end in [*pairwise(positions), ((_WIDTH + 16, key), (_WIDTH + 40, key))]:
            plot.line(start, end, color=colour, penwidth=1.8)
        for place in [*positions, (_WIDTH + 28, key)]:
            plot.mark(place, shape, colour)
        _add_key(plot, key, method, colour)
    return digraph(plot.lines)


def _add_key(plot: _Plot, height: float, name: str, colour: str) -> None:
    """Graphviz centres a label on its node, so the legend's labels have a fixed width, to line up on the left."""
    plot.write((_WIDTH + 94, height), Label(name, colour, room=100))
