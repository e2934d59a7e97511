"""Each fault gives one error, at its place. A `^` in a case marks the place."""

import re

import pytest

from conceptlearn.core.errors import InputError
from conceptlearn.language import Source, check_sources, parse, read_sources

FIRST = "positive c first { a: brick [h = 1]; on(a, b) }\n"

ERRORS = [
    ("attribute s: a < b < ^a", "two places"),
    ("attribute s: 3 < few < ^2", "cannot come after '3'"),
    ("attribute s: a < b < c\nattribute ^t: c < x < a", "rename the values"),
    ("attribute s: a < b\nattribute ^s: b < a", "is declared as 'b < a' here"),
    ("attribute s: a < b\nattribute ^s: c", "is declared as 'c' here"),
    ("attribute s: small < large\nrule r if [s > ^smal]", "did you mean 'small'?"),
    ("attribute s: small < large\nrule r if [s in ^large..small]", "did you mean 'small..large'?"),
    ("attribute s: small, large\nrule r(?x) if ?x has the greatest ^s", "has no order"),
    ("attribute s: small < large\nrule r if sum ?v { ?x [^s = ?v] } > 1", "a sum needs numbers"),
    ("attribute s: small, large\nrule r if count ?x [s = ^smal] > 1", "did you mean 'small'?"),
    ("rule r if fewer than ^0 ?x: k", "did you mean 'no'?"),
    ("rule r if exactly ^1.5 ?x: k", "a whole number"),
    ("concept c { must ^}", "expected a condition"),
    ("concept c { must count ?x ^{", "never closed"),
    ("rule r if every ?x where ^{", "never closed"),
    ("rival ^-1 concept c { }", "cannot be negative"),
    ("predict p { if [a = 1] then x ^}", "need an 'else'"),
    ("predict p { if [a = 1] { if [b = 1] then x ^}; else y }", "need an 'else'"),
    ("predict p { else x; ^if [a = 1] then y }", "never reached"),
    ("predict p { if [a = 1] then x; else ^, }", "expected"),
    ("predict p { if [a = 1] ^thn x; else y }", "did you mean 'then'?"),
    ("predict p ^{ if [a = 1] then x", "never closed"),
    ("predict p { else ^yse }\ntarget p: yes, no", "not a class of 'p'; did you mean 'yes'?"),
    ("target p: yes, no\npredict p { else ^3 }", "its classes are yes, no"),
    ("target p: yes, no\npredict p { else ^1 + 2 * [a] }", "a formula cannot"),
    ("target p: number\npredict p { else ^yes }", "is a number"),
    ("target p: number\npredict p { else ^1 (2 of 3) }", "(3 rows)"),
    ("target p: a, b with positive ^c", "not among the classes"),
    ("target p: a, b\ntarget ^p: number", "already declared"),
    ("predict p { else x (^4 of 3) }", "up to all the rows"),
    ("attribute a: red\npredict p { else 2 * [^a] }", "needs numbers"),
    ("attribute a: red\npredict p { if [a = ^rde or unknown] then x; else y }", "did you mean 'red'?"),
    ("on(a ^b)", "expected '(', ')' or ',', but found 'b'"),
    ("top ^brick", "but found 'brick'"),
    ("top: wedge^, toy", "join kinds with '&'"),
    ("on^(a, b\non(b, c)\non(c, d)", "'(' is never closed"),
    ("positive c { a ^[x = 1\n b: k }", "'[' is never closed"),
    ("a [x = 1\n ^y = 2]\nb: k", "but found 'y'"),
    ("positive c ^{ a: k\npositive c { b: k }", "'{' is never closed"),
    ("concept c ^{ must not { a: k }", "'{' is never closed"),
    ("positive c {\n ^kind a: b\n}", "'kind' cannot start a statement inside braces"),
    ("a: k\n^}", "closes nothing"),
    ("positive c\n^{ a: k\n b: k }", "same line"),
    ("concept c^\n{ must a: k }", "the end of the line"),
    ('positive c { a [x = ^"open] }', "quote is not closed"),
    ('a [x = ^"c:\\q"]', "backslash"),
    ("a [x = ^\u201cb\u201d]", "curly quote"),
    ("a [x = ^2.5kg]", "double quotes"),
    ("a [x = ^1e999]", "too large"),
    ("a [x = ^" + "9" * 5000 + "]", "too large"),
    ("positive c ^7 { a: k }", "goes in quotes"),
    ("^@", "but found '@'"),
    ("rule r if ?a = ?b ^-1", "spaces round"),
    ("rule r if ?a =^= 1", "a single '='"),
    ("rule r if [a = b ^| c]", "write 'in'"),
    ("rule r if ?a: b | c ^& d", "cannot be mixed"),
    ("rule r if [a in b | ^?c]", "cannot hold a variable"),
    ("rule r if [a != ^?]", "is unknown"),
    ("rule r if at least ^1.5 ?x { p(?x) }", "whole number"),
    ("concept c { ^on(?a, ?b) }", "expected 'must', 'usually' or '}'"),
    ("^postive arch a { x: k }\nask arch like a", "did you mean 'positive'?"),
    ("^Positive arch", "did you mean 'positive'?"),
    ("concept c { ^mst on(?a, ?b) }", "did you mean 'must'?"),
    ("concept c { ^usualy ?a: k }", "did you mean 'usually'?"),
    ("concept c { must ^nt on(?a, ?b) }", "did you mean 'not'?"),
    ("concept c { must ^on of { a: k } }", "did you mean 'one'?"),
    ("link l: ^symetric", "did you mean 'symmetric'?"),
    (FIRST + "ask c second ^liek first", "did you mean 'like'?"),
    (FIRST + "ask c like first { ^witout a }", "did you mean 'without'?"),
    ("a [colour = ^rde]\nattribute colour: red, blue", "did you mean 'red'?"),
    ("attribute colour: red, blue\npositive c { colour(a, ^pink) }", "its values are red, blue"),
    ("attribute colour: red\nkind warm: red\na [colour = ^warm]", "not a value of 'colour'"),
    ("attribute colour: red\nkind warm: red\nrule r if [colour = ^wrm]", "did you mean 'warm'?"),
    ("attribute colour: red\nkind cold: ice\nrule r if [colour = ^cold]", "not a value"),
    ("attribute colour: red\nconcept c { must not { colour(?a, ^pink) } }", "not a value"),
    ("attribute h: numbr\na [h = ^3]", "did you mean 'number'?"),
    ("attribute h: number\nask c [h = ^tall]", "declared as a number"),
    ("attribute h: number\nrule r if [h > ^tall]", "declared as a number"),
    ("attribute h: 0..10\na [h = ^11]", "whole number in 0..10"),
    ("attribute h: 0..10\na [h = ^1.5]", "whole number in 0..10"),
    ('attribute d: date\na [d = ^"01/02/2024"]', "2024-01-02 or 2024-02-01"),
    ("attribute d: date\na [d = ^2023-02-30]", "no such day"),
    ("attribute h: ^5..1", "empty"),
    ("rule r if [h in ^3..1]", "did you mean '1..3'?"),
    ("rule r if [h in ^3..2020-01-01]", "a number and a date"),
    ("rule r if [h < ^big]", "has no order"),
    ("attribute h: number\nattribute ^h: low, high", "but as 'number' at f:1:11"),
    ("learned c by tree\nlearned c by ^rules", "already"),
    ("kind a: b\nkind b: c\nkind c: ^a", "'a' is a kind of 'c' is a kind of 'b' is a kind of 'a'"),
    ("learned c by m [a = 1, ^a = 2]", "is already '1'"),
    ("learned c by m [a = ^?x]", "cannot be in a setting"),
    ("learned c by m [a ^< 1]", "expected '='"),
    ("learned ^rul p(?x)", "did you mean 'rule'?"),
    ("attribute h: number\nlearned rule p if [h = ^tall]", "declared as a number"),
    ("rule p if q(?x) (^14 of 13)", "up to all the rows"),
    ("rule p (^-1 rows)", "0 or more"),
    ("rule p if ?x = (1 ^of 2)", "found 'of'"),
    ("rule p if q(?x) (1 of 2)^, r(?x)", "the end of the statement"),
    ("kind a: ^a", "cycle"),
    (FIRST + "ask c like ^frist { without z }", "did you mean 'first'?"),
    ("ask c like ^first\n" + FIRST, "no earlier example"),
    (FIRST + "ask c like first { not ^on(b, a) }", "has no on(b, a)"),
    (FIRST + "ask c like first { without ^z }", "no object 'z'"),
    ("positive c { ^not on(a, b) }", "'like'"),
    ("^without a", "'like'"),
    ("[^sky = sunny]", "must name its object"),
    ("on(a, f(^?x))", "variable '?x' cannot be in a fact"),
    ("positive c { ^?x: k }", "cannot be in a fact"),
    ("^?it [sky = sunny]", "cannot be in a fact"),
    ("sky(^?it, sunny)", "cannot be in a fact"),
    ("positive c(^?x)", "arguments"),
    ("# new\nformat ^4\n%% anything {{", "upgrade"),
    ("format ^0", "no format"),
    ("a: k\n^format 1", "first statement"),
    ("concept c(?x) { }\nconcept ^c { }", "0 here, but 1 at f:1:1"),
    ("positive c a ^b { x: k }\nask c like a { without x }", "and then one name"),
    ("positive c a { x ^k }\nask c b like a\nask c like b { without x }", "but found 'k'"),
    ("attribute c: red\nkind warm ^red\nrule r if [c = warm]", "expected ':'"),
]

WARNINGS = [
    ("rule r(?x, ?y) if ?y = ^abs(?x)", "write abs(?x - 0)"),
    ("on(a, b); supports(a, b); supports(b, c); ^suports(c, d)", "link 'suports' is used only here"),
    ("kind block: brick\npositive c { a: ^Brick }", "did you mean 'brick'?"),
    ("a, b [colour = red]\nrule r if [^color = red]", "attribute 'color'"),
    ("positive arch; negative arch; ask ^arhc", "concept 'arhc'"),
    ("on(a, b); on(b, c); ^on(a, b, c)", "3 arguments here, but 2"),
    ("ask c a\nask c ^a", "f:1:7 is also called 'a'"),
    ("concept ^c { must ?a: k; must not on(?x, ?a); must not by(?x, ?a) }", "'?x' is in 2 'not's"),
    ("concept c { ^usually not on(?a, ?b) }", "must not"),
]


def problems(text):
    return check_sources([Source("f", text)])


def assert_only_problem(marked, message, is_warning):
    before = marked[: marked.index("^")].split("\n")
    text = marked.replace("^", "")
    [problem] = problems(text)
    assert message in problem.message
    assert not re.search(r"[A-Z]{3}", problem.message)
    assert problem.is_warning == is_warning
    assert (problem.place.line, problem.place.column) == (len(before), len(before[-1]) + 1)
    assert problem.place.text == text.split("\n")[len(before) - 1]


@pytest.mark.parametrize(("marked", "message"), ERRORS, ids=[text[-40:] for text, _ in ERRORS])
def test_error(marked, message):
    assert_only_problem(marked, message, is_warning=False)
    with pytest.raises(InputError):
        parse(marked.replace("^", ""))


@pytest.mark.parametrize(("marked", "message"), WARNINGS)
def test_warning(marked, message):
    assert_only_problem(marked, message, is_warning=True)
    assert all(problem.is_warning for problem in parse(marked.replace("^", "")).warnings)


def test_numbered_and_declared_names_are_not_slips():
    assert problems("kind k: brick, bricks\na, b: brick & size1; c: bricks & size2") == []


def test_every_error_of_every_file_in_order():
    one = "postive c {\n a [h = x]\n b k\n on(?x, b)\n}\nconcept c { must not { a b; c d }\n mst ?a: k }"
    with pytest.raises(InputError) as raised:
        read_sources([Source("one", one), Source("two", "attribute h: number\n)")])
    places = [f"{problem.place.file}:{problem.place.line}" for problem in raised.value.problems]
    assert places == ["one:1", "one:2", "one:3", "one:4", "one:6", "one:6", "one:7", "two:2"]


@pytest.mark.parametrize("line", ["a b\n", "a [h = x]\n", "ask c like nothing\n"])
@pytest.mark.parametrize("around", ["{}", "positive c {{\n{}}}"])
def test_errors_are_capped(line, around):
    assert len(problems("attribute h: number\n" + around.format(line * 500))) == 100


NESTINGS = {
    "terms": lambda n: "p(" * n + "a" + ")" * n,
    "nots": lambda n: "rule r if " + "not " * n + "?a: k",
    "groups": lambda n: "rule r if " + "not { " * n + "?a: k" + " }" * n,
    "counts": lambda n: "rule r if " + "at least 1 ?a { " * n + "?a: k" + " }" * n,
    "options": lambda n: "rule r if " + "one of { " * n + "?a: k" + " }" * n,
    "sums": lambda n: "rule r if ?a = 1" + " + 1" * n,
    "brackets": lambda n: "rule r if ?a = " + "(" * n + "1" + ")" * n,
}


@pytest.mark.parametrize("nesting", NESTINGS)
def test_nesting_limit(nesting):
    deepest = parse(NESTINGS[nesting](100))
    assert parse(str(deepest)) == deepest
    for depth in (101, 5000):
        [problem] = problems(NESTINGS[nesting](depth))
        assert "the limit is 100" in problem.message


def test_nesting_limit_of_cases():
    def nested(levels):
        return "predict p { " + "if [a = 1] { " * (levels - 1) + "else x }" + "; else y }" * (levels - 1)

    deepest = parse(nested(80))
    assert parse(str(deepest)) == deepest
    for depth in (81, 101, 5000):
        [problem] = problems(nested(depth))
        assert "nested too deeply" in problem.message
