"""PDDL ignores letter case, so each name is looked up and given the spelling of its declaration."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from conceptlearn.core.errors import did_you_mean
from conceptlearn.core.strips import EQUAL, Call, Domain, Parameters
from conceptlearn.core.terms import Compound, Fact, Term, Variable
from conceptlearn.formats.pddl.parser import Document, SExpression

BEYOND_STRIPS = {
    **dict.fromkeys(["or", "imply"], "disjunctive conditions"),
    **dict.fromkeys(["forall", "exists"], "quantifiers"),
    **dict.fromkeys(["<", "<=", ">", ">=", "+", "-", "*", "/"], "numeric fluents"),
    **dict.fromkeys(["increase", "decrease", "assign", "scale-up", "scale-down"], "numeric fluents"),
    **dict.fromkeys([":durative-action", ":process", ":event"], "temporal planning"),
    **dict.fromkeys([":derived", ":axiom"], "derived predicates"),
    **dict.fromkeys(["oneof", "probabilistic", "unknown"], "uncertain outcomes"),
    **dict.fromkeys([":task", ":method", ":htn"], "hierarchical planning"),
    "when": "conditional effects",
    "preference": "preferences",
    ":constraints": "trajectory constraints",
}


def refusal(word: str) -> str:
    feature = BEYOND_STRIPS.get(word.lower())
    return f"'{word}'{f' ({feature})' if feature else ''} is beyond the STRIPS that is read here"


class Spelling(dict[str, str]):
    """Declared names, by their lower case."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        super().__init__((name.lower(), name) for name in names)

    def declare(self, name: str) -> str:
        return self.setdefault(name.lower(), name)

    def unknown(self, what: str, word: str) -> str:
        return f"unknown {what} '{word}'{did_you_mean(word, self.values())}"


class DomainNames:
    """Reads facts and steps in a domain's words. With `objects=None` any name is an object, spelled as it first is."""

    def __init__(self, document: Document, domain: Domain, objects: Iterable[str] | None = None) -> None:
        self.document, self.domain, self.is_open = document, domain, objects is None
        self.objects = Spelling([*(objects or ()), *domain.constants])
        self.variables = Spelling()
        self._actions = {name: action.parameters for name, action in domain.actions.items()}
        self._spellings = {
            "predicate": Spelling(domain.predicates),
            "function": Spelling(domain.functions),
            "action": Spelling(domain.actions),
        }

    def within(self, parameters: Parameters) -> DomainNames:
        """Take these as the only variables from now on."""
        self.variables = Spelling(map(str, parameters))
        return self

    def fact(self, group: SExpression) -> Fact:
        return Fact(*self._applied(group, "predicate", self.domain.predicates))

    def amount(self, group: SExpression) -> Compound:
        return Compound(*self._applied(group, "function", self.domain.functions))

    def call(self, group: SExpression) -> Call:
        return Call(*self._applied(group, "action", self._actions), self.document.place(group.at))

    def literals(self, groups: Iterable[SExpression]) -> tuple[tuple[Fact, ...], tuple[Fact, ...]]:
        """The facts that are stated, and those that are denied, without repeats."""
        stated: dict[Fact, None] = {}
        denied: dict[Fact, None] = {}
        for group in groups:
            side = stated
            while group.head == "not":
                if len(group.items) != 2:
                    raise self.document.error("'not' takes one fact", group)
                group, side = self.document.group(group.items[1], group, "a fact"), denied if side is stated else stated
            side[self._equality(group) if group.head == EQUAL else self.fact(group)] = None
        return tuple(stated), tuple(denied)

    def conjuncts(self, item: str | SExpression, within: SExpression) -> list[SExpression]:
        """The parts of an `and`, however nested."""
        found, waiting = [], [(item, within)]
        while waiting:
            group = self.document.group(*waiting.pop(), "a fact")
            if group.head == "and":
                waiting += [(part, group) for part in reversed(group.items[1:])]
            elif group.items:
                found.append(group)
        return found

    def _equality(self, group: SExpression) -> Fact:
        if any(isinstance(item, SExpression) for item in group.items):
            raise self.document.error(
                "comparing numbers (numeric fluents) is beyond the STRIPS that is read here", group
            )
        if len(group.items) != 3:
            raise self.document.error(f"'=' takes 2 arguments, not {len(group.items) - 1}", group)
        return Fact(EQUAL, self._terms(self.document.words(group)[1:], group))

    def _applied(
        self, group: SExpression, what: str, signatures: Mapping[str, Parameters]
    ) -> tuple[str, tuple[Term, ...]]:
        name = self._spellings[what].get(group.head)
        if name is None:
            if not group.head:
                raise self.document.error(f"expected the name of {'an' if what == 'action' else 'a'} {what}", group)
            word = str(group.items[0])
            is_refused = group.head in BEYOND_STRIPS and what != "action"
            message = refusal(word) if is_refused else self._spellings[what].unknown(what, word)
            raise self.document.error(refusal("not (and …)") if group.head == "and" else message, group, word)
        args, wanted = self.document.words(group)[1:], len(signatures[name])
        if len(args) != wanted:
            noun = "argument" if wanted == 1 else "arguments"
            raise self.document.error(f"'{name}' takes {wanted} {noun}, not {len(args)}", group)
        return name, self._terms(args, group)

    def _terms(self, words: Sequence[str], group: SExpression) -> tuple[Term, ...]:
        return tuple([self.objects.get(word.lower()) or self._other(word, group) for word in words])

    def _other(self, word: str, group: SExpression) -> Term:
        if word[0] != "?":
            if self.is_open:
                return self.objects.declare(word)
            raise self.document.error(self.objects.unknown("object", word), group, word)
        if word.lower() not in self.variables:
            raise self.document.error(self.variables.unknown("parameter", word), group, word)
        return Variable(self.variables[word.lower()][1:])
