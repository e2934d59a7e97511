"""What a `prolog` statement stands for. Its clause is only parsed: nothing is run."""

from conceptlearn.core.clauses import BUILT_IN, PrologClause, with_named_blanks
from conceptlearn.core.definitions import Rule, as_rule
from conceptlearn.core.prolog_operators import Misread, OperatorTable
from conceptlearn.core.prolog_syntax import MAX_DEPTH, nesting_of
from conceptlearn.core.terms import Compound, Term
from conceptlearn.language.page import Page
from conceptlearn.language.prolog_parser import term_of
from conceptlearn.language.tokens import Token

_OPERATORS = OperatorTable()


def prolog_rule(page: Page, keyword: Token, role: Token, number: Token | None, text: Token) -> Rule:
    """The rule that holds the clause. A fault is reported to the page."""
    place, order = page.place(keyword.at), BUILT_IN if number is None else number.value
    is_numbered = role.value in ("clause", "copy") and isinstance(order, int) and order > 0
    if not is_numbered and (role.value != "builtin" or number is not None):
        page.error(role.at, "expected 'clause' or 'copy' and the clause's number, from 1, or else 'builtin'")
        return Rule(role.value, (), (), place)
    try:
        head, body = _parts(text.value)
    except Misread as error:
        page.error(text.at, f"this is not a Prolog clause: {error.message}")
        return Rule(role.value, (), (), place)
    return as_rule(with_named_blanks(PrologClause(order, head, body, place, role.value == "copy")))


def _parts(text: str) -> tuple[Compound, Term]:
    head = term_of(text.rstrip().removesuffix("."), _OPERATORS)
    body: Term = "true"
    if nesting_of(head) > MAX_DEPTH:
        raise Misread(0, f"it is nested more than {MAX_DEPTH} deep")
    if isinstance(head, Compound) and head.functor == ":-" and len(head.args) == 2:
        head, body = head.args
    if isinstance(head, str):
        return Compound(head, ()), body
    if not isinstance(head, Compound) or head.functor in (":-", "?-", "-->"):
        raise Misread(0, "it does not start with the name of a predicate")
    return head, body
