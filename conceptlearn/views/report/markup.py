"""HTML as a tree. A string only ever becomes text or an attribute's value, so a user's names cannot be markup."""

from collections.abc import Iterable
from typing import TypeAlias
from xml.etree.ElementTree import Element

from conceptlearn.core.quoting import counted

Content: TypeAlias = "Element | str | Iterable[Content] | None"


def tag(name: str, *content: Content, **attributes: str) -> Element:
    """`tag("p.note", "Text", aria_live="polite")`: the name may end with classes."""
    name, *classes = name.split(".")
    element = Element(name, {key.replace("_", "-"): value for key, value in attributes.items()})
    if classes:
        element.set("class", " ".join(classes))
    _fill(element, content)
    return element


def _fill(element: Element, content: Content) -> None:
    if isinstance(content, Element):
        element.append(content)
    elif not isinstance(content, str):
        for part in content or ():
            _fill(element, part)
    elif len(element):
        element[-1].tail = (element[-1].tail or "") + content
    else:
        element.text = (element.text or "") + content


def clipped(text: str, limit: int) -> str:
    """The text cut to a length, so that no one example or rule swells the page."""
    return text if len(text) <= limit else f"{text[:limit]}… ({counted(len(text) - limit, 'more character')})"
