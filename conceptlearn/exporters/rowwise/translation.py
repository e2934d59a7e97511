"""Conditions, which an unknown leaves undecided, as checks that they are certainly or possibly met."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple, assert_never

from conceptlearn.core.background import Background
from conceptlearn.core.conditions import (
    MIRRORED,
    Aggregate,
    Allowed,
    Among,
    Arithmetic,
    Between,
    Compared,
    Comparison,
    Condition,
    Count,
    Expression,
    IsUnknown,
    Kind,
    Link,
    Not,
    OneOf,
    Sign,
    Test,
    compares,
    spell_expression,
    variables,
    variables_in,
)
from conceptlearn.core.errors import NotExpressible
from conceptlearn.core.notation import Notation
from conceptlearn.core.quoting import spell_name
from conceptlearn.core.terms import IT, Term, Variable, magnitude, sort_key
from conceptlearn.core.vocabulary import AttributeDomain
from conceptlearn.exporters.rowwise.checks import (
    Blank,
    Calculation,
    Cell,
    CellComparison,
    Check,
    Constant,
    Member,
    Scale,
    Value,
    all_of,
    any_of,
    within,
)
from conceptlearn.exporters.rowwise.spellings import Reader
from conceptlearn.formats.schema import mentioned_values

Scope = dict[Variable, Value]

_OPPOSITES: dict[Sign, Sign] = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_DATED_RESULTS: dict[tuple[Scale, str, Scale], Scale] = {
    ("date", "-", "date"): "number",
    ("date", "abs", "date"): "number",
    ("date", "+", "number"): "date",
    ("date", "-", "number"): "date",
    ("number", "+", "date"): "date",
}
_FIRST_DAY, _LAST_DAY = Constant("0001-01-01", "date"), Constant("9999-12-31T23:59:59.999", "date")


class Question(NamedTuple):
    """Whether a condition holds or, if not `wanted`, fails: for certain, or `possibly`."""

    wanted: bool = True
    possibly: bool = False

    def every(self, checks: Sequence[Check]) -> Check:
        return all_of(checks) if self.wanted else any_of(checks)

    def some(self, checks: Sequence[Check]) -> Check:
        return any_of(checks) if self.wanted else all_of(checks)


CERTAINLY, POSSIBLY = Question(), Question(possibly=True)


class Translator:
    """`cells` are the columns met so far. `names` are each one's tested values, which `readers` spell."""

    def __init__(self, background: Background, conditions: Sequence[Condition], weighed: Sequence[str] = ()) -> None:
        self._vocabulary = background.vocabulary
        self._derived = {*(rule.name for rule in background.rules), *background.functions}
        self._mentioned: Mapping[str, set[Term]] = {**{name: {0} for name in weighed}, **mentioned_values(conditions)}
        self.cells: dict[str, Cell] = {}
        self.names: dict[str, set[str]] = {}
        self.readers: dict[str, Reader] = {}

    def cell(self, column: str) -> Cell:
        if column in self._derived:
            raise NotExpressible(f"'{column}' is worked out by a rule, and is no column")
        if column not in self.cells:
            bounds = [term for term in self._mentioned.get(column, ()) if not isinstance(term, Variable)]
            may_be_bits = all(bound in (0, 0.5, 1) for bound in bounds)
            self.cells[column] = Cell(column, self._scale(column), may_be_bits, self._groups_by_points(column))
            self.names[column] = set()
            self.readers[column] = Reader(column, self._vocabulary, self._mentioned.get(column, ()))
        return self.cells[column]

    def _groups_by_points(self, column: str) -> bool:
        """A column of whole numbers goes by the decimal mark of the others."""
        marks = {name: notation.decimal for name, notation in self._vocabulary.notations.items()}
        return marks.get(column) == "comma" or (marks.get(column) == "none" and "comma" in marks.values())

    def conjunction(self, conditions: Sequence[Condition], scope: Scope, question: Question = CERTAINLY) -> Check:
        """The variables that the conditions give a value are added to the `scope`."""
        rest, checks = list(conditions), list[Check]()
        while (at := next((at for at, it in enumerate(rest) if self._binds(it, scope)), None)) is not None:
            if isinstance(link := rest.pop(at), Link):
                # A link to an unknown value is undecided.
                is_settled = question.wanted == question.possibly
                checks.append(question.wanted if is_settled else Blank(self.cell(link.name), question.possibly))
            else:
                # A date that is moved out of the calendar has no value.
                moved = (part for variable in variables(link) for part in _moved_dates(scope[variable]))
                checks += [self._compared(part, ">=", _FIRST_DAY, question) for part in moved]
        return question.every([*checks, *(self._condition(condition, scope, question) for condition in rest)])

    def _domain(self, column: str) -> AttributeDomain:
        return self._vocabulary.attributes.get(column, AttributeDomain())

    def _scale(self, column: str) -> Scale:
        """As declared or, in a hand-written model, as the constants tell."""
        domain = self._domain(column)
        if domain.type not in ("any", "values"):
            return "date" if domain.type == "date" else "number"
        terms = domain.values or self._mentioned.get(column, ())
        scales = {_constant(term).scale for term in terms if not isinstance(term, Variable)}
        if not scales and column not in self._vocabulary.attributes:
            return "number"
        return scales.pop() if len(scales) == 1 else "name"

    def _binds(self, condition: Condition, scope: Scope) -> bool:
        match condition:
            case Link() if condition.repeated:
                raise NotExpressible(f"`{condition}` is not about the columns of one row")
            case Link(column, (subject, Variable() as new)) if subject == IT and new not in {IT, *scope}:
                scope[new] = self.cell(column)
                return True
            case Comparison(left, "=", right):
                for one, other in (left, right), (right, left):
                    if isinstance(one, Variable) and one not in scope and scope.keys() >= set(variables_in(other)):
                        scope[one] = self._value(other, scope)
                        if _divisors(scope[one]):
                            raise NotExpressible(f"{one} has no value where `{condition}` divides by zero")
                        return True
        return False

    def _condition(self, condition: Condition, scope: Scope, question: Question) -> Check:
        match condition:
            case Not(conditions):
                return self.conjunction(conditions, dict(scope), question._replace(wanted=not question.wanted))
            case OneOf(options):
                return question.some([self.conjunction(option, dict(scope), question) for option in options])
            case Test(subject, column, allowed) if subject == IT:
                return self._test(self.cell(column), allowed, question)
            case Link(column, (subject, value)) if subject == IT and not isinstance(value, Variable):
                return self._test(self.cell(column), Among(frozenset({value})), question)
            case Link(column, (subject, value)) if subject == IT:
                return self._compared(self.cell(column), "=", self._value(value, scope), question)
            case Kind(Variable() as subject, kinds) if isinstance(cell := scope.get(subject), Cell):
                return self._test(cell, Among(frozenset(kinds)), question)
            case Comparison(left, sign, right):
                return self._compared(self._value(left, scope), sign, self._value(right, scope), question)
            case Link() | Kind() | Test() | Count():
                raise NotExpressible(f"`{condition}` is not about the columns of one row")
            case _:
                assert_never(condition)

    def _test(self, cell: Cell, allowed: Allowed, question: Question) -> Check:
        match allowed:
            case IsUnknown():
                return Blank(cell, question.wanted)
            case Among(values):
                return self._member(cell, self._vocabulary.below_any(values), question)
            case Compared("!=", value):
                return self._member(cell, self._vocabulary.below(value), question._replace(wanted=not question.wanted))
            case Compared(sign, bound):
                return self._compared(cell, sign, _constant(bound), question)
            case Between(low, high):
                ends = self._test(cell, Compared(">=", low), question), self._test(cell, Compared("<=", high), question)
                return question.every(ends)
            case _:
                assert_never(allowed)

    def _member(self, cell: Cell, terms: frozenset[Term], question: Question) -> Check:
        constants = [_constant(term) for term in sorted(terms, key=sort_key)]
        if cell.scale == "name":
            constants = [Constant(str(constant.value), "name") for constant in constants]
            self.names[cell.column].update(str(constant.value) for constant in constants)
        values = tuple(constant for constant in constants if constant.scale == cell.scale)
        check = Member(cell, values, question.wanted) if values else not question.wanted and Blank(cell, False)
        return any_of([check, question.possibly and Blank(cell, True)])

    def _compared(self, left: Value, sign: Sign, right: Value, question: Question) -> Check:
        if isinstance(left, Cell) and isinstance(right, Constant) and left.scale == "name":
            return self._compared_name(left, sign, right, question)
        if isinstance(right, Cell) and isinstance(left, Constant) and right.scale == "name":
            return self._compared_name(right, MIRRORED.get(sign, sign), left, question)
        if isinstance(left, Cell) and isinstance(right, Cell) and sign in MIRRORED and self._are_ordered(left, right):
            return self._compared_ranks(left, sign, right, question)
        cells = [part for part in (*within(left), *within(right)) if isinstance(part, Cell)]
        if left.scale != right.scale or (left.scale == "name" and sign in MIRRORED):
            what = " and ".join(f"'{cell.column}'" for cell in cells) or "constants"
            raise NotExpressible(f"a comparison of {what} needs numbers, dates or an order; declare the columns' types")
        check: Check = CellComparison(left, sign if question.wanted else _OPPOSITES[sign], right)
        if left.scale == "name":
            for cell in cells:
                self.names[cell.column].update(map(str, self._domain(cell.column).values))
                self.names[cell.column].update(self._vocabulary.notations.get(cell.column, Notation()).values)
            check = all_of([check, *(Blank(cell, False) for cell in cells)])
        # A division by zero has no result, nor has a date outside the calendar, so the comparison fails.
        zero = Constant(0, "number")
        faults: list[Check] = [CellComparison(it, "=", zero) for it in (*_divisors(left), *_divisors(right))]
        for date in *_moved_dates(left), *_moved_dates(right):
            check = all_of([check, CellComparison(date, ">=", _FIRST_DAY), CellComparison(date, "<=", _LAST_DAY)])
            faults += [CellComparison(date, "<", _FIRST_DAY), CellComparison(date, ">", _LAST_DAY)]
        if not question.wanted:
            check = any_of([check, all_of([any_of(faults), *(Blank(cell, False) for cell in cells)])])
        return any_of([check, *(Blank(cell, True) for cell in cells if question.possibly)])

    def _compared_name(self, cell: Cell, sign: Sign, bound: Constant, question: Question) -> Check:
        if sign not in MIRRORED:
            wanted = question.wanted == (sign == "=")
            return self._member(cell, frozenset({bound.value}), question._replace(wanted=wanted))
        orders = self._vocabulary.orders
        values = self._domain(cell.column).values
        if not values and isinstance(bound.value, str) and bound.scale == "name":
            values = tuple(value for order in orders if bound.value in order for value in order)
        if not values:
            raise NotExpressible(f"'{cell.column}' is tested both as a name and by size; declare its type")
        return self._member(cell, frozenset(it for it in values if compares(it, sign, bound.value, orders)), question)

    def _are_ordered(self, *cells: Cell) -> bool:
        return all(cell.scale == "name" and self._domain(cell.column).values for cell in cells)

    def _compared_ranks(self, left: Cell, sign: Sign, right: Cell, question: Question) -> Check:
        """Two columns of listed values, by cases. It is undecided if either is unknown, whatever the other is."""
        known = Question(question.wanted)
        cases = [
            known.every(
                [
                    self._member(left, frozenset({value}), known),
                    self._compared_name(right, MIRRORED[sign], _constant(value), known),
                ]
            )
            for value in self._domain(left.column).values
        ]
        check = all_of([known.some(cases), Blank(left, False), Blank(right, False)])
        return any_of([check, *(Blank(cell, True) for cell in (left, right) if question.possibly)])

    def _value(self, expression: Expression, scope: Scope) -> Value:
        if isinstance(expression, Variable):
            if expression not in scope:
                raise NotExpressible(f"{expression} does not stand for one cell of the row")
            return scope[expression]
        if isinstance(expression, Aggregate):
            raise NotExpressible(f"`{expression}` ranges over objects, and a row has only its cells")
        if not isinstance(expression, Arithmetic):
            return _constant(expression)
        left, right = self._value(expression.left, scope), self._value(expression.right, scope)
        if scale := _DATED_RESULTS.get((left.scale, expression.sign, right.scale)):
            return Calculation(left, expression.sign, right, scale)
        for side in left, right:
            if isinstance(side, Cell) and self._domain(side.column).type == "any" and side.scale == "name":
                name = spell_name(side.column)
                raise NotExpressible(f"`{expression}` needs a type: declare `attribute {name}: number`, or `date`")
        if expression.sign == "%" or {left.scale, right.scale} != {"number"}:
            raise NotExpressible(f"`{expression}` is not +, -, *, / or abs on numbers, or a count of days")
        return Calculation(left, expression.sign, right)


def _constant(term: Term) -> Constant:
    if not isinstance(term, str | int | float):
        raise NotExpressible(f"no cell holds `{spell_expression(term)}`")
    if (size := magnitude(term)) is None:
        return Constant(term, "name")
    return Constant(term, "date" if size.is_date else "number")


def _divisors(value: Value) -> list[Value]:
    return [part.right for part in within(value) if isinstance(part, Calculation) and part.sign == "/"]


def _moved_dates(value: Value) -> list[Value]:
    return [part for part in within(value) if isinstance(part, Calculation) and part.scale == "date"]
