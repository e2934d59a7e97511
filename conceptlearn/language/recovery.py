"""After a syntax error: what to tell the author, and where the next statement starts."""

import re
from collections.abc import Iterable, Mapping, Set
from difflib import get_close_matches

from conceptlearn.language.grammar import FINISH
from conceptlearn.language.tokens import BREAK, QUOTED, Token, shortened, shown_character

# Escapes and blank lines are taken whole, so that no stretch of text is scanned again and again.
_PASSED_OVER = rf'{QUOTED}|\\[\\"]|#.*|(?:,|:-|(?<![\w-])if(?![\w-])){BREAK}|\n{BREAK}(?=\{{)'
_LANDMARKS = rf"{_PASSED_OVER}|([\n;(){{}}\[\]])(?:(?<=\n){BREAK})?"
_MAX_BRACKET_LENGTH = 1000
"""Statement ends. A bracket that is open for longer is taken to be never closed."""

_DESCRIPTIONS = {
    "NAME": "a name",
    "NUMERAL": "a number",
    "VARIABLE": "a variable",
    "_END": "the end of the statement",
    FINISH: "the end of the statement",
}
_SIGN_GROUPS = {"a comparison": {"=", "!=", "<", "<=", ">", ">="}, "": {"+", "-", "*", "/", "%"}}
_MAX_KEYWORDS_LISTED = 5

_OTHER_WORDS = {
    "positive": "pos example instance yes true good valid",
    "negative": "neg near-miss near_miss nearmiss miss counterexample counter-example non-example no false bad invalid",
    "ask": "query question test classify check is",
    "kind": "class type category",
    "attribute": "attr property feature field",
    "link": "relation relationship predicate",
    "concept": "define def definition",
    "must": "should require requires required always needs",
    "usually": "may maybe often typically optional sometimes",
    "like": "from as extends",
    "without": "remove delete drop",
    "if": "when where whenever",
}
"""What an author may write who does not know the keyword."""


def after_brackets(text: str, at: int, end: int, depth: int) -> int | None:
    """Where `depth` open brackets are closed, if they ever are."""
    statement_ends = 0
    for landmark in re.compile(_LANDMARKS).finditer(text, at, end):
        sign = landmark[1]
        statement_ends += sign in ("\n", ";")
        if sign in ("{", "}") or statement_ends > _MAX_BRACKET_LENGTH:
            break
        depth += (sign in ("(", "[")) - (sign in (")", "]"))
        if depth == 0:
            return landmark.end()
    return None


def statement_end(text: str, at: int, end: int) -> int:
    """Where the statement that goes on at `at` ends, taking in any braces that it opens."""
    search = re.compile(_LANDMARKS).search
    braces, brackets_close = 0, True
    while landmark := search(text, at, end):
        sign, at = landmark[1], landmark.end()
        if braces == 0 and sign in ("\n", ";", "}"):
            return landmark.start()
        braces += (sign == "{") - (sign == "}")
        if braces == 0 and brackets_close and sign in ("(", "["):
            closed = after_brackets(text, at, end, 1)
            at, brackets_close = closed or at, closed is not None
    return end


def nearest_keyword(word: Token, keywords: Iterable[str]) -> str | None:
    """The keyword that a bare name may be a slip for."""
    if word.type != "NAME" or word.text[0] == '"':
        return None
    text, keywords = shortened(word.text).lower(), sorted(keywords)
    nearest = [keyword for keyword in keywords if text in _OTHER_WORDS.get(keyword, "").split()]
    alike = [keyword for keyword in keywords if abs(len(keyword) - len(text)) <= 2 or keyword.startswith(text)]
    nearest = nearest or get_close_matches(text, alike, n=1)
    return nearest[0] if nearest and nearest[0] != word.text else None


def syntax_error_message(
    token: Token, previous: Token | None, expected: Set[str], literals: Mapping[str, str], whole: str
) -> str:
    """What is wrong with a token that cannot stand where it does. `whole` is what the text is called."""
    if token.text == '"':
        return "this quote is not closed on its line"
    if token.text == "}" and previous is None:
        return "this '}' closes nothing"
    if token.text == "{" and previous is None:
        return "a '{' goes on the same line as the example or concept that it belongs to"
    signs = {text for text, terminal in literals.items() if terminal in expected}
    advice = _advice(token, previous.text if previous else "", expected, signs)
    return f"expected {_choices(expected, signs)}, but found {_described(token, whole)}{advice and f'; {advice}'}"


def _advice(token: Token, previous: str, expected: Set[str], signs: Set[str]) -> str:
    if token.type == "NUMERAL" and "NAME" in expected:
        return f'a name that looks like a number goes in quotes: "{shortened(token.text)}"'
    if token.text.startswith("-") and "-" in signs:
        return "put spaces round a minus sign"
    if token.text == "=" == previous:
        return "a single '=' compares"
    if token.text == "'":
        return 'names are quoted with "'
    if token.text == "," and "&" in signs:
        return "join kinds with '&'"
    if token.text == "|" and "]" in signs and "+" in signs:
        return "write 'in' before a choice of values"
    if token.text == "|" and "&" in signs:
        return "a fact cannot leave a choice of kinds"
    return ""


def _described(token: Token, whole: str) -> str:
    if token.text in ("", "\n"):
        return "the end of the line" if token.text else f"the end of the {whole}"
    if len(token.text) == 1:
        return shown_character(token.text)
    return f"'{shortened(token.text)}'" if token.text.isprintable() else "a name"


def _choices(expected: Set[str], signs: Set[str]) -> str:
    if "every" in signs:
        return "a condition or '{'" if "{" in signs else "a condition"
    if sum(sign.isalpha() for sign in signs) > _MAX_KEYWORDS_LISTED:
        return "a declaration, a fact, an example, a concept or a rule"
    groups = {name: group for name, group in _SIGN_GROUPS.items() if group <= signs}
    choices = [f"'{sign}'" for sign in sorted(signs - set().union(*groups.values()))]
    choices += filter(None, groups)
    choices += [description for terminal, description in _DESCRIPTIONS.items() if terminal in expected]
    *others, last = choices
    return f"{', '.join(others)} or {last}" if others else last
