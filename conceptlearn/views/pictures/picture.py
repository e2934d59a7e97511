"""A picture in its three formats."""

import os
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType

from conceptlearn.core.errors import InputError
from conceptlearn.exporters.storage import Destination, FileKind

KINDS = {
    "svg": FileKind("a picture that conceptlearn drew", rb"<svg [^>]*>\s*<g [^>]*>\s*<title>picture</title>"),
    "png": FileKind("a PNG picture", rb"\x89PNG\r\n"),
    "dot": FileKind("a picture that conceptlearn drew", rb"digraph picture \{"),
}
ENDINGS = tuple(f".{format}" for format in KINDS)
_PNG_DPI = 144


@dataclass(frozen=True, repr=False)
class Picture:
    """`dot` is always there. `svg` and `png` need the `pictures` extra."""

    dot: str

    @cached_property
    def svg(self) -> str:
        """One `<svg>` element, which stands as a file or inside a page."""
        text = self._rendered("svg").decode()
        return text[text.index("<svg") :]

    @cached_property
    def png(self) -> bytes:
        return self._rendered("png", dpi=_PNG_DPI)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the format that the file's ending names. Only a writable picture of that format is replaced."""
        format = format_of(path)
        Destination(path, KINDS[format]).write(getattr(self, format))

    def _rendered(self, format: str, **settings: int) -> bytes:
        graph = graphviz().AGraph(string=self.dot)
        graph.graph_attr.update(settings)
        return bytes(graph.draw(format=format, prog="dot"))

    def _repr_svg_(self) -> str | None:
        """Without the extra, a notebook falls back on text."""
        try:
            return self.svg
        except InputError:
            return None

    def __repr__(self) -> str:
        return "<Picture: use .save(path), .svg, .png or .dot>"


def format_of(path: str | os.PathLike[str], endings: tuple[str, ...] = ENDINGS) -> str:
    if (ending := Path(path).suffix.lower()) not in endings:
        raise InputError(f"{os.fspath(path)}: the name must end in {', '.join(endings[:-1])} or {endings[-1]}")
    return ending[1:]


def graphviz() -> ModuleType:
    try:
        return import_module("pygraphviz")
    except ImportError:
        raise InputError("to draw SVG or PNG, run: pip install 'conceptlearn[pictures]'; DOT needs nothing") from None
