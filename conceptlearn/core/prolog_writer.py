"""A procedure's clause as a `prolog` statement, which holds the clause as a person would write it."""

import re
from collections import Counter

from conceptlearn.core.clauses import BUILT_IN, NIL, STRING, PrologClause, items_of
from conceptlearn.core.prolog_operators import OperatorTable
from conceptlearn.core.prolog_syntax import spell_atom, spell_term
from conceptlearn.core.quoting import quoted
from conceptlearn.core.terms import UNKNOWN, Compound, Term, Variable

_OPERATORS = OperatorTable()
_CLAUSE, _ARGUMENT, _NEGATED = 1200, 999, 900
"""The highest priority that may stand in each place without brackets."""


def statement(clause: PrologClause) -> str | None:
    """`None` if Prolog has no way to write one of its terms.

    >>> x = Variable("X")
    >>> print(statement(PrologClause(1, Compound("big", (x,)), Compound(",", (Compound(">", (x, 9)), "!")))))
    prolog clause 1 "big(X) :- X > 9, !."
    """
    term: Term = clause.head if clause.head.args else clause.head.functor
    if clause.body != "true":
        term = Compound(":-", (term, clause.body))
    uses: Counter[Variable] = Counter()
    waiting = [term]
    while waiting:
        part = waiting.pop()
        if part is UNKNOWN or (isinstance(part, Variable) and not _is_prolog_variable(part.name)):
            return None
        if isinstance(part, Compound):
            if not part.args:
                return None
            waiting += part.args
        elif isinstance(part, Variable):
            uses[part] += 1
    blanks = {variable for variable, count in uses.items() if count == 1 and re.fullmatch(r"_\d+", variable.name)}
    role = "builtin" if clause.number == BUILT_IN else f"{'copy' if clause.is_copy else 'clause'} {clause.number}"
    return f"prolog {role} {quoted(_written(term, _CLAUSE, blanks) + '.')}"


def _is_prolog_variable(name: str) -> bool:
    return re.fullmatch(r"\w+", name) is not None and (name[0].isupper() or (name[0] == "_" and len(name) > 1))


def _written(term: Term, limit: int, blanks: set[Variable]) -> str:
    if isinstance(term, str):
        if term in _OPERATORS.infix or term in _OPERATORS.prefix:
            return "'" + spell_atom(term).strip("'") + "'"
        return term if term == "!" else spell_term(term)
    if not isinstance(term, Compound):
        return "_" if term in blanks else spell_term(term)
    name, args = term
    items, tail = items_of(term)
    if items:
        end = "" if tail == NIL else f"|{_written(tail, _ARGUMENT, blanks)}"
        return f"[{', '.join(_written(item, _ARGUMENT, blanks) for item in items)}{end}]"
    if name == STRING and len(args) == 1 and isinstance(args[0], str):
        return spell_term(term)
    if len(args) == 2 and name in _OPERATORS.infix and name != "|":
        priority, left, right = _OPERATORS.infix[name]
        sign = ", " if name == "," else f" {name} "
        text = _written(args[0], left, blanks) + sign + _written(args[1], right, blanks)
    elif len(args) == 1 and name == "\\+":
        priority, text = _NEGATED, f"\\+ {_written(args[0], _NEGATED, blanks)}"
    else:
        return f"{spell_atom(name)}({', '.join(_written(arg, _ARGUMENT, blanks) for arg in args)})"
    return f"({text})" if priority > limit else text
