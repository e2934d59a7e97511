"""Clauses sorted by what they say: facts, examples, rules, and the declarations of a bias."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from operator import itemgetter

from conceptlearn.core import clauses
from conceptlearn.core.bias import Signature
from conceptlearn.core.clauses import NIL, items_of, with_named_blanks
from conceptlearn.core.conditions import variables_in
from conceptlearn.core.prolog_operators import KINDS, STRINGS
from conceptlearn.core.prolog_syntax import MAX_DEPTH, depth_of, nesting_of, parts_of, spell_term, subterms
from conceptlearn.core.terms import Compound, Fact, Term
from conceptlearn.formats.prolog.bias import ALEPH, AMBIGUOUS, POPPER
from conceptlearn.formats.prolog.clauses import ClauseReader, SingleType, SourceClause, Unreadable
from conceptlearn.formats.prolog.fast_path import FactRun
from conceptlearn.formats.prolog.grammar_rules import grammar_clause
from conceptlearn.formats.prolog.program import PrologProgram
from conceptlearn.formats.prolog.rules import passes_expression
from conceptlearn.language.page import Page
from conceptlearn.language.source import Source, plain_path, source_from_path

_LABELS = {".f": True, ".n": False}
_LISTS = {"pos.pl": True, "neg.pl": False}
"""SML-Bench's files of examples, unless they hold one of `_NO_LIST`: a rule, or Popper's `pos(...)`."""
_NO_LIST = r"(?m)^[^%\n]*?(?:\)\s*:-|\b(?:pos|neg)\(\s*\w+\()"
_SECTIONS = {"begin_in_pos": True, "begin_in_neg": False, "end_in_pos": None, "end_in_neg": None}
_SWITCHES = frozenset({"{}", "allow_singletons", "non_datalog", "functional", "enable_negation"})
_HARMLESS = frozenset({"style_check", "use_module", "module", "set_prolog_flag"})
_CHANGING = frozenset({"assert", "asserta", "assertz", "retract", "retractall"})
_CONDITIONAL = {"if": 1, "endif": -1}
_POPPER_PAGE = r"(?m)(?:^|\.)[ \t]*(?:(?:head_pred|body_pred|max_(?:vars|body|clauses))\(|enable_(?:pi|recursion)\b)"
_CLINGO = r"^\s*(?::-|:~|#|\d*\s*\{)|#\w+|!=|\bnot\s|\.\.|\}"


class ClauseSorter:
    """Takes the files one at a time. `doubtful` holds what is a declaration only if a bias names its predicate."""

    def __init__(self, encoding: str | None, fast: bool) -> None:
        self._encoding, self._reader = encoding, ClauseReader(fast)
        self._seen: set[str] = set()
        self._special = {name for name, _ in POPPER | AMBIGUOUS}
        self._lists: dict[Page, bool] = {}
        self.pages: list[Page] = []
        self.facts: list[Fact] = []
        self.examples: list[FactRun] = []
        self.program = PrologProgram()
        self.dynamic: set[Signature] = set()
        self.popper: list[SourceClause] = []
        self.popper_rules: list[SourceClause] = []
        self.popper_pages: set[Page] = set()
        self.doubtful: list[FactRun] = []
        self.single_types: set[str] = set()
        self.aleph: list[SourceClause] = []
        self.constraints: list[tuple[Page, int]] = []

    def add(self, source: Source) -> None:
        if (identity := os.path.realpath(source.name)) in self._seen:
            return
        self._seen.add(identity)
        page = Page(source)
        self.pages.append(page)
        if any(word in page.text for word in ("_pred(", "max_", "enable_")) and re.search(_POPPER_PAGE, page.text):
            self.popper_pages.add(page)
        path, open_ifs = plain_path(page.name), 0
        label = _LABELS.get(path.suffix.lower())
        if path.name.lower() in _LISTS and not re.search(_NO_LIST, page.text):
            label = self._lists[page] = _LISTS[path.name.lower()]
        for clause in self._reader.clauses(page):
            match clause:
                case SourceClause(Compound(":-", (Compound(word, _) | str(word),))) if word in _CONDITIONAL:
                    open_ifs += _CONDITIONAL[word]
                case FactRun(start=at, facts=[_, *_]) | SourceClause(at=at) if open_ifs > 0 and not _is_directive(
                    clause
                ):
                    page.error(at, "`:- if` is not run, so this may or may not be meant; keep one branch, without it")
                case SourceClause(Compound(":", (str(), term))):
                    self._clause(clause._replace(term=term), label)
                case FactRun():
                    self._run(clause, label)
                case SingleType(type):
                    self.single_types.add(type)
                case Unreadable(text, start) if page in self.popper_pages and re.search(_CLINGO, text):
                    self.constraints.append((page, start))
                case Unreadable(_, _, at, message):
                    page.error(at, message)
                    if page.is_hopeless:
                        return
                case SourceClause("end_of_file"):
                    return
                case SourceClause(Compound(":-" | "?-", (str(word),))) if word in _SECTIONS:
                    label = _SECTIONS[word]
                case SourceClause(Compound(":-" | "?-", (goals,))):
                    self._directives(clause, goals)
                case SourceClause():
                    self._clause(clause, label)

    def label_by_name(self) -> None:
        """A lone pos.pl or neg.pl holds facts after all, if the other files have examples of other predicates only."""
        listed = [run for run in self.examples if run.page in self._lists]
        others = [run for run in self.examples if run.page not in self._lists]
        names = {run.facts[0].link for run in others}
        if len({*self._lists.values()}) == 1 and names and all(run.facts[0].link not in names for run in listed):
            self.examples = others
            self.facts += [fact for run in listed for fact in run.facts]

    def _run(self, run: FactRun, label: bool | None) -> None:
        if run.labels is None and label is not None and run.facts:
            run.labels = [label] * len(run.facts)
        if run.labels is not None:
            self.examples.append(run)
        elif self._special.isdisjoint(map(itemgetter(0), run.facts)):
            self.facts += run.facts
        else:
            for fact, at in zip(run.facts, run.offsets, strict=True):
                if (fact.link, len(fact.args)) in POPPER:
                    self.popper.append(SourceClause(Compound(*fact) if fact.args else fact.link, run.page, at))
                elif (fact.link, len(fact.args)) in AMBIGUOUS:
                    self.doubtful.append(FactRun(run.page, at, at, [fact]))
                else:
                    self.facts.append(fact)

    def _clause(self, clause: SourceClause, label: bool | None) -> None:
        term, page, at = clause
        head: Term = term
        body: Term | None = None
        match term:
            case Compound(":-", (Compound("pos" | "neg", (Compound(),)), _)):
                return page.error(at, "an example is a ground fact, not a rule; list the examples that it gives")
            case Compound(":-", (left, right)):
                head, body = left, right
            case Compound("-->", (left, right)) if depth_of(term) <= MAX_DEPTH:
                head, body = grammar_clause(left, right)
                term = Compound(":-", (head, body))
            case Compound("pos" | "neg" as sign, (Compound() as example,)):
                head, label = example, sign == "pos"
            case Compound("=>", (Compound(",", (Compound(name, args), _)) | Compound(name, args), _)):
                return self._fault((name, len(args)), "it is written with `=>`", clause)
        if isinstance(head, Compound) and head.functor == ":":
            head = head.args[-1]  # there is one module
        if isinstance(head, str):
            head = Compound(head, ())
        if not isinstance(head, Compound):
            return page.error(at, f"a clause starts with the name of a predicate, not with {spell_term(head)}")
        if head.functor == ",":
            return page.error(at, "a comma joins these facts; end each with a full stop")
        signature, is_too_deep = (head.functor, len(head.args)), depth_of(term) > MAX_DEPTH
        too_deep = f"it has a list or term more than {MAX_DEPTH} long or deep"
        if label is None and passes_expression(term):
            self.program.has_expressions = True
        if label is not None:
            if is_too_deep or body is not None or variables_in(head):
                return page.error(at, f"this is no example: {too_deep if is_too_deep else 'it is not a ground fact'}")
            self.examples.append(FactRun(page, at, at, [Fact(*head)], [label]))
        elif is_too_deep and nesting_of(term) > MAX_DEPTH:
            self._fault(signature, f"it has a term that is nested more than {MAX_DEPTH} deep", clause)
        elif page in self.popper_pages and (body is not None and signature in POPPER | AMBIGUOUS):
            self.popper_rules.append(clause)
        elif page in self.popper_pages and head.functor in _SWITCHES:
            self.constraints.append((page, at))
        elif body is None and not variables_in(head) and not is_too_deep:
            self._run(FactRun(page, at, at, [Fact(*head)]), None)
        else:
            written = clauses.PrologClause(0, head, "true" if body is None else body, page.place(at))
            self.program.add(with_named_blanks(written), len(self.facts))

    def _fault(self, signature: Signature, why: str, clause: SourceClause) -> None:
        self.program.faults.setdefault(signature, (why, clause.page.place(clause.at)))

    def _directives(self, clause: SourceClause, goals: Term) -> None:
        """Nothing is executed: a directive that declares nothing of use here is passed over."""
        for part in subterms(goals):
            match part.functor, part.args:
                case word, (Compound(":-", (Compound(name, args), _)) | Compound(name, args),) if word in _CHANGING:
                    self._fault((name, len(args)), f"a directive changes it with {word}", clause)
                case "table", (listed,):
                    for one in parts_of(listed):
                        if isinstance(one, Compound) and one.functor not in ("/", "//", "as", ":", "[|]"):
                            self._fault((one.functor, len(one.args)), "its table has modes", clause)
        for goal in parts_of(goals):
            match goal:
                case Compound("set_prolog_flag", ("double_quotes", str(value))) if value in STRINGS:
                    self._reader.operators.string = STRINGS[value]
                case Compound(name, args) if (name, len(args)) in ALEPH and depth_of(goal) > MAX_DEPTH:
                    clause.page.error(clause.at, f"this has a list or term more than {MAX_DEPTH} long or deep")
                case Compound(name, args) if (name, len(args)) in ALEPH:
                    self.aleph.append(clause._replace(term=goal))
                case Compound("dynamic" | "discontiguous" | "multifile" | "table", (listed, *_)):
                    self.dynamic.update(_indicators(listed))
                    if goal.functor == "table":
                        self.program.tabled.update(_indicators(listed))
                case Compound("op", (int(priority), str(kind), names)) if kind in KINDS:
                    for one in _listed(names):
                        self._reader.operators.declare(priority, kind, str(one))
                case Compound("consult" | "include" | "ensure_loaded" | "use_module", (files, *_)):
                    self._load(files, clause)
                case Compound("[|]"):
                    self._load(goal, clause)
                case Compound(name, _) if clause.page in self.popper_pages and name not in _HARMLESS:
                    return self.constraints.append((clause.page, clause.at))

    def _load(self, files: Term, clause: SourceClause) -> None:
        for name in _listed(files):
            if isinstance(name, str):
                paths = (os.path.join(os.path.dirname(clause.page.name), name + ending) for ending in (".pl", ""))
                if path := next(filter(os.path.isfile, paths), None):
                    self.add(source_from_path(path, self._encoding))
                else:
                    clause.page.warn(clause.at, f"there is no file '{name}' to load")


def _is_directive(clause: FactRun | SourceClause) -> bool:
    return (
        isinstance(clause, SourceClause)
        and isinstance(clause.term, Compound)
        and clause.term == (":-", clause.term.args[:1])
    )


def _listed(term: Term) -> list[Term]:
    items, tail = items_of(term)
    return items if tail == NIL else [term]


def _indicators(term: Term) -> Iterator[Signature]:
    for part in (one for listed in _listed(term) for one in parts_of(listed)):
        match part:
            case Compound("/", (str(name), int(arity))):
                yield name, arity
            case Compound("as", (inside, _)):
                yield from _indicators(inside)
