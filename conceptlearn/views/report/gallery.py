"""Pictures for a page, if Graphviz is installed and for as long as the page has room."""

from base64 import b64encode
from importlib.util import find_spec
from xml.etree.ElementTree import Element

from conceptlearn.views.pictures import draw
from conceptlearn.views.report.markup import tag

MAX_PICTURES = 40
_MAX_BYTES = 1_000_000


class Gallery:
    def __init__(self) -> None:
        self._pictures = MAX_PICTURES if find_spec("pygraphviz") else 0
        self._bytes = _MAX_BYTES

    def picture(self, thing: object, description: str) -> Element | None:
        """Embedded as an image, so that the SVG's styles and identifiers cannot clash with the page's."""
        if not self._pictures:
            return None
        encoded = b64encode(draw(thing).svg.encode()).decode()
        self._pictures -= 1
        if len(encoded) > self._bytes:
            return None
        self._bytes -= len(encoded)
        return tag("figure", tag("img", src=f"data:image/svg+xml;base64,{encoded}", alt=description))
