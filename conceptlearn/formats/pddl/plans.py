"""A plan: steps in brackets, which may be numbered as in `0: (pick a) [1]`. The numbers give the order."""

from __future__ import annotations

import os
import re
from operator import itemgetter

from conceptlearn.core.strips import Call, Domain, Task
from conceptlearn.formats.pddl.names import DomainNames
from conceptlearn.formats.pddl.parser import Document
from conceptlearn.language.source import Source, source_from_path

_NUMBERING = re.compile(r"[\d.]*:|[\d.]+|\[[\d.]+\]")
_TIME = re.compile(r"(\d+(?:\.\d*)?):")


def read_plan(path: str | os.PathLike[str], of: Domain | Task, *, encoding: str | None = None) -> list[Call]:
    """With a problem, and not only its domain, the objects are checked too."""
    return _plan(Document(source_from_path(path, encoding)), of)


def parse_plan(text: str, of: Domain | Task, name: str = "<plan>") -> list[Call]:
    return _plan(Document(Source(name, text)), of)


def _plan(document: Document, of: Domain | Task) -> list[Call]:
    names = DomainNames(document, of.domain, of.objects) if isinstance(of, Task) else DomainNames(document, of)
    items = document.top.items
    steps = [item for item in items if not (isinstance(item, str) and _NUMBERING.fullmatch(item))]
    times = [float(found[1]) for item in items if isinstance(item, str) and (found := _TIME.fullmatch(item))]
    if len(times) == len(steps):
        steps = [step for _, step in sorted(zip(times, steps, strict=True), key=itemgetter(0))]
    return [names.call(document.group(step, document.top, "a step")) for step in steps]
