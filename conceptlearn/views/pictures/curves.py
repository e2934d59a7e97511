"""Learning curves, as nodes that are pinned in place."""

from itertools import cycle, pairwise
from math import floor, log

from conceptlearn.core.errors import InputError
from conceptlearn.evaluation.results import Evaluation
from conceptlearn.views.pictures.markup import AMBER, BLUE, GREEN, GREY, INK, RED, TINTS, Label, heading, remark, stack
from conceptlearn.views.pictures.panels import FONTS, bracketed, digraph
from conceptlearn.views.pictures.picture import Picture

_WIDTH, _HEIGHT, _GRID_LINES = 440, 250, 5
"""In points."""
_COLOURS, _SHAPES = (BLUE, AMBER, GREEN, RED, INK), ("circle", "square", "triangle", "diamond", "invtriangle", "star")
_Spot = tuple[float, float]


class _Sheet:
    def __init__(self) -> None:
        self.lines = [FONTS, 'graph [layout="neato", inputscale="72", pad="0.2", outputorder="edgesfirst"]']
        self.lines += ['node [shape="plain", label=""]', 'edge [dir="none", headclip="false", tailclip="false"]']

    def put(self, spot: _Spot, **settings: object) -> str:
        name = f"n{len(self.lines)}"
        self.lines.append(f"{name} {bracketed({'pos': f'{spot[0]:.1f},{spot[1]:.1f}!', **settings})}")
        return name

    def write(self, spot: _Spot, text: Label) -> None:
        self.put(spot, label=stack([text]))

    def line(self, start: _Spot, end: _Spot, **settings: object) -> None:
        tail, head = (self.put(spot, shape="point", width=0, style="invis") for spot in (start, end))
        self.lines.append(f"{tail} -> {head} {bracketed(settings)}")

    def mark(self, spot: _Spot, shape: str, colour: str) -> None:
        size = 0.1 if shape in ("circle", "square") else 0.14
        self.put(spot, shape=shape, style="filled", color=colour, fixedsize="true", width=size, height=size)


def curve_picture(evaluation: Evaluation) -> Picture:
    """Each method's score against the examples that it learned from, which are spaced by their logarithm."""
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

    def spot(size: int, score: float) -> _Spot:
        across = log(size / sizes[0]) / log(sizes[-1] / sizes[0]) if len(sizes) > 1 else 0.5
        return 16 + across * (_WIDTH - 32), _HEIGHT * (max(score, low) - low) / (1 - low)

    sheet = _Sheet()
    sheet.write((_WIDTH / 2, _HEIGHT + 28), heading(f"{name} on unseen examples of {evaluation.target}"))
    sheet.write((_WIDTH / 2, -36), Label("examples learned from", GREY))
    for step in range(_GRID_LINES + 1):
        height = _HEIGHT * step / _GRID_LINES
        sheet.line((0, height), (_WIDTH, height), color=TINTS[GREY] if step else GREY)
        sheet.write((-20, height), remark(f"{low + (1 - low) * step / _GRID_LINES:.2f}"))
    for size in sizes:
        sheet.write((spot(size, low)[0], -14), remark(f"{size:,}"))
    level = spot(sizes[0], baseline)[1]
    sheet.line((0, level), (_WIDTH, level), color=GREY, style="dashed")
    sheet.line((_WIDTH + 16, _HEIGHT), (_WIDTH + 40, _HEIGHT), color=GREY, style="dashed")
    _add_key(sheet, _HEIGHT, "baseline", GREY)
    for at, (method, colour, shape) in enumerate(zip(series, cycle(_COLOURS), cycle(_SHAPES)), 1):
        spots = [spot(*point) for point in series[method]]
        key = _HEIGHT - 22 * at
        for start, end in [*pairwise(spots), ((_WIDTH + 16, key), (_WIDTH + 40, key))]:
            sheet.line(start, end, color=colour, penwidth=1.8)
        for place in [*spots, (_WIDTH + 28, key)]:
            sheet.mark(place, shape, colour)
        _add_key(sheet, key, method, colour)
    return digraph(sheet.lines)


def _add_key(sheet: _Sheet, height: float, name: str, colour: str) -> None:
    """A label is centred on its node, so one of a fixed width is what starts where its neighbours do."""
    sheet.write((_WIDTH + 94, height), Label(name, colour, room=100))
