"""Prolog's operator table, and the operator-precedence parser that groups a row of terms and names by it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from conceptlearn.core.clauses import STRING, list_of
from conceptlearn.core.terms import Compound, Term

_TABLE = (
    (1200, "xfx", ":- --> =>"),
    (1200, "fx", ":- ?-"),
    (1150, "fx", "dynamic discontiguous initialization meta_predicate module_transparent multifile public table"),
    (1150, "fx", "thread_initialization thread_local volatile"),
    (1105, "xfy", "|"),
    (1100, "xfy", ";"),
    (1050, "xfy", "-> *->"),
    (1000, "xfy", ","),
    (900, "fy", "\\+"),
    (800, "xfx", ":="),
    (700, "xfx", r"< = =.. =@= \=@= =:= =< == =\= > >= @< @=< @> @>= \= \== as is >:< :<"),
    (700, "xfx", r"#= #\= #< #=< #> #>= in ins"),  # those of library(clpfd)
    (600, "xfy", ":"),
    (500, "yfx", r"+ - /\ \/"),
    (500, "fy", "#"),  # Aleph's
    (450, "xfx", ".."),
    (400, "yfx", "* / // mod rdiv << >> rem div xor"),
    (200, "xfx", "**"),
    (200, "xfy", "^"),
    (200, "fy", "- + \\"),
)
KINDS = ("xfx", "xfy", "yfx", "fx", "fy", "xf", "yf")
_LOOSEST = 1200
STRINGS: dict[str, Callable[[str], Term]] = {
    "string": lambda text: Compound(STRING, (text,)),
    "atom": str,
    "chars": list_of,
    "codes": lambda text: list_of([ord(letter) for letter in text]),
}
"""What text in double quotes is, for each value of the flag `double_quotes`."""


class Item(NamedTuple):
    """A piece of a phrase, from offset `at`. Only a `name` or a `call` can be an operator."""

    sort: Literal["name", "value", "string", "number", "call", "group", "list"]
    at: int
    value: Term
    phrases: Sequence[Sequence[Item]] = ()


class Misread(Exception):
    """A syntax error, at an offset in the clause."""

    def __init__(self, at: int, message: str) -> None:
        self.at, self.message = at, message


class OperatorTable:
    """For each name, its priority and the highest priorities of its operands."""

    def __init__(self) -> None:
        self.string = STRINGS["string"]
        self.prefix: dict[Term, tuple[int, int]] = {}
        self.infix: dict[Term, tuple[int, int, int]] = {}
        self.postfix: dict[Term, tuple[int, int]] = {}
        for priority, kind, names in _TABLE:
            for name in names.split():
                self.declare(priority, kind, name)

    def declare(self, priority: int, kind: str, name: str) -> None:
        left, right = priority - (kind[0] == "x"), priority - (kind[-1] == "x")
        if priority == 0:
            (self.infix if len(kind) == 3 else self.prefix if kind[0] == "f" else self.postfix).pop(name, None)
        elif len(kind) == 3:
            self.infix[name] = priority, left, right
        elif kind[0] == "f":
            self.prefix[name] = priority, right
        else:
            self.postfix[name] = priority, left

    def term(self, items: Sequence[Item]) -> Term:
        """The one term that the items make."""
        rest = list(reversed(items))
        term = self._term(rest, _LOOSEST)
        if rest:
            item = rest[-1]
            if item.sort == "name" and item.value in self.infix:
                raise Misread(item.at, f"'{item.value}' cannot follow the operator before it without brackets")
            raise Misread(item.at, "expected an operator, a comma or a full stop before this")
        return term

    def _term(self, rest: list[Item], limit: int) -> Term:
        term, priority = self._operand(rest, limit)
        while rest and rest[-1].sort in ("name", "call"):
            item = rest[-1]
            name = str(item.value)
            if name in self.infix and (item.sort == "call" or len(rest) > 1 or name not in self.postfix):
                own, left, right = self.infix[name]
                if own > limit or priority > left:
                    break
                rest.pop()
                if item.sort == "call":  # in `a:-(b,c)` the brackets only group
                    comma = Item("name", item.at, ",")
                    joined = [one for phrase in item.phrases for one in (comma, *phrase)][1:]
                    rest.append(Item("group", item.at, "", [joined]))
                if not rest:
                    raise Misread(item.at, f"expected a term after '{name}'")
                term, priority = Compound(name, (term, self._term(rest, right))), own
            elif item.sort == "name" and name in self.postfix:
                own, left = self.postfix[name]
                if own > limit or priority > left:
                    break
                rest.pop()
                term, priority = Compound(name, (term,)), own
            else:
                break
        return term

    def _operand(self, rest: list[Item], limit: int) -> tuple[Term, int]:
        item = rest.pop()
        if item.sort != "name" or not rest or item.value not in self.prefix:
            return self._alone(item), 0
        following = rest[-1]
        if item.value == "-" and following.sort == "number" and following.at == item.at + 1:
            rest.pop()
            return -following.value, 0  # type: ignore[operator]
        if following.sort == "name" and following.value in self.infix and following.value not in self.prefix:
            is_operand = following.value != "," and (len(rest) == 1 or self._is_infix(rest[-2]))
            if not is_operand:
                return item.value, 0
        own, right = self.prefix[item.value]
        return Compound(str(item.value), (self._term(rest, min(right, limit)),)), min(own, limit)

    def _is_infix(self, item: Item) -> bool:
        return item.sort == "name" and item.value in self.infix and item.value not in self.prefix

    def _alone(self, item: Item) -> Term:
        terms = [self.term(phrase) for phrase in item.phrases]
        if item.sort == "call":
            return Compound(str(item.value), tuple(terms))
        if item.sort == "list":
            return list_of(terms[:-1], terms[-1])
        if item.sort == "group":
            return Compound(str(item.value), tuple(terms)) if item.value else terms[0]
        return self.string(str(item.value)) if item.sort == "string" else item.value
