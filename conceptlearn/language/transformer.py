"""The Lark transformer that makes statements. Each method is named after its rule in `concept.lark`."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any, TypeAlias

from conceptlearn.core.conditions import Link, Not, compares
from conceptlearn.core.definitions import Block, Line, Mark, Rule
from conceptlearn.core.notation import SETTINGS, Notation
from conceptlearn.core.saved_model import NEWEST_FORMAT
from conceptlearn.core.terms import IT, UNKNOWN, Fact, Term, leaves, magnitude
from conceptlearn.core.vocabulary import AttributeDomain
from conceptlearn.language.condition_transformer import Conditions, ConditionTransformer, Tokens
from conceptlearn.language.decision_transformer import Counts, DecisionTransformer, name_and_args, spelling_of
from conceptlearn.language.statements import (
    LABELS,
    AttributeDeclaration,
    Change,
    ColumnDeclaration,
    DefinitionStatement,
    ExampleKey,
    ExampleStatement,
    Facts,
    Format,
    Identity,
    KindDeclaration,
    Learned,
    LinkDeclaration,
    Named,
    OperationalDeclaration,
    Removal,
    Spot,
    Without,
)
from conceptlearn.language.tokens import GAP, Token, shown

Settings: TypeAlias = tuple[tuple[Token, Token], ...]


class StatementTransformer(DecisionTransformer):
    """A fault is reported to the page, and reading goes on with the nearest thing to what was meant."""

    label = link_property = stands_for = line = ConditionTransformer._only
    names = kinds = settings = method_settings = ConditionTransformer._all

    def kind_declaration(self, kind: Token, *children: Token) -> KindDeclaration:
        return KindDeclaration(kind.value, tuple((child.value, child.at) for child in children))

    def attribute_declaration(self, name: Token, domain: AttributeDomain | None) -> AttributeDeclaration:
        return AttributeDeclaration(name.value, domain or AttributeDomain(), name.at)

    def number_domain(self) -> AttributeDomain:
        return AttributeDomain("number")

    def date_domain(self) -> AttributeDomain:
        return AttributeDomain("date")

    def range_domain(self, low: Token, high: Token) -> AttributeDomain:
        if not (isinstance(low.value, int) and isinstance(high.value, int)):
            self.page.error(low.at, "a declared range is of whole numbers; for others, declare 'number'")
        elif low.value > high.value:
            self.page.error(low.at, f"the range is empty; did you mean '{high.value}..{low.value}'?")
        else:
            return AttributeDomain("range", low=low.value, high=high.value)
        return AttributeDomain("number")

    def listed_domain(self, *values: Token) -> AttributeDomain:
        self._refuse_variables(values, "a declaration")
        for value in values:
            if UNKNOWN in leaves(value.value):
                self.page.error(value.at, "'?' is not declared: any attribute may be unknown")
        return AttributeDomain("values", tuple(dict.fromkeys(value.value for value in values)))

    def ordered_domain(self, *values: Token) -> AttributeDomain:
        seen: set[Term] = set()
        latest: dict[bool, Token] = {}
        for value in values:
            size = magnitude(value.value)
            before = latest.get(size.is_date) if size else None
            if value.value in seen:
                self.page.error(value.at, f"{shown(value.value)} has two places in this order")
            elif before and compares(before.value, ">", value.value):
                reason = "numbers and dates keep their own order"
                self.page.error(value.at, f"{shown(value.value)} cannot come after {shown(before.value)}: {reason}")
            seen.add(value.value)
            if size:
                latest[size.is_date] = value
        return replace(self.listed_domain(*values), is_ordered=True)

    def column_declaration(
        self, name: Token, values: Tokens | None, settings: tuple[tuple[Named, Term], ...] | None
    ) -> ColumnDeclaration:
        chosen: dict[str, Any] = {}
        for (setting, at), value in settings or ():
            if fault := _fault_in_notation(setting, value):
                self.page.error(at, fault)
            else:
                chosen[setting] = value
        names = tuple(dict.fromkeys(map(spelling_of, values or ())))
        return ColumnDeclaration(name.value, Notation(values=names, **chosen))

    def link_declaration(self, name: Token, *properties: Token) -> LinkDeclaration:
        return LinkDeclaration(name.value, frozenset(word.value for word in properties))

    def operational(self, *names: Token) -> OperationalDeclaration:
        return OperationalDeclaration(tuple(name.value for name in names))

    def identity(self, word: Token, name: Token, meaning: Token) -> Identity:
        return Identity(word.value, name.value, meaning.value, name.at)

    def learned(self, concept: Token, method: Token, settings: tuple[tuple[Named, Term], ...] | None) -> Learned:
        return Learned(concept.value, method.value, method.at, settings or ())

    def method_setting(self, name: Token, value: Token) -> tuple[Named, Term]:
        self._refuse_variables((value,), "a setting")
        return _named(name), value.value

    def format(self, keyword: Token, version: Token) -> Format:
        if not re.compile(GAP).fullmatch(self.page.text, 0, keyword.at):
            self.page.error(keyword.at, "'format' must be the first statement of its file")
        elif version.value not in range(1, NEWEST_FORMAT + 1):
            self.page.error(version.at, f"there is no format {shown(version.value)}; the newest is {NEWEST_FORMAT}")
        return Format(version.value)

    def link_fact(self, call: Token) -> Facts:
        self._refuse_variables(call.parts, "a fact")
        if IT in call.value.args:
            return Facts([])  # reported just now; it must not pass for an example's own attribute
        return Facts([Fact(*call.value)], [Spot(call.at, call.parts[-1].at if call.parts else call.at)])

    def setting(self, name: Token, value: Token) -> tuple[Token, Token]:
        self.bracketed.setdefault(name.value)
        self._refuse_variables((value,), "a fact")
        return name, value

    def kind_facts(self, subjects: Tokens, kinds: Tokens, settings: Settings | None) -> Facts:
        self._refuse_variables(subjects, "a fact")
        return _facts([subject.value for subject in subjects if subject.value != IT], kinds, settings or ())

    def attribute_facts(self, subjects: Tokens, settings: Settings) -> Facts:
        return self.kind_facts(subjects, (), settings)

    def own_facts(self, settings: Settings = ()) -> Facts:
        return _facts([IT], (), settings)

    own_settings = own_facts

    def removal(self, keyword: Token, facts: Facts) -> Removal:
        return Removal(facts, keyword.at)

    def without(self, keyword: Token, names: Tokens) -> Without:
        return Without(tuple(map(_named, names)), keyword.at)

    def own_name(self, name: Token | None = None) -> Named | None:
        return None if name is None else _named(name)

    def original(self, head: Token | None = None) -> tuple[ExampleKey, int] | None:
        if head is None:
            return None
        return Fact(*head.value) if head.type == "CALL" else head.value, head.at

    def scene(self, *changes: Change | Token) -> list[Change]:
        return [change.value if isinstance(change, Token) else change for change in changes]

    def example(
        self,
        label: Token,
        head: Token,
        own_name: Named | None,
        like: tuple[ExampleKey, int] | None,
        own_facts: Facts,
        scene: list[Change],
    ) -> ExampleStatement:
        self._refuse_variables(head.parts, "an example's arguments")
        concept, args = head.value if head.type == "CALL" else (head.value, None)
        changes = [own_facts, *scene]
        return ExampleStatement(LABELS[label.value], Named(concept, head.at), args, own_name, changes, label.at, like)

    def must(self, conditions: Conditions) -> list[Line]:
        return [Line(Mark.MUST, condition) for condition in conditions]

    def expected(self, conditions: Conditions) -> list[Line]:
        return [Line(Mark.EXPECTED, condition) for condition in conditions]

    def usually(self, keyword: Token, conditions: Conditions) -> list[Line]:
        match conditions:
            case (Not((Link(),)),):
                self.notes.absent_links.append(keyword.at)
        return [Line(Mark.USUALLY, condition) for condition in conditions]

    def lines(self, *groups: list[Line]) -> tuple[Line, ...]:
        return tuple(line for group in groups for line in group)

    def block(self, keyword: Token, head: Token, lines: tuple[Line, ...]) -> DefinitionStatement:
        return DefinitionStatement(Block(*name_and_args(head), lines, self.page.place(keyword.at)), self.notes, head.at)

    def given_block(self, block: DefinitionStatement) -> DefinitionStatement:
        return block._replace(is_given=True)

    def rival(self, weight: Token, block: DefinitionStatement) -> DefinitionStatement:
        if weight.value < 0:
            self.page.error(weight.at, "the weight of a rival cannot be negative")
        return block._replace(rival_weight=float(weight.value))

    def rule(
        self, keyword: Token, head: Token, _if: Token | None, body: Conditions | None, counts: Counts | None
    ) -> DefinitionStatement:
        if head.type == "CALL":
            self._note_call(head)
        rows, right = counts or (None, None)
        rule = Rule(*name_and_args(head), body or (), self.page.place(keyword.at), right=right, rows=rows)
        return DefinitionStatement(rule, self.notes, head.at)

    def prolog(self, keyword: Token, role: Token, number: Token | None, text: Token) -> DefinitionStatement:
        from conceptlearn.language.prolog_parser import prolog_rule

        return DefinitionStatement(prolog_rule(self.page, keyword, role, number, text), self.notes, text.at)

    def learned_rule(self, rule: DefinitionStatement) -> DefinitionStatement:
        return rule._replace(is_learned=True)

    def goal(self, body: Conditions) -> DefinitionStatement:
        return DefinitionStatement(Rule("goal", (), body), self.notes, 0)

    def _refuse_variables(self, terms: Tokens, where: str) -> None:
        for term in terms:
            if term.type == "VARIABLE":
                advice = f"write {shown(term.value.name)} for a name, or '?' for an unknown value"
                self.page.error(term.at, f"the variable {shown(term.value)} cannot be in {where}; {advice}")
            elif term.parts:
                self._refuse_variables(term.parts, where)


def _fault_in_notation(setting: str, value: Term) -> str | None:
    match setting:
        case "decimal" if value not in ("point", "comma", "none"):
            return "'decimal' is point, comma or none"
        case "dates" if value not in ("day-first", "month-first"):
            return "'dates' is day-first or month-first"
        case "time" if value not in ("m:ss", "h:mm", "clock", "either"):
            return '\'time\' is "m:ss", "h:mm", clock or either'
        case "type" if value not in ("boolean", "integer", "float"):
            return "'type' is boolean, integer or float"
        case "unit" if not (isinstance(value, str) and value):
            return "'unit' is a name, such as \"%\""
        case "largest" if not (isinstance(value, int | float) and 0 < value <= 1):
            return "'largest' is a number above 0, up to 1"
        case "more" | "position" | "columns" if not (isinstance(value, int) and value >= 0):
            return f"'{setting}' is a whole number, 0 or more"
    return None if setting in SETTINGS else f"a column has no setting {shown(setting)}; it has {', '.join(SETTINGS)}"


def _named(name: Token) -> Named:
    return Named(name.value, name.at)


def _facts(subjects: list[Term], kinds: Tokens, settings: Settings) -> Facts:
    facts = []
    for subject in subjects:
        facts += [Fact(kind.value, (subject,)) for kind in kinds]
        facts += [Fact(name.value, (subject, value.value)) for name, value in settings]
    spots = [Spot(kind.at, kind.at) for kind in kinds] + [Spot(name.at, value.at) for name, value in settings]
    return Facts(facts, spots * len(subjects))
