"""How newcomers write a statement, from English, Prolog and other languages, and how each is spelled here.

A rewrite need not be sure, since `repair` keeps only one that the grammar then reads.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from conceptlearn.language.dates import DATE, iso_date

_NAME = r'(?:[^\W\d][\w-]*+|"[^"]*+")'
_TERM = r'(?:\??[\w-]++(?:\.[0-9]++)?|"[^"]*+")'
_TERMS = rf"{_TERM}(?:(?:,? and |, ?){_TERM})*"
_NUMBER = r"-?[0-9]++(?:\.[0-9]++)?"
_START = r"(?:^|(?<=, )|(?<=\bif )|(?<=\bmust )|(?<=\busually )|(?<=\bnot )|(?<=\band )|(?<=\bor ))"
_END = r"(?=\.?$|,| \[| and | or | else )"
_LABEL = "(?:positive|negative|ask)"
_NO_KEYWORD = rf"(?!(?:must|usually|not|rule|if|and|or|is|are|the|kind|link|attribute|concept|{_LABEL})(?![\w-]))"
_QUANTIFIERS = {
    r"at least|at most|exactly|more than|fewer than": "a count is written as in 'at least 2 ?x { ?x: brick }'",
    r"every|each|all|for all|forall": "a demand on every object is written as in 'every ?x: brick { on(?x, ?y) }'",
}
_AGGREGATES = {"max(?:imum)?": "greatest", "min(?:imum)?": "least", "average|avg": "mean", "total": "sum"}
_FUNCTION = "|".join([*_AGGREGATES, *_AGGREGATES.values(), "count", "number"])
_EXTREMES = {"biggest|highest|most|max(?:imum)?": "greatest", "lowest|min(?:imum)?": "least"}
_NUMERALS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_TOKEN = rf"{_TERM}|:-|<-|[=!<>\\]=|=[<>]|<>|&&|\|\||\\\+|\S|$"


class Draft(NamedTuple):
    """A statement on one line, refused `at` an offset. `opening` is the headings around it, `page` all the text."""

    text: str
    at: int
    opening: str
    page: str

    @property
    def is_of_conditions(self) -> bool:
        return re.match(r"(?:given |learned )?(?:rule|concept|predict|weights)\b", self.opening + self.text) is not None

    @property
    def is_of_facts(self) -> bool:
        return not (self.is_of_conditions or re.match(r"(?:learned|column) ", self.text))

    @property
    def is_in_brackets(self) -> bool:
        return self.text.count("[", 0, self.at) > self.text.count("]", 0, self.at)

    @property
    def is_nested(self) -> bool:
        return self.is_in_brackets or self.text.count("(", 0, self.at) > self.text.count(")", 0, self.at)


class Rewrite(NamedTuple):
    """With no `text`, the `reason` is all the advice. A guess is a change of one sign that matches no known slip."""

    text: str
    reason: str = ""
    is_guess: bool = False


def rewrites(draft: Draft) -> Iterator[Rewrite]:
    """The likeliest first."""
    for family in _headings, _prolog, _amounts, _quantifiers, _sentences, _choices, _attributes, _signs, _guesses:
        yield from family(draft)


def _at_fault(
    draft: Draft, pattern: str, instead: str | Callable[[re.Match[str]], str], reason: str
) -> Iterator[Rewrite]:
    """The statement with a change to the match in which, or just after which, reading failed."""
    for found in re.finditer(pattern, draft.text, re.IGNORECASE):
        if found.start() <= draft.at <= found.end() + 1:
            new = found.expand(instead) if isinstance(instead, str) else instead(found)
            yield Rewrite(draft.text[: found.start()] + new + draft.text[found.end() :], reason)
            return


def _headings(draft: Draft) -> Iterator[Rewrite]:
    text = draft.text
    if (
        re.match(r"%|//|/\*|--", text[draft.at :])
        and text[draft.at - 1 : draft.at] in ("", " ")
        and not draft.is_nested
    ):
        yield Rewrite("", "a comment starts with '#'")
    if draft.opening:
        forbidden = r"^(?:must[_-]?not|mustn't|cannot|never|forbid) "
        yield from _at_fault(draft, forbidden, "must not ", "what is forbidden follows 'must not'")
        if draft.is_of_conditions and draft.at == 0:
            yield Rewrite(f"must {text}")
        yield from _at_fault(draft, r"^(must|usually)(?::| be| have)? (?=.)", r"\1 ", "")
        return
    if re.match(r"(?i)(?:and|or) ", text):
        yield Rewrite("", "a rule goes on to the next line only after ',' or 'if'; alternatives are separate rules")
    if re.match(r"(?:must|usually) ", text):
        yield Rewrite("", "this line belongs in the braces of a concept, as in 'concept arch { must ... }'")
    if re.match(r",\s", text[draft.at :]) and text[: draft.at].endswith("}") and not draft.is_of_conditions:
        yield Rewrite("", "no comma goes between examples")
    start = "an example starts with 'positive', 'negative' or 'ask'"
    for pattern, instead in (r"^\+ ?", "positive "), ("^- ?", "negative "), ("^(?:near miss|not) ", "negative "):
        yield from _at_fault(draft, rf"{pattern}(?=[^\W\d].*[{{(\[])", instead, start)
    yield from _at_fault(draft, rf"^({_NAME}):? ({_LABEL})\b", r"\2 \1", start)
    yield from _at_fault(draft, rf"^({_LABEL})(?::| example(?: of)?:?) ({_NAME}.*)", r"\1 \2", "the concept comes next")
    if re.match(rf"{_LABEL} ?[{{\[]", text):
        yield Rewrite("", f"the concept's name comes next, as in '{text.split()[0].rstrip('{[')} arch {{ ... }}'")
    braces = "an example's scene goes in braces"
    yield from _at_fault(draft, rf"(?<= like): ?(?={_NAME})", " ", "")
    heading = rf"^({_LABEL} {_NAME}(?: {_NAME})?(?: like {_NAME})?)"
    yield from _at_fault(draft, rf"{heading},? (?:but|with|except) (?={{)", r"\1 ", "the changes follow in braces")
    yield from _at_fault(
        draft, rf"{heading},? (?:but )?((?:without|not) [^{{]*)$", r"\1 { \2 }", "changes go in braces"
    )
    yield from _at_fault(draft, r"(?<=^ask ) ?(.*?) ?\?$", r"\1", "a question needs no question mark")
    if text.startswith("?-"):
        yield Rewrite("", "a question is an example that starts with 'ask', or the goal of `conceptlearn query`")
    if order := re.fullmatch(rf"(attribute {_NAME}): ({_TERM}(?: ?> ?{_TERM})+)", text):
        rising = " < ".join(reversed(re.split(" ?> ?", order[2])))
        yield Rewrite(f"{order[1]}: {rising}", "ordered values are listed from the least")
    yield from _at_fault(
        draft, rf"{heading} ?[:=] ?(?=[{{\[])", r"\1 ", "nothing stands between a heading and its scene"
    )
    yield from _at_fault(draft, rf"{heading} ?:$", r"\1 { ... }", braces)
    yield from _at_fault(draft, rf"{heading}:? ((?:{_TERM}, )*{_TERM}(?::| \[|\()[^{{]*)$", r"\1 { \2 }", braces)
    yield from _at_fault(draft, rf"{heading} ?[(\[] ?({_TERMS}:.*?) ?[)\]]$", r"\1 { \2 }", braces)
    yield from _at_fault(draft, rf"^(concept {_NAME}(?:\(.*\))?) ?:$", r"\1 { ... }", "a concept's lines go in braces")
    if re.match(rf"{_LABEL} {_NAME} {_NAME}(?: (?!like ){_NAME})+ ?[{{\[]", text):
        yield Rewrite("", "a heading has the concept and then one name; a name with spaces goes in double quotes")
    listed = "a declaration is a name, ':' and a list"
    yield from _at_fault(
        draft, rf"^((?:kind|attribute) {_NAME}) ?(?:[:=]|in)? ?[{{\[(] ?(.*?) ?[}}\])]$", r"\1: \2", listed
    )
    if re.fullmatch(rf"link {_NAME}(?:\(.*\)|/\d)?", text):
        yield Rewrite("", "a link needs no declaration, unless it is ': symmetric' or ': transitive'")
    if re.fullmatch(rf"kinds? {_NAME}(?:, {_NAME})*", text):
        yield Rewrite("", "a kind needs no declaration, unless it has kinds under it, as in 'kind block: brick, wedge'")


def _prolog(draft: Draft) -> Iterator[Rewrite]:
    text, rule = draft.text, "a rule is written 'rule HEAD if CONDITIONS'"
    if not draft.opening and (clause := re.fullmatch(r"(?:rule )?(.+?) ?(?::-|<-|←) ?(.+?)\.?", text)):
        head, body = (_with_variables(part) for part in clause.groups())
        yield Rewrite(f"rule {head} if {body}", f"{rule}, with '?' before each variable and no full stop")
    elif not draft.opening:
        yield from _at_fault(draft, r"^(?:rule:? )?if (.+?),? then (.+?)\.?$", r"rule \2 if \1", rule)
        yield from _at_fault(draft, r"^(?:rule:? )?(.+\)) ?(?:->|=>|→) ?(.+\))\.?$", r"rule \2 if \1", rule)
        yield from _at_fault(draft, rf"^({_NAME}\([^()]*\)) if ", r"rule \1 if ", rule)
        yield from _at_fault(draft, rf"^rule:? ({_NAME}\([^()]*\)) ?(?:=|:|<=|if:)? ", r"rule \1 if ", rule)
    stop = "a statement ends at the end of its line or at ';', with no full stop"
    yield from _at_fault(draft, r" ?\.$", "", stop)
    if not draft.is_of_conditions:
        yield from _at_fault(draft, r"\. (?=\S)", "; ", stop)
    variable = "a variable starts with '?'"
    if draft.is_of_conditions and re.match(r"[$@?]", text[draft.at :]):
        yield Rewrite(re.sub(r"[$@]([^\W\d]\w*)|\b(\w+)\?", lambda it: f"?{it[1] or it[2]}", text), variable)
        yield Rewrite(re.sub(r"\? (\w)", r"?\1", text), variable)
    yield from _at_fault(draft, r"(?<=\?) (?=\w)", "", variable)
    yield from _at_fault(draft, r"'([^'\"]*)'", r'"\1"', 'names are quoted with "')


def _with_variables(text: str) -> str:
    if "?" in text:
        return text
    fresh = (f"?any{number}" for number in range(1, len(text)))
    return re.sub(
        r"(?<![\w-])(?:_(?!\w)|_?([A-Z]\w*+))(?!\()", lambda it: f"?{it[1].lower()}" if it[1] else next(fresh), text
    )


def _amounts(draft: Draft) -> Iterator[Rewrite]:
    alone = r"(?<![\w.?-])"
    yield from _at_fault(
        draft,
        rf"{alone}-?[1-9][0-9]{{0,2}}(?:,[0-9]{{3}})++(?:\.[0-9]+)?(?![\w,])",
        lambda it: it[0].replace(",", ""),
        "a number has no commas in it, and its decimal mark is a point",
    )
    if draft.is_in_brackets:
        yield from _at_fault(draft, rf"{alone}(-?[0-9]+),([0-9]+)", r"\1.\2", "the decimal mark is a point")
    yield from _at_fault(draft, r"(?<![\w.])\.([0-9])", r"0.\1", "a number starts with a digit")
    if draft.is_in_brackets:
        spaced = rf"{alone}[0-9]{{1,3}}(?: [0-9]{{3}})+|(?<== )- [0-9]|(?<== )\+[0-9]"
        plain = "a number has no spaces in it, and no '+'"
        yield from _at_fault(draft, spaced, lambda it: re.sub(r"[ +]", "", it[0]), plain)
    unit = "a number is written without its unit, and a name that looks like this goes in double quotes"
    yield from _at_fault(draft, rf"[$€£¥] ?({_NUMBER})", r"\1", unit)
    units = r"(?:[%$€£¥]|°[CF]?|(?!(?:and|or|to|of|else|then|if)\b)[^\W\d_]+(?:/[^\W\d_]+)?[23]?)"
    yield from _at_fault(draft, rf"((?:[=<>(,]|\.\.|\bin) ?{_NUMBER}) ?{units}(?= ?(?:[,\])]|\.\.|$))", r"\1", unit)
    interval = "an interval is written 'in 1..3'"
    ends = rf"(?:({_NUMBER}) ?(?:\.\.\.?|-|to|and) ?({_NUMBER})|[\[(]({_NUMBER}), ?({_NUMBER})[\])])"
    if draft.is_of_conditions:
        before = r" ?(?:=|:|\bin\b|(?:is )?between|from) ?"
        yield from _at_fault(draft, before + ends, lambda it: f" in {it[1] or it[3]}..{it[2] or it[4]}", interval)
        yield from _at_fault(draft, rf"({_NUMBER}) ?<= ?({_NAME}) ?<= ?({_NUMBER})", r"\2 in \1..\3", interval)
        yield from _at_fault(
            draft, rf"({_TERM}) ?(<=?) ?({_TERM}) ?(<=?) ?({_TERM})", _two_comparisons, "compare two at a time"
        )
    elif not draft.opening:
        yield from _at_fault(draft, ": ?" + ends, lambda it: f": {it[1] or it[3]}..{it[2] or it[4]}", "")
    if draft.is_in_brackets:
        yield from _dates(draft)
        yield from _at_fault(draft, r"(?<== )[\w-]++(?:[./@:][\w-]++)++", r'"\g<0>"', "")


def _dates(draft: Draft) -> Iterator[Rewrite]:
    """In quotes, such a date would be a name with no order."""
    reason = "a date is written as year-month-day"
    for found in re.finditer(rf"(?<![\w./-]){DATE}(?![\w./-])", draft.text):
        if found.start() <= draft.at <= found.end():
            try:
                yield Rewrite(draft.text[: found.start()] + iso_date(found[0]) + draft.text[found.end() :], reason)
            except ValueError as cause:
                yield Rewrite("", f"{reason}, and '{found[0]}' will not do: {cause}")


def _two_comparisons(found: re.Match[str]) -> str:
    low, first, middle, second, high = found.groups()
    return f"{middle} {first.replace('<', '>')} {low}, {middle} {second} {high}"


def _quantifiers(draft: Draft) -> Iterator[Rewrite]:
    if not draft.is_of_conditions:
        return
    functions = "the aggregates are 'count', 'sum', 'mean', 'least' and 'greatest'"
    for words, function in _AGGREGATES.items():
        yield from _at_fault(draft, rf"\b(?:{words})(?= \?)", function, functions)
    function_of = rf"(?<![\w?-])(?<!the )(?<!at )(?:the )?({_FUNCTION})(?: of)?(?: the)?"
    yield from _at_fault(
        draft,
        rf"{function_of} ([^\W\d]\w*+)(?= ?(?:[<>=!]|[-+*/] |[,\]]|$))",
        _as_aggregate,
        "an aggregate has a variable, and braces that give it its values",
    )
    for words, end in _EXTREMES.items():
        yield from _at_fault(draft, rf"(?<= has )(?:the )?(?:{words}|{end})\b", f"the {end}", "")
    yield from _at_fault(draft, r"\b(?:for ?all|for each|each)(?= \?)", "every", "")
    yield from _at_fault(draft, r"\b(?:there (?:is|exists)|exists|any)(?= \?)", "some", "")
    yield from _at_fault(draft, r"(?<= have )(?:same|equal)\b", "the same", "")
    yield from _at_fault(draft, r"(?<= have )(?:a different|distinct|unique)\b", "different", "")
    numeral = rf"\b(?:{'|'.join(_NUMERALS)})(?= \?)"
    yield from _at_fault(draft, numeral, lambda it: str(_NUMERALS.index(it[0].lower())), "a count is written in digits")
    chain = "a link that is followed one or more times ends in '+'"
    yield from _at_fault(draft, rf"({_NAME})\*(\({_TERM}, ?{_TERM}\))", r"\1+\2", chain)


def _as_aggregate(found: re.Match[str]) -> str:
    """`sum weight` as the sum of that attribute over all the objects, and `count egg` as a count of that kind."""
    word, name = found[1].lower(), found[2]
    letters = dict.fromkeys([name[0].lower(), "x", "y", "z", *(f"x{n}" for n in range(len(found.string)))])
    first, second, *_ = (f"?{it}" for it in letters if f"?{it}" not in found.string)
    if word in ("count", "number"):
        return f"count {first}: {name}"
    function = next((it for words, it in _AGGREGATES.items() if re.fullmatch(words, word)), word)
    return f"{function} {first} {{ {second} [{name} = {first}] }}"


def _sentences(draft: Draft) -> Iterator[Rewrite]:
    call = "a link's objects go in round brackets, with commas between them"
    yield from _at_fault(draft, rf"{_START}{_NO_KEYWORD}({_NAME}) ?[\[{{]({_TERM}, ?{_TERMS})[\]}}]", r"\1(\2)", call)
    if draft.is_nested:
        if not draft.is_in_brackets:
            yield from _at_fault(draft, rf"(?<=[\w\"]) ?; ?(?={_TERM}[,;)])", ", ", call)
        return
    for words, advice in _QUANTIFIERS.items() if draft.is_of_conditions else ():
        if re.search(rf"{_START}(?:{words}) [^{{]*$", draft.text[: draft.at]):
            yield Rewrite("", advice)
    several = re.fullmatch(rf"([0-9]+) (?:x )?({_NAME})", draft.text)
    if several and draft.opening and draft.is_of_facts:
        yield Rewrite(
            "",
            "each object has a name of its own, as in 'a, b: brick'; "
            f"a number of things can also be a value of the example, as in '[{several[2]} = {several[1]}]'",
        )
    subject = rf"{_START}(?:the )?{_NO_KEYWORD}({_TERMS})"
    is_a = r"(?:is an?|is[_-]?a|are|is)(?: (?:kinds?|types?|sorts?) of)?"
    if not draft.opening and not draft.is_of_conditions:
        sentence = rf"^(?:kind |an? |every |all )?{_NO_KEYWORD}({_TERMS}) (?:{is_a}|<|extends) (?:an? )?({_NAME})\.?$"
        if found := re.fullmatch(sentence, draft.text):
            names, kind = _listed(found[1]), found[2]
            reason = f"kinds are declared with 'kind', and an object gets its kind as in '{names}: {kind}'"
            yield Rewrite(f"kind {kind}: {names}", reason)
    kind = "an object's kind follows a ':'"
    yield from _at_fault(draft, rf"{subject} (?:is|are) not (?:an? )?({_NAME}){_END}", r"not \1: \2", kind)
    yield from _at_fault(draft, rf"{subject} {is_a} ({_NAME}){_END}", lambda it: f"{_listed(it[1])}: {it[2]}", kind)
    yield from _at_fault(draft, rf"{subject} is an? ({_NAME}) ({_NAME}){_END}", r"\1: \2 & \3", kind)
    yield from _at_fault(draft, rf": (?:an?|the|two|three|four) (?={_NAME})", ": ", "a kind is one name")
    yield from _at_fault(draft, r"(\?\w+) is (?=[?(0-9])", r"\1 = ", "'=' gives a variable the value of a sum")
    if re.fullmatch(rf"(?i){_NAME}\(.*\) ?[=:] ?(?:true|false)", draft.text):
        yield Rewrite("", "a fact that is stated is true, and any other is false; in a 'like', 'not' removes one")
    value = "an object's values go in square brackets"
    yield from _at_fault(
        draft, rf"{subject} has (?:an? )?({_NAME}) (?:of |= ?)?({_TERM}){_END}", r"\1 [\2 = \3]", value
    )
    link = "a link is written before its objects"
    words = rf"{_NO_KEYWORD}{_NAME}(?: {_NO_KEYWORD}{_NAME}){{0,2}}?"
    verb = rf"(?:(?:is|are|does|do) )?(not )?({words})(?: the| an?)?"
    pattern = rf"{_START}(?:the )?{_NO_KEYWORD}({_TERM}) {verb} {_NO_KEYWORD}({_TERM}){_END}"
    yield from _at_fault(draft, pattern, lambda it: _as_link(it, draft.page), link)
    yield from _at_fault(draft, rf"{_START}({_TERM})\.({_NAME})\(({_TERMS})\)", r"\2(\1, \3)", link)
    yield from _at_fault(draft, rf"{_START}({_TERM}) ?-+ ?(\w+) ?-+> ?({_TERM}){_END}", r"\2(\1, \3)", link)
    yield from _at_fault(
        draft, rf"{_START}\(({_NAME})((?: {_TERM})+)\)", lambda it: f"{it[1]}({', '.join(it[2].split())})", call
    )
    yield from _at_fault(draft, rf"{_START}{_NO_KEYWORD}({_NAME}) ({_TERM}, ?{_TERM})$", r"\1(\2)", call)
    if re.fullmatch(rf"{_TERM} ?-+> ?{_TERM}", draft.text):
        yield Rewrite("", "a link has a name, and is written before its objects, as in 'on(a, b)'")


def _listed(names: str) -> str:
    return re.sub(r",? and ", ", ", names)


def _as_link(found: re.Match[str], page: str) -> str:
    """`x supports y`, or `supports x y` if the first word is the likelier name of a link."""
    first, negation, middle, last = found.groups("")
    middle = middle.replace(" ", "_")

    def likelihood(word: str) -> tuple[bool, bool, bool]:
        is_object = re.search(rf"(?<![\w-]){re.escape(word)} ?[:,)\[]", page[:100_000]) is not None
        return f"{word}(" in page, not is_object, re.fullmatch(r"[^\W\d][^\d]+", word) is not None

    if likelihood(first) > likelihood(middle) and found[0] == f"{first} {middle} {last}":
        first, middle = middle, first
    spellings = (middle, f"{middle}s", f"{middle}es", middle.replace("_", "-"))
    return f"{negation}{next((it for it in spellings if f'{it}(' in page), middle)}({first}, {last})"


def _choices(draft: Draft) -> Iterator[Rewrite]:
    """`or`, which is `|` between kinds or values and `one of` between conditions."""
    text, either = draft.text, r"(?: or | ?\|\|? ?| ?/ ?)"
    if not draft.is_of_conditions:
        if re.match(r"or\b|\|\|", text[draft.at :]) and draft.opening:
            yield Rewrite(
                "", "a fact cannot leave a choice; give an example of each, or write '?' for an unknown value"
            )
        return
    if draft.is_in_brackets:
        values = "write 'in' before a choice of values, and '|' between them"

        def among(found: re.Match[str]) -> str:
            return " in " + " | ".join(re.split(rf"{either}|, ?", found[1]))

        choice = rf"({_TERM}(?:(?:{either}|, ?){_TERM}(?! ?(?:[=<>!]|in\b|is\b)))+)"
        yield from _at_fault(draft, rf" ?(?:=|\bin\b) ?{choice}", among, values)
        yield from _at_fault(draft, rf" ?(?:=|\bin\b) ?[{{(\[]{choice}[}})\]]", among, values)
        return
    yield from _at_fault(
        draft, rf"{either}(?={_NAME}(?:$|,| \[| or | and ))", " | ", "a choice of kinds is written with '|'"
    )
    if re.match(r"(?i)or\b|\||;", text[draft.at :]):
        reason = "there is no 'or': alternatives go in 'one of'"
        yield from _at_fault(draft, r"(?<![\w\"])\(((?:[^()]|\([^()]*+\))++)\)", lambda it: _one_of(it[1]), reason)
        if not draft.is_nested:
            whole = r"^(rule .*? if |must |usually )?(?:either )?(.+?)\.?$"
            yield from _at_fault(draft, whole, lambda it: (it[1] or "") + _one_of(it[2]), reason)


def _one_of(text: str) -> str:
    """As in logic, `and` binds more tightly than `or`."""
    options = [_split(option, r",| and ") for option in _split(text, r" or | \|\| |(?<=[)\]]) \| |;")]
    spelled = [parts[0] if len(parts) == 1 else f"all of {{ {'; '.join(parts)} }}" for parts in options]
    return f"one of {{ {'; '.join(spelled)} }}"


def _split(text: str, separator: str) -> list[str]:
    """Cuts the text at the separators that are outside all brackets."""
    parts, start, depth = [], 0, 0
    for found in re.finditer(rf"([(\[{{])|([)\]}}])|{separator}", text, re.IGNORECASE):
        depth += bool(found[1]) - bool(found[2])
        if found.lastindex is None and depth == 0:
            parts.append(text[start : found.start()].strip())
            start = found.end()
    return [*parts, text[start:].strip()]


def _attributes(draft: Draft) -> Iterator[Rewrite]:
    if draft.is_in_brackets:
        if re.search(rf"(?:\[|, ){_NAME}$", draft.text[: draft.at]) and draft.text[draft.at :].startswith("]"):
            yield Rewrite("", "square brackets hold attributes with their values, as in '[colour = red]'")
        if re.search(r"(?<![=<>!])=\s*$", draft.text[: draft.at]) and re.match(r"[,\]]", draft.text[draft.at :]):
            yield Rewrite("", "the value is missing; one that nobody knows is written '?'")
        if re.match(r"!=|[<>]|\.\.|in\b", draft.text[draft.at :]) and draft.is_of_facts:
            yield Rewrite(
                "", "an example gives each value with '='; comparisons and intervals go in concepts and rules"
            )
        words = r"(?:(?!(?:and|or|is|in|not)\b)[^\W\d][\w-]*+ ?){2,}+"
        spaced = rf"(?<== ){words}(?=[,\]])|(?:(?<=\[)|(?<=, )){words}(?==)"
        reason = "a name with spaces goes in double quotes"
        yield from _at_fault(draft, spaced, lambda it: re.sub(r".*\S", r'"\g<0>"', it[0]), reason)
        return
    if re.fullmatch(_TERMS, draft.text) and not draft.is_of_conditions and draft.opening:
        yield Rewrite("", f"an object needs a kind, a value or a link, as in '{_listed(draft.text)}: thing'")
    reason, sign = "an object's values go in square brackets", r"(?:[!<>=]?=|[<>])"
    test = rf"{_NAME} ?(?:{sign}|:) ?{_TERM}"
    tests = rf"{_NAME} ?{sign} ?{_TERM}(?:(?:,| and) {_NAME} ?{sign} ?{_TERM})*"
    yield from _at_fault(draft, r"\] ?\[", ", ", "an object's values go in one pair of square brackets")
    kind_first = "an object's kind comes before its values"
    yield from _at_fault(draft, rf" ?(\[[^\[\]]*\]) ?: ?({_NAME})", r": \2 \1", kind_first)
    yield from _at_fault(draft, rf"({_TERM})(?:\.|'s )({_NAME}) ?({sign}) ?({_TERM})", r"\1 [\2 \3 \4]", reason)
    yield from _at_fault(draft, rf"({_NAME})\(({_TERM})\) ?= ?({_TERM})", r"\2 [\1 = \3]", reason)
    yield from _at_fault(draft, rf"({_TERM}) ?[({{] ?({test}(?:, ?{test})*) ?[)}}]", r"\1 [\2]", reason)
    yield from _at_fault(draft, rf"({_TERM}: {_NAME}),? (?:with )?({tests})", r"\1 [\2]", reason)
    yield from _at_fault(draft, rf"{_START}{_NO_KEYWORD}({_TERM})(?::| with)? ({tests})", r"\1 [\2]", reason)
    if draft.opening:
        own = rf"{_START}({_NAME} ?{sign} ?{_NUMBER}(?:, {tests})?)$"
        named = re.fullmatch(rf"({_NAME}) ?= ?{_NAME}", draft.text)
        if named and re.search(rf"[\[,] ?{re.escape(named[1])} ?=|attribute {re.escape(named[1])}\b", draft.page):
            own = "^(.*)$"
        yield from _at_fault(draft, own, r"[\1]", "the example's own values go in square brackets")


_SIGNS = {
    "!=": (("<>", "\\=", "≠", "/="), "'not equal' is written '!='"),
    "<=": (("=<", "≤"), "'at most' is written '<='"),
    ">=": (("=>", "≥"), "'at least' is written '>='"),
    "not ": (("!", "~", "¬", "\\+"), "negation is written 'not'"),
}


def _signs(draft: Draft) -> Iterator[Rewrite]:
    text = draft.text
    for sign, (others, reason) in _SIGNS.items():
        pattern = "|".join(map(re.escape, others))
        yield from _at_fault(draft, rf"(?:{pattern})(?!=) ?" if sign == "not " else pattern, sign, reason)
    yield from _at_fault(draft, r"===?|:=", "=", "a single '=' gives a value, and also compares")
    if draft.is_in_brackets:
        yield from _at_fault(draft, r" is not ", " != ", "'not equal' is written '!='")
        yield from _at_fault(draft, r" ?: ?| is ", " = ", "in square brackets, a value follows '='")
        yield from _at_fault(draft, r" ?; ?", ", ", "in square brackets, ',' separates the values")
    elif not draft.is_nested:
        is_declaration = re.match(r"(?:kind|attribute|link) ", text)
        kind = "an object's kind follows a ':', and its values go in square brackets"
        reason = "a declaration is a name, ':' and a list" if is_declaration else kind
        yield from _at_fault(
            draft, r" ?(?:=|::) ?(?=[^\W\d])" + (r"| is | ?= ?" if is_declaration else ""), ": ", reason
        )
        if is_declaration:
            yield from _at_fault(draft, r",? (?:and|or) | ?[|/&] ?", ", ", "a list is separated by commas")
    both = r",? and | ?(?:&&?|∧) ?"
    mark = re.match(r"(?:must|usually) ", text)
    between = "conditions" if draft.is_of_conditions and not draft.is_in_brackets else "the parts of a list"
    yield from _at_fault(draft, both, ", ", f"there is no 'and': {between} are joined by ','")
    if draft.is_nested:
        return
    yield from _at_fault(draft, r" and | ?&& ?", " & ", "there is no 'and': join kinds with '&'")
    if mark:
        apart = f"each condition has a line of its own, and a '{mark[0].strip()}'"
        yield from _at_fault(
            draft, rf"(?:{both}|, | (?=must |usually ))(must |usually )?", lambda it: f"; {it[1] or mark[0]}", apart
        )
    elif not draft.is_of_conditions:
        apart = "facts are separated by ';' or a line break"
        yield from _at_fault(
            draft, rf"(?:{both}|, ?|(?<=[\])]) )(?=(?:not )?{_TERM}(?:[(:]| ?\[|, {_TERMS}:))", "; ", apart
        )
        if ":" in text[: draft.at]:
            yield from _at_fault(draft, rf"(?<=\w) (?={_TERM}(?:[(:]|, {_TERMS}:))", "; ", apart)


def _guesses(draft: Draft) -> Iterator[Rewrite]:
    """One sign added, changed or dropped, at the refused token or just before it."""
    text, at = draft.text, draft.at
    found = re.compile(_TOKEN).match(text, at)
    token = found[0] if found else ""
    before, after = text[:at].rstrip(), text[at + len(token) :].lstrip()
    drafts = []
    if re.match(r'[\w"?-]', token):
        if re.match(rf"{_LABEL} ", text) and not draft.is_nested:
            return
        drafts += [f"{before}{sign}{text[at:]}" for sign in (": ", ", ", " = ", " & ")]
    if re.search(r"[,:&]$", before):
        drafts.append(f"{before[:-1]}{' ' if token == '[' else ''}{text[at:]}")
    if token in (",", "+") and ":" in before:
        drafts.append(f"{before} & {after}")
    if token in (",", ")", "]"):
        drafts += [f"{before}{sign}{text[at + 1 :]}" for sign in ("", ")", "]")]
    yield from (Rewrite(it, is_guess=True) for it in drafts)
