"""Graphviz's HTML-like labels. All text passes through `_font_markup`, which escapes it."""

from collections.abc import Iterable, Sequence
from html import escape
from textwrap import wrap
from typing import NamedTuple

from conceptlearn.views.pictures.colours import GREY, INK, WHITE


class Label(NamedTuple):
    """The text wraps at `width` characters, into at most so many `lines`. `room` is its least width, in points."""

    words: str
    colour: str = INK
    is_bold: bool = False
    size: int = 11
    fill: str | None = None
    width: int = 44
    room: int = 0
    lines: int = 4


def heading(words: str, colour: str = INK) -> Label:
    return Label(words, colour, is_bold=True, size=13, width=56)


def remark(words: str) -> Label:
    return Label(words, GREY, size=10, width=64)


def _font_markup(text: Label) -> str:
    r"""Graphviz expands `\N` and its kin even in markup, so a backslash is doubled.

    >>> print(_font_markup(Label("<b>&\\N\n")))
    <font color="#1f2933" point-size="11">&lt;b&gt;&amp;\\N\\n<br align="left"/></font>
    """
    words = text.words[: text.width * (text.lines + 1)]
    words = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in words)
    lines = wrap(words, text.width, max_lines=text.lines, placeholder=" …", break_on_hyphens=False) or [" "]
    body = "".join(escape(line).replace("\\", "\\\\") + '<br align="left"/>' for line in lines)
    return f'<font color="{text.colour}" point-size="{text.size}">{f"<b>{body}</b>" if text.is_bold else body}</font>'


def grid(rows: Iterable[Sequence[Label]], border: str | None = None, padding: int = 3, weight: int = 1) -> str:
    """A label of cells. With a `border` it is a white card."""
    lines = "".join(f"<tr>{''.join(map(_cell, row))}</tr>" for row in rows)
    frame = f'border="{weight}" color="{border}" bgcolor="{WHITE}"' if border else 'border="0"'
    return f'<<table {frame} cellborder="0" cellspacing="0" cellpadding="{padding}">{lines}</table>>'


def stack(texts: Iterable[Label], border: str | None = None, padding: int = 3, weight: int = 1) -> str:
    return grid(([text] for text in texts), border, padding, weight)


def first_of(texts: Sequence[Label], limit: int) -> list[Label]:
    return list(texts) if len(texts) <= limit else [*texts[: limit - 1], remark(f"and {len(texts) - limit + 1:,} more")]


def _cell(text: Label) -> str:
    fill = f' bgcolor="{text.fill}"' if text.fill else ""
    room = f' width="{text.room}"' if text.room else ""
    return f'<td align="left"{fill}{room}>{_font_markup(text)}</td>'
