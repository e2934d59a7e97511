"""The types and roles that a header may give its columns, as Orange writes them.

They stand in two rows under the names, or before each name as in `cD#species`. See "Loading your Data" in the
documentation of Orange Visual Programming.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from conceptlearn.formats.tables.header import column_of, holds_amounts, signs_of
from conceptlearn.formats.tables.records import Record

_TYPE_WORDS = {
    "number": "continuous c numeric n number real float double dbl int integer int64 float64",
    "nominal": "discrete d categorical category nominal factor fct binary bool boolean logical lgl str chr object"
    " char varchar enum",
    "string": "string s text",
    "time": "time t date datetime",
}
_TYPES = {word: type for type, words in _TYPE_WORDS.items() for word in words.split()}
_ROLES = {word: role for role in ("class", "ignore", "meta", "weight") for word in (role, role[0])}
_ROLES |= {"target": "class", "output": "class", "feature": "", "input": ""}
_PREFIX = re.compile(r"(?!#)([cimw]?)([CDNST]?)([cimw]?)#(\S.*)")


class Annotation(NamedTuple):
    """`type` is a key of `_TYPE_WORDS`, and `role` is class, ignore, meta or weight. Either may be empty."""

    type: str = ""
    values: tuple[str, ...] = ()
    role: str = ""


def without_prefix(name: str) -> tuple[str, Annotation]:
    if not (found := _PREFIX.fullmatch(name)):
        return name, Annotation()
    return found[4], _with_role(_type(found[2]), _ROLES.get(found[1] or found[3], ""))


def may_annotate(row: Record) -> bool:
    """Whether the row has the form of types or of roles. Only the rows below it can tell that it is no example."""
    return (_has_types(row) and any(_plain(cell) in _TYPES for cell in row.cells)) or _has_roles(row)


def annotations_in(rows: Sequence[Record]) -> tuple[dict[int, Annotation], int]:
    """By position, those at the top of the rows under a header; and how many rows they take."""
    if (
        len(rows) > 1
        and _has_roles(rows[1])
        and _is_apart(rows[1], rows[2:])
        and _are_types(rows[0], rows[2:], rows[1])
    ):
        types, roles = dict(enumerate(map(_type, rows[0].cells))), dict(enumerate(map(_role, rows[1].cells)))
        return {at: _with_role(types.get(at, Annotation()), roles.get(at, "")) for at in types | roles}, 2
    if rows and _are_types(rows[0], rows[1:]):
        has_empty_roles = len(rows) > 1 and rows[1].line > rows[0].line + 1
        return {at: _with_role(it, "") if has_empty_roles else it for at, it in enumerate(map(_type, rows[0].cells))}, 1
    if rows and _has_roles(rows[0]) and _is_apart(rows[0], rows[1:]) and _has_a_whole_word(rows[0]):
        return {at: Annotation(role=_role(cell)) for at, cell in enumerate(rows[0].cells)}, 1
    return {}, 0


def _are_types(row: Record, below: Sequence[Record], roles: Record | None = None) -> bool:
    """Single letters and lists of words are ordinary values too, so the cells below must bear them out."""
    if not _has_types(row) or not (_is_apart(row, below) or (roles and _has_a_whole_word(roles))):
        return False
    types = [(_type(row.cells[at]), column_of(below, at)) for at in row.filled]
    if roles or _has_a_whole_word(row):
        return roles is not None or all(not it.values or {*column} <= {*it.values} for it, column in types)
    fit = (
        holds_amounts(column) if it.type == "number" else {*column} <= {*(it.values or column)} for it, column in types
    )
    return all(fit) and signs_of(row, below).names > 0


def _has_types(row: Record) -> bool:
    return all(_type(row.cells[at]).type for at in row.filled)


def _has_roles(row: Record) -> bool:
    return all(word in _ROLES or "=" in word[1:] for cell in row.cells for word in _words(cell))


def _has_a_whole_word(row: Record) -> bool:
    return any(len(word := _plain(cell)) > 1 and (word in _TYPES or word in _ROLES) for cell in row.cells)


def _is_apart(row: Record, below: Sequence[Record]) -> bool:
    """Whether most of its cells are not values of their columns."""
    below = [other for other in below if other.cells != row.cells or not _has_a_whole_word(row)]
    return 2 * sum(row.cells[at].strip() in column_of(below, at) for at in row.filled) < len(row.filled)


def _type(cell: str) -> Annotation:
    words = _words(cell)
    return Annotation("nominal", tuple(words)) if len(words) > 1 else Annotation(_TYPES.get(_plain(cell), ""))


def _role(cell: str) -> str:
    roles = {_ROLES.get(word) for word in _words(cell)}
    return next((role for role in ("ignore", "meta", "weight", "class") if role in roles), "")


def _with_role(annotation: Annotation, role: str) -> Annotation:
    """Orange never learns from a string."""
    return annotation._replace(role=role or ("meta" if annotation.type == "string" else ""))


def _plain(cell: str) -> str:
    return re.sub(r"\([\d,]+\)$", "", cell.strip(" <>")).lower()


def _words(cell: str) -> list[str]:
    return [word.replace("\\ ", " ") for word in re.split(r"(?<!\\) ", cell.strip()) if word]
